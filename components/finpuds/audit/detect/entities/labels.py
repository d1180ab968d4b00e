"""A sentence's tags to its mentions, and back."""

import json
from collections.abc import Iterable, Sequence

import numpy as np

from finpuds.audit.findings import Mention, Sentence
from finpuds.tasks import Task
from finpuds.tasks.tags import spans_in


def entity_mentions(task: Task, tags: np.ndarray, words: int = 0) -> tuple[Mention, ...]:
    if tags.max() <= 0:
        return ()
    return tuple(Mention(start, end, task.labels[kind]) for start, end, kind in spans_in(tags))


def set_entities(task: Task, tags: np.ndarray, start: int, end: int, mentions: Iterable[Mention]) -> slice:
    """Make the mentions the only entities of the words `start:end`, and return the rows that were set."""
    tags[start:end] = 0
    for mention in mentions:
        if mention.label in task.labels:
            tags[mention.start : mention.end] = task.columns.index(f"I-{mention.label}")
            tags[mention.start] = task.columns.index(f"B-{mention.label}")
    return slice(start, end)


def entity_cell(sentence: Sentence, mentions: Sequence[Mention]) -> str:
    ends = [start + len(word) for start, word in zip(sentence.starts, sentence.words, strict=True)]
    spans = [[sentence.starts[mention.start], ends[mention.end - 1], mention.label] for mention in mentions]
    return json.dumps(spans, ensure_ascii=False)
