"""Reading a file into facts. Nothing here knows a rule."""
