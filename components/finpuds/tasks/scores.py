"""Precision, recall and F1, from counts.

Counts are arrays whose last axis has three numbers: how many were right, predicted and given.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

MEASURES = ("precision", "recall", "f1")


class Scores(dict[str, Any]):
    """Overall scores by name, and each label's under "per_class". It is a dictionary that JSON can hold."""

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with a row per label."""
        import pandas as pd

        return pd.DataFrame.from_dict(self["per_class"], orient="index").rename_axis("label")


def precision_recall_f1(counts: np.ndarray) -> np.ndarray:
    """Return an array of the same shape with the three measures. With nothing to divide by, one is 0."""
    right, predicted, given = np.moveaxis(np.asarray(counts, dtype=float), -1, 0)
    return np.stack(
        [right / predicted.clip(1), right / given.clip(1), 2 * right / (predicted + given).clip(1)], axis=-1
    )


def micro_f1(counts: np.ndarray) -> np.ndarray:
    """Score `(..., labels, 3)` as if all labels were one."""
    return precision_recall_f1(counts.sum(axis=-2))[..., 2]


def macro_f1(counts: np.ndarray) -> np.ndarray:
    """Score `(..., labels, 3)` by the mean F1 of the labels that were given or predicted."""
    present = counts.any(axis=-1).sum(axis=-1)
    return np.asarray(precision_recall_f1(counts)[..., 2].sum(axis=-1) / present.clip(1))


def named_scores(counts: np.ndarray, prefix: str = "") -> dict[str, float]:
    """Return the three measures of one triple of counts, by name."""
    return {prefix + name: float(x) for name, x in zip(MEASURES, precision_recall_f1(counts), strict=True)}


def per_class(counts: np.ndarray, labels: Sequence[str]) -> dict[str, dict[str, float]]:
    """Return the scores of each label that was given or predicted. Its "support" is how often it was given."""
    return {
        label: named_scores(own) | {"support": int(own[2])}
        for label, own in zip(labels, counts, strict=True)
        if own.any()
    }
