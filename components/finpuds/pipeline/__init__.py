"""Trainable spaCy components and their models."""
