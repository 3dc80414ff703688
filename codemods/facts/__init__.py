"""Reading one file into plain data."""
