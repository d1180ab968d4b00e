"""Better training data for spaCy: augment it, audit its labels, and prove whether either helped."""

__version__ = "0.2.0.dev0"
