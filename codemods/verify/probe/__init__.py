"""The half of `verify` that runs inside an Airflow environment.

It is started there as the top-level package `_verify_probe`, so its imports are relative and it
uses only what Airflow itself installs, in syntax that an old site's Python 3.8 can read.
"""
