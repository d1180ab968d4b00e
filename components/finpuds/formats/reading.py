"""Reading a dataset from any supported file."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from finpuds.formats.files import is_docbin, open_records
from finpuds.formats.records import DEFAULT_COLUMNS, Columns, Task
from finpuds.formats.rows import TableFile
from finpuds.formats.survey import Survey

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

logger = logging.getLogger("finpuds")


@dataclass(frozen=True)
class Dataset:
    """A checked file. Each iteration streams fresh Docs from it, in order."""

    path: Path
    task: Task
    labels: tuple[str, ...]
    multilabel: bool
    unlabelled: int
    words: int
    _length: int = field(repr=False)
    _docs: Callable[[], Iterator["Doc"]] = field(repr=False)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator["Doc"]:
        return self._docs()


def read(path: str | PathLike[str], nlp: "Language", columns: Columns = DEFAULT_COLUMNS) -> Dataset:
    """Check the whole file and return it as a Dataset; `nlp` gives the vocabulary and the tokenizer."""
    from finpuds.formats.building import build
    from finpuds.formats.stored import StoredDocs

    path = Path(path)
    if is_docbin(path):
        stored = StoredDocs(path, nlp.vocab, columns)
        survey = Survey(path, stored)

        def docs() -> Iterator["Doc"]:
            return stored.docs(survey)
    else:
        file = open_records(path, columns)
        survey = Survey(path, file)
        if isinstance(file, TableFile) and (lines := file.textless):
            logger.warning(f"{path}: left out {len(lines):,} rows with no text, the first on line {lines[0]}")

        def docs() -> Iterator["Doc"]:
            return (build(record, index, survey, nlp) for index, record in enumerate(file))

    if survey.unlabelled and survey.task != "text":
        logger.warning(f"{path}: {survey.unlabelled:,} of {survey.documents:,} texts have no label")
    if survey.spans_inside_words:
        logger.warning(
            f"{path}: {survey.spans_inside_words:,} spans begin or end inside a word, which is split there"
        )
    return Dataset(
        path,
        survey.task,
        survey.labels,
        survey.multilabel,
        survey.unlabelled,
        survey.words,
        survey.documents,
        docs,
    )
