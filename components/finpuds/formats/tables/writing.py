"""Docs become rows: one per text, or one per sentence where there are tags."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, Span

from finpuds.formats.docs import sentences_of
from finpuds.formats.labels import Spellings, label_key, no_values
from finpuds.formats.provenance import TOKENS, source
from finpuds.formats.reading import Dataset
from finpuds.formats.records import Label, Row
from finpuds.formats.tables import columns
from finpuds.formats.tables.files import write_rows
from finpuds.formats.tables.texts import TextTable
from finpuds.formats.tables.values import nested
from finpuds.formats.token_attributes import has_attributes
from finpuds.tasks.docs import sentence_bounds


def _label_cells(cats: list[dict[str, float]], flat: bool) -> list[Any]:
    """Return the simplest spelling that reads back the same: names joined by bars, lists, or scores."""
    lists = [[label for label, score in own.items() if score] for own in cats]
    several = any(len(own) > 1 for own in lists)
    is_hard = all(own.keys() == cats[0].keys() and set(own.values()) <= {0, 1} for own in cats)
    if not is_hard or ([] in lists and not several):
        return cats
    joined = {Label("|".join(own), cell=True): own for own in lists if own}
    spellings = Spellings(Counter(joined.keys()), {})
    misread = any([*spellings.meaning([x])] != own or nested(x.value) != x.value for x, own in joined.items())
    if misread or (no_values(x.value for x in joined) if flat else several):
        return lists
    return ["|".join(own) or [] for own in lists]


def _span(span: Span) -> Row:
    linked = {"kb_id": span.kb_id_} if span.kb_id else {}
    return {"start": span.start_char, "end": span.end_char, "label": span.label_, **linked}


def _has_tokens(doc: Doc) -> bool:
    if doc.cats or not len(doc):
        return bool(doc.ents)
    return doc.has_annotation("ENT_IOB") or TOKENS in doc.user_data or has_attributes(doc)


class _DocRows:
    """Chooses names and spellings that suit all of the Docs. `rows` has a list of rows for each."""

    def __init__(self, docs: Iterable[Doc], *, flat: bool = False) -> None:
        self.docs = docs = list(docs)
        names = {role: name for doc in reversed(docs) for role, name in source(doc).names.items()}
        cells = _label_cells([doc.cats for doc in docs if doc.cats], flat)
        self._text, self._label = names.get("text", "text"), names.get("label", "label")
        if any(map(_has_tokens, docs)):  # beside "tokens", no other name would be recognised
            self._text = "text"
        if cells and isinstance(cells[0], dict):
            self._label = "cats"
        elif label_key(self._label) in ("cats", "accept", "choices", *columns.SPANS):
            self._label = "label"
        self._cells = iter(cells)
        self._has_documents = any(source(doc).is_document or sentence_bounds(doc)[1:] for doc in docs)
        pairs = [list(self._parts(doc)) for doc in docs]
        own_names = dict.fromkeys(key for parts in pairs for own, _ in parts for key in own)
        # Any other column that would be taken for one of ours gets another name.
        self._taken = {*map(label_key, own_names), *(columns.LABELS if cells else ())}
        self.rows = [[own | self._renamed(others) for own, others in parts] for parts in pairs]
        self.fields = list(own_names | {key: None for rows in self.rows for row in rows for key in row})

    def _renamed(self, others: Row) -> Row:
        return {f"original {key}" if label_key(key) in self._taken else key: x for key, x in others.items()}

    def _parts(self, doc: Doc) -> Iterator[tuple[Row, Row]]:
        """Yield each of the Doc's rows as the cells that we name, and the user's other cells."""
        others = dict(source(doc).columns)
        if source(doc).annotator and "annotator" not in map(label_key, others):
            others["annotator"] = source(doc).annotator
        labels: Row = {self._label: next(self._cells)} if doc.cats else {}
        if doc.spans:
            labels[columns.SPAN_GROUPS] = {name: list(map(_span, group)) for name, group in doc.spans.items()}
        if not _has_tokens(doc):
            yield {self._text: doc.text} | labels, others
            return
        sentences = sentences_of(doc)
        others = {key: value for key, value in others.items() if key not in sentences[0].values}
        for sentence in sentences:
            own: Row = {"tokens": sentence.words} | ({"ner_tags": sentence.tags} if sentence.tags else {})
            spaces, is_first = sentence.spaces or [], sentence is sentences[0]
            if not all(spaces[:-1]) or not (spaces[-1] or sentence is sentences[-1]):
                own[self._text] = "".join(x + " " * n for x, n in zip(sentence.words, spaces, strict=True))
            own |= {columns.DOCUMENT_START: is_first} if self._has_documents else {}
            yield own | (labels if is_first else {}), sentence.columns | sentence.values | others


def to_rows(docs: Iterable[Doc]) -> list[Row]:
    """Return the rows that a JSONL file of these Docs would have."""
    return [row for rows in _DocRows(docs).rows for row in rows]


def write_docs(docs: Iterable[Doc], out: Path, lost: set[str]) -> None:
    table = _DocRows(docs, flat=out.suffix.lower() in (".csv", ".tsv", ".xlsx"))
    if any(has_attributes(doc) and not _has_tokens(doc) for doc in table.docs):
        lost.add("the lemmas, parts of speech and parses of classified texts")
    rows, like = (
        (row for own in table.rows for row in own),
        Path(source(table.docs[0]).file if table.docs else ""),
    )
    write_rows(rows, out, for_spreadsheet=False, fields=table.fields or ["text", "label"], like=like)


def write_beside(dataset: Dataset, added: Iterable[Sequence[Row]], path: str | PathLike[str]) -> None:
    """Write a dataset's table as it was, with more columns. Other datasets get the rows of `to_rows`.

    `added` has a list for each Doc: of one row, or of one for each sentence if the dataset `has_tokens`.
    One new column should be named "prediction", by which `read` knows to undo the guard against formulas.
    """
    if isinstance(dataset.reader, TextTable):
        table = dataset.reader.file.table
        by_number = {row.number: dict(row.cells) for row in table.rows}
        numbers = (
            [x.place for x in record.sentences] or [record.row] for record in dataset.inventory.records
        )
        rows, fields, by_doc = (
            [*by_number.values()],
            table.fields,
            [[by_number[n] for n in x] for x in numbers],
        )
    else:
        made = _DocRows(dataset)
        rows, fields, by_doc = [row for own in made.rows for row in own], made.fields, made.rows
    earlier = sum(key.startswith("prediction") for key in fields)  # of an earlier run, which stay
    names: dict[str, str] = {}
    for own, more in zip(by_doc, added, strict=True):
        for row, cells in zip(own, more, strict=False):
            for key, value in cells.items():
                row[names.setdefault(key, f"{key}_{max(earlier, 1) + 1}" if key in fields else key)] = value
    write_rows(rows, path, for_spreadsheet=True, fields=[*fields, *names.values()], like=dataset.path)
