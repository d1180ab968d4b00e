"""Augmenters that delete, move, add, split and join words and sentences."""
