"""Folds, a model per fold, and the out-of-sample probabilities that they give."""
