"""Decisions in and out of an audit folder, from one round of review to the next."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path

from finpuds.audit.decisions.carry_over import carry_over
from finpuds.audit.decisions.decisions import Decision, Review, history, read_export
from finpuds.audit.decisions.issue_table import read_issue_table, write_issue_table
from finpuds.audit.findings import Findings
from finpuds.errors import input_error

ISSUES = "issues.csv"
HISTORY = "decision_history.json"
# A browser names a second download "decisions (1).json".
_SAVED = (HISTORY, ISSUES, "issues.xlsx", "decisions*.json")


def read_review(path: Path, labels: Collection[str]) -> Review:
    if not path.is_file():
        raise input_error(path, None, "there is no such file; give report.html's export or issues.csv")
    return read_export(path) if path.suffix.lower() == ".json" else read_issue_table(path, labels)


def read_decisions(path: Path, labels: Collection[str] = ()) -> list[Decision]:
    """Return the decisions in the review page's export, or in an `issues.csv` that was filled in.

    A cell may choose any of the data's `labels`, and any label that the table mentions.
    """
    return [decision for decision in read_review(path, labels).decisions if decision.verdict != "undecided"]


def earlier_decisions(
    folder: Path, extra: Sequence[Path] = (), labels: Collection[str] = ()
) -> list[Decision]:
    """Return the latest decision on each issue, from an audit folder and from `extra` files or folders."""
    paths = _saved_in(folder)
    for path in extra:
        paths += (_saved_in(path) if path.is_dir() else []) or [path]
    reviews = [read_review(path, labels) for path in paths]
    found = [d for review in reviews for d in (*review.earlier, *review.decisions) if d.time]
    latest = {
        (d.file, d.site.data, d.site.document, d.site.offset, d.site.start, d.site.end): d
        for d in sorted(found, key=lambda decision: decision.time)
    }
    return list(latest.values())


def _saved_in(folder: Path) -> list[Path]:
    return [path for pattern in _SAVED for path in sorted(folder.glob(pattern))]


def write_review_files(findings: Findings, decisions: Sequence[Decision], folder: Path) -> Findings:
    """Write `issues.csv` and the history of decisions, and return the findings that are left to review."""
    findings, sites = carry_over(findings, decisions)
    write_issue_table(findings, sites, folder / ISSUES)
    (folder / HISTORY).write_text(json.dumps(history(decisions)) + "\n", "ascii")
    return findings
