"""Reading a dataset from any supported file."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from finpuds.errors import input_error
from finpuds.formats.files import is_docbin, open_records
from finpuds.formats.languages import BareLanguage
from finpuds.formats.records import DEFAULT_OPTIONS, ReadOptions, Task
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


def read(
    path: str | PathLike[str],
    nlp: "Language | BareLanguage",
    columns: ReadOptions = DEFAULT_OPTIONS,
    *,
    words_before: int | None = None,
) -> Dataset:
    """Check the whole file and return it as a Dataset; `nlp` gives the vocabulary and the tokenizer.

    With `words_before`, it is to be trained on with that many other words, and refused at the limit for that.
    """
    from finpuds.formats.building import build
    from finpuds.formats.stored import StoredDocs

    path = Path(path)
    file = StoredDocs(path, nlp.vocab, columns) if is_docbin(path) else open_records(path, columns)
    version = _version(path)
    survey = Survey(path, file, words_before)

    def docs() -> Iterator["Doc"]:
        if _version(path) != version:
            raise input_error(path, None, "the file changed while it was in use; run the command again")
        if isinstance(file, StoredDocs):
            return file.docs(survey)
        return (build(record, index, survey, nlp) for index, record in enumerate(file))

    if isinstance(file, TableFile) and file.textless:
        first = file.first_textless_line
        logger.warning(f"{path}: left out rows with no text: {file.textless:,}, first on line {first}")
    if survey.unlabelled and survey.task != "text":
        logger.warning(f"{path}: no label on {survey.unlabelled:,} of {survey.documents:,} texts")
    if split := survey.spans_inside_words:
        logger.warning(f"{path}: words are split where a span begins or ends inside them ({split:,} spans)")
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


def _version(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
