"""The review page of an audit."""

import heapq
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from finpuds.audit.decisions.carry_over import carry_over
from finpuds.audit.decisions.decisions import Decision, Site, history, task_of, to_spans
from finpuds.audit.decisions.fingerprint import digest
from finpuds.audit.findings import Findings
from finpuds.report.page import write_page
from finpuds.report.review_summary import confusion_rows, frequent_words

CONTEXT = 140  # characters shown of each neighbouring sentence
SKETCH = 128


def write_review_page(findings: Findings, decisions: Sequence[Decision], path: Path) -> None:
    """Write the page on which the issues are decided, given the decisions of earlier rounds."""
    findings, sites = carry_over(findings, decisions)
    numbers = dict.fromkeys(issue.sentence for issue in findings.issues)
    files = {name: index for index, name in enumerate(findings.fingerprints)}
    data = {
        "task": task_of(findings),
        "labels": findings.labels,
        "files": list(files),
        "sketch": _sketch(findings),
        "sentences": {number: _sentence(findings, number, files) for number in numbers},
        "issues": _issues(findings, sites),
        "export": history(decisions) | {"files": findings.fingerprints},
    }
    write_page(
        "review.html",
        path,
        data=data,
        findings=findings,
        names=[Path(name).name for name in files],
        kinds=Counter(issue.kind.value for issue in findings.issues).most_common(),
        confusion=confusion_rows(findings),
        words=frequent_words(findings),
    )


def _issues(findings: Findings, sites: list[Site]) -> list[dict[str, object]]:
    # The browser stores a decision under `key`, which outlasts new file names and rows added above.
    copies: Counter[str] = Counter()
    keys = []
    for sentence in findings.sentences:
        keys.append(copies[sentence.text])
        copies[sentence.text] += 1
    return [
        {
            "id": site.id,
            "key": digest([site.text, keys[issue.sentence], site.start, site.end, site.given]),
            "sentence": issue.sentence,
            "line": issue.line,
            "start": site.start,
            "end": site.end,
            "kind": issue.kind,
            "given": site.given,
            "suggested": site.suggested,
            "score": round(float(issue.score), 2),
            "reason": issue.reason,
            "acceptedAt": site.accepted_at,
        }
        for issue, site in zip(findings.issues, sites, strict=True)
    ]


def _sentence(findings: Findings, number: int, files: dict[str, int]) -> dict[str, object]:
    sentence = findings.sentences[number]
    shown: dict[str, object] = {"file": files[sentence.file], "text": sentence.text}
    if findings.task == "categories":
        return shown

    def neighbour(step: int) -> str:
        if not 0 <= number + step < len(findings.sentences):
            return ""
        other = findings.sentences[number + step]
        return other.text if (other.file, other.document) == (sentence.file, sentence.document) else ""

    before, after = neighbour(-1), neighbour(1)
    words = [pair for pair in zip(sentence.starts, sentence.words, strict=True) if not pair[1].isspace()]
    return shown | {
        "starts": [start for start, _ in words],
        "ends": [start + len(word) for start, word in words],
        "given": to_spans(findings, sentence, sentence.given),
        "before": before if len(before) <= CONTEXT else f"…{before[-CONTEXT:]}",
        "after": after if len(after) <= CONTEXT else f"{after[:CONTEXT]}…",
    }


def _sketch(findings: Findings) -> list[str]:
    """Return a MinHash sample of the labelled sentences, by which a browser knows the dataset again."""
    hashes = {digest([s.text, to_spans(findings, s, s.given)]) for s in findings.sentences}
    return heapq.nsmallest(SKETCH, hashes)
