"""`issues.csv`: written for a spreadsheet, and read back with its `decision` column filled in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from finpuds.audit.decisions.decisions import Decision, Review, Site, decide, parse_id
from finpuds.audit.decisions.fingerprint import Span
from finpuds.audit.findings import Findings
from finpuds.errors import FinpudsError, input_error
from finpuds.formats import label_key, read_rows, write_rows

FIELDS = (
    "file",
    "line",
    "text",
    "mention",
    "given",
    "suggested",
    "decision",
    "kind",
    "score",
    "reason",
    "id",
)
ACCEPT = (
    *("accept", "yes", "ja", "x", "accepted", "y", "j", "ok", "true", "sand", "✓", "✔"),
    *("accepter", "acceptér", "accepteret", "godkend", "godkendt"),
)
REJECT = ("reject", "no", "nej", "keep", "rejected", "n", "false", "falsk", "afvis", "afvist", "behold")
NO_LABEL = ("o", "none", "no entity", "no label", "ingen")
REACH = 500  # characters on each side of a mention
CELL = 16_000  # Excel breaks a row at a cell of 32,767 UTF-16 units


def write_issue_table(findings: Findings, sites: Sequence[Site], path: Path) -> None:
    entities = findings.task == "entities"

    def rows() -> Iterator[dict[str, object]]:
        for issue, site in zip(findings.issues, sites, strict=True):
            sentence = findings.sentences[issue.sentence]
            start, end = (max(site.start - REACH, 0), site.end + REACH) if entities else (0, CELL)
            yield {
                "file": sentence.file,
                "line": issue.line,
                "text": "…" * (start > 0) + sentence.text[start:end] + "…" * (end < len(sentence.text)),
                "mention": sentence.text[site.start : site.end],
                "given": _describe(site.given, site, sentence.text),
                "suggested": _describe(site.suggested, site, sentence.text),
                "decision": "accept" if site.accepted_at else "",
                "kind": issue.kind.value,
                "score": round(float(issue.score), 4),
                "reason": issue.reason,
                "id": site.id,
            }

    fields = [field for field in FIELDS if entities or field != "mention"]
    write_rows(rows(), path, for_spreadsheet=True, fields=fields)


def _describe(spans: Sequence[Span], site: Site, text: str) -> str:
    names = [
        label if (start, end) == (site.start, site.end) else f"{label} ({text[start:end]})"
        for start, end, label in spans
    ]
    return " | ".join(names) or ("O" if site.task == "entities" else "none")


def read_issue_table(path: Path, labels: Iterable[str]) -> Review:
    """Read a table of issues. A decision may name any of `labels`, or of the labels in the table."""
    rows = []
    for line, row in read_rows(path, from_spreadsheet=True, expect=FIELDS):
        for column in ("id", "decision"):
            if column not in row:
                raise input_error(path, None, f'there is no "{column}" column, as in an audit\'s issues.csv')
        rows.append((line, row, parse_id(row["id"], path, line)))
    names = {span.label for *_, site in rows for span in (*site.given, *site.suggested)}
    known = {label_key(label): label for label in [*sorted(names), *labels]}
    saved = path.stat().st_mtime_ns // 10**6
    decisions = []
    for line, row, site in rows:
        try:
            decisions.append(_decision(site, row, known, max(saved, site.accepted_at + 1)))
        except FinpudsError as error:
            raise input_error(path, line, str(error)) from None
    return Review(decisions, {decision.file: decision.site.data for decision in decisions}, [])


def _decision(site: Site, row: dict[str, str], known: dict[str, str], time: int) -> Decision:
    cell, where = label_key(row["decision"]), (row.get("file", ""), row.get("line", ""))
    if not cell:  # to clear an earlier round's "accept" is to withdraw it
        return Decision(site, "undecided", site.given, time if site.accepted_at else 0, *where)
    named = _named_labels(cell.removeprefix("label:"), site, known)
    relabelled = None if named is None else _with_labels(site, named)
    if cell in ACCEPT or cell in REJECT:
        if relabelled not in (None, site.suggested if cell in ACCEPT else site.given):
            accept, reject = (next(word for word in words if word not in known) for words in (ACCEPT, REJECT))
            raise FinpudsError(
                f'"{cell}" is both a decision and a label here; write {accept}, {reject} or "label: {cell}"'
            )
        if cell in REJECT:
            return Decision(site, "reject", site.given, time, *where)
        shown = _named_labels(label_key(row.get("suggested", "")), site, known)
        if shown is not None and shown != {span.label for span in site.suggested}:
            raise FinpudsError('"suggested" has been edited; write the label that you want under "decision"')
        return decide(site, site.suggested, site.accepted_at or time, *where)
    if relabelled is None:
        choices = [*sorted(known.values()), *{"entities": ["O"], "multi": ["none"]}.get(site.task, [])]
        raise FinpudsError(
            f'"{row["decision"].strip()}" is not a decision; write accept, reject, nothing, or a label: '
            + ", ".join(choices[:20] + ["…"] * (len(choices) > 20))
        )
    return decide(site, relabelled, time, *where)


def _named_labels(cell: str, site: Site, known: dict[str, str]) -> set[str] | None:
    """Return the labels that a cell lists, or None if it holds anything else."""
    if (key := label_key(cell)) in known:
        return {known[key]}
    if key in NO_LABEL and site.task != "single":
        return set()
    if site.task == "multi":
        for separator in (r"\|", r"[|;,]"):  # a label may have a comma of its own
            keys = {label_key(part) for part in re.split(separator, key)} - {""}
            if keys and keys <= known.keys():
                return {known[key] for key in keys}
    return None


def _with_labels(site: Site, labels: set[str]) -> tuple[Span, ...]:
    """Put the labels on the suggested words. To name the given label in place of another is to keep it."""
    unsuggested = labels != {span.label for span in site.suggested}
    keeps = unsuggested and labels == {span.label for span in site.given}
    spans = site.given if keeps else site.suggested or site.given
    places = {span[:2] for span in spans} or {(site.start, site.end)}
    return tuple(sorted(Span(*place, label) for place in places for label in labels))
