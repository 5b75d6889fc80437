"""Discrete Bayesian networks on NumPy arrays."""
