"""Nearest neighbours by cosine, in time that grows no faster than the data."""

from collections.abc import Iterator

import numpy as np
from sklearn.preprocessing import normalize

from finpuds.crossval.units import Units

MOST_VOTERS = 16_000
BLOCK = 512
OUTLIER_NEIGHBOURS, MOST_OUTLIERS = 5, 20
OUTLIER_DEVIATIONS = 2.5


def some_of(candidates: np.ndarray) -> np.ndarray:
    """Return the candidates or, if there are too many to compare everything with, a seeded sample."""
    return np.sort(np.random.default_rng(0).permutation(candidates)[:MOST_VOTERS])


def similarities(queries: np.ndarray, voters: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield blocks of the queries, each with its `(queries, voters)` dot products."""
    for start in range(0, len(queries), BLOCK):
        block = slice(start, start + BLOCK)
        yield block, queries[block] @ voters.T


def nearest(queries: np.ndarray, voters: np.ndarray, count: int) -> np.ndarray:
    """Return `(queries, count)` indices into `voters`, of which there must be that many."""
    blocks = similarities(queries, voters)
    return np.concatenate([np.argpartition(close, -count, axis=1)[:, -count:].copy() for _, close in blocks])


def find_outliers(units: Units, vectors: np.ndarray) -> tuple[int, ...]:
    """Return the units that are much further from their nearest neighbours than most are, the oddest first.

    `vectors` has one for each row. Near-duplicates are no neighbours, so a stray text is found however often
    it occurs.
    """
    distinct = np.unique(units.near_duplicates)
    if len(distinct) < 4 * OUTLIER_NEIGHBOURS:
        return ()
    vectors = normalize(np.add.reduceat(vectors, units.starts))
    voters, closeness = some_of(distinct), np.zeros(len(distinct))
    for block, close in similarities(vectors[distinct], vectors[voters]):
        close[distinct[block, None] == voters] = -1
        closeness[block] = np.partition(close, -OUTLIER_NEIGHBOURS)[:, -OUTLIER_NEIGHBOURS:].mean(axis=1)
    usual = np.median(closeness)
    deviation = 1.48 * np.median(
        np.abs(closeness - usual)
    )  # the standard deviation, had there been no outliers
    oddest = np.argsort(closeness)[:MOST_OUTLIERS]
    return tuple(distinct[oddest[closeness[oddest] < usual - OUTLIER_DEVIATIONS * deviation]].tolist())
