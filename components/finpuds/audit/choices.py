"""Labels and probabilities in one form for all tasks: `(rows, questions, answers)`.

A word's tag, or a text's one category, is one question with many answers. A text that may have several
categories is a question of no or yes for each. A question's answers add up to 1, or to 0 if it is unknown.
"""

import numpy as np
from scipy.sparse import csr_array

from finpuds.tasks import Task
from finpuds.tasks.tags import MISSING


def one_hot(numbers: np.ndarray, answers: int) -> np.ndarray:
    return np.asarray(numbers[..., None] == np.arange(answers), dtype="float32")


def shares(weights: np.ndarray) -> np.ndarray:
    """Scale the last axis to a sum of 1. Zeros stay zeros."""
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True).clip(1e-30))


def as_choices(task: Task, values: np.ndarray) -> np.ndarray:
    """Take labels as `Task.to_array` gives them, or `(rows, task.columns)` probabilities."""
    if values.ndim == 1:
        return one_hot(values, len(task.columns))[:, None]
    values = values.astype("float32")
    if task.multilabel:
        return np.asarray(np.stack([1 - values, values], axis=-1).clip(0, 1) * (values != MISSING)[..., None])
    return shares(values.clip(0))[:, None]


def as_columns(task: Task, choices: np.ndarray) -> np.ndarray:
    """Return `(rows, task.columns)`, with MISSING for what is unknown."""
    known = choices.any(axis=-1)
    return np.where(known, choices[:, :, 1] if task.multilabel else choices[:, 0], MISSING)


def column_labels(task: Task) -> list[str]:
    """Return the label that each of `task.columns` belongs to; "" for the O of entities."""
    return [column if column in task.labels else column[2:] for column in task.columns]


def group_sums(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return, for each row, the sum of `values` over all rows of its group."""
    group = np.unique(groups, return_inverse=True)[1]
    members = csr_array((np.ones(len(group), "float32"), (group, np.arange(len(group)))))
    return np.asarray((members @ values.reshape(len(values), -1))[group].reshape(values.shape))
