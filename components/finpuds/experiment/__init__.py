"""Paired comparisons of training variants, on clean and stressed test data."""
