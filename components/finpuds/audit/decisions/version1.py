"""Reads the decisions of finpuds 0.1.0, which were verdicts on issues, of which the latest held.

That release read a row as one text, however many annotators had labelled it.
"""

import base64
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from pydantic import BaseModel, TypeAdapter

from finpuds.audit.decisions.fingerprint import Spans, digest
from finpuds.audit.decisions.issue_ids import IssueId, damaged
from finpuds.audit.decisions.ledger import Decision, Ledger, Place
from finpuds.audit.decisions.modes import ModeName
from finpuds.audit.findings import Kind

PREFIX = "fp1_"


class Site(NamedTuple):
    """What an id held."""

    mode: ModeName
    data: str
    document: int
    offset: int
    text: str
    copy: int
    start: int
    end: int
    kind: str
    given: Spans
    suggested: Spans
    accepted_at: int = 0  # if the issue was shown as accepted in an earlier round: that decision's time

    def place(self, labels: Spans) -> Place:
        """A span that a reviewer had widened could reach outside the issue's words."""
        start = min([self.start, *(span.start for span in labels)])
        end = max([self.end, *(span.end for span in labels)])
        return Place(self.data, self.document, self.offset, self.text, self.copy, start, end, self.given)

    def upgraded(self) -> IssueId:
        place = self.place(self.suggested)
        return IssueId(self.mode, (place,), self.suggested, self.kind == Kind.INVALID, (), 0, {})


_SITE = TypeAdapter(Site)


def parse_site(text: str) -> Site:
    packed = text.removeprefix(PREFIX)
    try:
        return _SITE.validate_json(base64.b32decode(packed + "=" * (-len(packed) % 8), casefold=True))
    except ValueError:
        raise damaged(text) from None


class Verdict(NamedTuple):
    site: Site
    time: float
    id: str | None  # of the decision, unless the issue was left undecided
    in_history: bool


@dataclass
class OldLedger(Ledger):
    """A ledger with what it takes to tell which of several files' verdicts 0.1.0 had replaced."""

    verdicts: list[Verdict] = field(default_factory=list)


class _Entry(BaseModel):
    id: str
    decision: Literal["accept", "reject", "undecided"]
    labels: Spans | None = None
    time: int = 0
    file: str = ""


class _Export(BaseModel):
    files: dict[str, str] = {}
    decisions: list[_Entry] = []
    earlier: list[_Entry] = []


def read_export(content: object) -> OldLedger:
    export = _Export.model_validate(content)
    ledger = OldLedger(files=export.files)
    for entries, decisions in ((export.decisions, ledger.decisions), (export.earlier, ledger.earlier)):
        for entry in entries:
            site, name = parse_site(entry.id), None
            if entry.decision != "undecided":
                decisions.append(_decision(site, entry))
                name = decisions[-1].id
            ledger.verdicts.append(Verdict(site, entry.time, name, entries is export.earlier))
    return ledger


def _decision(site: Site, entry: _Entry) -> Decision:
    accepted = entry.decision == "accept"
    chosen = site.suggested if entry.labels is None else entry.labels
    labels = tuple(sorted(set(chosen if accepted else site.given)))
    place = site.place(labels)
    name = digest([place, labels, entry.time, entry.file])
    repair = accepted and site.kind == Kind.INVALID
    return Decision(name, entry.file, place, labels, repair, entry.time, whole_row=True)


def row_verdict(site: Site, decision: Decision | None) -> Verdict:
    """A cell has no time. It is as old as the "accept" that the audit put there, or else the latest word."""
    as_written = site.accepted_at and decision and decision.labels == site.suggested
    time = site.accepted_at if as_written else math.inf
    return Verdict(site, time, decision.id if decision else None, in_history=False)


def upgrade(ledgers: Iterable[Ledger]) -> None:
    """Mark what 0.1.0 had replaced: a verdict that a later round showed and changed, or that its history overrules.

    Two files that merely disagree are left to conflict, whatever their times.
    """
    old = [ledger for ledger in ledgers if isinstance(ledger, OldLedger)]
    by_place = defaultdict(list)
    for verdict in (verdict for ledger in old for verdict in ledger.verdicts):
        by_place[verdict.site.text, verdict.site.copy, verdict.site.start].append(verdict)
    replaced = {
        verdict.id
        for verdicts in by_place.values()
        for verdict in verdicts
        if verdict.id and any(_overrules(later, verdict) for later in verdicts)
    }
    for ledger in old:
        ledger.replaced |= replaced
        sites = {verdict.id: verdict.site for verdict in ledger.verdicts}
        ledger.decisions = _joined(ledger.standing(ledger.decisions), sites)
        ledger.earlier = _joined(ledger.standing(ledger.earlier), sites)


def _overrules(later: Verdict, earlier: Verdict) -> bool:
    same_data = later.site.data == earlier.site.data
    shown = later.site.accepted_at == earlier.time > 0
    return later.time > earlier.time and (shown or (later.in_history and same_data))


def _joined(decisions: list[Decision], sites: dict[str | None, Site]) -> list[Decision]:
    """Make one decision of a span that was widened and of the next issue, into whose words it reaches."""
    joined: list[Decision] = []
    for decision in sorted(decisions, key=lambda d: (d.file, d.place)):
        last, place = joined[-1] if joined else decision, decision.place
        same_sentence = (last.file, last.place[:5]) == (decision.file, place[:5])
        one, other = sites[last.id], sites[decision.id]
        same_issue = one.start < other.end and other.start < one.end
        if same_sentence and place.start < last.place.end and not same_issue:
            given = tuple(sorted({*last.place.given, *place.given}))
            wider = last.place._replace(end=max(last.place.end, place.end), given=given)
            labels = tuple(sorted({*last.labels, *decision.labels}))
            joined[-1] = replace(last, place=wider, labels=labels, repair=last.repair or decision.repair)
        else:
            joined.append(decision)
    return joined
