"""What the readers make of a file before spaCy is involved, and what callers tell them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal, NamedTuple

Task = Literal["entities", "categories", "text"]
Span = tuple[int, int, str]
Row = dict[str, Any]


@dataclass(frozen=True)
class ReadOptions:
    """What a user can say of how to read a file. In CoNLL, columns go by their numbers from 1."""

    text_column: str | None = None
    label_column: str | None = None
    format: str | None = None
    tag_names: Sequence[str] | None = None
    span_group: str | None = None


DEFAULT_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class Correction:
    """New labels for Doc number `document` of a file; offsets count characters of its text.

    Entities that overlap `start:end` give way to `spans`. If `categories` is not None, the Doc's
    categories become those instead.
    """

    document: int
    start: int
    end: int
    spans: tuple[Span, ...] = ()
    categories: tuple[str, ...] | None = None


class Label(NamedTuple):
    """A category as a file spells it. A `cell` is a whole table cell, which may list several."""

    value: str | int | float | bool
    cell: bool = False


@dataclass(slots=True)
class Sentence:
    """Given tokens. Every list has an entry per word; a missing tag is None."""

    words: list[str]
    lines: list[int]
    tags: list[str | None] | None = None
    spaces: list[bool] | None = None
    columns: dict[str, list[Any]] = field(default_factory=dict)
    annotations: dict[str, list[Any]] = field(default_factory=dict)  # by the keywords of spaCy's Doc
    row: int = 0  # its position in a table; in a Doc, its first token

    def all_tags(self) -> list[str | None]:
        return self.tags or [None] * len(self.words)


@dataclass(slots=True)
class Record:
    """What becomes one Doc: either a `text`, or `sentences` of given tokens."""

    line: int
    text: str = ""
    sentences: list[Sentence] = field(default_factory=list)
    spans: list[Span] | None = None
    categories: list[Label] | None = None
    absent: list[Label] = field(default_factory=list)  # categories that the row names in order to deny them
    columns: Row = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # what the file calls its "text" and "label"
    is_document: bool = False  # the file marks where it begins
    row: int = 0

    def words(self) -> list[str]:
        return [*chain.from_iterable(sentence.words for sentence in self.sentences)]

    def spaces(self) -> list[bool]:
        spaces = [*chain.from_iterable(s.spaces or [True] * len(s.words) for s in self.sentences)]
        spaces[-1:] = [False]
        return spaces
