"""Docs become rows: one per text, or one per sentence where there are tags."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from finpuds.formats.labels import label_key, needs_brackets
from finpuds.formats.provenance import SOURCE, TOKENS, source
from finpuds.formats.records import Row
from finpuds.formats.rows import DOCUMENT_START
from finpuds.formats.tables import plain, spooled, write_table
from finpuds.formats.views import has_entities, sentences_of

# Keys that no file's column has, until all rows are seen and the real names and spellings can be chosen.
_TEXT, _LABEL, _TOKENS, _TAGS, _START = "\0text", "\0label", "\0tokens", "\0tags", "\0start"


class _Rows:
    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.multilabel = self.has_documents = False

    def of(self, doc: Doc) -> Iterator[Row]:
        stored = doc.user_data.get(SOURCE, {})
        self.names = dict(stored.get("names", {})) | self.names
        others = plain(source(doc).columns)
        labels: Row = {}
        if doc.cats:
            labels[_LABEL] = [label for label, score in doc.cats.items() if score >= 0.5]
            self.multilabel |= len(labels[_LABEL]) != 1
        tokenised = (
            has_entities(doc) if doc.cats else doc.has_annotation("ENT_IOB") or TOKENS in doc.user_data
        )
        if not tokenised or not len(doc):
            yield {_TEXT: doc.text} | labels | others
            return
        sentences = sentences_of(doc)
        self.has_documents |= len(sentences) > 1 or stored.get("is_document", False)
        for sentence in sentences:
            row: Row = {_TOKENS: sentence.words} | ({_TAGS: sentence.tags} if sentence.tags else {})
            spaces = sentence.spaces or []
            if not all(spaces[:-1]) or not (spaces[-1] or sentence is sentences[-1]):
                row[_TEXT] = "".join(
                    word + " " * space for word, space in zip(sentence.words, spaces, strict=True)
                )
            yield row | labels | sentence.columns | others | {_START: sentence is sentences[0]}

    def column_names(self, keys: Iterable[str]) -> dict[str, str]:
        """Name the columns as the source did, with ours first."""
        label = self.names.get("label", "label")
        if label_key(label) in ("cats", "accept", "choices", "spans", "entities"):
            label = "label"
        ours = {_TEXT: self.names.get("text", "text"), _LABEL: label, _TOKENS: "tokens", _TAGS: "ner_tags"}
        if self.has_documents:
            ours[_START] = DOCUMENT_START
        keys = list(keys) or [_TEXT, _LABEL]
        names = {key: name for key, name in ours.items() if key in keys}
        taken = {label_key(name) for name in names.values()}
        for key in keys:
            if not key.startswith("\0"):
                names[key] = f"original {key}" if label_key(key) in taken else key
        return names

    def spelled(self, labels: list[str], flat: bool) -> Any:
        if (self.multilabel and not flat) or not labels or any(map(needs_brackets, labels)):
            return labels
        return "|".join(labels)


def write_docs(docs: Iterable[Doc], out: Path) -> None:
    rows = _Rows()
    flat = out.suffix.lower() in (".csv", ".tsv", ".xlsx")
    with spooled((row for doc in docs for row in rows.of(doc)), out.parent) as spool:
        names = rows.column_names(spool.fields)

        def named(row: Row) -> Row:
            if _LABEL in row:
                row[_LABEL] = rows.spelled(row[_LABEL], flat)
            return {names[key]: value for key, value in row.items() if key in names}

        write_table(map(named, spool), list(names.values()), out)
