"""How many updates a training makes, and the learning rate over them."""

import math
from pathlib import Path
from typing import Any, Literal

import spacy
from thinc.api import warmup_linear

from finpuds.training.corpus_summary import summarise

EVALUATIONS = 10


@spacy.registry.misc("finpuds.steps.v1")
def count_steps(
    path: Path | None, epochs: float, batch: int, unit: Literal["words", "sentences"], minimum: int = 0
) -> int:
    """Return the updates that some passes over a file take, whatever an augmenter adds to it.

    Args:
        path: The training data.
        epochs: The number of passes.
        batch: The size of an update.
        unit: What `batch` counts. A text with categories counts as one sentence.
        minimum: The fewest updates to make, which keeps a small dataset from being over too soon.

    >>> count_steps(Path("corpus/sample/sentiment_test.csv"), epochs=10, batch=9, unit="sentences")
    100
    """
    steps = max(epochs * getattr(summarise(path), unit) / batch, minimum, 1)
    return EVALUATIONS * math.ceil(steps / EVALUATIONS)


@spacy.registry.misc("finpuds.share_of.v1")
def share_of(steps: int, share: float) -> int:
    """Return a share of the updates, and at least one.

    Args:
        steps: The number of updates.
        share: From 0 to 1.

    >>> share_of(400, 0.1)
    40
    """
    return max(1, round(steps * share))


@spacy.registry.schedules("finpuds.warmup_linear.v1")
def warmup_then_decay(peak: float, warmup: float, steps: int | str) -> Any:
    """Return a learning rate that rises from 0 and falls back to 0, in straight lines.

    Args:
        peak: The highest rate.
        warmup: The share of the updates over which it rises.
        steps: The number of updates. For a loop of the user's own, `nlp.resume_training` leaves this variable
            unresolved. That loop's length is unknown, so it gets the mean rate throughout.

    >>> warmup_then_decay(0.002, 0.1, "${training.max_steps}")
    0.001
    """
    if isinstance(steps, str):
        return peak / 2
    return warmup_linear(peak, share_of(steps, warmup), steps + 1)
