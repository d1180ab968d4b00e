"""A text's row of categories to its mentions, and back."""

from collections.abc import Iterable, Sequence

import numpy as np

from finpuds.audit.findings import Mention, Sentence
from finpuds.tasks import Task


def category_mentions(task: Task, labels: np.ndarray, words: int) -> tuple[Mention, ...]:
    return tuple(Mention(0, words, task.labels[i]) for i in np.flatnonzero(task.decode(labels)[0] == 1))


def set_categories(
    task: Task, labels: np.ndarray, start: int, end: int, mentions: Iterable[Mention]
) -> slice:
    """Put the mentions' categories in a text's labels, and return the rows that were set."""
    labels[0] = np.isin(task.labels, [mention.label for mention in mentions])
    return slice(0, 1)


def category_cell(sentence: Sentence, mentions: Sequence[Mention]) -> str:
    return "|".join(mention.label for mention in mentions)
