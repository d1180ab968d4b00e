"""Finds the sentence that each decision is about, in data that may have been corrected or edited since."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from finpuds.audit.decisions.fingerprint import Spans, digest, overlapping
from finpuds.audit.decisions.ledger import Decision, Ledger, Place


class AuditedPassage(NamedTuple):
    """A sentence or a text as it now stands. The fields are those of a `Place`."""

    file: str
    data: str
    document: int
    offset: int
    text: str
    copy: int
    spans: Spans
    row: int = 0  # of a table or an export, where several annotators' labellings can share one

    def place(self, start: int, end: int) -> Place:
        """Return the characters `start:end`, widened to the labels that they touch."""
        given = overlapping(self.spans, start, end)
        if given:
            start, end = min(start, given[0].start), max(end, given[-1].end)
        return Place(self.data, self.document, self.offset, self.text, self.copy, start, end, given)


def passages_of(sentences: Iterable[tuple[str, str, int, int, int, str, Spans]]) -> dict[int, AuditedPassage]:
    """Number sentences that are given as file, fingerprint, row, document, offset, text and labels."""
    seen: Counter[tuple[str, str]] = Counter()
    passages = {}
    for number, (file, data, row, document, offset, text, spans) in enumerate(sentences):
        passages[number] = AuditedPassage(
            file, data, document, offset, key := digest(text), seen[file, key], spans, row
        )
        seen[file, key] += 1
    return passages


class Matched(NamedTuple):
    sentence: int
    decision: Decision
    is_in_data: bool  # whether the sentence has the labels that were decided on


@dataclass
class Matching:
    standing: list[Matched] = field(default_factory=list)
    missing: list[Decision] = field(default_factory=list)  # the sentence is gone
    edited: list[Decision] = field(default_factory=list)  # someone has relabelled the place since

    def ledger(self, passages: Mapping[int, AuditedPassage], origin: Ledger) -> Ledger:
        """Return the decisions as decisions about these passages; the rest are only remembered."""

        def moved(decision: Decision, to: AuditedPassage) -> Decision:
            if decision.file == to.file and decision.place[:5] == to[1:6]:
                return decision
            place = Place(to.data, to.document, to.offset, to.text, to.copy, *decision.place[5:])
            return replace(decision, file=to.file, place=place)

        decisions = [moved(match.decision, passages[match.sentence]) for match in self.standing]
        return replace(origin, decisions=decisions, earlier=[*self.missing, *self.edited])

    def drop_undone(
        self, applied: Mapping[str, Collection[str]], path_of: Callable[[int], Path]
    ) -> list[Matched]:
        """Set aside and return the changes that were once written to this file, and are no longer in it.

        The file is a corrected one if it has that name, or half of the other changes that were written with it.
        """
        present = {match.decision.id for match in self.standing if match.is_in_data}
        absent = {match.decision.id: match for match in self.standing if not match.is_in_data}
        undone: dict[str, Matched] = {}
        for path, ids in applied.items():
            has_others = 2 * len(present.intersection(ids)) >= len(ids) - 1 > 0
            matches = (absent[name] for name in absent.keys() & ids)
            undone |= {m.decision.id: m for m in matches if has_others or str(path_of(m.sentence)) == path}
        dropped = [match for match in self.standing if match.decision.id in undone]
        self.standing = [match for match in self.standing if match.decision.id not in undone]
        self.edited += [match.decision for match in dropped]
        return dropped


def match(decisions: Sequence[Decision], passages: Mapping[int, AuditedPassage]) -> Matching:
    """A decision stands where the sentence has the labels that it started from, or those that it chose."""
    matching, index = Matching(), _Index(decisions, passages)
    displaced = []
    for decision in decisions:
        number = index.own(decision)
        found = None if number is None else index.labels_at(number, decision.place)
        if number is not None and found in (decision.place.given, decision.labels):
            matching.standing.append(Matched(number, decision, found == decision.labels))
        else:
            displaced.append((decision, matching.missing if number is None else matching.edited))
    taken = {(number, decision.place.start) for number, decision, _ in matching.standing}
    for decision, others in displaced:
        # Copies of the sentence may have been added or removed above it. A change is never moved on a guess.
        number = None if decision.changes else index.another_copy(decision, taken)
        if number is None:
            others.append(decision)
        else:
            matching.standing.append(Matched(number, decision, True))
    return matching


def by_labelling(decisions: Sequence[Decision], passages: Mapping[int, AuditedPassage]) -> Sequence[Decision]:
    """Return the decisions, with each that is about a whole row as one for each annotator's labelling of it.

    `passages` must be all that the files have.
    """
    if not any(decision.whole_row for decision in decisions):
        return decisions
    index, found = _Index(decisions, passages), []

    @cache
    def rows(file: str, text: str) -> list[list[int]]:
        """Return the text's copy numbers, by row."""
        copies = defaultdict(list)
        for passage in map(passages.__getitem__, index.copies[text][file].values()):
            copies[passage.row or -passage.document, passage.offset].append(passage.copy)
        return list(copies.values())

    for decision in decisions:
        if not decision.whole_row or (file := index.file(decision)) is None:
            found.append(decision)
            continue
        place = decision.place
        own = rows(file, place.text)
        # Where the row is gone, a number past the last copy keeps the decision off other rows.
        gone = [max(place.copy, sum(map(len, own)))]
        for n, copy in enumerate(own[place.copy] if place.copy < len(own) else gone):
            name = f"{decision.id}.{n}" if n else decision.id
            found.append(replace(decision, id=name, place=place._replace(copy=copy), whole_row=False))
    return found


