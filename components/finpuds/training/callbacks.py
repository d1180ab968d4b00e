"""Small hooks into spaCy's training loop."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import IO, Any

import numpy as np
import spacy
from spacy.language import Language
from thinc.api import Model

from finpuds.lexicon import default_pipeline
from finpuds.lexicon.vectors import set_vectors
from finpuds.runs.progress import progress


@spacy.registry.callbacks("finpuds.static_vectors.v1")
def static_vectors(source: str | None = None) -> Callable[[Language], Language]:
    """Fill the vocabulary from a pipeline, a word2vec or fastText file, or danlp by name."""

    def fill(nlp: Language) -> Language:
        set_vectors(nlp.vocab, source or default_pipeline(nlp.lang or ""))
        return nlp

    return fill


@spacy.registry.callbacks("finpuds.random_output.v1")
def random_output(spread: float = 0.02) -> Callable[[Language], Language]:
    """For `[initialize.after_init]`: give the output layers small random weights, as BERT's own have.

    spaCy starts them at zero. At a rate that is low enough for a transformer, they then take hundreds of
    updates to grow, and a small dataset is over before anything is learnt.
    """

    def randomise(nlp: Language) -> Language:
        for _, pipe in nlp.components:
            if isinstance(model := getattr(pipe, "model", None), Model) and model.has_ref("output_layer"):
                layer = model.get_ref("output_layer")
                weights: Any = np.random.normal(0, spread, layer.get_param("W").shape)  # spaCy has seeded it
                layer.set_param("W", layer.ops.asarray2f(weights))
        return nlp

    return randomise


@spacy.registry.loggers("finpuds.ProgressLogger.v1")
def progress_logger(steps: int) -> Callable:
    def start(nlp: Language, stdout: IO, stderr: IO) -> tuple[Callable, Callable]:
        shown = ExitStack()
        advance = shown.enter_context(progress("Training", steps + 1 if steps else None))

        def log_step(info: dict[str, Any] | None) -> None:
            advance(1)

        return log_step, shown.close

    return start
