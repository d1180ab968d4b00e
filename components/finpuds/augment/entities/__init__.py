"""Augmenters that give entities other names."""
