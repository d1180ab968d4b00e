"""Decisions become a corrected file."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from finpuds import formats
from finpuds.audit.decisions import files
from finpuds.audit.decisions.fingerprint import LabelSpan, Spans, fingerprint, overlapping
from finpuds.audit.decisions.ledger import Decision, Ledger, merge
from finpuds.audit.decisions.matching import JointDecision, by_labelling, match, outcomes, passages_of
from finpuds.audit.decisions.modes import mode_of
from finpuds.errors import FinpudsError, input_error

logger = logging.getLogger("finpuds")


@dataclass(frozen=True)
class Applied:
    """How many places were decided in each way."""

    changed: int
    already_changed: int  # in the input from an earlier `apply`
    rejected: int  # the given labels were kept
    other_files: int  # changes for another file of the same audit
    edited_since: int = 0  # decisions left out, as their text or labels have been edited in the input
    ids: frozenset[str] = field(
        default=frozenset(), repr=False, compare=False
    )  # of the changes in the output

    def report(self, source: Path, out: Path, *, others: bool = True) -> list[str]:
        """Return what happened in a line or a few; `others` is whether to mention the audit's other files."""
        remarks = {
            f"more were in {source} already.": self.already_changed,
            f"were left out, because their text or labels have been edited in {source}.": self.edited_since,
            "accepted corrections are for the audit's other files.": self.other_files * others,
        }
        first = f"Wrote {out} with {self.changed:,} corrections; {self.rejected:,} were rejected."
        return [first, *(f"{count:,} {remark}" for remark, count in remarks.items() if count)]


class _Data:
    """The file to correct."""

    def __init__(self, path: Path, options: formats.ReadOptions) -> None:
        dataset = formats.read(path, formats.BareLanguage("xx"), options)
        self.path, self.labels, self.docs = path, dataset.labels, list(dataset)
        self.mode = mode_of(dataset.task, dataset.multilabel)
        self.fingerprint = fingerprint(self.docs)
        rows = [formats.source(doc).row for doc in self.docs]
        sentences = [
            (str(path), self.fingerprint, rows[number], number, *sentence)
            for number, doc in enumerate(self.docs)
            for sentence in self.mode.sentences(doc)
        ]
        self.texts = [sentence[5] for sentence in sentences]
        self.passages = passages_of(sentences)
        self.hashes = {passage.text for passage in self.passages.values()}
        self.invalid = [_invalid_ranges(doc) for doc in self.docs]

    def own(self, ledger: Ledger) -> list[Decision] | None:
        """Return the ledger's decisions about this file, or None if the ledger is about other data.

        An audited file is this one if it has its fingerprint, or if most of its decided sentences are here.
        """
        decided = Counter(d.place.data for d in ledger.decisions)
        found = Counter(d.place.data for d in ledger.decisions if d.place.text in self.hashes)
        audited = {*ledger.files.items(), *((d.file, d.place.data) for d in ledger.decisions)}
        resolved, likeness = self.path.resolve(), {}
        for file, data in audited:
            named = Path(file).name == self.path.name
            if data == self.fingerprint or 2 * found[data] > decided[data] or (named and not decided[data]):
                is_it = Path(file).resolve() == resolved  # only names tell identical files apart
                share = found[data] / max(decided[data], 1)
                likeness[file, data] = (data == self.fingerprint, is_it, named, share, found[data])
        if not likeness:
            return None if audited or ledger.earlier else []  # the table of an audit that found nothing
        most = max(likeness.values())
        best = {key for key, value in likeness.items() if value == most}
        best |= {("", data) for _, data in best}
        return [d for d in ledger.decisions if (d.file, d.place.data) in best]

    def correction(self, outcome: JointDecision) -> formats.Correction | None:
        """Return the least that must be rewritten, if anything."""
        place, offset = outcome.place, outcome.place.offset
        touched = [span[:2] for span in set(place.given) ^ set(outcome.labels)]
        if outcome.repair:
            invalid = overlapping(self.invalid[place.document], offset + place.start, offset + place.end)
            touched += [(start - offset, end - offset) for start, end, _ in invalid]
        if not touched:
            return None
        start, end = min(start for start, _ in touched), max(end for _, end in touched)
        return self.mode.correction(
            place.document, offset, (start, end), overlapping(outcome.labels, start, end)
        )

    def conflict_error(self, outcome: JointDecision, others: int, sources: list[str]) -> FinpudsError:
        text, place = self.texts[outcome.sentence], outcome.place
        doc = self.docs[place.document]

        def wish(decision: Decision, source: str) -> str:
            names = [f"{self.mode.mention(text, a, b)} {label}".strip() for a, b, label in decision.labels]
            return f"{source} has {' + '.join(names) or 'no label'}"

        word = next((token.i for token in doc if token.idx >= place.offset + place.start), 0)
        start = max(place.start - 60, 0)
        shown = "…" * (start > 0) + text[start : start + 160] + "…" * (start + 160 < len(text))
        return input_error(
            self.path,
            formats.line_of(doc, word),
            f'two decisions disagree about "{shown}": {", and ".join(map(wish, outcome.conflict or (), sources))}'
            + f" ({others:,} more places are in conflict)" * (others > 0)
            + ". Settle it on the page of `finpuds review`, which reads the audit folder's "
            + "decisions*.json and issues-*.csv",
        )


