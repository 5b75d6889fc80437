"""Exact nearest neighbours on NumPy arrays."""
