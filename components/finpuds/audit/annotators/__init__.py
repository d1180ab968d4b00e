"""Several annotators of one dataset: their consensus, their agreement, and the texts that they dispute."""
