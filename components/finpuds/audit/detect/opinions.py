"""Weighing another labelling, by how it tends to label what we believe to be each class."""

from collections.abc import Iterable

import numpy as np

from finpuds.audit.choices import shares


def with_opinions(belief: np.ndarray, given: np.ndarray, opinions: Iterable[np.ndarray]) -> np.ndarray:
    """Return the belief after hearing the opinions. All arrays are `(rows, questions, answers)`.

    An opinion is treated as an annotator is by Dawid and Skene. One that says little of the truth, or that
    always confuses two classes, therefore moves the belief little.
    """
    truth = shares(belief + given)
    for opinion in opinions:
        counts = np.einsum("rqt,rqs->qts", truth, opinion, optimize=True)
        likelihood = np.einsum("rqs,qts->rqt", opinion, shares(counts + 1), optimize=True)
        # Its mistakes fall on the same hard cases as ours, so it tells less than an independent one would.
        likelihood **= _kappa(counts) ** 2
        belief = shares(belief * np.where(opinion.any(axis=-1, keepdims=True), likelihood, 1))
    return belief


def _kappa(counts: np.ndarray) -> float:
    """Return Cohen's kappa, and at least 0, for `(questions, answers, answers)` counts."""
    totals = counts.sum(axis=(1, 2))
    by_chance = ((counts.sum(axis=1) * counts.sum(axis=2)).sum(axis=1) / totals.clip(1e-9)).sum()
    return max(float((np.einsum("qaa->", counts) - by_chance) / max(totals.sum() - by_chance, 1e-9)), 0.0)
