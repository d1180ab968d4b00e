"""Copying a file with some labels changed, and nothing else."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from finpuds.errors import FinpudsError, input_error
from finpuds.formats import label_studio, tags
from finpuds.formats.conll import TokenFile
from finpuds.formats.corrections import corrected_spans, corrected_tags
from finpuds.formats.files import CONLL, is_docbin, open_records
from finpuds.formats.labels import label_key, needs_brackets
from finpuds.formats.provenance import token_data
from finpuds.formats.records import DEFAULT_COLUMNS, Columns, Correction, Record, Row
from finpuds.formats.rows import TableFile, nested
from finpuds.formats.spans import respelled
from finpuds.formats.survey import Survey
from finpuds.runs.atomic import atomic

ByDocument = dict[int, list[Correction]]


def relabel(
    path: str | PathLike[str],
    corrections: Iterable[Correction],
    out: str | PathLike[str],
    columns: Columns = DEFAULT_COLUMNS,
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
            file.table.patch(_TableChanges(file, survey).of(list(chosen)), scratch)
        else:
            raise input_error(path, None, "the file has no labels to correct")


_ANY_TOKEN_FILE = {*CONLL, ".txt"}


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


@contextmanager
def _blaming(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except FinpudsError as error:
        raise input_error(path, line, str(error)) from None


def _categories(corrections: list[Correction], survey: Survey) -> set[str]:
    choices = {frozenset(map(survey.spellings.name, c.categories or ())) for c in corrections}
    if len(choices) > 1:
        raise FinpudsError("two corrections give this text different labels; keep one of them")
    return set(choices.pop())


def _new_tags(chosen: Iterable[tuple[Record, list[Correction]]], survey: Survey) -> Iterator[tuple[int, str]]:
    for record, corrections in chosen:
        with _blaming(survey.path, record.line):
            retagged = corrected_tags(record, corrections, survey)
        for sentence, new in retagged:
            old = sentence.tags or [None] * len(new)
            yield from (
                (line, b) for line, a, b in zip(sentence.lines, old, new, strict=True) if b and a != b
            )


class _TableChanges:
    """Spells new labels as the table spells its own."""

    def __init__(self, file: TableFile, survey: Survey) -> None:
        self._file, self._survey = file, survey
        self._example: Any = None  # the labels of the first row that has any
        self._example_task: Row | None = None
        self._separator: str | None = None

    def of(self, chosen: list[tuple[Record, list[Correction]]]) -> dict[int, Row]:
        wanted = {part.row for record, _ in chosen for part in record.sentences or [record]}
        rows = {}
        for position, _, row in self._file.table:
            self._learn(row)
            if position in wanted:
                rows[position] = row
        changes: dict[int, Row] = {}
        for record, corrections in chosen:
            with _blaming(self._file.path, record.line):
                changes.update(self._changes(record, corrections, rows))
        return changes

    def _learn(self, row: Row) -> None:
        value = _flat(row).get(self._survey.label_column or "")
        if self._example is None and nested(value) not in (None, "", []):
            self._example, self._example_task = value, row
        if self._separator is None and self._survey.multilabel and isinstance(nested(value), str):
            match = re.search(r" *\| *", value) or re.search(r" *[;,] *", value)
            self._separator = match and match[0]

    def _changes(
        self, record: Record, corrections: list[Correction], rows: dict[int, Row]
    ) -> Iterator[tuple[int, Row]]:
        survey = self._survey
        column = survey.label_column or record.names.get("label", "label")
        if survey.task == "entities" and record.sentences:
            for sentence, new in corrected_tags(record, corrections, survey):
                row = rows[sentence.row]
                column = self._file.tag_column(row) or column
                old = sentence.tags or [None] * len(new)
                raw = nested(row.get(column)) or old
                values = [kept if a == b else b for kept, a, b in zip(raw, old, new, strict=True)]
                yield sentence.row, {column: self._like(values, row.get(column))}
            return
        row = rows[record.row]
        if record.spans or record.categories or record.absent:
            column = record.names["label"]
        old_value = _flat(row).get(column)
        if survey.task == "entities":
            examples = nested(old_value) or nested(self._example) or [{"start": 0, "end": 0, "label": ""}]
            tokens = [
                t for t in row.get("tokens") or () if isinstance(t, dict) and {"start", "end"} <= t.keys()
            ]
            items = (nested(old_value) or []) if record.spans is not None else []
            value = respelled(
                items, corrected_spans(record, corrections, survey), record.text, examples[0], tokens
            )
        elif (labels := _categories(corrections, survey)) != survey.categories(record):
            value = self._spelled(labels, old_value if record.categories is not None else self._example)
        else:
            return
        if label_studio.is_task(row):
            yield record.row, label_studio.with_labels(row, column, value, self._example_task)
        else:
            accepted = {"answer": "accept"} if "_input_hash" in row and "answer" in row else {}
            yield record.row, {column: self._like(value, old_value)} | accepted

    def _like(self, value: Any, old: Any) -> Any:
        """Return a list or dict as text, if that is how the column holds them."""
        model = old or self._example
        if not isinstance(value, list | dict) or not isinstance(model, str):
            return value
        return repr(value) if re.match(r"\s*[\[{(]+'", model) else json.dumps(value, ensure_ascii=False)

    def _spelled(self, labels: set[str], model: Any) -> Any:
        model, spellings = nested(model), self._survey.spellings
        if isinstance(model, dict) and "choices" not in model:
            kind = next((type(score) for score in model.values() if score is not None), float)
            scores = {key: score for key, score in model.items() if score is not None}
            for key in [*scores, *sorted(labels - set(map(spellings.name, scores)))]:
                if (key in scores and scores[key] >= 0.5) != (wanted := spellings.name(key) in labels):
                    scores[key] = kind(wanted)
            return model | scores
        old = model["choices"] if isinstance(model, dict) else model
        parts = old if isinstance(old, list) else re.split(r" *[|;,] *", str(old).strip())
        kept = {name: part for part in parts if (name := spellings.name(part)) in labels}
        values = [
            *kept.values(),
            *(spellings.written.get(label, label) for label in sorted(labels - kept.keys())),
        ]
        if isinstance(model, dict):
            return model | {"choices": values}
        if isinstance(model, list) or not values or any(map(needs_brackets, labels)) and len(values) > 1:
            return values
        if len(values) > 1:
            return (self._separator or "|").join(map(str, values))
        (label,) = labels
        if isinstance(model, bool) and label_key(label) in ("true", "false"):
            return label_key(label) == "true"
        return (
            [label]
            if needs_brackets(label) and label not in spellings.written
            else spellings.written.get(label, label)
        )


def _flat(row: Row) -> Row:
    return label_studio.flattened(row) if label_studio.is_task(row) else row


def _relabel_docbin(path: Path, by_document: ByDocument, out: Path, columns: Columns) -> None:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    from finpuds.formats.building import BEGIN, INSIDE, MISSING, OUTSIDE
    from finpuds.formats.docbin import read_docbin, write_docbin
    from finpuds.formats.stored import StoredDocs
    from finpuds.formats.views import sentences_of

    vocab = Vocab()
    survey = _checked(Survey(path, StoredDocs(path, vocab, columns)), by_document)

    def retag(doc: Doc, corrections: list[Correction]) -> None:
        array = doc.to_array(["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"])
        for sentence, new in corrected_tags(Record(0, sentences=sentences_of(doc)), corrections, survey):
            for i, (old, tag) in enumerate(
                zip(sentence.tags or [None] * len(new), new, strict=True), sentence.row
            ):
                if tag != old:
                    prefix, kind = tags.split_tag(tag)
                    iob = {"B": BEGIN, "I": INSIDE, "O": OUTSIDE}.get(prefix, MISSING)
                    array[i] = iob, vocab.strings.add(kind), 0, 0
        doc.from_array(["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"], array)
        if stored := token_data(doc):
            stored["invalid"] = [
                (start, end, raw)
                for start, end, raw in stored["invalid"]
                if not any(c.start < doc[start:end].end_char and doc[start].idx < c.end for c in corrections)
            ]

    def corrected(index: int, doc: Doc) -> Doc:
        if corrections := by_document.get(index):
            with _blaming(path, index + 1):
                if survey.task == "entities":
                    retag(doc, corrections)
                else:
                    labels = _categories(corrections, survey)
                    names = {survey.spellings.name(key): key for key in doc.cats or survey.labels}
                    names |= {label: label for label in sorted(labels - names.keys())}
                    doc.cats = {key: float(name in labels) for name, key in names.items()}
        return doc

    write_docbin((corrected(index, doc) for index, doc in enumerate(read_docbin(path, vocab))), out)
