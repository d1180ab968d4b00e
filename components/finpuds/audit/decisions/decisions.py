"""A reviewer's decision, the id that ties it to the data, and the JSON files that hold decisions."""

import base64
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from finpuds.audit.decisions.fingerprint import Span, category, digest
from finpuds.audit.findings import Findings, Kind, Mention, Sentence
from finpuds.errors import input_error

FORMAT = "finpuds-decisions"
VERSION = 1
ID_PREFIX = f"fp{VERSION}_"

Task = Literal["entities", "single", "multi"]
Verdict = Literal["accept", "reject", "undecided"]


class Site(NamedTuple):
    """An issue as a reviewer was shown it. Characters count from the start of its sentence.

    A site travels whole inside its id, so a row means the same wherever it is sorted or copied to,
    whatever a spreadsheet does to the other cells.
    """

    task: Task
    data: str  # the file's fingerprint
    document: int
    offset: int  # where the sentence starts in the document
    text: str  # the sentence's hash
    occurrence: int  # how many sentences before it in the file have the same text
    start: int
    end: int
    kind: Kind
    given: tuple[Span, ...]
    suggested: tuple[Span, ...]
    accepted_at: int = 0  # if it was shown as accepted in an earlier round: that decision's time

    @property
    def id(self) -> str:
        """ASCII that starts with a letter, which no spreadsheet takes for a number or a date."""
        packed = json.dumps(self, separators=(",", ":")).encode()
        return ID_PREFIX + base64.b32encode(packed).decode().rstrip("=").lower()

    def overlaps(self, other: "Site | Span") -> bool:
        return self.start < other.end and other.start < self.end


_SITE = TypeAdapter(Site)


def parse_id(text: str, path: Path, line: int | None) -> Site:
    packed = text.strip().removeprefix(ID_PREFIX)
    try:
        return _SITE.validate_json(base64.b32decode(packed + "=" * (-len(packed) % 8), casefold=True))
    except ValueError:
        raise input_error(
            path,
            line,
            f'the id "{text[:24]}" is damaged, or from a newer finpuds; leave ids as the audit wrote them',
        ) from None


@dataclass(frozen=True, slots=True)
class Decision:
    site: Site
    verdict: Verdict
    chosen: tuple[Span, ...]  # what stands in the place of `site.given`; the same unless accepted
    time: int  # milliseconds since 1970, as the later of two decisions holds; 0 if never decided
    file: str = field(default="", compare=False)  # where the audit found the issue
    line: str = field(default="", compare=False)


def decide(site: Site, chosen: Iterable[Span], time: int, file: str, line: str) -> Decision:
    """Return the decision for `chosen`. To choose the given labels is to reject, unless it repairs tags."""
    spans = tuple(sorted(set(chosen)))
    keeps = spans == site.given and site.kind != Kind.INVALID
    return Decision(site, "reject" if keeps else "accept", spans, time, file, line)


class Review(NamedTuple):
    """What one decisions file holds."""

    decisions: list[Decision]  # about the audit that it came from, undecided issues included
    files: dict[str, str]  # the fingerprint of each file of that audit
    earlier: list[Decision]  # from the rounds before it: remembered, never applied


def task_of(findings: Findings) -> Task:
    if findings.task == "entities":
        return "entities"
    return "multi" if findings.multilabel else "single"


def characters(sentence: Sentence, start: int, end: int) -> tuple[int, int]:
    """Return the characters that the words `start:end` cover."""
    return sentence.starts[start], sentence.starts[end - 1] + len(sentence.words[end - 1])


def to_spans(findings: Findings, sentence: Sentence, mentions: Iterable[Mention]) -> tuple[Span, ...]:
    if findings.task == "categories":
        return tuple(sorted(category(mention.label) for mention in mentions))
    return tuple(sorted(Span(*characters(sentence, m.start, m.end), m.label) for m in mentions))


def sites_of(findings: Findings) -> list[Site]:
    """Return the site of each issue."""
    seen: Counter[tuple[str, str]] = Counter()
    occurrences = []
    for sentence in findings.sentences:
        occurrences.append(seen[sentence.file, sentence.text])
        seen[sentence.file, sentence.text] += 1
    task = task_of(findings)
    sites = []
    for issue in findings.issues:
        sentence = findings.sentences[issue.sentence]
        start, end = characters(sentence, issue.start, issue.end) if task == "entities" else category("")[:2]
        sites.append(
            Site(
                task,
                findings.fingerprints[sentence.file],
                sentence.document,
                sentence.offset,
                digest(sentence.text),
                occurrences[issue.sentence],
                start,
                end,
                issue.kind,
                to_spans(findings, sentence, issue.given),
                to_spans(findings, sentence, issue.suggested),
            )
        )
    return sites


class _Entry(BaseModel):
    id: str
    decision: Verdict
    labels: tuple[Span, ...] | None = None
    time: int = 0
    file: str = ""
    line: str = ""


class _Export(BaseModel):
    files: dict[str, str] = {}
    decisions: list[_Entry] = []
    earlier: list[_Entry] = []


def read_export(path: Path) -> Review:
    """Read the JSON that the review page exports, or an audit folder's history."""
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise input_error(path, None, f"this is not valid JSON ({error}); export it again") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise input_error(path, None, "these are not decisions; give report.html's export or issues.csv")
    if content.get("version") != VERSION:
        raise input_error(path, None, f"format version {content.get('version')} needs a newer finpuds")
    try:
        export = _Export.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise input_error(path, None, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None

    def parse(entry: _Entry) -> Decision:
        site = parse_id(entry.id, path, None)
        if entry.decision != "accept":
            return Decision(site, entry.decision, site.given, entry.time, entry.file, entry.line)
        chosen = site.suggested if entry.labels is None else entry.labels
        return decide(site, chosen, entry.time, entry.file, entry.line)

    return Review(list(map(parse, export.decisions)), export.files, list(map(parse, export.earlier)))


def history(decisions: Sequence[Decision]) -> dict[str, object]:
    """Return the content of a decisions file that only remembers earlier rounds."""
    entries = [
        _Entry(id=d.site.id, decision=d.verdict, labels=d.chosen, time=d.time, file=d.file, line=d.line)
        for d in decisions
    ]
    return {"format": FORMAT, "version": VERSION, "earlier": [entry.model_dump() for entry in entries]}
