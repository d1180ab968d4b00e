"""What a table's rows mean: which column is the text, and which holds what kind of labels."""

import ast
import json
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from finpuds.errors import FinpudsError, input_error
from finpuds.formats import label_studio
from finpuds.formats.labels import NO_VALUE, label_key, tidy
from finpuds.formats.one_hot import listed_columns
from finpuds.formats.records import Label, ReadOptions, Record, Row, Sentence
from finpuds.formats.spans import is_span, read_spans
from finpuds.formats.tables import Table, plain
from finpuds.tasks.schemes import MISSING, TAG_SHAPE

TEXT = ("text", "tekst", "sentence", "data")
TOKENS = ("tokens", "words")
TAGS = ("ner_tags", "tags", "ner")
LABELS = ("polarity", "label", "labels", "cats", "accept", "choices", "spans", "entities", "ents")
DOCUMENT_START = "docstart"
_SPAN_COLUMNS = ("spans", "entities", "ents")


def expected_names(columns: ReadOptions) -> list[str]:
    texts = TEXT + TOKENS if columns.text_column is None else [columns.text_column]
    labels = (
        LABELS + TAGS
        if columns.label_column is None
        else [columns.label_column, *listed_columns(columns.label_column)]
    )
    return [*texts, *labels]


def nested(value: Any) -> Any:
    """Return the list or dict that a cell spells in JSON, or as pandas writes it; else the value itself."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            try:
                with warnings.catch_warnings(action="ignore"):
                    return plain(parse(value.strip()))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return value


def _empty(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and not value.strip())


@dataclass(frozen=True)
class Layout:
    """The row's own keys for each role."""

    text: str | None
    tokens: str | None
    tags: list[str]
    labels: list[str]

    @classmethod
    def of(cls, keys: Sequence[str], columns: ReadOptions) -> "Layout":
        def find(names: Sequence[str]) -> list[str]:
            found = [[key for key in keys if label_key(key) == label_key(name)] for name in names]
            for same in found:
                if len(same) > 1:
                    raise FinpudsError(f'{len(same)} columns are named "{tidy(same[0])}"; rename all but one')
            return [key for same in found for key in same]

        texts = find(TEXT if columns.text_column is None else [columns.text_column])
        tokens = find(TOKENS) if columns.text_column is None else texts
        if not texts and not tokens:
            raise FinpudsError(_no_column(columns.text_column or "text", keys, "--text-column"))
        labels = find(LABELS if columns.label_column is None else [columns.label_column])
        tags = find(TAGS) + labels if columns.label_column is None else labels
        return cls(next(iter(texts), None), next(iter(tokens), None), tags, labels)


def _no_column(name: str, keys: Sequence[str], option: str) -> str:
    shown = ", ".join(f'"{key[:40]}"' for key in keys[:12])
    return f'there is no column "{name}", only {shown}; name the right one in the header, or with {option}'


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


def _tags(values: list[Any], words: list[str], column: str) -> list[str | None]:
    if len(values) != len(words):
        raise FinpudsError(f'there are {len(words)} tokens, but {len(values)} tags in "{column}"')
    for value in values:
        if value is not None and not isinstance(value, str):
            raise FinpudsError(
                f'the tag {value} is not text; replace the values in "{column}" by names such as B-PER'
            )
    return [None if value is None or value.strip() in MISSING else value.strip() for value in values]


def _label(value: Any, *, cell: bool) -> Label:
    if not isinstance(value, str | int | float) or not tidy(value):
        raise FinpudsError(f"expected the name of a label, but found {str(value)[:100]!r}")
    return Label(str(value).lower() if isinstance(value, bool) else value, cell)


