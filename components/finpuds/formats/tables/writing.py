"""Docs become rows: one per text, or one per sentence where there are tags."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from finpuds.formats.docs import sentences_of
from finpuds.formats.labels import Spellings, label_key, no_values
from finpuds.formats.provenance import TOKENS, source
from finpuds.formats.reading import Dataset
from finpuds.formats.records import Label, Row
from finpuds.formats.tables.columns import DOCUMENT_START, SPAN_GROUPS, SPANS
from finpuds.formats.tables.files import write_rows
from finpuds.formats.tables.texts import TextTable
from finpuds.formats.tables.values import nested
from finpuds.formats.token_attributes import ATTRIBUTES

# Keys that no file's column has, until all rows are seen and the real names and spellings can be chosen.
_OURS = _TEXT, _LABEL, _TOKENS, _TAGS, _GROUPS, _START = "\0t", "\0l", "\0w", "\0n", "\0g", "\0s"


def _doc_rows(doc: Doc, lost: set[str]) -> Iterator[Row]:
    origin = source(doc)
    first: Row = {_LABEL: doc.cats} if doc.cats else {}
    for name, group in doc.spans.items():
        spans = [
            {"start": x.start_char, "end": x.end_char, "label": x.label_, "kb_id": x.kb_id_} for x in group
        ]
        first.setdefault(_GROUPS, {})[name] = [{k: v for k, v in span.items() if v != ""} for span in spans]
    others = dict(origin.columns)
    if origin.annotator and "annotator" not in map(label_key, others):
        others["annotator"] = origin.annotator
    has_attributes = doc.to_array([*ATTRIBUTES.values(), "DEP"]).any()
    if not len(doc) or (
        not doc.ents
        if doc.cats
        else not (doc.has_annotation("ENT_IOB") or has_attributes or TOKENS in doc.user_data)
    ):
        lost.update(["the lemmas, parts of speech and parses of classified texts"] * bool(has_attributes))
        yield {_TEXT: doc.text} | first | others
        return
    sentences = sentences_of(doc)
    others = {key: value for key, value in others.items() if key not in sentences[0].values}
    for sentence in sentences:
        row: Row = {_TOKENS: sentence.words} | ({_TAGS: sentence.tags} if sentence.tags else {})
        spaces = sentence.spaces or []
        if not all(spaces[:-1]) or not (spaces[-1] or sentence is sentences[-1]):
            row[_TEXT] = "".join(
                word + " " * space for word, space in zip(sentence.words, spaces, strict=True)
            )
        # None is for a Doc of one sentence, which needs no mark unless others do.
        row[_START] = sentence is sentences[0] if origin.is_document or sentences[1:] else None
        yield row | (first if sentence is sentences[0] else {}) | sentence.columns | sentence.values | others


def _label_cells(cats: list[dict[str, float]], flat: bool) -> list[Any]:
    """Return the simplest spelling that reads back the same: names joined by bars, lists, or scores."""
    lists = [[label for label, score in own.items() if score] for own in cats]
    sizes = set(map(len, lists))
    is_plain = len({frozenset(own) for own in cats}) == 1 and all(set(own.values()) <= {0, 1} for own in cats)
    if not is_plain or (0 in sizes and max(sizes) < 2):
        return cats
    cells = ["|".join(own) for own in lists]
    spellings = Spellings(Counter(Label(cell, True) for cell in cells if cell), {}, plural=False)
    wrong = {
        cell
        for cell, own in zip(cells, lists, strict=True)
        if not cell or nested(cell) != cell or [*spellings.meaning([Label(cell, True)])] != own
    }
    if (max(sizes) > 1 and not flat) or wrong - {""} or (flat and no_values(filter(None, cells))):
        return lists
    return [cell or [] for cell in cells]


def _table(docs: Iterable[Doc], lost: set[str], flat: bool) -> tuple[list[Row], list[str], Path]:
    """Return the rows, their columns with ours first and named as the source named them, and that source."""
    rows, given, file = list[Row](), dict[str, str](), ""
    for doc in docs:
        rows += _doc_rows(doc, lost)
        given, file = dict(source(doc).names) | given, source(doc).file
    given = {role: name for role, name in given.items() if not re.fullmatch("column [0-9]+", name)}
    labelled = [row for row in rows if _LABEL in row]
    cells = _label_cells([row[_LABEL] for row in labelled], flat) if labelled else [None]
    label = given.get("label", "label")
    if isinstance(cells[0], dict) or label_key(label) in ("cats", "accept", "choices", *SPANS):
        label = "cats" if isinstance(cells[0], dict) else "label"
    has_documents = any(row.get(_START) is not None for row in rows)
    for row, cell in zip(labelled, cells, strict=False):
        row[_LABEL] = cell
    for row in (row for row in rows if row.get(_START, False) is None):
        row[_START] = True
    keys = dict.fromkeys(
        key for row in rows or [{_TEXT: 0, _LABEL: 0}] for key in row if has_documents or key != _START
    )
    ours = given.get("text", "text"), label, "tokens", "ner_tags", SPAN_GROUPS, DOCUMENT_START
    names = {key: name for key, name in zip(_OURS, ours, strict=True) if key in keys}
    taken = set(map(label_key, names.values())) | ({"label", "labels"} if label == "cats" else set())
    names |= {key: f"original {key}" if label_key(key) in taken else key for key in keys if key not in _OURS}
    return (
        [{name: row[key] for key, name in names.items() if key in row} for row in rows],
        [*names.values()],
        Path(file),
    )


def to_rows(docs: Iterable[Doc]) -> list[Row]:
    """Return the rows that a JSONL file of these Docs would have."""
    return _table(docs, set(), flat=False)[0]


def write_docs(docs: Iterable[Doc], out: Path, lost: set[str]) -> None:
    rows, fields, origin = _table(docs, lost, flat=out.suffix.lower() in (".csv", ".tsv", ".xlsx"))
    write_rows(rows, out, for_spreadsheet=False, fields=fields, like=origin)


def write_beside(dataset: Dataset, added: Iterable[Sequence[Row]], path: str | PathLike[str]) -> None:
    """Write a dataset's table as it was, with more columns. Other datasets get the rows of `to_rows`.

    `added` has a list for each Doc: of one row, or of one for each sentence if the dataset `has_tokens`.
    The first new column should be named "prediction", by which `read` knows to undo the guard against formulas.
    """
    pairs = list(zip(dataset.inventory.records, added, strict=True))
    if isinstance(reader := dataset.reader, TextTable):
        rows, fields = {row.number: row.cells for row in reader.table.rows}, reader.table.fields
        places = [[sentence.place for sentence in record.sentences] or [record.row] for record, _ in pairs]
    else:
        table, fields, _ = _table(dataset, set(), flat=False)
        rows, numbers = dict(enumerate(table)), count()
        sizes = [len(list(_doc_rows(doc, set()))) for doc in dataset]
        places = [[next(numbers) for _ in range(size)] for size in sizes]
    new = {
        number: row
        for own, (_, extra) in zip(places, pairs, strict=True)
        for number, row in zip(own, extra, strict=False)
    }
    keys = dict.fromkeys(key for row in new.values() for key in row)
    suffix = next(
        x
        for x in ("", *(f"_{n}" for n in range(2, len(fields) + 3)))
        if not {key + x for key in keys} & {*fields}
    )
    joined = [
        row | {key + suffix: value for key, value in new.get(number, {}).items()}
        for number, row in rows.items()
    ]
    write_rows(
        joined,
        path,
        for_spreadsheet=True,
        fields=[*fields, *(key + suffix for key in keys)],
        like=dataset.path,
    )
