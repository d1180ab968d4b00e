"""Scores from counts, and differences with intervals that cover both the seeds and the test sample.

Counts are `(seeds, units, labels, 3)`: how many were right, predicted and given. A unit is a text or a
document, which is what another test sample would have others of.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import stats

Measure = Literal["macro_f1", "entity_f1", "accuracy"]
Verdict = Literal["helps", "hurts", "can't tell"]

RISK = 0.05


@dataclass(frozen=True)
class Difference:
    """A variant's mean score less the baseline's, and the interval from `low` to `high`."""

    mean: float
    low: float
    high: float
    verdict: Verdict


def seed_scores(counts: np.ndarray, measure: Measure) -> np.ndarray:
    return _score(counts.sum(axis=1), measure)


def class_scores(counts: np.ndarray, labels: tuple[str, ...]) -> dict[str, dict[str, float]]:
    """Return each label's precision, recall and F1, as means over the seeds."""
    right, predicted, given = counts.sum(axis=1).T
    return {
        label: {
            "precision": float(np.mean(right[i] / predicted[i].clip(1))),
            "recall": float(np.mean(right[i] / given[i].clip(1))),
            "f1": float(np.mean(2 * right[i] / (predicted[i] + given[i]).clip(1))),
            "support": int(given[i, 0]),
        }
        for i, label in enumerate(labels)
        if given[i].any()
    }


def difference(variant: np.ndarray, baseline: np.ndarray, measure: Measure, risk: float = RISK) -> Difference:
    """Compare counts whose seeds and units are paired. The interval misses with at most the chance `risk`.

    The variance between seeds and the jackknife's over units are added, each with its own t quantile. That is
    Banerjee's interval, which unlike Welch's holds with as few as two seeds. What is due to a seed and a unit
    together is counted twice, which errs on the wide side.
    """
    seeds, units = variant.shape[:2]
    by_seed = seed_scores(variant, measure) - seed_scores(baseline, measure)
    mean = float(by_seed.mean())
    if min(seeds, units) < 2:
        return Difference(mean, -1.0, 1.0, "can't tell")
    from_seeds = by_seed.var(ddof=1) / seeds
    without_each = _without_each_unit(variant, measure) - _without_each_unit(baseline, measure)
    # Units that all agree don't make a small sample certain: it is in doubt by one unit at least.
    from_units = max((units - 1) * without_each.var(), units**-2.0)
    quantiles = stats.t.isf(risk / 2, [seeds - 1, units - 1])
    margin = float(np.sqrt(quantiles**2 @ [from_seeds, from_units]))
    low, high = max(mean - margin, -1.0), min(mean + margin, 1.0)
    return Difference(mean, low, high, "helps" if low > 0 else "hurts" if high < 0 else "can't tell")


def _without_each_unit(counts: np.ndarray, measure: Measure) -> np.ndarray:
    return np.asarray(np.mean([_score(seed.sum(axis=0) - seed, measure) for seed in counts], axis=0))


def _score(totals: np.ndarray, measure: Measure) -> np.ndarray:
    """Score `(..., labels, 3)`. With one label per text, accuracy is F1 over all labels at once."""
    if measure != "macro_f1":
        totals = totals.sum(axis=-2, keepdims=True)
    right, both = totals[..., 0], totals[..., 1] + totals[..., 2]
    return np.asarray((2 * right / both.clip(1)).sum(axis=-1) / (both > 0).sum(axis=-1).clip(1))
