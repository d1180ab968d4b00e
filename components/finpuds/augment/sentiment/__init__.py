"""Augmenters for texts that are labelled positive or negative."""
