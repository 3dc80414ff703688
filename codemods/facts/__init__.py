"""What reading a file yields, as frozen structs."""
