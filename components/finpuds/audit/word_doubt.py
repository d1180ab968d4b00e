"""From out-of-sample probabilities to the chance that each word's entity type is wrong."""

from dataclasses import dataclass

import numpy as np

from finpuds.audit.noise import confident_joint, slip_odds
from finpuds.crossval.units import Units
from finpuds.pipeline.tags import MISSING, merge_tags, type_of

# The confident joint only counts the errors that the model is sure of; there are about this many per each.
UNSEEN_ERRORS = 3.0
# A suggestion is worth a look long before it is probable. Its odds are multiplied by the first number,
# but never rise above the second times the model's own.
LISTING_BOOST, LISTING_CAP = 100.0, 3.0


@dataclass(frozen=True)
class Doubt:
    words: np.ndarray  # the chance that each word's type is wrong
    sentences: np.ndarray  # the chance that a sentence has such a word
    tag_weights: np.ndarray  # (words, tags): the best sequence under these is what to suggest
    joint: np.ndarray


def doubt_words(units: Units, tag_probs: np.ndarray) -> Doubt:
    given = type_of(units.given)
    probs = merge_tags(tag_probs).astype("float64") + 1e-12
    joint, _ = confident_joint(given, probs)
    odds = slip_odds(joint)[given]
    is_given = np.arange(probs.shape[1]) == given[:, None]

    against = np.where(is_given, 0, probs * np.minimum(odds * UNSEEN_ERRORS, 1))
    words = against.sum(axis=1) / (against.sum(axis=1) + (probs * is_given).sum(axis=1))
    words[given == MISSING] = 0
    rival = np.where(words > 0.01, against.argmax(axis=1), -1)

    boost = np.where(is_given, 1, np.minimum(odds * LISTING_BOOST, LISTING_CAP)).astype("float32")
    weights = tag_probs * boost[:, type_of(np.arange(tag_probs.shape[1]))]
    return Doubt(words, _any_wrong(units, words, given, rival), weights, joint)


def _any_wrong(units: Units, words: np.ndarray, given: np.ndarray, rival: np.ndarray) -> np.ndarray:
    """The words of one name are wrong together, so each run of like words counts once."""
    starts_run = np.append(True, (np.diff(given) != 0) | (np.diff(rival) != 0))
    starts_run[units.starts] = True
    runs = np.flatnonzero(starts_run)
    log_right = np.zeros(len(words))
    log_right[runs] = np.log1p(-np.minimum(np.maximum.reduceat(words, runs), 1 - 1e-9))
    return np.asarray(-np.expm1(np.add.reduceat(log_right, units.starts)))
