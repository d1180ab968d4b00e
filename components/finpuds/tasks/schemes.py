"""Tag schemes: tags to entities and back. Entities are (start, end, type) in tokens."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

Entity = tuple[int, int, str]
Scheme = Literal["IOB2", "IOB1", "BIOES", "BILOU", "IO"]
Tags = Sequence[str | None]

MISSING = frozenset({"", "_", "-", "?"})
TAG_SHAPE = re.compile(r"O$|[BIESLU]-\S")
_PREFIXED = re.compile(r"([BIESLU])[-_](.*\S)", re.IGNORECASE | re.ASCII | re.DOTALL)
_LAST_AND_ONLY = {"IOB2": ("I", "B"), "BIOES": ("E", "S"), "BILOU": ("L", "U")}


@lru_cache(maxsize=1 << 14)
def split_tag(tag: str | None) -> tuple[str, str]:
    """Return prefix and type: ("O", "") outside, ("?", "") if missing, ("", type) for a bare type."""
    if tag is None:
        return "?", ""
    if tag in ("O", "o"):
        return "O", ""
    match = _PREFIXED.fullmatch(tag)
    return (match[1].upper(), match[2].strip()) if match else ("", tag)


def decode(tags: Tags) -> list[Entity]:
    """Read entities as conlleval does, which gives valid tags their meaning in every scheme."""
    entities: list[Entity] = []
    open_until = -1
    for i, tag in enumerate(tags):
        if tag == "O" or tag is None:
            continue
        prefix, kind = split_tag(tag)
        if prefix == "O":
            continue
        if open_until == i and prefix not in ("B", "S", "U") and entities[-1][2].lower() == kind.lower():
            entities[-1] = (entities[-1][0], i + 1, entities[-1][2])
        else:
            entities.append((i, i + 1, kind))
        open_until = -1 if prefix in ("E", "L", "S", "U") else i + 1
    return entities


def _follows_same_type(entity: Entity, previous: Entity | None) -> bool:
    return previous is not None and previous[1] == entity[0] and previous[2].lower() == entity[2].lower()


def prefixes(entity: Entity, previous: Entity | None, scheme: Scheme) -> list[str]:
    """Return the valid prefix for each token of `entity`."""
    length = entity[1] - entity[0]
    if scheme == "IO":
        return [""] * length
    if scheme == "IOB1":
        return ["B" if _follows_same_type(entity, previous) else "I"] + ["I"] * (length - 1)
    last, only = _LAST_AND_ONLY[scheme]
    return [only] if length == 1 else ["B", *["I"] * (length - 2), last]


def _with_previous(entities: Sequence[Entity]) -> Iterable[tuple[Entity, Entity | None]]:
    return zip(entities, [None, *entities], strict=False)


def encode(entities: Sequence[Entity], background: Tags, scheme: Scheme = "IOB2") -> list[str | None]:
    """Return `background` with the tags of the sorted `entities` written over it."""
    tags = list(background)
    for entity, previous in _with_previous(entities):
        start, end, kind = entity
        tags[start:end] = [f"{p}-{kind}" if p else kind for p in prefixes(entity, previous, scheme)]
    return tags


def invalid(entities: Sequence[Entity], tags: Tags, scheme: Scheme) -> list[Entity]:
    """Return the entities whose tags are not valid. Beside a missing tag, nobody can tell."""
    return [
        entity
        for entity, previous in _with_previous(entities)
        if [split_tag(tag)[0] for tag in tags[entity[0] : entity[1]]] != prefixes(entity, previous, scheme)
        and None not in tags[max(entity[0] - 1, 0) : entity[1] + 1]
    ]


class SchemeVotes:
    """Finds a file's scheme from how most of its entities are written, so that stray tags don't decide."""

    def __init__(self) -> None:
        self._first: Counter[str] = Counter()
        self._last: Counter[str] = Counter()

    def add(self, entities: Sequence[Entity], tags: Tags) -> None:
        for entity, previous in _with_previous(entities):
            start, end, _ = entity
            self._last[split_tag(tags[end - 1])[0]] += 1
            if not _follows_same_type(entity, previous) and (start == 0 or tags[start - 1] is not None):
                self._first[split_tag(tags[start])[0]] += 1

    def scheme(self) -> Scheme:
        last, total = self._last, self._last.total()
        bioes, bilou = last["E"] + last["S"], last["L"] + last["U"]
        if 2 * last[""] > total:
            return "IO"
        if 2 * (bioes + bilou) > total:
            return "BIOES" if bioes >= bilou else "BILOU"
        return "IOB1" if self._first["I"] > 9 * self._first["B"] else "IOB2"
