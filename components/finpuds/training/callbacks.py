"""Small hooks into spaCy's training loop."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import IO, Any

import spacy
from spacy.language import Language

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


@spacy.registry.loggers("finpuds.ProgressLogger.v1")
def progress_logger(steps: int) -> Callable:
    def start(nlp: Language, stdout: IO, stderr: IO) -> tuple[Callable, Callable]:
        shown = ExitStack()
        advance = shown.enter_context(progress("Training", steps + 1 if steps else None))

        def log_step(info: dict[str, Any] | None) -> None:
            advance(1)

        return log_step, shown.close

    return start
