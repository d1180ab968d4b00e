"""From out-of-sample probabilities to the chance that each word's entity type is wrong."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from finpuds.audit.detect.noise import confident_joint, slip_odds
from finpuds.crossval.units import Units
from finpuds.tasks.tags import MISSING, merge_tags, type_of

NEIGHBOUR_WEIGHT = 0.35
DOCUMENT_WEIGHT = 0.2
# Averaging hides how sure the model is, and that is what marks a gross slip.
CERTAINTY_KEPT = 0.2
# The confident joint only counts the errors that the model is sure of, so real slips are this much likelier.
UNSEEN_ERRORS = 10.0
# A suggestion is worth a look long before it is probable. Its odds are multiplied by the first number,
# and kept within these multiples of the evidence's own.
LISTING_BOOST, LISTING_RANGE = 200.0, (0.25, 2.0)
GIVEN_PLACE = 0.02


@dataclass(frozen=True)
class Doubt:
    words: np.ndarray  # the chance that each word's type is wrong
    sentences: np.ndarray  # the chance that a sentence has such a word
    belief: np.ndarray  # (words, 1 + types), from all evidence but the word's own label
    tag_weights: np.ndarray  # (words, tags): the best sequence under these is what to suggest
    joint: np.ndarray


def doubt_words(units: Units, tag_probs: np.ndarray, neighbours: np.ndarray | None) -> Doubt:
    given = type_of(units.given)
    probs = merge_tags(tag_probs) + np.float32(1e-20)
    joint, _ = confident_joint(given, probs)
    belief = probs if neighbours is None else (1 - NEIGHBOUR_WEIGHT) * probs + NEIGHBOUR_WEIGHT * neighbours
    belief = _shared_in_documents(units, belief) ** (1 - CERTAINTY_KEPT) * probs**CERTAINTY_KEPT
    belief /= belief.sum(axis=1, keepdims=True)
    odds = slip_odds(joint).astype("float32")[given]
    is_given = np.arange(probs.shape[1]) == given[:, None]

    against = np.where(is_given, 0, belief * np.minimum(odds * UNSEEN_ERRORS, 1))
    total = against.sum(axis=1, dtype="float64")
    words = np.where(given == MISSING, 0, total / (total + (belief * is_given).sum(axis=1) + 1e-30))
    rival = np.where(words > 0.02, against.argmax(axis=1), -1)

    weights = _tag_weights(units.given, tag_probs, belief, odds)
    return Doubt(words, _any_wrong(units, words, given, rival), belief, weights, joint)


def _tag_weights(
    given: np.ndarray, tag_probs: np.ndarray, belief: np.ndarray, odds: np.ndarray
) -> np.ndarray:
    """How common a slip is decides whether to question a label. What to put there is the evidence's choice."""
    is_given = np.arange(belief.shape[1]) == type_of(given)[:, None]
    others = np.where(is_given, 0, belief) + np.float32(1e-20)
    boost = np.average(np.clip(odds * LISTING_BOOST, *LISTING_RANGE), axis=1, weights=others, keepdims=True)
    types = np.where(is_given, belief, others * boost)
    # The model's choice between B and I is noise for a type that it hardly believes in.
    places = tag_probs + np.float32(1e-20)
    known = np.flatnonzero(given != MISSING)
    places[known, given[known]] += GIVEN_PLACE
    return np.asarray(places * (types / merge_tags(places))[:, type_of(np.arange(places.shape[1]))])


def _shared_in_documents(units: Units, belief: np.ndarray) -> np.ndarray:
    """Within a document, a word mostly means one thing. So its other occurrences there are evidence."""
    document = np.repeat(np.arange(len(units.docs)), [len(doc) for doc in units.docs])
    _, group, sizes = np.unique(
        units.spellings * len(units.docs) + document, return_inverse=True, return_counts=True
    )
    members = csr_array((np.ones(len(group), "float32"), (group, np.arange(len(group)))))
    others = np.maximum((members @ belief)[group] - belief, 0)
    weight = DOCUMENT_WEIGHT / np.sqrt(np.maximum(sizes[group] - 1, 1), dtype="float32")
    shared = belief + weight[:, None] * others
    return np.asarray(shared / shared.sum(axis=1, keepdims=True))


def _any_wrong(units: Units, words: np.ndarray, given: np.ndarray, rival: np.ndarray) -> np.ndarray:
    """The words of one name are wrong together, so each run of like words counts once."""
    starts_run = np.append(True, (np.diff(given) != 0) | (np.diff(rival) != 0))
    starts_run[units.starts] = True
    runs = np.flatnonzero(starts_run)
    log_right = np.zeros(len(words))
    log_right[runs] = np.log1p(-np.minimum(np.maximum.reduceat(words, runs), 1 - 1e-9))
    return np.asarray(-np.expm1(np.add.reduceat(log_right, units.starts)))
