"""Equal texts get one suggestion between them, and each one's label is evidence about the others'."""

import numpy as np

from finpuds.audit.choices import group_sums, one_hot, shares

VOTE_ODDS = 3.0  # how much likelier a copy's label makes that answer
DECIDED_VOTES = 50  # what a reviewer's decision counts for


def disputed_votes(given: np.ndarray, decided: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return how many rows of each row's group give each answer, or zeros where they all agree.

    Copies that agree say nothing: a rule or a habit labels them all alike, rightly or not.
    """
    weights = np.where(decided, DECIDED_VOTES, 1).astype("float32")[:, None, None]
    answered = group_sums(one_hot(given.argmax(axis=-1), given.shape[-1]) * (given > 0), groups) > 0
    return np.asarray(group_sums(given * weights, groups) * (answered.sum(axis=-1, keepdims=True) > 1))


def with_votes(belief: np.ndarray, votes: np.ndarray) -> np.ndarray:
    lead = (votes - votes.max(axis=-1, keepdims=True)).clip(-30)
    return shares((belief + 1e-12) * VOTE_ODDS**lead)
