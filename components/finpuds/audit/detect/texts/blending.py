"""One belief about each text's categories from several views, each weighted by what it knows of this data."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from finpuds.audit.choices import shares

# No view is trusted to rule a class out: this share of the class's frequency is added to its probability.
FLOOR = 0.02
# Mistakes gather in the labels that are used most, such as "neutral" and "other". A belief that follows
# the labels' frequencies in full hides those, and one that ignores them suspects every common label.
FREQUENCY_REMOVED = 0.5


def blend(views: Mapping[str, np.ndarray], given: np.ndarray) -> tuple[np.ndarray, dict[str, float]]:
    """Return the views' weighted geometric mean, and their weights. Arrays are `(texts, questions, answers)`.

    An answer that no text has gets no belief.
    """
    frequency = shares(given.sum(axis=0) + 1e-9)
    logs = {name: np.log(view + FLOOR * frequency) for name, view in views.items()}
    # Fitting all weights together would favour the view that learns the labels' mistakes best, and drop
    # the blunt ones that expose them. So each is judged alone.
    weights = shares(np.array([_information(own, given, frequency) ** 2 for own in logs.values()]))
    mean = sum(weight * own for weight, own in zip(weights.tolist(), logs.values(), strict=True))
    scores = np.where(frequency > 1e-8, mean - FREQUENCY_REMOVED * np.log(frequency), -np.inf)
    return softmax(scores, axis=-1), dict(zip(views, weights.tolist(), strict=True))


def _information(logs: np.ndarray, given: np.ndarray, frequency: np.ndarray) -> float:
    """Return how much better than their frequencies a view predicts the labels, at its best temperature."""
    centred, prior = logs - logs.mean(axis=0), np.log(frequency)

    def loss(sharpness: float) -> float:
        return float(-(given * log_softmax(prior + sharpness * centred, axis=-1)).sum() / len(given))

    best = minimize_scalar(loss, bounds=(0, 10), method="bounded", options={"xatol": 0.01})
    return max(loss(0) - float(best.fun), 1e-4)
