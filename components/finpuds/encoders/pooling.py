"""From subwords to words, by character offsets."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

Pooling = Literal["mean", "weighted", "first"]


def pooling_matrix(words: Sequence[str], offsets: np.ndarray, how: Pooling) -> csr_array:
    """Return `(words, subwords)` weights that turn subword vectors into word vectors.

    `offsets` holds each subword's start and end in `" ".join(words)`. A subword that straddles two
    words counts for both, and a word with no subword gets a row of zeros.
    """
    lengths = np.array([len(word) for word in words], dtype=int)
    ends = np.cumsum(lengths + 1) - 1
    starts = ends - lengths
    first = np.searchsorted(ends, offsets[:, 0], side="right")
    # A bare word-start marker covers no character of a word, so it gets a count of 0.
    counts = np.maximum(np.searchsorted(starts, offsets[:, 1], side="left") - first, 0)
    subword = np.repeat(np.arange(len(offsets)), counts)
    word = first[subword] + np.arange(len(subword)) - np.repeat(np.cumsum(counts) - counts, counts)
    if how == "weighted":
        weights = np.minimum(offsets[subword, 1], ends[word]) - np.maximum(offsets[subword, 0], starts[word])
        weights = np.maximum(weights, 1)
    elif how == "first":
        weights = np.diff(word, prepend=-1) > 0
    else:
        weights = np.ones(len(word))
    shares = weights / np.bincount(word, weights, minlength=len(words))[word]
    return csr_array((shares.astype("float32"), (word, subword)), shape=(len(words), len(offsets)))


def mean_matrix(counted: np.ndarray) -> csr_array:
    """Return `(1, subwords)` weights that give the mean of the subwords that are `counted`."""
    subwords = np.flatnonzero(counted)
    shares = np.full(len(subwords), 1 / len(subwords), "float32")
    return csr_array((shares, subwords, [0, len(subwords)]), shape=(1, len(counted)))
