"""What a streamed corpus hides from spaCy: its labels, and how many updates make an epoch."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import spacy
from spacy.language import Language
from thinc.api import warmup_linear

from finpuds import formats
from finpuds.errors import input_error
from finpuds.tasks import task_of
from finpuds.training.corpus import given_path, read_pieces, stamp

EVALUATIONS = 10


@dataclass(frozen=True)
class _Summary:
    labels: tuple[str, ...]
    words: int
    sentences: int


@lru_cache(maxsize=8)
def _summary(file: tuple[Path, int, int]) -> _Summary:
    labels, words, sentences = set[str](), 0, 0
    for doc in read_pieces(file[0], Language(), formats.limits.DOCUMENT_WORDS):
        task = task_of(doc)
        assert task is not None
        labels.update(doc.cats, task.labels_in(doc))
        words += len(doc)
        sentences += len(task.unit_bounds(doc))
    if not sentences:
        raise input_error(file[0], None, "there are no labels to train on")
    return _Summary(tuple(sorted(labels)), words, sentences)


@spacy.registry.readers("finpuds.labels.v1")
def read_labels(path: Path | None) -> list[str]:
    """Return all labels of a file. From a stream, spaCy takes only those of the first 100 examples."""
    return list(_summary(stamp(given_path(path))).labels)


@spacy.registry.misc("finpuds.steps.v1")
def count_steps(
    path: Path | None, epochs: float, batch: int, unit: Literal["words", "sentences"], minimum: int = 0
) -> int:
    """Return the updates that `epochs` passes over the original data take, whatever is added to it."""
    summary = _summary(stamp(given_path(path)))
    steps = max(epochs * getattr(summary, unit) / batch, minimum, 1)
    return EVALUATIONS * math.ceil(steps / EVALUATIONS)


@spacy.registry.misc("finpuds.share_of.v1")
def share_of(steps: int, share: float) -> int:
    return max(1, round(steps * share))


@spacy.registry.schedules("finpuds.warmup_linear.v1")
def warmup_then_decay(peak: float, warmup: float, steps: int | str) -> Any:
    """Rise to `peak` over the share `warmup` of the steps, and fall to 0 over the rest.

    For a loop of the user's own, `nlp.resume_training` leaves the variable in `steps` unresolved. That
    loop's length is unknown, so it gets the mean rate throughout.
    """
    if isinstance(steps, str):
        return peak / 2
    return warmup_linear(peak, share_of(steps, warmup), steps + 1)
