"""From the evidence to the chance that each word's entity type is wrong."""

from dataclasses import dataclass

import numpy as np

from finpuds.audit.choices import group_sums, one_hot, shares
from finpuds.audit.detect.duplicates import disputed_votes, with_votes
from finpuds.audit.detect.entities.noise import mistake_odds
from finpuds.audit.detect.entities.views import MEANS, NEIGHBOURS, by_shape, spellings
from finpuds.audit.detect.feedback import after_decisions
from finpuds.audit.detect.opinions import with_opinions
from finpuds.audit.detect.ranking import Labelling
from finpuds.audit.detect.rare import rare_labels
from finpuds.audit.evidence import Evidence
from finpuds.crossval.units import Units
from finpuds.tasks.tags import MISSING, merge_tags, type_of

# The noisier the labels, the more of their mistakes the model learns, and the more the bluntest views count.
# These are their exponents, in multiples of how often the model disagrees with an entity's label.
MEANS_WEIGHT, SHAPE_WEIGHT = 0.5, 2.0
FLOOR = 1e-3  # no view is trusted to rule a type out
RUN_DOUBT = 0.02  # below this, what a word would be instead is noise


@dataclass(frozen=True)
class Doubt:
    words: np.ndarray  # the chance that each word's type is wrong
    sentences: np.ndarray  # the chance that a sentence has such a word
    belief: np.ndarray  # (words, 1 + types), from all evidence but the word's own label
    judged: np.ndarray  # whether each word has a label that is open to doubt
    rare: dict[str, int]


def doubt_words(labelling: Labelling, evidence: Evidence) -> Doubt:
    units, labels = labelling.units, labelling.units.task.labels
    probs, types = merge_tags(evidence.probs), 1 + len(labels)
    given = one_hot(type_of(labelling.best), types)
    recall = (probs * given).sum(axis=0) / given.sum(axis=0).clip(1)
    rare = rare_labels(labelling.sentences, labels, recall[1:]) if evidence.trained else {}
    common = np.append(True, ~np.isin(labels, list(rare)))
    given, shown = given * common, one_hot(type_of(labelling.shown), types) * common
    known, spelling = shown.any(axis=1), spellings(units)

    belief = shares(_belief(units, evidence, probs, given, spelling) * common)
    opinions = [merge_tags(opinion.clip(0))[:, None] for opinion in evidence.opinions.values()]
    belief = with_opinions(belief[:, None], given[:, None], opinions if evidence.trained else [])
    votes = disputed_votes(given[:, None], labelling.decided, units.matching_rows(units.duplicates))
    odds = mistake_odds(np.where(known, shown.argmax(axis=1), MISSING), probs)[shown.argmax(axis=1)]
    weights = with_votes(belief, (votes - given[:, None]).clip(0))[:, 0] * odds
    words = (shares(weights.astype("float64")) * (1 - shown)).sum(axis=1) * known

    # A decided sentence teaches by the words that it was listed for, and by those that were changed.
    wrong = (given != shown).any(axis=1)
    leading = words >= 0.7 * units.per_row(np.maximum.reduceat(words, units.starts))
    taught = labelling.decided & known & (wrong | leading)
    document = np.repeat(np.arange(len(units.docs)), [len(doc) for doc in units.docs])
    words = after_decisions(
        words[:, None],
        weights[:, None],
        shown[:, None],
        wrong[:, None],
        taught[:, None],
        evidence.vectors,
        [spelling, document],
    )[:, 0]

    judged = known & ~labelling.decided
    rival = np.where(words > RUN_DOUBT, (weights * (1 - shown)).argmax(axis=1), -1)
    sentences = _any_wrong(units, words * judged, shown.argmax(axis=1), rival)
    return Doubt(words * judged, sentences, belief[:, 0], judged, rare)


def _belief(
    units: Units, evidence: Evidence, probs: np.ndarray, given: np.ndarray, spelling: np.ndarray
) -> np.ndarray:
    """Return a weighted geometric mean of the views that are at hand, not yet scaled to a sum of 1."""

    def log(view: np.ndarray) -> np.ndarray:
        return np.log(view.astype("float32") + np.float32(FLOOR))

    # A word mostly means one thing, so what the model makes of its other occurrences is evidence.
    logs = (log(probs) + log(shares(group_sums(probs, spelling)))) / 2
    noise = 1 - (probs * given)[:, 1:].sum() / max(given[:, 1:].sum(), 1)
    if NEIGHBOURS in evidence.views:
        logs = (logs + log(evidence.views[NEIGHBOURS])) / 2
        logs += MEANS_WEIGHT * noise * (log(evidence.views[MEANS]) - logs)
    if evidence.trained:
        logs += SHAPE_WEIGHT * noise * log(by_shape(units, given))
    return np.asarray(np.exp(logs))


def _any_wrong(units: Units, words: np.ndarray, given: np.ndarray, rival: np.ndarray) -> np.ndarray:
    """The words of one name are wrong together, so each run of like words counts once."""
    starts_run = np.append(True, (np.diff(given) != 0) | (np.diff(rival) != 0))
    starts_run[units.starts] = True
    runs = np.flatnonzero(starts_run)
    log_right = np.zeros(len(words))
    log_right[runs] = np.log1p(-np.minimum(np.maximum.reduceat(words, runs), 1 - 1e-9))
    return np.asarray(-np.expm1(np.add.reduceat(log_right, units.starts)))
