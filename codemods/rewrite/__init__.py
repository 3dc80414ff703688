"""Turning edits into new source text."""
