"""The readers of table files."""
