"""Token files with a word per line, in whatever columns the file turns out to have."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, Protocol

from finpuds.errors import input_error
from finpuds.formats import limits
from finpuds.formats.records import ReadOptions, Record, Row, Sentence
from finpuds.formats.text import BOM, content, raw_lines, write_like
from finpuds.tasks.schemes import MISSING, TAG_SHAPE, split_tag

DOCUMENT_START = re.compile(r"\s*(-+DOC_?START-*|DOCSTART|#\s*newdoc)(\s|$)", re.IGNORECASE)
_COMMENTED_VALUE = re.compile(r"#\s*([\w.]+)\s*=(.*)")
_HEADER = re.compile(
    r"(tokens?|words?|ord|form)\s(.*\s)?(\w*(tag|label)s?|ner?|entity|bio|iob2?)", re.IGNORECASE
)
_MAY_NOT_BE_A_WORD = frozenset(["", *"-#Dd \t", BOM])
_SAMPLE_LINES = 5_000


class Dialect(Protocol):
    """What a line means. Sentences, documents and comments are the same in every token file."""

    def is_comment(self, line: str, in_sentence: bool) -> bool: ...
    def sentence(self, numbers: list[int], lines: list[str]) -> Sentence: ...
    def with_tag(self, line: str, tag: str) -> str: ...


def sample(path: Path) -> list[str]:
    """Return the first lines that are neither blank nor the start of a document."""
    lines = (content(line) for line in raw_lines(path))
    return list(islice((x for x in lines if x.strip() and not DOCUMENT_START.match(x)), _SAMPLE_LINES))


def _most_common(values: Iterable[int]) -> int:
    counts = Counter(values)
    return min(counts, key=lambda value: (-counts[value], value), default=0)


def _fields(line: str, tabs: bool) -> list[str]:
    """Split at tabs, or at runs of spaces; a no-break space belongs to its token."""
    if tabs and "\t" in line.rstrip(" \t"):
        return [field.strip(" ") for field in line.rstrip(" \t").split("\t")]
    if tabs and "\t" in line:
        return [line.strip(" \t")]
    return [field for field in line.replace("\t", " ").split(" ") if field]


def _last_tag(fields: list[str]) -> int:
    return next((i for i in range(len(fields) - 1, 0, -1) if TAG_SHAPE.match(fields[i])), 0)


def _is_untagged_word(row: list[str]) -> bool:
    return len(row) == 1 or row[-1] in MISSING


def looks_tagged(lines: list[str]) -> bool:
    """Say whether these are tagged words, as opposed to running text or a table of texts."""
    rows = [_fields(line, tabs=True) for line in lines if line[0] != "#"]
    places = Counter(_last_tag(row) for row in rows if _last_tag(row) or not _is_untagged_word(row))
    return 2 * max((count for place, count in places.items() if place), default=0) > places.total()


@dataclass(frozen=True)
class Conll:
    """ReadOptions count from 0. A file of bare words has `tag == 0`."""

    path: Path
    tabs: bool
    word: int
    tag: int
    width: int
    seen_types: frozenset[str]
    before_tag: frozenset[str]  # tag-like values, such as chunks, of the column before the tag

    @classmethod
    def sniff(cls, path: Path, lines: list[str], columns: ReadOptions) -> "Conll":
        lines = [line for line in lines if line[0] != "#"] or [x for x in lines if "\t" in x] or lines
        tabs = 2 * sum("\t" in line for line in lines) > len(lines)
        rows = [_fields(line, tabs) for line in lines]
        tagged = [(row, place) for row in rows if (place := _last_tag(row))]
        tag = _most_common(place for _, place in tagged)
        width = tag + 1 + _most_common(len(row) - 1 - place for row, place in tagged if row[place] == "O")
        if not tagged:
            width = _most_common(map(len, rows)) or 1
            tag = width - 1
        elif tabs:
            width = max(tag + 1, _most_common(len(row) for row, _ in tagged))
        numbered = (
            tag > 1 and rows[0][0] in ("0", "1") and sum(r[0].isdigit() for r in rows) > 0.9 * len(rows)
        )
        word = _column_number(columns.text_column, int(numbered), width, path)
        tag = _column_number(columns.label_column, tag, width, path)
        if tag <= word and width > 1:
            raise input_error(path, None, "the column of tags must come after the column of words")
        before = frozenset(row[tag - 1] for row in rows if tag - 1 > word and len(row) == width)
        seen = frozenset(split_tag(" ".join(row[tag:]))[1] for row in rows if len(row) > tag)
        return cls(path, tabs, word, tag, width, seen, before)

    def is_comment(self, line: str, in_sentence: bool) -> bool:
        """A line that starts with # is a token if it has a tag where tokens have theirs."""
        if " = " in line and "\t" not in line:
            return True
        fields = _fields(line, self.tabs)
        tag = fields[self.tag] if self.tag and len(fields) == self.width else "#"
        kind = split_tag(" ".join(fields[self.tag :]))[1]
        if TAG_SHAPE.match(tag) or tag in MISSING or (kind and kind in self.seen_types):
            return False
        return not in_sentence or line.startswith("# ")

    def _padded(self, fields: list[str]) -> list[str]:
        """Return `width` fields for a line that has fewer. A tag that isn't there is ""."""
        blanks = [""] * self.width
        place = _last_tag(fields)
        if self.word < place < self.tag and fields[place] not in self.before_tag:
            fields = [*[*fields[:place], *blanks][: self.tag], *fields[place:]]
        return [*fields, *blanks][: self.width]

    def _merged(self, fields: list[str]) -> list[str]:
        """Return `width` fields for a line that has more, as its word or its type contains spaces."""
        word, tag, after = self.word, self.tag, self.width - self.tag - 1
        if not tag:
            return [" ".join(fields)]
        if self.tabs and TAG_SHAPE.match(fields[tag]):
            return fields[: self.width]
        tag_end = len(fields) - after
        place = _last_tag(fields[:tag_end])
        place = place if place >= tag else tag_end - 1
        word_end = word + 1 + place - tag
        joined_word, joined_tag = " ".join(fields[word:word_end]).strip(), " ".join(fields[place:tag_end])
        return [*fields[:word], joined_word, *fields[word_end:place], joined_tag, *fields[tag_end:]]

    def _row(self, line: str) -> list[str]:
        fields = _fields(line, self.tabs)
        if len(fields) == self.width:
            return fields
        return self._padded(fields) if len(fields) < self.width else self._merged(fields)

    def _columns(self, lines: list[str]) -> list[list[str]]:
        separator, other = ("\t", " ") if self.tabs else (" ", "\t")
        text = separator.join(lines)
        fields = text.split(separator)
        regular = set(map(str.count, lines, repeat(separator))) == {self.width - 1}
        if not regular or other in text or "" in fields:
            fields = [field for line in lines for field in self._row(line)]
        return [fields[column :: self.width] for column in range(self.width)]

    def sentence(self, numbers: list[int], lines: list[str]) -> Sentence:
        table = self._columns(lines)
        words = table[self.word]
        if "" in words:
            raise input_error(self.path, numbers[words.index("")], "the line has a tag but no word")
        tags: list[Any] | None = table[self.tag] if self.tag else None
        if tags and not MISSING.isdisjoint(tags):
            tags = [None if tag in MISSING else tag for tag in tags]
        others = {f"column {i + 1}": table[i] for i in range(self.word + 1, self.width) if i != self.tag}
        return Sentence(words, numbers, tags, columns=others)

    def with_tag(self, line: str, tag: str) -> str:
        row = self._row(line)
        separator = "\t" if self.tabs else " "
        if not self.tag:
            return line + separator + tag
        pieces = [r"[ \t]+".join(map(re.escape, field.split())) for field in row]
        before = r"[ \t]*" + r"[ \t]*".join(piece for piece in pieces[: self.tag] if piece)
        match = re.match(rf"{before}[ \t]*({pieces[self.tag]})", line) if row[self.tag] else None
        if match:
            return line[: match.start(1)] + tag + line[match.end(1) :]
        filled = [field or "_" for field in row]
        return separator.join([*filled[: self.tag], tag, *filled[self.tag + 1 :]])


