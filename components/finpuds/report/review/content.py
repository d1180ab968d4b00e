"""What the review page shows, as JSON. An audit stores it, so that `finpuds review` needs no data files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from finpuds.audit.decisions.carry_over import Round
from finpuds.audit.decisions.fingerprint import LabelSpan, digest
from finpuds.audit.decisions.issue_ids import IssueId
from finpuds.audit.decisions.ledger import VERSION, Ledger, to_json
from finpuds.audit.decisions.matching import AuditedPassage
from finpuds.audit.decisions.modes import MODES, Range, mode_of
from finpuds.report.page import render_page
from finpuds.report.review.sample import draw_sample
from finpuds.report.review.summary import summarise

PAGE = "report.html"
CONTENT = "review.json"
MAX_RARE = 10

Content = dict[str, Any]


def content_of(this_round: Round) -> Content:
    findings = this_round.findings
    mode, sentences = mode_of(findings.task, findings.multilabel), findings.sentences
    strata, sample = draw_sample(findings.scores, int(digest(list(findings.fingerprints.values())), 16))
    on_cards = {
        *(number for issue in findings.issues for number in (issue.sentence, *issue.copies)),
        *(number for number, _ in sample),
        *findings.outliers,
        *this_round.decided,
    }
    groups = defaultdict(list)
    for number, first in enumerate(findings.duplicates.tolist()):
        groups[first].append(number)
    copies = [group for group in groups.values() if len(group) > 1 and not on_cards.isdisjoint(group)]
    steps = range(-mode.context, mode.context + 1)
    shown = {number + step for number in on_cards for step in steps}.union(*copies)
    files = {name: index for index, name in enumerate(findings.fingerprints)}

    def sentence(number: int) -> Content:
        own = sentences[number]
        entry = sentence_entry(this_round.passages[number], files, own.text, own.line, mode.choices(own))
        return entry | {name: value for name in ("row", "annotator") if (value := getattr(own, name))}

    issues = [
        issue_entry(name, issue.sentence, issue.line, issue.kind.value, issue.score, issue.reason)
        | {"likely": bool(issue.likely)}
        | ({"copies": [int(number) for number in issue.copies]} if issue.copies else {})
        for issue, name in zip(findings.issues, this_round.ids, strict=True)
    ]
    texts = [sentences[issue.sentence].text for issue in findings.issues]
    rare = ", ".join(f"{label} ({count:,})" for label, count in list(findings.rare.items())[:MAX_RARE])
    rare += f", and {len(findings.rare) - MAX_RARE:,} more" * (len(findings.rare) > MAX_RARE)
    return {
        "version": VERSION,
        "mode": mode.name,
        "labels": findings.labels,
        "files": list(findings.fingerprints.items()),
        "paths": [str(Path(name).resolve()) for name in files],
        "size": len(sentences),
        "notes": [*findings.notes, *([f"Too rare for a model to judge: {rare}."] if rare else [])],
        "sentences": {
            int(number): sentence(number) for number in sorted(shown) if 0 <= number < len(sentences)
        },
        "copies": copies,
        "issues": issues,
        "summary": summarise(mode, issues, texts, [own.text for own in sentences]),
        "strata": strata,
        "sample": sample,
        "outliers": [int(number) for number in findings.outliers],
    }


def sentence_entry(
    passage: AuditedPassage, files: dict[str, int], text: str, line: int, words: list[Range]
) -> Content:
    return {
        "file": files[passage.file],
        "at": passage[2:6],
        "given": passage.spans,
        "text": text,
        "line": line,
        "words": [edge for word in words for edge in word],
    }


def issue_entry(name: IssueId, sentence: int, line: int, kind: str, score: float, reason: str) -> Content:
    place = name.places[0]
    return {
        "sentence": int(sentence),
        "line": line,
        "start": place.start,
        "end": place.end,
        "suggested": name.suggested,
        "goes": list(dict.fromkeys(span.label for span in place.given if span not in name.suggested)),
        "comes": list(dict.fromkeys(span.label for span in name.suggested if span not in place.given)),
        "invalid": name.invalid,
        "kind": kind,
        "score": round(float(score), 2),
        "reason": reason,
    }


def passages_in(content: Content) -> dict[int, AuditedPassage]:
    def passage(entry: Content) -> AuditedPassage:
        spans = tuple(map(LabelSpan._make, entry["given"]))
        return AuditedPassage._make([*content["files"][entry["file"]], *entry["at"], spans, 0])

    return {int(number): passage(entry) for number, entry in content["sentences"].items()}


def render(content: Content, ledger: Ledger, decided: Sequence[int], server: Content | None = None) -> bytes:
    """Return the page. `decided` has the sentence of each of the ledger's decisions."""
    data = {name: value for name, value in content.items() if name != "paths"}
    data |= {"ledger": to_json(replace(ledger, applied={})), "decided": decided, "server": server}
    mode = MODES[content["mode"]]
    data |= {"unit": mode.unit, "context": mode.context}
    return render_page("review/page.html", data=data, names=[Path(name).name for name, _ in content["files"]])
