"""A study: its file, its settings and its parts."""
