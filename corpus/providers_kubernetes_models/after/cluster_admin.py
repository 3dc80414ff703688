"""A script with a client of its own."""

from kubernetes.client import V1EnvVar

LEVEL = V1EnvVar("LEVEL", "debug")
