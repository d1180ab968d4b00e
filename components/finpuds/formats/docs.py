"""Records become Docs, and Docs become sentences again."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from finpuds.formats.inventory import Inventory
from finpuds.formats.languages import AnyLanguage
from finpuds.formats.provenance import SOURCE, TOKENS, token_data
from finpuds.formats.records import Record, TaggedSentence
from finpuds.formats.token_attributes import attribute_columns, set_attributes
from finpuds.tasks import schemes
from finpuds.tasks.docs import sentence_bounds
from finpuds.tasks.tags import BEGIN, INSIDE, OUTSIDE, UNKNOWN

_LONG_WORD = re.compile(r"(?<!\S)(\S{500,})")


def to_doc(record: Record, index: int, inventory: Inventory, nlp: AnyLanguage) -> Doc:
    doc = _from_tokens(record, inventory, nlp) if record.sentences else _from_text(record, inventory, nlp)
    doc.cats = inventory.cats(record)
    for name, group in record.span_groups.items():
        spans = [doc.char_span(x.start, x.end, x.label, x.kb_id, alignment_mode="expand") for x in group]
        doc.spans[name] = [span for span in spans if isinstance(span, Span)]
    label_column = None if inventory.file.options.annotators else record.label_column
    names = {"text": record.text_column, "label": label_column}
    doc.user_data[SOURCE] = {
        "file": str(inventory.file.path),
        "document": index,
        "line": record.line,
        "row": record.row,
        "annotator": record.annotator,
        "columns": dict(record.columns),
        "names": {role: name for role, name in names.items() if name and not name.startswith("column ")},
        "is_document": record.is_document,
    }
    return doc


def set_entities(doc: Doc, entities: Iterable[schemes.Entity], background: Any) -> None:
    """Write `entities` (in tokens) over `background`, which is UNKNOWN or OUTSIDE for each token."""
    array: Any = np.zeros((len(doc), 2), dtype=np.uint64)
    array[:, 0] = background
    for start, end, label in entities:
        array[start:end] = INSIDE, doc.vocab.strings.add(label)
        array[start, 0] = BEGIN
    if len(doc):
        doc.from_array(["ENT_IOB", "ENT_TYPE"], array)


def _tokenised(text: str, nlp: AnyLanguage) -> Doc:
    """Keep very long words whole, since spaCy's time for splitting a word grows with its square."""
    pieces = _LONG_WORD.split(text) if len(text) > 500 else [text]
    if len(pieces) == 1:
        return nlp.tokenizer(text)
    between, long_words = pieces[::2], pieces[1::2]
    places = accumulate(len(piece) + 1 for piece in between)
    restored = {place - 1: word for place, word in zip(places, long_words, strict=False)}
    doc = nlp.tokenizer("x".join(between))
    words = [restored.get(token.idx, token.text) for token in doc]
    return Doc(nlp.vocab, words=words, spaces=[bool(token.whitespace_) for token in doc])


def _split_at(doc: Doc, edges: list[int]) -> Doc:
    """Split tokens where a span begins or ends inside them, so that every span stays exactly as given."""
    if not edges or {*doc.to_array("IDX"), *(doc.to_array("IDX") + doc.to_array("LENGTH"))}.issuperset(edges):
        return doc
    words, spaces = [], []
    for token in doc:
        inside = edges[bisect_left(edges, token.idx + 1) : bisect_left(edges, token.idx + len(token))]
        cuts = [0, *(edge - token.idx for edge in inside), len(token)]
        words += [token.text[start:end] for start, end in pairwise(cuts)]
        spaces += [False] * len(inside) + [bool(token.whitespace_)]
    return Doc(doc.vocab, words=words, spaces=spaces)


def _from_text(record: Record, inventory: Inventory, nlp: AnyLanguage) -> Doc:
    spans = record.spans or []
    edges = {edge for span in chain(spans, *record.span_groups.values()) for edge in span[:2]}
    doc = _split_at(_tokenised(record.text, nlp), sorted(edges))
    if record.spans is not None:
        starts, name = doc.to_array("IDX").tolist(), inventory.spellings.name
        entities = [(bisect_left(starts, x.start), bisect_left(starts, x.end), name(x.label)) for x in spans]
        set_entities(doc, entities, UNKNOWN if record.partial else OUTSIDE)
        for span, (start, end, _) in zip(spans, entities, strict=True):
            for token in doc[start:end] if span.kb_id else ():
                token.ent_kb_id_ = span.kb_id
    return doc


def _from_tokens(record: Record, inventory: Inventory, nlp: AnyLanguage) -> Doc:
    sentences = record.sentences
    doc = Doc(nlp.vocab, words=record.words(), spaces=record.spaces())
    firsts = [0, *accumulate(len(sentence.words) for sentence in sentences)]
    columns: dict[str, list[Any]] = {name: [] for sentence in sentences for name in sentence.columns}
    entities, invalid, name = [], [], inventory.spellings.name
    for first, sentence in zip(firsts, sentences, strict=False):
        for key, values in columns.items():
            values += sentence.columns.get(key) or [None] * len(sentence.words)
        if (given := sentence.tags) and sentence.entities:
            entities += [(first + a, first + b, name(kind)) for a, b, kind in sentence.entities]
            wrong = schemes.invalid(sentence.entities, given, inventory.scheme)
            invalid += [[first + a, first + b, given[a:b]] for a, b, _ in wrong]
    tags = [*chain.from_iterable(sentence.all_tags() for sentence in sentences)]
    set_entities(doc, entities, [OUTSIDE if tag else UNKNOWN for tag in tags] if None in tags else OUTSIDE)
    doc.user_data[TOKENS] = {
        "length": len(doc),
        "lines": [*chain.from_iterable(sentence.lines for sentence in sentences)],
        "invalid": invalid,
        "columns": set_attributes(doc, columns, firsts),
        "values": {str(first): s.values for first, s in zip(firsts, sentences, strict=False) if s.values},
    }
    return doc


def _tags(doc: Doc) -> list[str | None]:
    """Return IOB2 tags, with None where the annotation is missing."""
    tags: list[str | None] = []
    previous = 0
    for iob, kind in doc.to_array(["ENT_IOB", "ENT_TYPE"]).tolist():
        if kind := kind if iob in (BEGIN, INSIDE) else 0:
            tags.append(f"{'I' if iob == INSIDE and kind == previous else 'B'}-{doc.vocab.strings[kind]}")
        else:
            tags.append("O" if iob in (OUTSIDE, BEGIN) else None)
        previous = kind
    return tags


def sentences_of(doc: Doc, line: int = 0) -> list[TaggedSentence]:
    """Return the Doc's sentences. Two that share an entity count as one, so that it stays whole."""
    strings, stored, tags = doc.vocab.strings, token_data(doc), _tags(doc)
    words = [strings[key] for key in doc.to_array("ORTH").tolist()]
    spaces = doc.to_array("SPACY").astype(bool).tolist()
    firsts = [start for start, _ in sentence_bounds(doc) if not (tags[start] or "").startswith("I-")]
    columns = attribute_columns(doc, [*firsts, len(doc)]) | stored.get("columns", {})
    return [
        TaggedSentence(
            words[start:end],
            [line] * (end - start),
            tags[start:end] if any(tags[start:end]) else None,
            spaces[start:end],
            {name: list(values[start:end]) for name, values in columns.items()},
            stored.get("values", {}).get(str(start), {}),
            place=start,
        )
        for start, end in pairwise([*firsts, len(doc)])
    ]
