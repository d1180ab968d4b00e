"""Ranking the suspected label errors, from out-of-sample probabilities and other evidence."""
