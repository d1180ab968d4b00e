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
        says = shares(np.einsum("rqt,rqs->qts", truth, opinion, optimize=True) + 1)
        likelihood = np.einsum("rqs,qts->rqt", opinion, says, optimize=True)
        belief = shares(belief * np.where(opinion.any(axis=-1, keepdims=True), likelihood, 1))
    return belief
