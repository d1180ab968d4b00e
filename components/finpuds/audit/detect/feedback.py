"""Learning from a reviewer's decisions which kinds of doubt are real errors in this dataset."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import expit, log_expit, logit
from sklearn.preprocessing import normalize

# How far each kind of likeness can move the log-odds: the spread of a normal prior on its weights.
CHANGE_SPREAD, TRAIT_SPREAD, VECTOR_SPREAD = 0.7, 1.2, 2.0
LEAST_DOUBT = 0.003  # below this, nothing that is learnt would bring a label into view


def after_decisions(
    doubt: np.ndarray,
    weights: np.ndarray,
    shown: np.ndarray,
    wrong: np.ndarray,
    taught: np.ndarray,
    vectors: np.ndarray | None,
    traits: Sequence[np.ndarray] = (),
) -> np.ndarray:
    """Return `doubt` corrected by a logistic regression on the decided labels, with `doubt` as its offset.

    A label resembles a decided one if it is the same label, and more so if the same change is suggested,
    if their vectors are close, or if they share a trait.

    Args:
        doubt: `(rows, questions)`, the chance that each label is wrong.
        weights: `(rows, questions, answers)`, the evidence for each answer.
        shown: The labels, in the same layout.
        wrong: `(rows, questions)`, whether the reviewer changed the label.
        taught: `(rows, questions)`, the decided labels to learn from.
        vectors: `(rows, any)`.
        traits: A number for each row, such as its spelling or its document.
    """
    if not taught.any():
        return doubt
    row, question = np.nonzero(taught | (doubt > LEAST_DOUBT))
    answers = weights.shape[-1]
    label = question * answers + shown[row, question].argmax(axis=-1)
    rival = (weights * (1 - shown))[row, question].argmax(axis=-1)
    labels = doubt.shape[1] * answers
    columns = [CHANGE_SPREAD * _indicators(key) for key in (label, rival * labels + label)]
    columns += [TRAIT_SPREAD * _indicators(trait[row] * labels + label) for trait in traits]
    if vectors is not None:
        columns.append(VECTOR_SPREAD * _by_label(vectors[row].astype("float32"), label))
    features = hstack(columns, format="csr")
    offsets = logit(doubt[row, question].clip(1e-9, 1 - 1e-9))
    examples = np.flatnonzero(taught[row, question])
    learnt = _fit(features[examples], offsets[examples], wrong[row, question][examples])
    corrected = doubt.copy()
    corrected[row, question] = expit(offsets + features @ learnt)
    return corrected


def _indicators(keys: np.ndarray) -> csr_array:
    return csr_array((np.ones(len(keys)), (np.arange(len(keys)), np.unique(keys, return_inverse=True)[1])))


def _by_label(vectors: np.ndarray, label: np.ndarray) -> csr_array:
    """Give each label columns of its own, and put the vectors there at length 1."""
    rows, width = vectors.shape
    columns = label[:, None] * width + np.arange(width)
    return csr_array((normalize(vectors).ravel(), columns.ravel(), np.arange(rows + 1) * width))


def _fit(features: csr_array, offsets: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    used = np.unique(features.indices)
    design, sign = features[:, used], np.where(wrong, 1, -1)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = offsets + design @ weights
        value = weights @ weights / 2 - log_expit(sign * scores).sum()
        return value, weights + design.T @ (expit(scores) - wrong)

    learnt = np.zeros(features.shape[1])
    learnt[used] = minimize(loss, np.zeros(len(used)), jac=True, method="L-BFGS-B").x
    return learnt
