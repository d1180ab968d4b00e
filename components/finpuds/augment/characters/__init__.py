"""Augmenters that change letters: typos, spelling and case."""
