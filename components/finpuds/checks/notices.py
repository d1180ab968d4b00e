"""What reading a file noticed, as findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc

from finpuds import formats
from finpuds.checks.findings import Finding, Occurrence, found

REFUSED = "Other commands refuse the file until this is mended."

# By the kind of notice: the finding's kind, its message, and what to do.
_FINDINGS = {
    "no text": (
        "empty",
        "Empty texts",
        "There is nothing in them to learn from. Restore the text, or remove them.",
    ),
    "total row": ("total_row", "Rows that are a total", "They are left out, so there is nothing to do."),
    "no value": ("missing_values", "Labels that are read as no label", "If one is a real label, rename it."),
    "spelling": (
        "label_spellings",
        "Other spellings of a label",
        "finpuds joins them, and other tools may not.",
    ),
    "typo": ("label_typos", "Labels that look mistyped", "Correct them."),
    "split word": (
        "misaligned_spans",
        "Spans that begin or end inside a word",
        "finpuds splits the word there, and spaCy drops such spans. Check whether the offsets have slipped.",
    ),
    "bad span": ("invalid_spans", "Spans that cannot be entities", "Correct or remove them."),
    "offsets": ("offsets", "Offsets that don't count characters", "Count characters from 0, as Python does."),
    "bad tag": ("unknown_tags", "Tags that are no entity tags", "Write them like B-PER, I-PER and O."),
    "unused annotation": (
        "unused_annotation",
        "Annotation that is not read",
        "Check that you don't need it.",
    ),
}


def check_reading(dataset: formats.Dataset, docs: Sequence[Doc], file: str) -> Iterator[Finding]:
    """What other commands would refuse is serious."""
    by_kind: defaultdict[str, list[formats.Notice]] = defaultdict(list)
    for notice in dataset.notices:
        by_kind[notice.kind].append(notice)
    for name, notices in by_kind.items():
        kind, message, advice = _FINDINGS.get(name) or (name.replace(" ", "_"), name.capitalize(), "")
        refused = any(notice.refused for notice in notices)
        places = (Occurrence(file, notice.line, detail=notice.message) for notice in notices)
        yield from found(
            kind, message, f"{advice} {REFUSED}".strip() if refused else advice, places, serious=refused
        )
    yield from found(
        "invalid_tags",
        "Invalid tag sequences",
        "Tools differ in what they make of these. Begin each entity with B-, and keep one type through it.",
        (
            Occurrence(
                file, formats.line_of(doc, own.start), doc[own.start : own.end].text, " ".join(own.tags)
            )
            for doc in docs
            for own in formats.invalid_tags(doc)
        ),
        serious=True,
    )
