"""Simple classifiers of words, too blunt to learn a mistake that the labels repeat, as a trained model does."""

import numpy as np
from scipy.special import softmax
from sklearn.preprocessing import normalize

from finpuds.audit.choices import group_sums, one_hot, shares
from finpuds.audit.detect.neighbours import find_outliers, similarities, some_of
from finpuds.audit.detect.ranking import Labelling
from finpuds.audit.evidence import Evidence, compact
from finpuds.crossval.folds import Folds
from finpuds.crossval.units import Units
from finpuds.tasks.tags import MISSING, merge_tags, type_of

NEIGHBOURS, MEANS = "neighbours", "class means"
SHARPNESS = 15.0  # a voter's weight is exp(SHARPNESS * cosine)
PLAINLY_OUTSIDE = 0.9
MEANS_TEMPERATURE = 3.0  # a Gaussian model in many dimensions is far too sure
KEPT_DIMENSIONS = 32
_SHAPE: list[int | str] = ["IS_UPPER", "IS_TITLE", "IS_LOWER", "IS_DIGIT"]


def gather_for_entities(
    labelling: Labelling, folds: Folds, probs: np.ndarray, vectors: np.ndarray | None
) -> Evidence:
    if vectors is None:
        return Evidence(probs)
    units, given, by_type = labelling.units, type_of(labelling.best), merge_tags(probs)
    views = {
        NEIGHBOURS: compact(neighbour_votes(vectors, given, by_type, spellings(units))),
        MEANS: compact(_by_class_means(units, folds, vectors, given, by_type.shape[1])),
    }
    return Evidence(probs, views, compact(vectors[:, :KEPT_DIMENSIONS]), find_outliers(units, vectors))


def spellings(units: Units) -> np.ndarray:
    """Return a number per word, which words that differ only in case share."""
    return np.unique(np.concatenate([doc.to_array("LOWER") for doc in units.docs]), return_inverse=True)[1]


def by_shape(units: Units, given: np.ndarray) -> np.ndarray:
    """Return how the other words with the same case are labelled, first words apart. `given` is one-hot."""
    flags = np.concatenate([doc.to_array(_SHAPE).reshape(-1, len(_SHAPE)) for doc in units.docs])
    shape = flags.astype(int) @ 2 ** np.arange(len(_SHAPE))
    shape[units.starts] += 2 ** len(_SHAPE)
    return shares(group_sums(given, shape) - given + shares(given.sum(axis=0)) * given.shape[1])


def neighbour_votes(
    vectors: np.ndarray, given: np.ndarray, probs: np.ndarray, spelling: np.ndarray
) -> np.ndarray:
    """Return how the words most like each word are labelled. Those that are plainly no entity keep `probs`.

    A word's own spelling never votes, so a name that is mislabelled everywhere still stands out.
    """
    votes, types = probs.copy(), probs.shape[1]
    rows = np.flatnonzero((given > 0) | ((given == 0) & (probs[:, 0] < PLAINLY_OUTSIDE)))
    if len(np.unique(spelling[rows])) < 2:
        return votes
    # One voter stands for all occurrences of a spelling with one label, so that common names don't drown the rest.
    voter = spelling[rows] * types + given[rows]
    chosen = some_of(np.unique(voter, return_index=True)[1])
    voters, ballots = normalize(group_sums(vectors[rows], voter)[chosen]), one_hot(given[rows[chosen]], types)
    for block, close in similarities(vectors[rows], voters):
        others = spelling[rows[block], None] != spelling[rows[chosen]]
        votes[rows[block]] = shares((np.exp(SHARPNESS * close) * others) @ ballots)
    return votes


def _by_class_means(
    units: Units, folds: Folds, vectors: np.ndarray, given: np.ndarray, types: int
) -> np.ndarray:
    """Linear discriminant analysis, fitted a second time without the words that it disagrees with."""
    scores = np.zeros((len(given), types), dtype="float32")
    for fold in range(folds.count):
        train = np.flatnonzero(~units.per_row(folds.hidden(fold)) & (given != MISSING))
        known, labels = vectors[train], given[train]
        weights, bias = _discriminant(known, labels, types)
        agrees = (known @ weights + bias).argmax(axis=1) == labels
        weights, bias = _discriminant(known[agrees], labels[agrees], types)
        test = units.per_row(folds.fold == fold)
        scores[test] = vectors[test] @ weights + bias
    return np.asarray(softmax(scores / MEANS_TEMPERATURE, axis=1))


def _discriminant(vectors: np.ndarray, labels: np.ndarray, types: int) -> tuple[np.ndarray, np.ndarray]:
    """Return weights and biases. Unlike scikit-learn's, this copes with a type that has one word or none."""
    members = one_hot(labels, types)
    counts = members.sum(axis=0)
    means = members.T @ vectors / counts.clip(1)[:, None]
    width = vectors.shape[1]
    # As if `width` more words had come from no direction in particular, which keeps few words from overfitting.
    scatter = vectors.T @ vectors - (means.T * counts) @ means + np.eye(width)
    weights = np.linalg.solve(scatter / (len(vectors) + width), means.T).astype("float32")
    return weights, np.log(counts + 1e-9) - (means * weights.T).sum(axis=1) / 2
