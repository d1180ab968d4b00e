"""Labels as spans of characters, and the short hashes by which data is recognised under any file name."""

import hashlib
import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from spacy.tokens import Doc


class LabelSpan(NamedTuple):
    """A label on the characters `start:end`."""

    start: int
    end: int
    label: str


Spans = tuple[LabelSpan, ...]  # in order


def category(label: str) -> LabelSpan:
    """Return a text category as a span. All have one place, so a text's categories overlap."""
    return LabelSpan(0, 1, label)


def overlapping(spans: Spans, start: int, end: int) -> Spans:
    """Return those of one sentence's labels that have a character in `start:end`."""
    first = bisect_right(spans, start, key=attrgetter("end"))
    return spans[first : bisect_left(spans, end, key=attrgetter("start"))]


def _spans_of(doc: Doc) -> set[LabelSpan]:
    entities = {LabelSpan(ent.start_char, ent.end_char, ent.label_) for ent in doc.ents}
    return entities | {category(label) for label, value in doc.cats.items() if value >= 0.5}


def digest(value: object) -> str:
    """Hash a JSON value. Stored decisions hold these hashes, so the recipe must never change."""
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=6).hexdigest()


def fingerprint(docs: Iterable[Doc]) -> str:
    """Identify one file's data by its texts and labels, in order."""
    return digest([digest([doc.text, sorted(_spans_of(doc))]) for doc in docs])
