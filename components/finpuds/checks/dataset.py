"""All checks of a dataset's content, run together."""

from collections.abc import Iterator, Sequence

from spacy.tokens import Doc

from finpuds.checks.duplicates import near_duplicate_docs
from finpuds.checks.findings import Finding
from finpuds.checks.labels import check_labels, check_mentions
from finpuds.checks.passages import Passage, passages
from finpuds.checks.repeats import check_repeats
from finpuds.checks.texts import check_language, check_lengths
from finpuds.tasks import Task


def check_content(task: Task, docs: Sequence[Doc], units: Sequence[Passage], lang: str) -> Iterator[Finding]:
    """`units` are the Docs' passages."""
    yield from check_repeats(task, units, near_duplicate_docs(docs, task), lang)
    yield from check_labels(task, units)
    yield from check_mentions(units)
    yield from check_lengths(units, task.unit)
    yield from check_language(units, lang)


def finding_counts(task: Task, docs: Sequence[Doc], lang: str) -> dict[str, int]:
    """Return the number of places for each kind of finding that `finpuds check` would make in the Docs."""
    findings = check_content(task, docs, list(passages(task, docs, "")), lang)
    return {finding.kind: finding.count for finding in findings}
