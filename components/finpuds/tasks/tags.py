"""Entities as IOB2 tag numbers: 0 is O, and type `i` has B at `2i + 1` and I at `2i + 2`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc

MISSING = -1

# spaCy's own codes for a word's place in an entity.
UNKNOWN, INSIDE, OUTSIDE, BEGIN = range(4)


def tag_names(labels: Sequence[str]) -> list[str]:
    return ["O", *(f"{place}-{label}" for label in labels for place in "BI")]


def type_of(tags: np.ndarray) -> np.ndarray:
    """Return 0 for O and `i + 1` for type `i`. Missing stays missing."""
    return np.where(tags == MISSING, MISSING, (tags + 1) // 2)


def merge_tags(probs: np.ndarray) -> np.ndarray:
    """Add up B and I: `(words, tags)` becomes `(words, 1 + types)`."""
    return np.column_stack([probs[:, 0], probs[:, 1::2] + probs[:, 2::2]])


def tags_of(doc: Doc, labels: Sequence[str]) -> np.ndarray:
    """Return each word's tag; MISSING where it has none, or a type that is not among `labels`."""
    place, kind = doc.to_array([ENT_IOB, ENT_TYPE]).reshape(-1, 2).T
    tags = np.where(place == OUTSIDE, 0, MISSING)
    for number, label in enumerate(labels):
        named = (kind == doc.vocab.strings.add(label)) & (place != UNKNOWN) & (place != OUTSIDE)
        tags[named] = 2 * number + 1 + (place[named] == INSIDE)
    return tags


def set_tags(doc: Doc, tags: np.ndarray, labels: Sequence[str]) -> None:
    """Make a valid sequence of tags the Doc's entities."""
    places = np.array([OUTSIDE, *[BEGIN, INSIDE] * len(labels), UNKNOWN], dtype="uint64")
    kinds = [doc.vocab.strings.add(label) for label in labels for _ in "BI"]
    if len(doc):
        columns: Any = np.column_stack([places, np.array([0, *kinds, 0], dtype="uint64")])
        doc.from_array([ENT_IOB, ENT_TYPE], columns[tags])


def spans_in(tags: np.ndarray) -> list[tuple[int, int, int]]:
    """Return the entities of a valid sequence, as start, end and the number of their type from 0."""
    inside = (tags > 0) & (tags % 2 == 0)
    starts = np.flatnonzero((tags > 0) & ~inside)
    breaks = np.append(np.flatnonzero(~inside), len(tags))
    ends = breaks[np.searchsorted(breaks, starts, side="right")]
    return list(zip(starts.tolist(), ends.tolist(), (tags[starts] // 2).tolist(), strict=True))


def best_tags(probs: np.ndarray) -> np.ndarray:
    """Return the most probable sequence in which each I follows a B or an I of its type."""
    tags = probs.argmax(axis=1)
    inside = (tags > 0) & (tags % 2 == 0)
    if not (inside & ((tags + 1) // 2 != np.append(0, (tags[:-1] + 1) // 2))).any():
        return tags
    scores = np.log(np.maximum(probs, 1e-30))
    insides = np.arange(2, probs.shape[1], 2)
    previous = np.zeros(probs.shape, dtype=int)
    scores[0, insides] = -np.inf
    for i in range(1, len(scores)):
        previous[i] = scores[i - 1].argmax()
        previous[i, insides] = insides - (scores[i - 1, insides - 1] >= scores[i - 1, insides])
        scores[i] += scores[i - 1, previous[i]]
    tags[-1] = scores[-1].argmax()
    for i in range(len(tags) - 1, 0, -1):
        tags[i - 1] = previous[i, tags[i]]
    return tags
