"""A Doc seen as a record, for the code that treats Docs and files alike."""

from spacy.attrs import ENT_IOB, ENT_TYPE, ORTH, SPACY
from spacy.tokens import Doc

from finpuds.formats.building import BEGIN, INSIDE, MISSING, OUTSIDE
from finpuds.formats.provenance import token_data
from finpuds.formats.records import Label, Record, Sentence
from finpuds.tasks.docs import sentence_bounds


def _tags(doc: Doc) -> list[str | None]:
    """Return IOB2 tags, with None where the annotation is missing."""
    strings = doc.vocab.strings
    tags: list[str | None] = []
    previous = 0
    for iob, kind in doc.to_array([ENT_IOB, ENT_TYPE]).tolist():
        kind = kind if iob in (BEGIN, INSIDE) else 0
        if kind:
            tags.append(f"{'I' if iob == INSIDE and kind == previous else 'B'}-{strings[kind]}")
        else:
            tags.append(None if iob == MISSING else "O" if iob in (OUTSIDE, BEGIN) else None)
        previous = kind
    return tags


def sentences_of(doc: Doc, line: int = 0, *, tags: bool = True) -> list[Sentence]:
    """Return the Doc's sentences. Two that share an entity count as one, so that it stays whole."""
    strings = doc.vocab.strings
    words = [strings[key] for key in doc.to_array(ORTH).tolist()]
    spaces = doc.to_array(SPACY).astype(bool).tolist()
    given: list[str | None] = _tags(doc) if tags else [None] * len(doc)
    starts = [start for start, _ in sentence_bounds(doc) if not (given[start] or "").startswith("I-")]
    columns = token_data(doc).get("columns", {})
    return [
        Sentence(
            words[start:end],
            [line] * (end - start),
            given[start:end] if any(given) else None,
            spaces[start:end],
            {name: list(values[start:end]) for name, values in columns.items()},
            row=start,
        )
        for start, end in zip(starts, [*starts[1:], len(doc)], strict=False)
    ]


def has_entities(doc: Doc) -> bool:
    return bool(doc.to_array(ENT_TYPE).any())


def add_categories(record: Record, doc: Doc) -> Record:
    if doc.cats:
        record.categories = [Label(label) for label, score in doc.cats.items() if score >= 0.5]
        record.absent = [Label(label) for label, score in doc.cats.items() if not score >= 0.5]
    return record
