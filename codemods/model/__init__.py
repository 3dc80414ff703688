"""The facts of every file, linked into one project."""
