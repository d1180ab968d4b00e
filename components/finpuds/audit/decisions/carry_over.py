"""What the decisions of earlier rounds mean for a new audit."""

import logging
import secrets
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from finpuds.audit.decisions.fingerprint import LabelSpan, Spans, overlapping
from finpuds.audit.decisions.issue_ids import IssueId
from finpuds.audit.decisions.ledger import Ledger, Place
from finpuds.audit.decisions.matching import (
    AuditedPassage,
    JointDecision,
    Matched,
    Matching,
    by_labelling,
    match,
    outcomes,
    passages_of,
)
from finpuds.audit.decisions.modes import mode_of
from finpuds.audit.findings import Decided, Findings, Issue, Kind

ACCEPTED = "decided in an earlier review, and not in this file yet"
IN_DOUBT = "accepted earlier, but this corrected file lacks it: it was undone by hand, or never applied"

logger = logging.getLogger("finpuds")


@dataclass(frozen=True)
class Round:
    """An audit as it is put before a reviewer."""

    findings: Findings  # with the issues that are left
    ids: list[IssueId]  # one for each issue
    passages: dict[int, AuditedPassage]
    ledger: Ledger
    decided: list[int]  # the sentence of each of the ledger's decisions


def decided_labels(findings: Findings, ledger: Ledger) -> list[Decided]:
    """Return the labels that reviewers have agreed on, kept or changed, and in the data or not."""
    if not ledger.decisions:
        return []
    mode, passages = mode_of(findings.task, findings.multilabel), _passages(findings)
    matching, _, _ = _match(ledger, passages)
    decided = []
    for number, place, labels, decisions, conflict in outcomes(matching.standing, passages):
        if not conflict:
            sentence = findings.sentences[number]
            before = tuple(sorted({span for decision in decisions for span in decision.place.given}))
            words = mode.words(sentence, place.start, place.end)
            decided.append(
                Decided(number, *words, mode.mentions(sentence, labels), mode.mentions(sentence, before))
            )
    return decided


def carry_over(findings: Findings, ledger: Ledger) -> Round:
    """Drop the issues on words that were decided, and list each change that is not in the data yet."""
    passages = _passages(findings)
    matching, in_doubt, applied = _match(ledger, passages)
    reading = {name: value for name, value in findings.reading.items() if value and name != "lang"}
    listing = _Listing(findings, passages, len(ledger.replaced) + len(matching.edited), reading)
    found = list(outcomes(matching.standing, passages))
    for outcome in found:
        listing.settle(outcome)
    for outcome in outcomes(in_doubt, passages):
        listing.reopen(outcome)
    if conflicts := sum(bool(outcome.conflict) for outcome in found):
        logger.warning(f"Reviewers disagree in {conflicts:,} places, which the review page lists.")
    if in_doubt:
        logger.warning(
            f"{len(in_doubt):,} accepted changes are not in this corrected file, and are undecided again."
        )
    review = ledger.review or secrets.token_hex(8)
    origin = Ledger(review, findings.fingerprints, reading, replaced=ledger.replaced, applied=applied)
    listed = [listing.issues[rank] for rank in sorted(listing.issues)]
    return Round(
        replace(findings, issues=[issue for issue, _ in listed]),
        [name for _, name in listed],
        passages,
        matching.ledger(passages, origin),
        [matched.sentence for matched in matching.standing],
    )


def _passages(findings: Findings) -> dict[int, AuditedPassage]:
    mode = mode_of(findings.task, findings.multilabel)
    return passages_of(
        (s.file, findings.fingerprints[s.file], s.row, s.document, s.offset, s.text, mode.spans(s, s.given))
        for s in findings.sentences
    )


def _match(
    ledger: Ledger, passages: dict[int, AuditedPassage]
) -> tuple[Matching, list[Matched], dict[str, set[str]]]:
    """Return the matching, the changes that are in doubt, and what is now known to have been applied.

    `apply` leaves no record of decisions that lie outside an audit folder. Where a file has most of a
    round's changes with no such record, nobody can tell whether the rest were undone or came later.
    """
    resolved = cache(lambda file: Path(file).resolve())

    def path_of(number: int) -> Path:
        return resolved(passages[number].file)

    matching = match(by_labelling(ledger.decisions, passages), passages)
    matching.drop_undone(ledger.applied, path_of)
    recorded = set().union(*ledger.applied.values())
    rounds = defaultdict(list)
    for matched in matching.standing:
        if matched.decision.changes and matched.decision.place.data != passages[matched.sentence].data:
            rounds[matched.decision.place.data, str(path_of(matched.sentence))].append(matched)
    applied, in_doubt = dict(ledger.applied), []
    for (_, path), changes in rounds.items():
        ids = {matched.decision.id for matched in changes}
        if ids.isdisjoint(recorded) and 2 * sum(m.is_in_data for m in changes) >= len(changes) - 1 > 0:
            in_doubt += matching.drop_undone({path: ids}, path_of)
            applied[path] = applied.get(path, set()) | ids
    return matching, in_doubt, applied


