"""How this dataset's labels tend to go wrong, and what that says about each one of them."""

import numpy as np
from cleanlab.count import compute_confident_joint


def confident_joint(given: np.ndarray, probs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return cleanlab's `(given, likely true)` counts, and whether it holds each row to be mislabelled.

    Rows with the label -1, and classes that no row has, take no part.
    """
    rows = np.flatnonzero(given >= 0)
    present, numbers = np.unique(given[rows], return_inverse=True)
    joint = np.zeros((probs.shape[1], probs.shape[1]), dtype=int)
    flagged = np.zeros(len(given), dtype=bool)
    if len(present) > 1:
        joint[np.ix_(present, present)], off_diagonal = compute_confident_joint(
            numbers, probs[np.ix_(rows, present)], calibrate=False, return_indices_of_off_diagonals=True
        )
        flagged[rows[np.asarray(off_diagonal, dtype=int)]] = True
    else:
        joint[present, present] = len(rows)
    return joint, flagged & (probs.argmax(axis=1) != given)


def slip_odds(joint: np.ndarray) -> np.ndarray:
    """Return `(given, true)` odds: how often that true class gets this label, against the label's own class.

    This is what lets one set of defaults serve all data. Where entities are often missed and seldom
    invented, an O needs far less evidence against it than an entity does.
    """
    counts = joint + 1.0 + 20 * np.eye(len(joint))  # with little to go by, most labels are taken to be right
    likelihood = counts / counts.sum(axis=0)
    return np.asarray(likelihood / likelihood.diagonal()[:, None])
