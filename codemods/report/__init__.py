"""Showing the result of a run."""
