"""Checking a user's file, and its overlap with a test file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from finpuds import formats
from finpuds.checks.dataset import check_content
from finpuds.checks.duplicates import near_duplicate_docs
from finpuds.checks.findings import DatasetCheck, Finding
from finpuds.checks.labels import check_test_labels, label_counts
from finpuds.checks.notices import check_reading
from finpuds.checks.passages import passages
from finpuds.checks.repeats import check_overlap
from finpuds.errors import input_error
from finpuds.tasks import TASKS, Categories


class _CheckedFile:
    def __init__(
        self, path: Path, name: str, lang: str, options: formats.ReadOptions, known: Iterable[str]
    ) -> None:
        self.name, nlp = name, formats.BareLanguage(lang)
        self.dataset = formats.read(path, nlp, options, known_labels=tuple(known), lenient=True)
        self.task = TASKS.get(self.dataset.task, Categories)(self.dataset.labels, self.dataset.multilabel)
        if not self.task.labels_words:
            # Labels of whole texts need no tokens, and finding those would take longer than all the checks.
            vocab = Vocab()
            nlp.tokenizer = lambda text: Doc(
                vocab, words=[text] if text else [], spaces=[False] if text else []
            )
        self.docs = list(self.dataset)
        self.passages = list(passages(self.task, self.docs, name))
        self.noticed = list(check_reading(self.dataset, self.docs, name))


def check_files(
    source: Path,
    test: Path | None,
    lang: str,
    options: formats.ReadOptions,
    shown: Callable[[Path], str] = str,
) -> DatasetCheck:
    """`shown` gives the name by which findings call a file."""
    data = _CheckedFile(source, shown(source), lang, options, ())
    task, name = data.task, data.dataset.task if data.dataset.task in TASKS else None
    findings = list(data.noticed)
    if test is not None:
        other = _CheckedFile(test, shown(test), lang, options, task.labels)
        findings += [*other.noticed, *_check_together(data, other)]
    findings += check_content(task, data.docs, data.passages, lang)
    labels = label_counts(task, data.passages)
    return DatasetCheck(shown(source), name, task.unit, len(data.passages), labels, _merged(findings))


def _check_together(train: _CheckedFile, test: _CheckedFile) -> Iterator[Finding]:
    if test.task.labels and train.task.labels and test.task.name != train.task.name:
        message = f"this has {test.task.name}, and {train.dataset.path} {train.task.name}"
        raise input_error(test.dataset.path, None, message)
    task, docs = train.task, [*train.docs, *test.docs]
    tested = list(passages(task, test.docs, test.name)) if test.task.name != task.name else test.passages
    close, loose = (near_duplicate_docs(docs, task, reworded=reworded) for reworded in (False, True))
    yield from check_overlap(task, train.passages, tested, close, loose)
    yield from check_test_labels(task, train.passages, tested)


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    """Return one finding of each kind, with the serious ones first."""
    by_kind: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: not finding.serious):
        earlier = by_kind.get(finding.kind)
        by_kind[finding.kind] = (
            replace(earlier, places=earlier.places + finding.places) if earlier else finding
        )
    return list(by_kind.values())
