"""Scores from counts, and differences with intervals that cover both the seeds and the test sample.

Counts are `(seeds, units, labels, 3)`: how many were right, predicted and given. A unit is a text or a
document, which is what another test sample would have others of.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import stats

from finpuds.tasks.scores import MEASURES, macro_f1, micro_f1, precision_recall_f1

Verdict = Literal["helps", "hurts", "can't tell"]
Shortage = Literal["seeds", "test data"]

RISK = 0.05
# With one label for each text, accuracy is F1 over all labels at once.
SCORERS = {"macro_f1": macro_f1, "entity_f1": micro_f1, "accuracy": micro_f1}


@dataclass(frozen=True)
class Difference:
    """A variant's mean score less the baseline's, and the interval from `low` to `high`.

    `needs_more` is what would narrow the interval most.
    """

    mean: float
    low: float
    high: float
    verdict: Verdict
    needs_more: Shortage = "test data"


def seed_scores(counts: np.ndarray, measure: str) -> np.ndarray:
    return SCORERS[measure](counts.sum(axis=1))


def class_scores(counts: np.ndarray, labels: tuple[str, ...]) -> dict[str, dict[str, float]]:
    """Return each label's precision, recall and F1, as means over the seeds."""
    totals = counts.sum(axis=1)
    means, supports = precision_recall_f1(totals).mean(axis=0).tolist(), totals[0, :, 2].tolist()
    return {
        label: dict(zip(MEASURES, scores, strict=True)) | {"support": support}
        for label, scores, support in zip(labels, means, supports, strict=True)
        if support
    }


def difference(variant: np.ndarray, baseline: np.ndarray, measure: str, risk: float = RISK) -> Difference:
    """Compare counts whose seeds and units are paired. The interval misses with at most the chance `risk`.

    The variance between seeds and the jackknife's over units are added, each with its own t quantile. That is
    Banerjee's interval, which unlike Welch's holds with as few as two seeds. What is due to a seed and a unit
    together is counted twice, which errs on the wide side.
    """
    seeds, units = variant.shape[:2]
    by_seed = seed_scores(variant, measure) - seed_scores(baseline, measure)
    mean = float(by_seed.mean())
    if min(seeds, units) < 2:
        return Difference(mean, -1.0, 1.0, "can't tell", "seeds" if seeds < 2 else "test data")
    without_each = _without_each_unit(variant, measure) - _without_each_unit(baseline, measure)
    # Units that all agree don't make a small sample certain: it is in doubt by one unit at least.
    variances = [by_seed.var(ddof=1) / seeds, max((units - 1) * without_each.var(), units**-2.0)]
    from_seeds, from_units = stats.t.isf(risk / 2, [seeds - 1, units - 1]) ** 2 * variances
    margin = float(np.sqrt(from_seeds + from_units))
    low, high = max(mean - margin, -1.0), min(mean + margin, 1.0)
    verdict: Verdict = "helps" if low > 0 else "hurts" if high < 0 else "can't tell"
    return Difference(mean, low, high, verdict, "seeds" if from_seeds > from_units else "test data")


def _without_each_unit(counts: np.ndarray, measure: str) -> np.ndarray:
    return np.asarray(np.mean([SCORERS[measure](seed.sum(axis=0) - seed) for seed in counts], axis=0))
