"""Short hashes by which data is recognised under any file name, encoding or line ending."""

import hashlib
import json
from collections.abc import Iterable
from typing import NamedTuple

from spacy.tokens import Doc


class Span(NamedTuple):
    """A label on the characters `start:end`."""

    start: int
    end: int
    label: str


def category(label: str) -> Span:
    """Return a text category as a span. All have one place, so a text's categories overlap."""
    return Span(0, 1, label)


def spans_of(doc: Doc) -> set[Span]:
    entities = {Span(ent.start_char, ent.end_char, ent.label_) for ent in doc.ents}
    return entities | {category(label) for label, value in doc.cats.items() if value >= 0.5}


def digest(value: object) -> str:
    """Hash a JSON value. Stored decisions hold these hashes, so the recipe must never change."""
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=6).hexdigest()


def fingerprint_of(texts: Iterable[str], spans: Iterable[Iterable[Span]]) -> str:
    return digest([digest([text, sorted(own)]) for text, own in zip(texts, spans, strict=True)])


def fingerprint(docs: list[Doc]) -> str:
    """Identify one file's data by its texts and labels, in order."""
    return fingerprint_of((doc.text for doc in docs), map(spans_of, docs))
