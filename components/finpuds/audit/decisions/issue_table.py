"""`issues.csv`: written for a spreadsheet, and read back with its `decision` column filled in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from finpuds.audit.decisions import version1
from finpuds.audit.decisions.fingerprint import LabelSpan, Spans, digest
from finpuds.audit.decisions.issue_ids import IssueId, parse_id
from finpuds.audit.decisions.ledger import Decision, Ledger, Place
from finpuds.audit.decisions.modes import MODES
from finpuds.audit.findings import Findings, Issue, Sentence
from finpuds.errors import FinpudsError, input_error
from finpuds.formats import label_key, read_rows, write_rows

FIELDS = (
    *("file", "line", "row", "text", "mention", "given", "suggested", "decision"),
    *("kind", "likelihood", "score", "reason", "id"),
)
ACCEPT = (
    *("accept", "yes", "ja", "x", "accepted", "y", "j", "ok", "true", "sand", "✓", "✔"),
    *("accepter", "acceptér", "accepteret", "godkend", "godkendt"),
)
REJECT = ("reject", "no", "nej", "keep", "rejected", "n", "false", "falsk", "afvis", "afvist", "behold")
NO_LABEL = ("o", "none", "no entity", "no label", "ingen")
REACH = 500  # characters on each side of a mention
CELL = 16_000  # Excel breaks a row at a cell of 32,767 UTF-16 units


def write_issue_table(findings: Findings, ids: Sequence[IssueId], path: Path) -> None:
    own = _users_columns([findings.sentences[issue.sentence] for issue in findings.issues])
    rows = [
        _row(issue, findings.sentences[issue.sentence], name, own)
        for issue, name in zip(findings.issues, ids, strict=True)
    ]
    unused = {name for name in ("row", "mention") if not any(row[name] for row in rows)}
    fields = [*(name for name in FIELDS[:-1] if name not in unused), *own.values(), "id"]
    write_rows(
        ({name: row[name] for name in fields} for row in rows), path, for_spreadsheet=True, fields=fields
    )


def _users_columns(sentences: list[Sentence]) -> dict[str, str]:
    """Return what the table calls each of the user's columns."""
    names: dict[str, str] = {}
    taken = set(FIELDS)
    for column in dict.fromkeys(column for sentence in sentences for column in sentence.columns):
        name = column
        while label_key(name) in taken:
            name = f"original {name}"
        names[column] = name
        taken.add(label_key(name))
    if "annotator" not in taken and any(sentence.annotator for sentence in sentences):
        names["annotator"] = "annotator"
    return names


def _row(issue: Issue, sentence: Sentence, name: IssueId, own: dict[str, str]) -> dict[str, object]:
    text, place, mode = sentence.text, name.places[0], MODES[name.mode]
    mention = mode.mention(text, place.start, place.end)
    start, end = (max(place.start - REACH, 0), place.end + REACH) if mention else (0, CELL)

    def describe(spans: Spans) -> str:
        parts = [
            label if (first, last) == (place.start, place.end) else f"{label} ({text[first:last]})"
            for first, last, label in spans
        ]
        return " | ".join(parts) or mode.no_label or ""

    cells = {"annotator": sentence.annotator, **sentence.columns}
    return {
        "file": sentence.file,
        "line": issue.line,
        "row": sentence.row or "",
        "text": "…" * (start > 0) + text[start:end] + "…" * (end < len(text)),
        "mention": mention,
        "given": describe(place.given),
        "suggested": describe(name.suggested),
        "decision": "accept" if name.shown else "",
        "kind": issue.kind.value,
        "likelihood": "likely" if issue.likely else "possible",
        "score": round(float(issue.score), 4),
        "reason": issue.reason,
        **{own[key]: cell[:CELL] if isinstance(cell := cells.get(key, ""), str) else cell for key in own},
        "id": str(name),
    }


def table_rows(path: Path) -> Iterator[tuple[int, dict[str, str], IssueId, version1.Site | None]]:
    """Yield each row's line, its cells, and its id; for a table of 0.1.0, also the id as that was."""
    for line, row in read_rows(path, from_spreadsheet=True, expect=FIELDS):
        for column in ("id", "decision"):
            if column not in row:
                raise input_error(path, None, f'there is no "{column}" column, as in an audit\'s issues.csv')
        text = row["id"].strip()
        try:
            site = version1.parse_site(text) if text.startswith(version1.PREFIX) else None
            name = site.upgraded() if site else parse_id(text)
        except FinpudsError as error:
            raise input_error(path, line, str(error)) from None
        yield line, row, name, site


