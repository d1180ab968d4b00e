"""What callers tell the readers, and what the readers make of a file before spaCy is involved."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from finpuds.tasks.schemes import Entity

Row = dict[str, Any]


@dataclass(frozen=True)
class ReadOptions:
    """What a user can say of how to read a file. A column goes by its name, or by its number from 1."""

    text_column: str | None = None
    label_column: str | None = None
    format: str | None = None
    tag_names: Sequence[str] | None = None
    span_group: str | None = None
    annotators: Sequence[str] | None = None  # a column of labels for each
    annotator_column: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "ReadOptions":
        return cls(**{option.name: stored.get(option.name) for option in fields(cls)})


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
    spans: tuple[Entity, ...] = ()
    categories: tuple[str, ...] | None = None


class Notice(NamedTuple):
    """Something that reading noticed. A `refused` one stops all but a lenient reading."""

    kind: str
    message: str
    line: int
    refused: bool = False


class Label(NamedTuple):
    """A category as a file spells it. A `cell` is a whole table cell, which may list several."""

    value: str | int | float | bool
    cell: bool = False


class GivenSpan(NamedTuple):
    """A span as offsets. `quoted` is what the file says that they cover, and `item` its whole entry there."""

    start: int
    end: int
    label: str
    quoted: str | None = None
    kb_id: str = ""
    item: Any = None


@dataclass(slots=True)
class TaggedSentence:
    """Given tokens. Every list has an entry per word; a missing tag is None."""

    words: list[str]
    lines: list[int]
    tags: list[str | None] | None = None
    spaces: list[bool] | None = None
    columns: dict[str, list[Any]] = field(default_factory=dict)
    values: Row = field(default_factory=dict)  # of the whole sentence, such as its id
    place: Any = 0  # by which its layout finds it again
    entities: list[Entity] = field(default_factory=list)

    def all_tags(self) -> list[str | None]:
        return self.tags or [None] * len(self.words)


@dataclass(slots=True)
class Record:
    """What becomes one Doc: either a `text`, or `sentences` of given tokens. None is "not labelled"."""

    line: int
    text: str = ""
    sentences: list[TaggedSentence] = field(default_factory=list)
    spans: list[GivenSpan] | None = None
    partial: bool = False  # nothing is known of the words outside its spans
    span_groups: dict[str, list[GivenSpan]] = field(default_factory=dict)
    categories: list[Label] | None = None
    scores: dict[Label, float] | None = None  # a category that is not among them is unknown
    annotator: str = ""
    columns: Row = field(default_factory=dict)  # the other cells of its row
    is_document: bool = False  # the file marks where it begins
    file: Path | None = None  # if the dataset is a folder
    row: int = 0
    place: Any = None  # by which its layout finds it again in that row
    text_column: str | None = None
    label_column: str | None = None
    cell: Any = None  # its labels as the row has them

    def words(self) -> list[str]:
        return [*chain.from_iterable(sentence.words for sentence in self.sentences)]

    def spaces(self) -> list[bool]:
        spaces = [*chain.from_iterable(s.spaces or [True] * len(s.words) for s in self.sentences)]
        return [*spaces[:-1], False]

    def is_labelled(self) -> bool:
        return bool(
            self.spans or self.categories or self.scores or any(any(s.tags or ()) for s in self.sentences)
        )

    def has_empty_list(self) -> bool:
        return [] in (self.spans, self.categories)
