"""Templates, in strings and in files."""
