"""Generated sentences with and without negation, for training and testing sentiment classifiers."""

from finpuds.augment.sentiment.templates import Split, infer_labels, negation_docs, negation_file

__all__ = ["Split", "infer_labels", "negation_docs", "negation_file"]
