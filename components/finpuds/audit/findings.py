"""What an audit found, in the form that the review page and `issues.csv` are written from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np


class Kind(StrEnum):
    WRONG_LABEL = "wrong label"  # of a whole text
    WRONG_TYPE = "wrong type"
    MISSED = "missed entity"
    SPURIOUS = "spurious entity"
    BOUNDARY = "wrong boundary"
    INVALID = "invalid tag sequence"
    DUPLICATES = "duplicates disagree"
    DISPUTED = "annotators disagree"
    DECIDED = "earlier decision"  # a change that a reviewer decided on, and that is not in the data yet


@dataclass(frozen=True, slots=True, order=True)
class Mention:
    """A label on the words `start:end` of a sentence. A text category covers all the words."""

    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True)
class Sentence:
    """One audited sentence or, for text categories, one text."""

    file: str  # as the user named it
    document: int  # which Doc of that file, from 0, unlabelled ones included
    offset: int  # where `text` starts in that Doc's text
    line: int
    text: str
    words: tuple[str, ...]
    starts: tuple[int, ...]  # where each word starts in `text`
    given: tuple[Mention, ...]
    row: int = 0  # as a spreadsheet shows it; 0 if the file is no table
    annotator: str = ""
    columns: Mapping[str, Any] = field(default_factory=dict, compare=False)  # the row's other cells


@dataclass(frozen=True, slots=True)
class Issue:
    """A suspected error. Accepting it puts `suggested` in the place of `given`.

    The issues of one sentence never overlap. For an invalid tag sequence, `suggested` may equal
    `given`: accepting it rewrites the tags.
    """

    sentence: int  # index into `Findings.sentences`
    start: int  # the words that `given` and `suggested` cover between them
    end: int
    line: int
    kind: Kind
    given: tuple[Mention, ...]
    suggested: tuple[Mention, ...]
    score: float  # 0 to 1; higher is more suspicious
    reason: str
    likely: bool = False  # more probably an error than not; the other issues are "possible"
    copies: tuple[int, ...] = ()  # other annotators' labellings of the text, which a decision also settles


@dataclass(frozen=True, slots=True)
class Decided:
    """The labels that a reviewer settled on for the words `start:end` of a sentence, kept or changed."""

    sentence: int
    start: int
    end: int
    mentions: tuple[Mention, ...]
    before: tuple[Mention, ...]  # what the reviewer was shown; the same if it was kept


def _no_numbers() -> np.ndarray:
    return np.zeros(0)


@dataclass(frozen=True)
class Findings:
    task: str  # "entities" or "categories"
    multilabel: bool
    labels: tuple[str, ...]  # entity types (without O) or categories
    sentences: list[Sentence]  # in input order
    issues: list[Issue]  # most suspicious first, so the likely ones lead
    fingerprints: dict[str, str]  # of each `Sentence.file`, by which `apply` knows it under any name
    scores: np.ndarray = field(default_factory=_no_numbers)  # per sentence, 0 to 1; higher is more suspicious
    duplicates: np.ndarray = field(default_factory=_no_numbers)  # per sentence, the first equal one
    outliers: tuple[int, ...] = ()  # the sentences that are least like any other, the oddest first
    rare: Mapping[str, int] = field(default_factory=dict)  # labels too rare to judge, with their counts
    reading: Mapping[str, Any] = field(default_factory=dict)  # "lang", and the options that read the files
    notes: tuple[str, ...] = ()  # what a reader should know before reviewing, a sentence each