class _Index:
    def __init__(self, decisions: Sequence[Decision], passages: Mapping[int, AuditedPassage]) -> None:
        self.passages = passages
        self.copies: dict[str, dict[str, dict[int, int]]] = {d.place.text: {} for d in decisions}
        self.positions: dict[tuple[str, str, int, int], int] = {}
        self.data: dict[str, str] = {}
        for number, passage in passages.items():
            if passage.text in self.copies:
                self.copies[passage.text].setdefault(passage.file, {})[passage.copy] = number
                self.positions[passage.file, passage.data, passage.document, passage.offset] = number
                self.data[passage.file] = passage.data
        self.shared = Counter((d.place.data, file) for d in decisions for file in self.copies[d.place.text])
        self.by_labels: dict[tuple[str, str, int, int], defaultdict[Spans, deque[int]]] = {}

    def file(self, decision: Decision) -> str | None:
        """Return, of the files that have the sentence, the one most like that which was audited."""
        data = decision.place.data
        return max(
            self.copies[decision.place.text],
            key=lambda file: (self.data[file] == data, self.shared[data, file], file == decision.file),
            default=None,
        )

    def own(self, decision: Decision) -> int | None:
        if (file := self.file(decision)) is None:
            return None
        place = decision.place
        number = self.positions.get((file, place.data, place.document, place.offset))
        if number is not None and self.passages[number].text == place.text:
            return number
        return self.copies[place.text][file].get(place.copy)

    def labels_at(self, number: int, place: Place) -> Spans:
        return overlapping(self.passages[number].spans, place.start, place.end)

    def another_copy(self, decision: Decision, taken: set[tuple[int, int]]) -> int | None:
        """Return the next copy of the sentence that has the labels and no decision there."""
        if (file := self.file(decision)) is None:
            return None
        place = decision.place
        if (key := (file, place.text, place.start, place.end)) not in self.by_labels:
            self.by_labels[key] = defaultdict(deque)
            for number in self.copies[place.text][file].values():
                if (number, place.start) not in taken:
                    self.by_labels[key][self.labels_at(number, place)].append(number)
        free = self.by_labels[key][decision.labels]
        return free.popleft() if free else None


class JointDecision(NamedTuple):
    """What the decisions that overlap each other in one place come to."""

    sentence: int
    place: Place  # with the labels that are there now
    labels: Spans
    decisions: tuple[Decision, ...]
    conflict: tuple[Decision, Decision] | None

    @property
    def repair(self) -> bool:
        return any(decision.repair for decision in self.decisions)


def outcomes(standing: Iterable[Matched], passages: Mapping[int, AuditedPassage]) -> Iterator[JointDecision]:
    """Yield outcomes that do not overlap, in the order of the data."""
    group: list[Decision] = []
    sentence = end = 0
    for number, decision, _ in sorted(standing, key=lambda m: (m.sentence, m.decision.place.start)):
        if group and (number != sentence or decision.place.start >= end):
            yield _outcome(sentence, passages[sentence].place(group[0].place.start, end), group)
            group = []
        sentence, end = number, max(decision.place.end, end if group else 0)
        group.append(decision)
    if group:
        yield _outcome(sentence, passages[sentence].place(group[0].place.start, end), group)


def _outcome(sentence: int, place: Place, decisions: list[Decision]) -> JointDecision:
    wanted_by = {span: decision for decision in decisions for span in decision.labels}
    conflicts = (
        (decision, other)
        for decision in decisions
        for span, other in wanted_by.items()
        if span.start < decision.place.end and decision.place.start < span.end and span not in decision.labels
    )
    conflict = next(conflicts, None) if len(decisions) > 1 else None
    return JointDecision(sentence, place, tuple(sorted(wanted_by)), tuple(decisions), conflict)
