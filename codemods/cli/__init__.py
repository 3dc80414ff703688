"""The commands, their options and their exit codes."""

from codemods.cli.group import main

__all__ = ["main"]
