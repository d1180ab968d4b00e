"""Which pairs of texts are alike, in near-linear time: MinHash proposes pairs, and edit distance decides."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist
from rensa import RMinHash

SHINGLE = 4  # characters
HASHES = 96
LEAST_AGREEMENT = 0.15  # of two signatures; pairs below it are not worth an edit distance
MOST_PARTNERS = 12  # for each text, which keeps the work linear where all texts are alike
CHUNK = 256  # texts, whose shingles are in memory together

# Short texts are alike by chance more often. By length: the share of their characters that two must have
# in common, in order.
LENGTHS, LEAST_SIMILARITY = (10, 30, 80), (0.8, 0.72, 0.65)


def similar_pairs(texts: Sequence[str]) -> np.ndarray:
    """Return `(pairs, 2)` indices of texts that are alike. The texts are distinct and normalised."""
    pairs = _candidates(texts)
    array = np.array(texts, dtype=object)
    lengths = np.array([len(text) for text in texts])[pairs].mean(axis=1)
    common = cpdist(array[pairs[:, 0]], array[pairs[:, 1]], scorer=LCSseq.similarity)
    return np.asarray(pairs[common >= lengths * np.interp(lengths, LENGTHS, LEAST_SIMILARITY)])


def _candidates(texts: Sequence[str]) -> np.ndarray:
    """Sort the texts by a few of their hashes at a time, and pair each with the next if they begin alike.

    Unlike the buckets of plain locality-sensitive hashing, whose pairs grow with the square of their size,
    a sorting gives at most one pair for each text. The longer the start that two texts share, the closer
    they are sorted, so a copy finds its original also among thousands of texts of one template.
    """
    count, signatures = len(texts), _signatures(texts)
    codes, agreements = [], []
    for first in range(0, HASHES, 2):
        hashes = signatures[:, np.arange(first, first + 6) % HASHES]
        order = np.lexsort(hashes.T[::-1])
        alike = (hashes[order[1:], :2] == hashes[order[:-1], :2]).all(axis=1)
        low, high = np.sort([order[:-1][alike], order[1:][alike]], axis=0)
        agreement = (signatures[low] == signatures[high]).mean(axis=1)
        codes.append((low * count + high)[agreement >= LEAST_AGREEMENT])
        agreements.append(agreement[agreement >= LEAST_AGREEMENT])
    distinct, index = np.unique(np.concatenate(codes), return_index=True)
    best_first = distinct[np.argsort(-np.concatenate(agreements)[index], kind="stable")]
    pairs = np.stack(np.divmod(best_first, max(count, 1)), axis=1)
    return np.asarray(pairs[_occurrence(pairs.ravel()).reshape(-1, 2).min(axis=1) < MOST_PARTNERS])


def _signatures(texts: Sequence[str]) -> np.ndarray:
    """Return `(texts, HASHES)`. The share in which two rows agree estimates their shingles' overlap."""
    signatures = np.empty((len(texts), HASHES), dtype="uint16")
    edge = " " * (SHINGLE - 1)  # gives the first and last letters as many shingles as the others have
    for start in range(0, len(texts), CHUNK):
        padded = (f"{edge}{text}{edge}" for text in texts[start : start + CHUNK])
        shingles = [[text[i : i + SHINGLE] for i in range(len(text) - len(edge))] for text in padded]
        # The low bits of each hash are enough to tell it from others, and sort several times as fast.
        signatures[start : start + CHUNK] = np.array(RMinHash.digests_from_token_sets(shingles, HASHES, 0))
    return signatures


def _occurrence(values: np.ndarray) -> np.ndarray:
    """Return for each value how often it has occurred before."""
    order = np.argsort(values, kind="stable")
    before = np.empty_like(order)
    before[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return before
