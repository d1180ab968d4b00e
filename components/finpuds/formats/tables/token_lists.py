"""A table with a sentence in each row, as a list of tokens and a list of tags."""

import re
from collections.abc import Iterable
from typing import Any

from finpuds.errors import FinpudsError
from finpuds.formats.input_file import InputFile
from finpuds.formats.labels import label_key, tidy
from finpuds.formats.records import Record, Row, TaggedSentence
from finpuds.formats.tables import columns
from finpuds.formats.tables.label_cells import read_labels
from finpuds.formats.tables.texts import TextTable
from finpuds.formats.tables.values import cell_text, is_empty, nested, plain
from finpuds.formats.tag_styles import MISSING, TAG_SHAPE, are_tags
from finpuds.formats.writeback.cells import spelled_like
from finpuds.formats.writeback.corrections import Relabelling


def _list(value: Any) -> list[Any]:
    items = nested(value)
    return items if isinstance(items, list) and not any(isinstance(x, dict | list) for x in items) else []


def _joined_tags(value: Any) -> list[str]:
    """Return the tags of a cell such as "B-PER O O" or "B-PER,O,O"."""
    tags = re.split(r", ?| ", value.strip()) if isinstance(value, str) else []
    return tags if all(TAG_SHAPE.match(tag) or tag == "_" for tag in tags) and are_tags(tags) else []


def _tags(value: Any) -> list[Any]:
    return _list(value) or _joined_tags(value)


def _tag(value: Any) -> str | None:
    tag = value.strip() if isinstance(value, str) else tidy(cell_text(value))
    return None if tag in MISSING or tag in ("-1", "-100") else tag  # as Hugging Face's datasets mark them


def _tag_column(cells: Row, roles: columns.Roles, words: int) -> str:
    """A column such as "labels" may have categories instead, so it needs tags or a value for each word."""
    for name in roles.tags:
        values = _tags(cells[name])
        if are_tags(values) or (
            values and roles.tokens and (name not in roles.labels or len(values) == words)
        ):
            return name
    return ""


def _spacing(words: list[str], text: str) -> list[bool] | None:
    """Return which words have a space after them, if that is all that `text` adds to them."""
    spaces, position = [], 0
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if not text.startswith(word, position):
            return None
        position += len(word)
        spaces.append(text.startswith(f" {following}", position))
        position += spaces[-1]
    return spaces if position == len(text) else None


class TokenLists(TextTable):
    """Rows that have no such lists are read as texts."""

    title = "lists of tokens"

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        if not TextTable.recognises(file):
            return False
        keys = columns.find(file.table.fields, *columns.TOKENS, file.options.text_column or "text")
        has_lists = any(_list(row.cells.get(key)) for key in keys for row in file.table.rows)
        return has_lists or any(_joined_tags(value)[1:] for row in file.table.head for value in row.values())

    def read(self, record: Record, cells: Row, roles: columns.Roles) -> None:
        key = roles.tokens if roles.tokens and not is_empty(cells[roles.tokens]) else roles.text or ""
        text = None if key == roles.text else cells.get(roles.text or "")
        tag_column = _tag_column(cells, roles, 0 if text else len(_list(cells.get(key))))
        # A text such as "[1]" is a text, unless it is all that the row has for its tags to belong to.
        is_text = key != roles.tokens and isinstance(cells.get(key), str)
        words = _list(cells.get(key)) if tag_column or not is_text else []
        words = words or (cell_text(cells.get(key)).split() if tag_column else [])
        if not words or (text and roles.labels and not tag_column):
            super().read(record, cells, roles)
            return
        if "" in words or None in words:
            raise FinpudsError(f'a token in "{key}" is empty')
        sentence = TaggedSentence(list(map(str, words)), [record.line] * len(words), place=record.row)
        sentence.spaces = _spacing(sentence.words, text) if isinstance(text, str) else None
        record.sentences, tags = [sentence], cells.get(tag_column)
        for name in {key, tag_column, roles.text or key, *roles.tags}.intersection(cells):
            if name in (key, tag_column) or is_empty(cells[name]) or (name == roles.text and sentence.spaces):
                del cells[name]
        read_labels(record, cells, [] if tag_column else roles.labels, self.options.span_group)
        if tag_column:
            record.label_column, record.cell, sentence.tags = tag_column, tags, list(map(_tag, _tags(tags)))
            if len(sentence.tags) != len(words):
                raise FinpudsError(
                    f'there are {len(words)} tokens, but {len(sentence.tags)} tags in "{tag_column}"'
                )
        for name in [name for name, value in cells.items() if len(_list(value)) == len(words)]:
            sentence.columns[name] = plain(_list(cells.pop(name)))

    def records(self) -> list[Record]:
        records: list[Record] = []
        for record in super().records():
            starts = record.columns.pop(self.column(columns.DOCUMENT_START), None)
            record.is_document = bool(record.sentences) and not is_empty(starts)
            if record.is_document:
                record.sentences[0].values = record.columns
            if record.is_document and records and label_key(str(starts)) in ("false", "falsk", "0"):
                records[-1].sentences += record.sentences
            else:
                records.append(record)
        return records

    def changes(self, edit: Relabelling, rows: dict[int, Row]) -> Iterable[tuple[int, Row]]:
        if not (edit.record.sentences and edit.inventory.has_entities):
            return super().changes(edit, rows)
        example, lists = edit.inventory.example.cell, dict[int, list[Any]]()
        for sentence, i, tag in edit.own_tags():
            if sentence.place not in lists:
                lists[sentence.place] = [*_tags(rows[sentence.place].get(edit.column))] or [
                    *sentence.all_tags()
                ]
            lists[sentence.place][i] = (
                int(tag) if tag.isdecimal() and not isinstance(_tags(example)[0], str) else tag
            )
        return [(number, {edit.column: spelled_like(tags, example)}) for number, tags in lists.items()]
