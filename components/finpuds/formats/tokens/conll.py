"""A word per line, in whatever columns the file turns out to have."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import islice, repeat, zip_longest
from typing import Any

from finpuds.formats.input_file import CONLL, InputFile
from finpuds.formats.labels import is_number
from finpuds.formats.layout import Record, Row, TaggedSentence
from finpuds.formats.tag_styles import MISSING, TAG_SHAPE, are_tags, given_tag, tag_column
from finpuds.formats.tokens.sentences import DOCUMENT_START, WordLines
from finpuds.tasks.schemes import split_tag

_HEADER = re.compile(
    r"(?=.*\b(tokens?|words?|ord|form)\b)(?=.*\b(\w*(tag|label)s?|ner?|entity|bio|iob2?)\b)(?!.*\b[OBI]\b)",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(r"^[a-z]{2,3}(-[a-z]+)*:(?=.)", re.IGNORECASE)  # WikiANN writes "da:Færgen"


def _fields(line: str, tabs: bool) -> list[str]:
    """Split at tabs, or at runs of spaces; a no-break space belongs to its token."""
    if tabs and "\t" in line:
        return [field.strip(" ") for field in line.rstrip(" \t").split("\t")]
    return [field for field in line.replace("\t", " ").split(" ") if field]


def _sample(file: InputFile) -> tuple[bool, list[list[str]]]:
    """Return whether tabs separate the columns, and the fields of the first lines that have a word."""
    lines = [line for line in file.sample if not DOCUMENT_START.match(line)]
    lines = [line for line in lines if line[0] != "#"] or [line for line in lines if "\t" in line] or lines
    tabs = 2 * sum("\t" in line for line in lines) > len(lines)
    return tabs, [_fields(line, tabs) for line in lines]


def _most_common(values: Iterable[int]) -> int:
    counts = Counter(values)
    return min(counts, key=lambda value: (-counts[value], value), default=0)


def _last_tag(fields: list[str]) -> int:
    return next((i for i in range(len(fields) - 1, 0, -1) if TAG_SHAPE.match(fields[i])), 0)


class _Columns:
    """Which column has what, counted from 0. A file of bare words has none for tags, and `tag == word`."""

    def __init__(self, file: InputFile) -> None:
        self._file, label = file, file.options.label_column or "0"
        self.tabs, rows = _sample(file)
        first = file.text.line(1).lower()
        is_named = label.lower() in _fields(first, self.tabs) and not label.isdecimal()
        has_header = first[:1] != "#" and (is_named or _HEADER.match(file.text.line(1)))
        self.names, rows = (_fields(first, self.tabs), rows[1:]) if has_header else ([], rows)
        usual = _most_common(map(len, rows)) or 1
        table = list(zip_longest(*rows, fillvalue=""))[: max(usual, _most_common(map(_last_tag, rows)) + 1)]
        later = tag_column(table[1:])
        tag = later + 1 if later is not None else 0 if table and are_tags(table[0]) else usual - 1
        outside = [len(row) for row in rows if row[tag : tag + 1] == ["O"]]  # whose tags have no spaces
        self.width = max(tag + 1, _most_common(outside) or usual)
        self.tag = self._chosen(file.options.label_column, tag)
        is_numbered = sum(is_number(row[0]) for row in rows) > 0.9 * len(rows)
        is_second = (is_numbered and self.tag > 1) or (self.tag == 0 and self.width > 1)
        self.word = self._chosen(file.options.text_column, int(is_second))
        self.others = {self.name(i): i for i in range(self.word + 1, self.width) if i != self.tag}
        self.types = {split_tag(" ".join(row[self.tag :]))[1] for row in rows}
        self._before_tag = set(table[self.tag - 1]) if self.word + 1 < self.tag <= len(table) else set()
        self.has_language = len(rows) > 1 and all(_LANGUAGE.match("".join(x[self.word :])) for x in rows)

    def name(self, column: int) -> str:
        return self.names[column] if column < len(self.names) else f"column {column + 1}"

    def _chosen(self, option: str | None, default: int) -> int:
        known = {name: i for i in range(self.width) for name in (str(i + 1), self.name(i))}
        if option and option.lower() not in known:
            raise self._file.error(f'there is no column "{option}"; they are numbered 1 to {self.width}')
        return known[option.lower()] if option else default

    def row(self, line: str) -> list[str]:
        """Return `width` fields. A line has fewer if some are left out, and more if a word or type has spaces."""
        fields, word, tag, blanks = _fields(line, self.tabs), self.word, self.tag, [""] * self.width
        surplus, place = len(fields) - self.width, _last_tag(fields)
        if surplus < 0 and word < place < tag and fields[place] not in self._before_tag:
            fields = [*[*fields[:place], *blanks][:tag], *fields[place:]]
        elif surplus > 0 and tag <= word:
            _join(fields, word, word + 1 + surplus)
        elif surplus > 0 and not (self.tabs and TAG_SHAPE.match(fields[tag])):
            place = _last_tag(fields[: tag + 1 + surplus])
            place = place if place >= tag else tag + surplus
            _join(fields, place, tag + 1 + surplus)
            _join(fields, word, word + 1 + place - tag)
        return [*fields, *blanks][: self.width]


def _join(fields: list[str], start: int, end: int) -> None:
    fields[start:end] = [" ".join(fields[start:end]).strip()]


class Conll(WordLines):
    title = "CoNLL"

    def recognises(self) -> bool:
        _, rows = _sample(self.file)
        are_words = 2 * sum(" " in "".join(row) or len(row) > 12 for row in rows) <= len(rows)
        columns = zip_longest(*(row for row in rows if len(row) > 1), fillvalue="no tag")
        return self.file.suffix in CONLL or (are_words and any(map(are_tags, islice(columns, 12))))

    @cached_property
    def _columns(self) -> _Columns:
        return _Columns(self.file)

    def records(self, first_line: int = 1) -> list[Record]:
        records = super().records(first_line + bool(self._columns.names))
        return [replace(record, label_column=self._columns.name(self._columns.tag)) for record in records]

    def is_comment(self, line: str, in_sentence: bool) -> bool:
        """A line that starts with # is a token if it has a tag where tokens have theirs."""
        if " = " in line and "\t" not in line:
            return True
        columns, fields = self._columns, _fields(line, self._columns.tabs)
        tag = fields[columns.tag] if columns.tag and len(fields) == columns.width else "#"
        kind = split_tag(" ".join(fields[columns.tag :]))[1]
        if TAG_SHAPE.match(tag) or tag in MISSING or (kind and kind in columns.types):
            return False
        return not in_sentence or line.startswith("# ")

    def sentence(self, numbers: list[int], lines: list[str], values: Row) -> TaggedSentence:
        columns, width = self._columns, self._columns.width
        separator, other = ("\t", " ") if columns.tabs else (" ", "\t")
        text = separator.join(lines)
        fields = text.split(separator)  # the quick way, for a sentence whose lines are all regular
        if set(map(str.count, lines, repeat(separator))) != {width - 1} or other in text or "" in fields:
            fields = [field for line in lines for field in columns.row(line)]
        words = fields[columns.word :: width]
        if "" in words:
            raise self.file.error("the line has a tag but no word", numbers[words.index("")])
        if columns.has_language:
            words = [_LANGUAGE.sub("", word) for word in words]
        tags: list[Any] = fields[columns.tag :: width] if columns.tag != columns.word else []
        tags = tags if MISSING.isdisjoint(tags) else list(map(given_tag, tags))
        others = {name: fields[i::width] for name, i in columns.others.items()}
        values.pop("text", None)
        return TaggedSentence(words, numbers, tags, columns=others, values=values)

    def with_tag(self, line: str, tag: str) -> str:
        row, place = self._columns.row(line), self._columns.tag
        pieces = [r"[ \t]+".join(map(re.escape, field.split(" "))) for field in row]
        before = r"[ \t]*".join(["", *filter(None, pieces[:place]), ""])
        if row[place] and (match := re.match(f"{before}({pieces[place]})", line)):
            return line[: match.start(1)] + tag + line[match.end(1) :]
        row[place] = tag
        return ("\t" if self._columns.tabs else " ").join(field or "_" for field in row)