def _column_number(option: str | None, default: int, width: int, path: Path) -> int:
    if option is None:
        return default
    if option not in map(str, range(1, width + 1)):
        raise input_error(path, None, f'there is no column "{option}"; its columns are numbered 1 to {width}')
    return int(option) - 1


def _sentences(path: Path, dialect: Dialect) -> Iterator[tuple[Sentence, bool, Row]]:
    """Yield each sentence, whether a document starts with it, and the values in its comments."""
    numbers: list[int] = []
    lines: list[str] = []
    starts_document = False
    values: Row = {}
    for number, line in enumerate(chain(raw_lines(path), ["\n"]), 1):
        line = line.rstrip("\r\n\x1a")
        if line[:1] in _MAY_NOT_BE_A_WORD or not lines:
            line = line.lstrip(BOM)
            marker = line and DOCUMENT_START.match(line)
            if marker or not line.strip(" \t"):
                if lines:
                    yield dialect.sentence(numbers, lines), starts_document, values
                    numbers, lines, starts_document, values = [], [], False, {}
                starts_document = starts_document or bool(marker)
                continue
            if line[0] == "#" and dialect.is_comment(line, bool(lines)):
                if value := _COMMENTED_VALUE.match(line):
                    values[value[1]] = value[2].strip()
                continue
            if number == 1 and _HEADER.fullmatch(line.strip()):
                continue
        numbers.append(number)
        lines.append(line)
        if not number % 100_000:
            limits.check(len(lines), limits.DOCUMENT_WORDS, "words in one document", path, numbers[0])


@dataclass(frozen=True)
class TokenFile:
    path: Path
    dialect: Dialect
    has_documents: bool

    @classmethod
    def open(cls, path: Path, dialect: Dialect) -> "TokenFile":
        return cls(path, dialect, any(DOCUMENT_START.match(line.lstrip(BOM)) for line in raw_lines(path)))

    def __iter__(self) -> Iterator[Record]:
        record, words = None, 0
        for sentence, starts_document, values in _sentences(self.path, self.dialect):
            if not sentence.words:
                continue
            if record is None or starts_document or not self.has_documents:
                if record:
                    yield record
                columns = {} if self.has_documents else {k: v for k, v in values.items() if k != "text"}
                record, words = Record(sentence.lines[0], columns=columns, is_document=self.has_documents), 0
            record.sentences.append(sentence)
            words += len(sentence.words)
            limits.check(words, limits.DOCUMENT_WORDS, "words in one document", self.path, record.line)
        if record:
            yield record

    def patch(self, tags: Mapping[int, str], out: Path) -> None:
        """Copy the file with new `tags` on the lines that they are keyed by."""

        def patched(number: int, raw: str) -> str:
            line = content(raw)
            return raw.replace(line, self.dialect.with_tag(line, tags[number]), 1)

        lines = enumerate(raw_lines(self.path), 1)
        write_like(self.path, (patched(n, raw) if n in tags else raw for n, raw in lines), out)
