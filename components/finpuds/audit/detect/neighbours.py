"""How the words most like each word are labelled, by the cached vectors.

A word's own spelling never votes. So a name that is mislabelled everywhere, which a trained model learns
to repeat, still stands out.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize
from thinc.api import Config

from finpuds.crossval.units import Units
from finpuds.encoders.frozen import FrozenEncoder
from finpuds.pipeline.encoder_blocks import frozen_encoders
from finpuds.tasks.tags import merge_tags, type_of
from finpuds.training.encoding import blank_pipeline

FILE = "neighbours.npy"

DIMENSIONS = 128
SHARPNESS = 15.0  # a voter's weight is exp(SHARPNESS * cosine)
FITTED_WORDS = 12_000
MOST_VOTERS = 16_000  # which keeps the time linear in the data
BLOCK = 512


def neighbour_votes(units: Units, tag_probs: np.ndarray, config: Config) -> np.ndarray | None:
    """Return `(words, 1 + types)` shares of the vote, or None if the config has no frozen encoder.

    Words that are plainly no entity keep their probabilities. Several encoders have a vote each.
    """
    encoders = list(frozen_encoders(blank_pipeline(config))) if units.has_entities else []
    if not encoders:
        return None
    given, votes = type_of(units.given), merge_tags(tag_probs)
    wanted = (given > 0) | ((given == 0) & (votes[:, 0] < 0.9))
    if len(np.unique(units.spellings[wanted])) < 2:
        return None
    votes[wanted] = np.mean([_vote(units, encoder, wanted, votes.shape[1]) for encoder in encoders], axis=0)
    return votes


def _vote(units: Units, encoder: FrozenEncoder, wanted: np.ndarray, classes: int) -> np.ndarray:
    given, rows = type_of(units.given), np.flatnonzero(wanted)
    vectors = _reduced(_vectors(units, encoder, wanted))

    # One voter stands for all occurrences of a spelling with one label, so that common names don't drown the rest.
    _, first, voter = np.unique(
        units.spellings[rows] * classes + given[rows], return_index=True, return_inverse=True
    )
    members = csr_array((np.ones(len(rows), "float32"), (voter, np.arange(len(rows)))))
    chosen = np.sort(np.random.default_rng(0).permutation(len(first))[:MOST_VOTERS])
    voters, spellings = normalize(members[chosen] @ vectors), units.spellings[rows[first[chosen]]]
    ballots = np.eye(classes, dtype="float32")[given[rows[first[chosen]]]]
    votes = []
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK]
        weights = np.exp((SHARPNESS * vectors[start : start + BLOCK]) @ voters.T)
        weights *= units.spellings[block, None] != spellings
        votes.append(normalize(weights @ ballots, norm="l1"))
    return np.concatenate(votes)


def _vectors(units: Units, encoder: FrozenEncoder, wanted: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the wanted words' vectors from the encoder's top band, which knows context best."""
    encoder.use_cache()
    row = 0
    for window in (window for doc in units.docs for window in encoder.windows(doc)):
        own = wanted[row : row + len(window.words)]
        row += len(own)
        if own.any():
            yield np.hsplit(encoder.encode(window)[own], len(encoder.settings.bands))[-1].copy()


def _reduced(parts: Iterator[np.ndarray]) -> np.ndarray:
    """Standardise, project and normalise. The projection is fitted to the first words, to bound memory."""
    first, count = [], 0
    while count < FITTED_WORDS and (part := next(parts, None)) is not None:
        first.append(part)
        count += len(part)
    sample = np.concatenate(first)
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-6
    axes = PCA(min(DIMENSIONS, *sample.shape), random_state=0).fit((sample - mean) / spread).components_
    projection = (axes / spread).T
    return np.asarray(
        normalize(np.concatenate([(part - mean) @ projection for part in chain([sample], parts)]))
    )
