"""A table with a sentence in each row, as a list of tokens and a list of tags."""

import re
from typing import Any

from finpuds.errors import FinpudsError
from finpuds.formats.labels import label_key
from finpuds.formats.layout import Record, Relabelling, Row, TaggedSentence
from finpuds.formats.tables import columns
from finpuds.formats.tables.label_cells import read_labels
from finpuds.formats.tables.texts import TextTable
from finpuds.formats.tables.values import cell_text, is_empty, nested, plain
from finpuds.formats.tag_styles import TAG_SHAPE, are_tags, given_tag
from finpuds.formats.writeback.cells import spelled_like


def _list(value: Any) -> list[Any]:
    items = nested(value)
    return items if isinstance(items, list) and not any(isinstance(x, dict | list) for x in items) else []


def _joined_tags(value: Any) -> list[str]:
    """Return the tags of a cell such as "B-PER O O" or "B-PER,O,O"."""
    tags = re.split(r", ?| ", value.strip()) if isinstance(value, str) else []
    return tags if all(TAG_SHAPE.match(tag) or tag == "_" for tag in tags) and are_tags(tags) else []


def _tags(value: Any) -> list[Any]:
    return _list(value) or _joined_tags(value)


def _tag_column(cells: Row, roles: columns.Roles, words: int) -> str:
    """A column such as "labels" may have categories instead, so it needs tags or a value for each word."""
    for name in roles.tags:
        values = _tags(cells[name])
        fits = roles.tokens and (name not in roles.labels or len(values) == words)
        if values and (fits or are_tags(values)):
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

    def recognises_rows(self) -> bool:
        keys, table = {self.column(*columns.TOKENS), self.text_column()}, self.file.table
        has_lists = any(_list(row.cells.get(key)) for key in keys for row in table.rows)
        return has_lists or any(_joined_tags(value)[1:] for row in table.head for value in row.values())

    def read(self, record: Record, cells: Row, roles: columns.Roles) -> None:
        key = roles.tokens if roles.tokens and not is_empty(cells[roles.tokens]) else roles.text or ""
        given, text = cells.get(key), None if key == roles.text else cells.get(roles.text or "")
        tag_column = _tag_column(cells, roles, 0 if text else len(_list(given)))
        if tag_column:
            words = _list(given) or cell_text(given).split()
        else:  # a text such as "[1]" is no list, and spans need the text
            is_text = (key != roles.tokens and isinstance(given, str)) or (text and roles.labels)
            words = [] if is_text else _list(given)
        if not words:
            return super().read(record, cells, roles)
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
            record.label_column, record.cell, sentence.tags = tag_column, tags, [*map(given_tag, _tags(tags))]
            if (count := len(sentence.tags)) != len(words):
                raise FinpudsError(f'there are {len(words)} tokens, but {count} tags in "{tag_column}"')
        for name in [name for name, value in cells.items() if len(_list(value)) == len(words)]:
            sentence.columns[name] = plain(_list(cells.pop(name)))
        return None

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

    def changes(self, edit: Relabelling, rows: dict[int, Row]) -> dict[int, Row]:
        if not (edit.record.sentences and edit.inventory.tag_style.usual):  # the row or the file has no tags
            return super().changes(edit, rows)
        model, lists = edit.inventory.example.cell, dict[int, list[Any]]()
        for sentence, i, tag in edit.own_tags():
            old = _tags(rows[sentence.place].get(edit.column)) or sentence.all_tags()
            is_numbered = tag.isdecimal() and not isinstance(_tags(model)[0], str)
            lists.setdefault(sentence.place, list(old))[i] = int(tag) if is_numbered else tag
        if _joined_tags(model):
            gap = [*re.findall(", ?| ", model.strip()), " "][0]
            return {number: {edit.column: gap.join(x or "_" for x in tags)} for number, tags in lists.items()}
        return {number: {edit.column: spelled_like(tags, model)} for number, tags in lists.items()}
