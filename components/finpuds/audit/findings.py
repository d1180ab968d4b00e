"""What an audit found, in the form that the review page and `issues.csv` are written from."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

import numpy as np


class Kind(StrEnum):
    WRONG_LABEL = "wrong label"  # of a whole text
    WRONG_TYPE = "wrong type"
    MISSED = "missed entity"
    SPURIOUS = "spurious entity"
    BOUNDARY = "wrong boundary"
    INVALID = "invalid tag sequence"
    DUPLICATES = "duplicates disagree"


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


@dataclass(frozen=True)
class Findings:
    task: Literal["entities", "categories"]
    multilabel: bool
    labels: tuple[str, ...]  # entity types (without O) or categories
    sentences: list[Sentence]  # in input order
    issues: list[Issue]  # most suspicious first
    error_rate: float  # estimated share of sentences with a wrong label
    classes: tuple[str, ...]  # the axes of `confusion`
    confusion: np.ndarray  # (given, likely true) counts of words or texts: cleanlab's confident joint
    fingerprints: dict[str, str]  # of each `Sentence.file`, by which `apply` knows it under any name


@dataclass(frozen=True)
class Ranking:
    """What a detector makes of the probabilities. Its issues are in no order, and have no lines yet."""

    scores: np.ndarray  # per sentence, 0 to 1; higher is more suspicious
    issues: list[Issue]
    error_rate: float
    classes: tuple[str, ...]
    confusion: np.ndarray
