"""A decision is the labels that a reviewer wants in one place. A ledger is a set of decisions.

A decision never changes. To edit or withdraw one is to list its id as replaced, so ledgers can be merged
in any order, no clock has a say, and nobody can undo a decision that they have not seen.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from finpuds.audit.decisions.fingerprint import Spans
from finpuds.errors import input_error

FORMAT = "finpuds-decisions"
VERSION = 2


class Place(NamedTuple):
    """The characters `start:end` of a sentence. No label crosses either end."""

    data: str  # the file's fingerprint
    document: int
    offset: int  # where the sentence starts in the document
    text: str  # the sentence's hash
    copy: int  # how many sentences before it in the file have the same text
    start: int
    end: int
    given: Spans  # the labels that the reviewer found there


@dataclass(frozen=True, slots=True)
class Decision:
    id: str
    file: str
    place: Place
    labels: Spans
    repair: bool = False  # the tags there are an invalid sequence, and are to be written anew
    time: int = 0  # milliseconds since 1970, if known; it never settles which decision holds
    source: str = ""  # the file that it was first read from
    # Whether it is about all annotators' labellings of a row, which `place` counts as one text.
    whole_row: bool = False

    @property
    def changes(self) -> bool:
        return self.labels != self.place.given


@dataclass
class Ledger:
    review: str = ""  # the id of the audit folder that it comes from
    files: dict[str, str] = field(default_factory=dict)  # the fingerprint of each audited file
    reading: dict[str, Any] = field(default_factory=dict)  # the options that read those files
    decisions: list[Decision] = field(default_factory=list)
    earlier: list[Decision] = field(default_factory=list)  # about other data: remembered, never applied
    replaced: set[str] = field(default_factory=set)
    applied: dict[str, set[str]] = field(default_factory=dict)  # the decisions written to each corrected file

    def standing(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Return the decisions that have not been replaced, each once."""
        first: dict[str, Decision] = {}
        for decision in decisions:
            first.setdefault(decision.id, decision)
        return [decision for decision in first.values() if decision.id not in self.replaced]


def merge(ledgers: Sequence[Ledger]) -> Ledger:
    """Return all standing decisions, earlier ones included. The first ledger says what they are about."""
    first = next(iter(ledgers), Ledger())
    merged = Ledger(first.review, first.files, first.reading)
    for ledger in ledgers:
        merged.replaced |= ledger.replaced
        for path, ids in ledger.applied.items():
            merged.applied.setdefault(path, set()).update(ids)
    merged.decisions = merged.standing(d for ledger in ledgers for d in (*ledger.decisions, *ledger.earlier))
    return merged


_LEDGER = TypeAdapter(Ledger)


def from_json(content: object, path: Path | str) -> Ledger:
    try:
        ledger = _LEDGER.validate_python(content)
    except ValidationError as error:
        raise invalid(error, path) from None
    for decision in (*ledger.decisions, *ledger.earlier):
        place = decision.place
        inside = all(place.start <= start < end <= place.end for start, end, _ in decision.labels)
        if not inside or place.start < 0 or list(decision.labels) != sorted(set(decision.labels)):
            raise input_error(
                path, None, f"the labels of decision {decision.id} are not in order in its place"
            )
    return ledger


def invalid(error: ValidationError, path: Path | str) -> Exception:
    first = error.errors()[0]
    return input_error(path, None, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")


def to_json(ledger: Ledger) -> dict[str, Any]:
    def entries(decisions: list[Decision]) -> list[dict[str, Any]]:
        return [
            {"id": d.id, "file": d.file, "place": d.place._asdict(), "labels": d.labels}
            | {
                name: value
                for name in ("repair", "time", "source", "whole_row")
                if (value := getattr(d, name))
            }
            for d in decisions
        ]

    return {
        "format": FORMAT,
        "version": VERSION,
        "review": ledger.review,
        "files": ledger.files,
        "reading": ledger.reading,
        "decisions": entries(ledger.decisions),
        "earlier": entries(ledger.earlier),
        "replaced": sorted(ledger.replaced),
        "applied": {path: sorted(ids) for path, ids in ledger.applied.items()},
    }


def write_ledger(ledger: Ledger, path: Path) -> None:
    """Write JSON with a line for each decision."""
    path.write_text(json.dumps(to_json(ledger)).replace('{"id": "', '\n{"id": "') + "\n", "ascii")