class TableFile:
    """A table as records. Rows with no text are left out, and counted."""

    def __init__(self, table: Table, columns: ReadOptions) -> None:
        self.table, self.path, self.columns = table, table.path, columns
        self.textless = self.first_textless_line = 0
        self._layouts: dict[tuple[str, ...], Layout] = {}

    def layout(self, row: Row) -> Layout:
        keys = tuple(row)
        if keys not in self._layouts:
            self._layouts[keys] = Layout.of(keys, self.columns)
        return self._layouts[keys]

    def __iter__(self) -> Iterator[Record]:
        self.textless = 0
        held: Record | None = None
        for position, line, row in self.table:
            try:
                record = self.record(label_studio.flattened(row) if label_studio.is_task(row) else row, line)
            except FinpudsError as error:
                raise input_error(self.path, line, str(error)) from None
            except RecursionError:
                raise input_error(self.path, line, "the row is nested too deeply") from None
            if not (record.sentences or record.text.strip()):
                self.textless += 1
                self.first_textless_line = self.first_textless_line or line
                continue
            record.row = position
            if record.sentences:
                record.sentences[0].row = position
                starts = record.columns.pop(DOCUMENT_START, None)
                record.is_document = not _empty(starts)
                if held and held.is_document and label_key(str(starts)) in ("false", "falsk", "0"):
                    held.sentences += record.sentences
                    continue
            if held:
                yield held
            held = record
        if held:
            yield held
        if self.columns.label_column and self._layouts and not any(x.labels for x in self._layouts.values()):
            raise input_error(
                self.path,
                None,
                _no_column(self.columns.label_column, next(iter(self._layouts)), "--label-column"),
            )

    def record(self, row: Row, line: int) -> Record:
        layout = self.layout(row)
        text = row[layout.text] if layout.text else None
        tokens = nested(row[layout.tokens]) if layout.tokens else None
        tag_column = self.tag_column(row)
        unlabelled_tokens = not layout.labels and layout.tokens != layout.text
        used = {key for key in (layout.text, layout.tokens, *layout.tags) if key and _empty(row[key])}
        used.update([tag_column] if tag_column else layout.labels)
        record = Record(line)
        if isinstance(text, list):
            self._read_tokens(record, row, layout.text, tag_column, used)
        elif isinstance(tokens, list) and tokens and all(isinstance(token, dict) for token in tokens):
            self._read_text(record, text, layout, used)
            used.add(layout.tokens or "")  # Prodigy's; its spans count characters too
        elif isinstance(tokens, list) and (tag_column or _empty(text) or unlabelled_tokens):
            self._read_tokens(record, row, layout.tokens, tag_column, used)
        elif layout.text or _empty(tokens):
            self._read_text(record, text, layout, used)
        else:
            raise FinpudsError(f'expected a list of tokens in "{layout.tokens}", such as ["Hej", "Ib"]')
        if not tag_column and (record.sentences or record.text.strip()):
            self._read_labels(record, row, layout)
        record.columns = {key: plain(value) for key, value in row.items() if key not in used}
        return record

    @staticmethod
    def _read_text(record: Record, text: Any, layout: Layout, used: set[str]) -> None:
        if isinstance(text, dict | bytes):
            raise FinpudsError(f'expected a text in "{layout.text}", but found {str(text)[:100]}')
        if layout.text and not _empty(text):
            record.text, record.names["text"] = str(text), layout.text
            used.add(layout.text)

    def tag_column(self, row: Row) -> str | None:
        """Return the column with a tag per token. A column such as "labels" may hold categories instead."""
        layout = self.layout(row)
        for key in layout.tags:
            values = nested(row[key])
            if isinstance(values, list) and layout.tokens:
                if key not in layout.labels or any(isinstance(v, str) and TAG_SHAPE.match(v) for v in values):
                    return key
                tokens = nested(row[layout.tokens])
                if (
                    layout.text in (None, layout.tokens)
                    and isinstance(tokens, list)
                    and len(tokens) == len(values)
                ):
                    return key
        return None

    def _read_tokens(self, record: Record, row: Row, key: Any, tags: str | None, used: set[str]) -> None:
        """Fill in the sentence, and add the columns that it takes to `used`."""
        for word in (words := nested(row[key])):
            if not isinstance(word, str | int | float) or word == "":
                raise FinpudsError(f"expected a token, but found {str(word)[:100]!r}")
        words = [str(word) for word in words]
        sentence = Sentence(words, [record.line] * len(words))
        used.add(key)
        if tags:
            sentence.tags = _tags(nested(row[tags]), words, tags)
            record.names["label"] = tags
        if not words:
            return
        text = self.layout(row).text
        if text and isinstance(row[text], str) and (spaces := _spacing(words, row[text])):
            sentence.spaces = spaces
            used.add(text)
        for name in row:
            if (
                name not in used
                and isinstance(values := nested(row[name]), list)
                and len(values) == len(words)
            ):
                sentence.columns[name] = plain(values)
                used.add(name)
        record.sentences = [sentence]

    def _read_labels(self, record: Record, row: Row, layout: Layout) -> None:
        values = {key: nested(row[key]) for key in layout.labels if not _empty(row[key])}
        if len(values) > 1:
            values = {key: value for key, value in values.items() if value not in ([], {})} or values
        if len(values) > 1 and any(value not in ([], {}) for value in values.values()):
            names = " and ".join(f'"{key}"' for key in values)
            raise FinpudsError(f"there are labels in both {names}; choose with --label-column")
        key = next(iter(values or layout.labels), None)
        if key is None:
            return
        record.names["label"] = key
        value = values.get(key)
        if value is None or ("_input_hash" in row and row.get("answer") in ("reject", "ignore")):
            return  # Prodigy keeps the labels that its user turned down
        if isinstance(value, list) and (any(map(is_span, value)) or label_key(key) in _SPAN_COLUMNS):
            if record.sentences:
                raise FinpudsError('spans count characters, so the row needs its "text"')
            record.spans = read_spans(value, record.text)
        elif isinstance(value, list):
            record.categories = [_label(item, cell=False) for item in value]
        elif isinstance(value, dict) and isinstance(value.get("choices"), list):
            record.categories = [_label(item, cell=False) for item in value["choices"]]
        elif isinstance(value, dict):
            scores = {_label(name, cell=False): score for name, score in value.items() if score is not None}
            if not all(isinstance(score, int | float) for score in scores.values()):
                raise FinpudsError(f'expected a number from 0 to 1 for each category in "{key}"')
            record.categories = [label for label, score in scores.items() if score >= 0.5] if scores else None
            record.absent = [label for label, score in scores.items() if not score >= 0.5]
        elif not (self.table.flat and label_key(value) in NO_VALUE):
            if isinstance(value, str) and " " in value.strip() and all(map(TAG_SHAPE.match, value.split())):
                raise FinpudsError(
                    f'"{key}" has a tag per word; give tokens and tags as lists: ["B-PER", "O"]'
                )
            record.categories = [_label(value, cell=True)]
