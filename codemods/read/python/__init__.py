"""What a Python file says, going by its text."""
