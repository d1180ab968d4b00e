"""Simple classifiers that see a text otherwise than the config's model does, on the same folds.

N-grams know templates and rare words. A vote of many neighbours is too blunt to learn a mistake that the
labels repeat, as a trained model does.
"""

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from finpuds.audit.choices import as_choices, as_columns, group_sums, shares
from finpuds.audit.detect.neighbours import find_outliers, nearest, some_of
from finpuds.audit.detect.ranking import Labelling
from finpuds.audit.detect.texts.blending import blend
from finpuds.audit.evidence import Evidence, compact
from finpuds.crossval.folds import Folds
from finpuds.crossval.vectors import DIMENSIONS

NEIGHBOURS = 50
READ_CHARACTERS = 3000

Split = tuple[np.ndarray, np.ndarray]  # the texts to learn from, and those to score


def gather_for_texts(
    labelling: Labelling, folds: Folds, probs: np.ndarray, vectors: np.ndarray | None
) -> Evidence:
    units, task = labelling.units, labelling.units.task
    # Equal texts take part once, with the mean of their labels.
    first, text_of = np.unique(units.duplicates, return_inverse=True)
    given = shares(group_sums(as_choices(task, labelling.best), units.duplicates))[first]
    known = given.any(axis=-1, keepdims=True)
    targets = as_columns(task, np.where(known, given, shares(given.sum(axis=0) + 1e-9)))
    usable = known.any(axis=(1, 2))
    splits = [
        (np.flatnonzero(usable & ~folds.hidden(fold)[first]), np.flatnonzero(folds.fold[first] == fold))
        for fold in np.unique(folds.fold[first])
    ]
    if not all(len(train) for train, _ in splits):
        return Evidence(probs)

    ngrams = _ngrams([units.docs[number].text[:READ_CHARACTERS] for number in first])
    spaces = {"neighbours by n-grams": _dense(ngrams)}
    if vectors is not None:
        spaces["neighbours by meaning"] = vectors[first]
        spaces["neighbours by both"] = np.hstack(list(spaces.values()))
    voters = {name: _voters(space, splits, given.shape[-1]) for name, space in spaces.items()}
    views = {"n-grams": _regression(ngrams, targets, splits)}
    views |= {name: _vote(near, targets, np.ones(len(first))) for name, near in voters.items()}

    # In a second round, a text that looks mislabelled has less of a vote.
    belief, _ = blend(
        {name: as_choices(task, view) for name, view in {"": probs[first], **views}.items()}, given
    )
    trust = np.where(known[..., 0], (belief * given).sum(axis=-1) / belief.max(axis=-1), 1).min(axis=1)
    views |= {name: _vote(near, targets, trust) for name, near in voters.items()}

    both = list(spaces.values())[-1][text_of]
    outliers = find_outliers(units, both if vectors is None else vectors)
    return Evidence(
        probs, {name: compact(view[text_of]) for name, view in views.items()}, compact(both), outliers
    )


def _ngrams(texts: list[str]) -> csr_matrix:
    """Return TF-IDF of the character and word n-grams that are in more than one text."""
    parts = []
    for analyzer, sizes in (("char_wb", (2, 5)), ("word", (1, 2))):
        counter = HashingVectorizer(
            analyzer=analyzer, ngram_range=sizes, alternate_sign=False, norm=None, dtype=np.float32
        )
        counts = counter.transform(texts)
        shared = np.bincount(counts.indices, minlength=counts.shape[1]) > 1
        shared[0] = True  # scikit-learn needs one column
        parts.append(TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, shared]))
    return csr_matrix(normalize(hstack(parts, format="csr")))


def _dense(ngrams: csr_matrix) -> np.ndarray:
    sample = ngrams[some_of(np.arange(ngrams.shape[0]))]
    axes = randomized_svd(sample, min(DIMENSIONS, *sample.shape), n_iter=2, random_state=0)[2]
    reduced = normalize(ngrams @ axes.T)
    return np.asarray(normalize(reduced - reduced.mean(axis=0)))


def _regression(ngrams: csr_matrix, targets: np.ndarray, splits: list[Split]) -> np.ndarray:
    """Least squares ranks as well as logistic regression here, is faster, and takes soft labels."""
    predicted = np.zeros_like(targets)
    for train, test in splits:
        model = Ridge(tol=1e-2).fit(ngrams[train], targets[train])
        predicted[test] = model.predict(ngrams[test]).reshape(len(test), -1)
    return predicted.clip(0, 1)


def _voters(space: np.ndarray, splits: list[Split], answers: int) -> np.ndarray:
    """Return each text's nearest neighbours among those that its fold may learn from."""
    fewest = min(len(train) for train, _ in splits)
    count = max(min(NEIGHBOURS, fewest // answers), 1)  # no more than a class has, on average
    near = np.zeros((len(space), count), dtype=int)
    for train, test in splits:
        candidates = some_of(train)
        near[test] = candidates[nearest(space[test], space[candidates], count)]
    return near


def _vote(near: np.ndarray, targets: np.ndarray, trust: np.ndarray) -> np.ndarray:
    rows, count = near.shape
    ballots = csr_matrix(
        (shares(trust[near] + 1e-6).ravel(), near.ravel(), np.arange(rows + 1) * count), (rows, rows)
    )
    return np.asarray(ballots @ targets)
