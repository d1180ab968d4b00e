"""Accepted decisions become a corrected file."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from spacy.tokens import Doc

from finpuds.audit.decisions.decisions import Decision, Review
from finpuds.audit.decisions.fingerprint import Span, fingerprint_of, spans_of
from finpuds.audit.decisions.review_files import read_review
from finpuds.errors import input_error
from finpuds.formats import DEFAULT_OPTIONS, BareLanguage, Correction, ReadOptions, line_of, read, relabel


@dataclass(frozen=True)
class Applied:
    """How many decisions of each kind there were."""

    changed: int
    already_changed: int  # accepted, and in the input from an earlier `apply`
    rejected: int
    other_files: int  # accepted, but for another file of the same audit


def apply_decisions(
    data_path: Path, decisions_path: Path, out_path: Path, columns: ReadOptions = DEFAULT_OPTIONS
) -> Applied:
    """Write the data to `out_path` with the accepted corrections, and nothing else changed."""
    for kept in (data_path, decisions_path):
        if out_path.exists() and kept.exists() and out_path.samefile(kept):
            raise input_error(
                out_path, None, "this is an input, which is never overwritten; choose another name"
            )
    dataset = read(data_path, BareLanguage("xx"), columns)
    review = read_review(decisions_path, dataset.labels)
    docs = list(dataset)
    spans = [spans_of(doc) for doc in docs]
    own = _own_decisions(review, [doc.text for doc in docs], spans, data_path, decisions_path)
    accepted = [decision for decision in _agreed(own, docs, data_path) if decision.verdict == "accept"]
    pending = [decision for decision in accepted if not _is_applied(decision, spans)]
    if dataset.task == "entities":
        _check_overlaps(pending, docs, spans, data_path)
    relabel(data_path, map(_correction, pending), out_path, columns)
    return Applied(
        changed=len(pending),
        already_changed=len(accepted) - len(pending),
        rejected=sum(decision.verdict == "reject" for decision in own),
        other_files=_count_accepted(review.decisions) - _count_accepted(own),
    )


def _count_accepted(decisions: Sequence[Decision]) -> int:
    return sum(decision.verdict == "accept" for decision in decisions)


def _in_document(spans: Sequence[Span], decision: Decision) -> set[Span]:
    shift = decision.site.offset if decision.site.task == "entities" else 0
    return {Span(start + shift, end + shift, label) for start, end, label in spans}


def _change(decision: Decision) -> tuple[set[Span], set[Span]]:
    """Return the spans that a decision takes from its document, and those that it adds."""
    given, chosen = _in_document(decision.site.given, decision), _in_document(decision.chosen, decision)
    return given - chosen, chosen - given


def _is_applied(decision: Decision, spans: list[set[Span]]) -> bool:
    removed, added = _change(decision)
    if decision.site.document >= len(spans) or not (removed or added):
        return False
    return added <= spans[decision.site.document] and removed.isdisjoint(spans[decision.site.document])


def _own_decisions(
    review: Review, texts: list[str], spans: list[set[Span]], data_path: Path, decisions_path: Path
) -> list[Decision]:
    """Return the decisions about this data: as it was audited, or with some of them applied since."""
    by_data: dict[str, list[Decision]] = {data: [] for data in review.files.values()}
    for decision in review.decisions:
        by_data.setdefault(decision.site.data, []).append(decision)
    if not by_data and not review.earlier:
        return []  # the table of an audit that found nothing

    def is_corrected_copy(data: str) -> bool:
        applied = [decision for decision in by_data[data] if _is_applied(decision, spans)]
        original = list(spans)
        for decision in applied:
            removed, added = _change(decision)
            original[decision.site.document] = original[decision.site.document] - added | removed
        return bool(applied) and fingerprint_of(texts, original) == data

    data: str | None = fingerprint_of(texts, spans)
    if data not in by_data:
        data = next(filter(is_corrected_copy, by_data), None)
    if data is None:
        names = ", ".join(filter(None, list(review.files)[:5])) or "an earlier audit"
        raise input_error(
            decisions_path,
            None,
            f"these decisions were made for other data ({names}), not for {data_path} as it is now. "
            "If you have edited it since, audit it again with these decisions: they carry over",
        )
    # Identical files have one fingerprint, and only their names tell them apart.
    files = {file for file in review.files if review.files[file] == data} | {d.file for d in by_data[data]}
    named = {file for file in files if Path(file).resolve() == data_path.resolve()}
    named = named or {file for file in files if Path(file).name == data_path.name} or files
    return [decision for decision in by_data[data] if decision.file in named]


def _line(doc: Doc, character: int) -> int:
    return line_of(doc, next((token.i for token in doc if token.idx >= character), 0))


def _agreed(decisions: list[Decision], docs: list[Doc], path: Path) -> list[Decision]:
    """Return one decision for each issue, as rows may have been copied."""
    places: dict[tuple[int, int], Decision] = {}
    for decision in decisions:
        document, start = decision.site.document, decision.site.offset + decision.site.start
        if decision.verdict == "undecided":
            continue
        if places.setdefault((document, start), decision).chosen != decision.chosen:
            raise input_error(path, _line(docs[document], start), "two decisions disagree; keep one of them")
    return list(places.values())


def _check_overlaps(decisions: list[Decision], docs: list[Doc], spans: list[set[Span]], path: Path) -> None:
    result = {decision.site.document: list(spans[decision.site.document]) for decision in decisions}
    for decision in decisions:
        removed, added = _change(decision)
        own = result[decision.site.document]
        own[:] = [*(span for span in own if span not in removed), *added]
    for document, entities in result.items():
        for pair in pairwise(sorted(entities)):
            if pair[1].start < pair[0].end:
                doc = docs[document]
                first, second = (f'"{doc.text[start:end]}" ({label})' for start, end, label in pair)
                message = (
                    f"the entities {first} and {second} would overlap; adjust or reject one of the changes"
                )
                raise input_error(path, _line(doc, pair[1].start), message)


def _correction(decision: Decision) -> Correction:
    site = decision.site
    if site.task != "entities":
        return Correction(site.document, 0, 0, categories=tuple(span.label for span in decision.chosen))
    chosen = tuple(sorted(_in_document(decision.chosen, decision)))
    return Correction(site.document, site.offset + site.start, site.offset + site.end, chosen)