def read_issue_table(path: Path, labels: Iterable[str]) -> Ledger:
    """Read a table of issues. A decision may name any of `labels`, or of the labels in the table."""
    rows = list(table_rows(path))
    names = {span.label for *_, name, _ in rows for span in (*name.places[0].given, *name.suggested)}
    known = {label_key(label): label for label in [*sorted(names), *labels]}
    ledger = version1.OldLedger() if any(site for *_, site in rows) else Ledger()
    for line, row, name, site in rows:
        file = row.get("file", "")
        try:
            decisions = _decisions(name, row, known, site is not None) if label_key(row["decision"]) else []
        except FinpudsError as error:
            raise input_error(path, line, str(error)) from None
        ledger.files[file or name.places[0].data], ledger.reading = name.places[0].data, name.reading
        ledger.decisions += decisions
        if not any(decision.id in name.shown for decision in decisions):
            ledger.replaced.update(name.shown)  # the "accept" that the audit wrote was changed or cleared
        if site and isinstance(ledger, version1.OldLedger):
            ledger.verdicts.append(version1.row_verdict(site, next(iter(decisions), None)))
    return ledger


def _decisions(name: IssueId, row: dict[str, str], known: dict[str, str], whole_row: bool) -> list[Decision]:
    wanted = _wanted(name, row, known)
    repair = name.invalid and wanted is not None

    def decide(place: Place) -> Decision:
        labels = place.given if wanted is None else wanted
        unchanged = name.shown and wanted == name.suggested
        own = name.shown[0] if unchanged else digest([row["id"].strip(), place, labels, repair])
        file = row.get("file", "") * (place.data == name.places[0].data)
        return Decision(own, file, place, labels, repair, whole_row=whole_row)

    return [decide(place) for place in name.places]


def _wanted(name: IssueId, row: dict[str, str], known: dict[str, str]) -> Spans | None:
    """Return the labels that the row asks for, or None if it leaves everything as it is."""
    cell, mode = label_key(row["decision"]), MODES[name.mode]
    named = _named_labels(cell.removeprefix("label:"), name, known)
    relabelled = None if named is None else _with_labels(name, named)
    if cell in ACCEPT or cell in REJECT:
        if relabelled not in (None, name.suggested if cell in ACCEPT else name.places[0].given):
            accept, reject = (next(word for word in words if word not in known) for words in (ACCEPT, REJECT))
            raise FinpudsError(
                f'"{cell}" is both a decision and a label here; write {accept}, {reject} or "label: {cell}"'
            )
        if cell in REJECT:
            return None
        shown = _named_labels(label_key(row.get("suggested", "")), name, known)
        if shown is not None and shown != {span.label for span in name.suggested}:
            raise FinpudsError('"suggested" has been edited; write the label that you want under "decision"')
        return name.suggested
    if relabelled is None:
        choices = [*sorted(known.values()), *filter(None, [mode.no_label])]
        raise FinpudsError(
            f'"{row["decision"].strip()}" is not a decision; write accept, reject, nothing, or a label: '
            + ", ".join(choices[:20] + ["…"] * (len(choices) > 20))
        )
    return relabelled


def _named_labels(cell: str, name: IssueId, known: dict[str, str]) -> set[str] | None:
    """Return the labels that a cell lists, or None if it holds anything else."""
    if (key := label_key(cell)) in known:
        return {known[key]}
    if key in NO_LABEL and MODES[name.mode].no_label:
        return set()
    if name.mode == "multi":
        for separator in (r"\|", r"[|;,]"):  # a label may have a comma of its own
            keys = {label_key(part) for part in re.split(separator, key)} - {""}
            if keys and keys <= known.keys():
                return {known[key] for key in keys}
    return None


def _with_labels(name: IssueId, labels: set[str]) -> Spans:
    """Put the labels on the suggested words. To name the given label in place of another is to keep it."""
    place = name.places[0]
    if {span.label for span in place.given} == labels != {span.label for span in name.suggested}:
        return place.given
    spans = name.suggested or place.given or (LabelSpan(place.start, place.end, ""),)
    return tuple(LabelSpan(spans[0].start, spans[-1].end, label) for label in sorted(labels))
