"""What can be said of a dataset with no training."""