class _Listing:
    """The issues by rank, as decisions take some away and add others."""

    def __init__(
        self,
        findings: Findings,
        passages: dict[int, AuditedPassage],
        withdrawn: int,
        reading: dict[str, object],
    ) -> None:
        self.sentences, self.passages = findings.sentences, passages
        self.mode = mode_of(findings.task, findings.multilabel)
        self.blank = IssueId(self.mode.name, (), (), False, (), withdrawn, reading)
        self.issues = {rank: (issue, self._id(issue)) for rank, issue in enumerate(findings.issues)}
        self.next_rank = len(self.issues)
        ranges = defaultdict(list)
        for rank, (issue, name) in self.issues.items():
            ranges[issue.sentence].append(LabelSpan(name.places[0].start, name.places[0].end, str(rank)))
        self.raised = {number: tuple(sorted(own)) for number, own in ranges.items()}

    def settle(self, outcome: JointDecision) -> None:
        if outcome.conflict:
            return
        near = self._take(outcome.sentence, outcome.place)
        invalid = outcome.repair and any(issue.kind == Kind.INVALID for issue in near.values())
        if invalid or outcome.labels != outcome.place.given:
            shown = tuple(decision.id for decision in outcome.decisions)
            self._add(outcome, near, ACCEPTED, invalid=invalid, shown=shown)

    def reopen(self, outcome: JointDecision) -> None:
        if not outcome.conflict:
            self._add(outcome, self._take(outcome.sentence, outcome.place), IN_DOUBT, invalid=False, shown=())

    def _take(self, sentence: int, place: Place) -> dict[int, Issue]:
        spans = overlapping(self.raised.get(sentence, ()), place.start, place.end)
        ranks = sorted(int(span.label) for span in spans)
        untouched = [rank for rank in ranks if rank in self.issues and not self.issues[rank][1].shown]
        return {rank: self.issues.pop(rank)[0] for rank in untouched}

    def _add(
        self,
        outcome: JointDecision,
        near: dict[int, Issue],
        reason: str,
        *,
        invalid: bool,
        shown: tuple[str, ...],
    ) -> None:
        """List a change, with the rank of the issue that was raised on its words, or else last."""
        sentence, place = self.sentences[outcome.sentence], outcome.place
        start, end = self.mode.words(sentence, place.start, place.end)
        given, wanted = (self.mode.mentions(sentence, spans) for spans in (place.given, outcome.labels))
        issue = Issue(outcome.sentence, start, end, sentence.line, Kind.DECIDED, given, wanted, 0.0, reason)
        rank, self.next_rank = self.next_rank, self.next_rank + 1
        if near:
            rank, raised = next(iter(near.items()))
            issue = replace(issue, line=raised.line, score=raised.score, likely=raised.likely)
            if shown and (set(raised.given), set(raised.suggested)) == (set(given), set(wanted)):
                issue = replace(issue, kind=raised.kind, reason=raised.reason)
        name = self.blank._replace(places=(place,), suggested=outcome.labels, invalid=invalid, shown=shown)
        self.issues[rank] = issue, name

    def _id(self, issue: Issue) -> IssueId:
        sentence = self.sentences[issue.sentence]
        start, end = self.mode.characters(sentence, issue.start, issue.end)
        words = self.mode.mention(sentence.text, 0, end)
        copies = [n for n in issue.copies if self.mode.mention(self.sentences[n].text, 0, end) == words]
        places = tuple(self.passages[number].place(start, end) for number in (issue.sentence, *copies))
        suggested: Spans = self.mode.spans(sentence, issue.suggested)
        return self.blank._replace(places=places, suggested=suggested, invalid=issue.kind == Kind.INVALID)