def _invalid_ranges(doc: Doc) -> Spans:
    spans = (doc[tags.start : tags.end] for tags in formats.invalid_tags(doc))
    return tuple(sorted(LabelSpan(span.start_char, span.end_char, "") for span in spans))


def options_for(sources: Sequence[Path], reading: Mapping[str, Any]) -> formats.ReadOptions:
    """Return the options with which the audit read its data, where `reading` gives no others."""
    if not sources:
        raise FinpudsError("there are no decisions to apply; give an audit folder, or a file of decisions")
    audited = files.reading_options(files.decision_files(sources[0])[0])
    return formats.ReadOptions.from_json(audited | {name: value for name, value in reading.items() if value})


def apply_decisions(
    data_path: Path, sources: Sequence[Path], out_path: Path, reading: Mapping[str, Any]
) -> Applied:
    """Write the data to `out_path` with the decided labels, and nothing else changed.

    `sources` are files of decisions, and audit folders. `reading` adds to the audit's own reading options.
    """
    found = {source: files.decision_files(source) for source in sources}
    paths = list(dict.fromkeys(path for own in found.values() for path in own))
    options = options_for(sources, reading)
    data = _Data(data_path, options)
    ledgers = dict(zip(paths, files.read_ledgers(paths, data.labels), strict=True))
    _defer_to_histories(ledgers, data)
    own = {path: data.own(ledger) for path, ledger in ledgers.items()}
    for source, held in found.items():
        if all(own[path] is None for path in held):
            audited = list(dict.fromkeys(name for path in held for name in ledgers[path].files))
            other = ", ".join(audited[:5]) or "an earlier audit"
            raise input_error(
                source, None, f"these decisions were made for other data ({other}), not {data_path}"
            )
    everything = merge(list(ledgers.values()))
    decisions = everything.standing(d for path in paths for d in own[path] or ())
    matching = match(by_labelling(decisions, data.passages), data.passages)
    resolved = data_path.resolve()
    matching.drop_undone(files.what_was_applied(paths).applied, lambda _: resolved)
    results = list(outcomes(matching.standing, data.passages))
    if conflicts := [outcome for outcome in results if outcome.conflict]:
        names = _sources(conflicts[0].conflict or (), ledgers)
        raise data.conflict_error(conflicts[0], len(conflicts) - 1, names)
    corrections = [correction for outcome in results if (correction := data.correction(outcome))]
    formats.relabel(data_path, corrections, out_path, options)
    for path, count in files.overlooked(paths, everything, data.labels).items():
        logger.warning(
            f"{path} has {count:,} other or later decisions, which were not used; give that file too"
        )
    kept = sum(not any(d.changes or d.repair for d in outcome.decisions) for outcome in results)
    current = everything.standing(d for ledger in ledgers.values() for d in ledger.decisions)
    return Applied(
        changed=len(corrections),
        already_changed=len(results) - kept - len(corrections),
        rejected=kept,
        other_files=sum(d.changes for d in current) - sum(d.changes for d in decisions),
        edited_since=sum(d.changes for d in matching.missing) + len(matching.edited),
        ids=frozenset(m.decision.id for m in matching.standing if m.decision.changes),
    )


def record(applied: Applied, sources: Sequence[Path], out: Path) -> None:
    """Note in the audit folders what `out` now has, so that a change undone there by hand stays undone."""
    for folder in files.audit_folders(path for source in sources for path in files.decision_files(source)):
        with suppress(OSError, FinpudsError):  # a folder that is read-only; the next audit asks instead
            files.record_applied(folder, out, applied.ids)


def _sources(decisions: Sequence[Decision], ledgers: Mapping[Path, Ledger]) -> list[str]:
    """Return the file that has each decision, and where it got it from if that would not tell them apart."""
    paths = [next(path for path, ledger in ledgers.items() if d in ledger.decisions) for d in decisions]
    return [
        f"{path} (from {decision.source})"
        if path.name == files.HISTORY or paths.count(path) > 1
        else str(path)
        for path, decision in zip(paths, decisions, strict=True)
    ]


def _defer_to_histories(ledgers: Mapping[Path, Ledger], data: _Data) -> None:
    """An audit has read the files in its folder, and its history says which data their decisions now fit."""
    for path, history in ledgers.items():
        if path.name == files.HISTORY and history.files and data.own(history) is not None:
            known = {decision.id for decision in (*history.decisions, *history.earlier)}
            for other, ledger in ledgers.items():
                if other != path and other.parent == path.parent:
                    ledger.decisions = [d for d in ledger.decisions if d.id not in known]
