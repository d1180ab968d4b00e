"""A training file's labels and size. spaCy cannot take them from a corpus that is streamed."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from finpuds import formats
from finpuds.errors import input_error
from finpuds.tasks import task_of
from finpuds.training.corpus import given_path, read_pieces, stamp


@dataclass(frozen=True)
class CorpusSummary:
    labels: tuple[str, ...]
    words: int
    sentences: int


def summarise(path: Path | None) -> CorpusSummary:
    return _summary(stamp(given_path(path)))


@lru_cache(maxsize=8)
def _summary(file: tuple[Path, int, int]) -> CorpusSummary:
    labels, words, sentences = set[str](), 0, 0
    for doc in read_pieces(file[0], Language(), formats.limits.DOCUMENT_WORDS):
        task = task_of(doc)
        assert task is not None
        labels.update(doc.cats, task.labels_in(doc))
        words += len(doc)
        sentences += len(task.unit_bounds(doc))
    if not sentences:
        raise input_error(file[0], None, "there are no labels to train on")
    return CorpusSummary(tuple(sorted(labels)), words, sentences)


@spacy.registry.readers("finpuds.labels.v1")
def read_labels(path: Path | None) -> list[str]:
    """Return all labels of a file. From a stream, spaCy takes only those of the first 100 examples.

    Args:
        path: The training data.

    >>> read_labels(Path("corpus/sample/sentiment_test.csv"))
    ['negativ', 'neutral', 'positiv']
    """
    return list(summarise(path).labels)


@spacy.registry.readers("finpuds.ner_moves.v1")
def read_ner_moves(path: Path | None) -> dict[int, Any]:
    """As `finpuds.labels.v1`, for spaCy's `ner`, which takes its labels as the moves that it can make.

    Args:
        path: The training data.

    >>> "PER" in read_ner_moves(Path("corpus/sample/ner_test.conll"))[1]
    True
    """
    nlp, labels = Language(), summarise(path).labels
    ner: Any = nlp.add_pipe("ner")
    one_of_each = Doc(nlp.vocab, words=["word"] * len(labels), ents=[f"B-{label}" for label in labels])
    ner.initialize(lambda: [Example(one_of_each, one_of_each)])
    return dict(ner.label_data)
