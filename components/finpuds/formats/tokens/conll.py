"""A word per line, in whatever columns the file turns out to have."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import repeat, zip_longest
from typing import Any

from finpuds.errors import input_error
from finpuds.formats.input_file import CONLL, InputFile
from finpuds.formats.records import Record, Row, TaggedSentence
from finpuds.formats.tag_styles import MISSING, TAG_SHAPE, are_tags, tag_column
from finpuds.formats.text import content
from finpuds.formats.tokens.sentences import DOCUMENT_START, WordLines
from finpuds.tasks.schemes import split_tag

_HEADER = re.compile(
    r"(?=.*\b(tokens?|words?|ord|form)\b)(?=.*\b(\w*(tag|label)s?|ner?|entity|bio|iob2?)\b)(?!.*\b[OBI]\b)",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*:(?=.)", re.IGNORECASE)  # WikiANN writes "da:Færgen"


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


class Conll(WordLines):
    """Columns count from 0. A file of bare words has none for tags, and `tag == word`."""

    title = "CoNLL"

    def __init__(self, file: InputFile) -> None:
        super().__init__(file)
        self.tabs, rows = _sample(file)
        first, label = content(file.text.lines[0]), self.options.label_column or "0"
        names = _fields(first.lower(), self.tabs)
        if first[:1] != "#" and (_HEADER.match(first) or (label.lower() in names and not label.isdecimal())):
            self.header_line, rows = 1, rows[1:]
        self._names = names if self.header_line else []
        usual = _most_common(map(len, rows)) or 1
        table = list(zip_longest(*rows, fillvalue=""))[: max(usual, _most_common(map(_last_tag, rows)) + 1)]
        found = tag_column(table[1:])
        tag = found + 1 if found is not None else 0 if table and are_tags(table[0]) else usual - 1
        self.width = max(
            tag + 1, _most_common(len(row) for row in rows if row[tag : tag + 1] == ["O"]) or usual
        )
        numbered = tag > 1 and rows[0][0] in ("0", "1") and sum(map(str.isdigit, table[0])) > 0.9 * len(rows)
        self.tag = self._column_number(self.options.label_column, tag)
        self.word = self._column_number(
            self.options.text_column, int(numbered or self.tag == 0 < self.width - 1)
        )
        self._seen_types = {split_tag(" ".join(row[self.tag :]))[1] for row in rows}
        self._before_tag = set(table[self.tag - 1]) if self.word + 1 < self.tag <= len(table) else set()
        words = [row[self.word] for row in rows if len(row) > self.word]
        self._has_language = len(words) > 1 and all(map(_LANGUAGE.match, words))

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        _, rows = _sample(file)
        full = [row for row in rows if row[1:] and row[-1] not in MISSING] or rows
        are_words = 2 * sum(" " in "".join(row) or len(row) > 12 for row in rows) <= len(rows)
        tagged = (column for column in zip_longest(*full, fillvalue="x") if are_tags(column))
        return file.suffix in CONLL or (any(row[1:] for row in rows) and are_words and any(tagged))

    def _column_number(self, option: str | None, default: int) -> int:
        if option and option.lower() in self._names[: self.width]:
            return self._names.index(option.lower())
        if option and option not in map(str, range(1, self.width + 1)):
            raise input_error(
                self.path, None, f'there is no column "{option}"; they are numbered 1 to {self.width}'
            )
        return int(option) - 1 if option else default

    def _name(self, column: int) -> str:
        return self._names[column] if column < len(self._names) else f"column {column + 1}"

    def is_comment(self, line: str, in_sentence: bool) -> bool:
        """A line that starts with # is a token if it has a tag where tokens have theirs."""
        if " = " in line and "\t" not in line:
            return True
        fields = _fields(line, self.tabs)
        tag = fields[self.tag] if self.tag and len(fields) == self.width else "#"
        kind = split_tag(" ".join(fields[self.tag :]))[1]
        if TAG_SHAPE.match(tag) or tag in MISSING or (kind and kind in self._seen_types):
            return False
        return not in_sentence or line.startswith("# ")

    def _row(self, line: str) -> list[str]:
        """Return `width` fields. A line has fewer if cells are left out, and more if a word or type has spaces."""
        fields, word, tag, blanks = _fields(line, self.tabs), self.word, self.tag, [""] * self.width
        if len(fields) < self.width:
            place = _last_tag(fields)
            if word < place < tag and fields[place] not in self._before_tag:
                fields = [*[*fields[:place], *blanks][:tag], *fields[place:]]
        elif len(fields) > self.width and tag <= word:
            fields[word : len(fields) - self.width + word + 1] = [
                " ".join(fields[word : len(fields) - self.width + word + 1])
            ]
        elif len(fields) > self.width and not (self.tabs and TAG_SHAPE.match(fields[tag])):
            tag_end = len(fields) - (self.width - tag - 1)
            place = _last_tag(fields[:tag_end])
            place = place if place >= tag else tag_end - 1
            fields[place:tag_end] = [" ".join(fields[place:tag_end])]
            fields[word : word + 1 + place - tag] = [" ".join(fields[word : word + 1 + place - tag]).strip()]
        return [*fields, *blanks][: self.width]

    def sentence(self, numbers: list[int], lines: list[str], values: Row) -> TaggedSentence:
        separator, other = ("\t", " ") if self.tabs else (" ", "\t")
        text = separator.join(lines)
        fields = text.split(separator)  # the quick way, for a sentence whose lines are all regular
        if set(map(str.count, lines, repeat(separator))) != {self.width - 1} or other in text or "" in fields:
            fields = [field for line in lines for field in self._row(line)]
        words = fields[self.word :: self.width]
        if "" in words:
            raise input_error(self.path, numbers[words.index("")], "the line has a tag but no word")
        if self._has_language:
            words = [word[found.end() :] if (found := _LANGUAGE.match(word)) else word for word in words]
        tags: list[Any] = fields[self.tag :: self.width] if self.tag != self.word else []
        if not MISSING.isdisjoint(tags):
            tags = [None if tag in MISSING else tag for tag in tags]
        others = {
            self._name(i): fields[i :: self.width] for i in range(self.word + 1, self.width) if i != self.tag
        }
        values.pop("text", None)
        return TaggedSentence(words, numbers, tags or None, columns=others, values=values)

    def records(self) -> list[Record]:
        records = super().records()
        for record in records:
            record.label_column = self._name(self.tag)
        return records

    def with_tag(self, line: str, tag: str) -> str:
        row, separator = self._row(line), "\t" if self.tabs else " "
        pieces = [r"[ \t]+".join(map(re.escape, field.split(" "))) for field in row]
        before = r"[ \t]*".join(["", *filter(None, pieces[: self.tag]), ""])
        if row[self.tag] and (match := re.match(f"{before}({pieces[self.tag]})", line)):
            return line[: match.start(1)] + tag + line[match.end(1) :]
        return separator.join(tag if i == self.tag else field or "_" for i, field in enumerate(row))
