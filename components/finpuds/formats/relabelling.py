"""Copying a file with some labels changed, and nothing else."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from finpuds.errors import input_error
from finpuds.formats.conll import TokenFile
from finpuds.formats.corrections import blaming, corrected_tags
from finpuds.formats.files import CONLL, is_docbin, open_records
from finpuds.formats.records import DEFAULT_OPTIONS, Correction, ReadOptions, Record
from finpuds.formats.row_changes import RowChanges
from finpuds.formats.rows import TableFile
from finpuds.formats.survey import Survey
from finpuds.runs.atomic import atomic

_ANY_TOKEN_FILE = {*CONLL, ".txt"}

ByDocument = dict[int, list[Correction]]


def relabel(
    path: str | PathLike[str],
    corrections: Iterable[Correction],
    out: str | PathLike[str],
    columns: ReadOptions = DEFAULT_OPTIONS,
) -> None:
    """Write `path` to `out` in its own format, where only the corrected labels differ."""
    path, out = Path(path), Path(out)
    stored = is_docbin(path)
    if out.exists() and out.samefile(path):
        raise input_error(out, None, "this is the input, which is never overwritten; choose another name")
    if (
        out.suffix.lower() != path.suffix.lower()
        and {out.suffix.lower(), path.suffix.lower()} - _ANY_TOKEN_FILE
    ):
        raise input_error(
            out, None, f"the corrected file keeps its format, so its name must end in {path.suffix}"
        )
    by_document: ByDocument = {}
    for correction in corrections:
        by_document.setdefault(correction.document, []).append(correction)
    with atomic(out) as scratch:
        if stored:
            _relabel_docbin(path, by_document, scratch, columns)
            return
        file = open_records(path, columns)
        survey = _checked(Survey(path, file), by_document)
        chosen = ((record, by_document[i]) for i, record in enumerate(file) if i in by_document)
        if isinstance(file, TokenFile):
            file.patch(dict(_new_tags(chosen, survey)), scratch)
        elif isinstance(file, TableFile):
            file.table.patch(RowChanges(file, survey).of(list(chosen)), scratch)
        else:
            raise input_error(path, None, "the file has no labels to correct")


def _checked(survey: Survey, by_document: ByDocument) -> Survey:
    for document, corrections in by_document.items():
        if not 0 <= document < survey.documents:
            problem = f"is for text {document + 1:,} of {survey.documents:,}"
        elif any(survey.task != ("entities" if c.categories is None else "categories") for c in corrections):
            problem = f"is for another kind of label than the file's {survey.task}"
        else:
            continue
        raise input_error(survey.path, None, f"a correction {problem}; was it made for other data?")
    return survey


def _new_tags(chosen: Iterable[tuple[Record, list[Correction]]], survey: Survey) -> Iterator[tuple[int, str]]:
    for record, corrections in chosen:
        with blaming(survey.path, record.line):
            retagged = corrected_tags(record, corrections, survey)
        for sentence, new in retagged:
            old = sentence.all_tags()
            yield from (
                (line, b) for line, a, b in zip(sentence.lines, old, new, strict=True) if b and a != b
            )


def _relabel_docbin(path: Path, by_document: ByDocument, out: Path, columns: ReadOptions) -> None:
    from spacy.vocab import Vocab

    from finpuds.formats.stored import StoredDocs

    file = StoredDocs(path, Vocab(), columns)
    file.patch(by_document, _checked(Survey(path, file), by_document), out)
