"""Trainable spaCy components and their models. These modules load whenever spaCy builds a pipeline."""
