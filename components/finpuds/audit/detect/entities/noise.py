"""How this dataset's labels tend to go wrong."""

import numpy as np
from cleanlab.count import compute_confident_joint

# The confident joint only counts the errors that the model is sure of. Real ones are this much likelier.
UNSEEN_ERRORS = 10.0


def mistake_odds(given: np.ndarray, probs: np.ndarray) -> np.ndarray:
    """Return `(given, true)` odds, at most 1: how often that true type gets this label, against its own type.

    This is what lets one set of defaults serve all data. Where entities are often missed and seldom
    invented, an O needs far less evidence against it than an entity does. `given` has each word's type, or
    -1 where that is unknown.
    """
    rows = np.flatnonzero(given >= 0)
    present, numbers = np.unique(given[rows], return_inverse=True)
    counts = np.ones((probs.shape[1], probs.shape[1]))
    if len(present) > 1:
        joint = compute_confident_joint(numbers, probs[np.ix_(rows, present)], calibrate=False)
        counts[np.ix_(present, present)] += joint
    likelihood = counts / counts.sum(axis=0)
    return np.asarray(
        np.minimum(UNSEEN_ERRORS * likelihood / likelihood.diagonal()[:, None], 1), dtype="float32"
    )
