"""Records become Docs."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from finpuds.formats.languages import BareLanguage
from finpuds.formats.provenance import SOURCE, TOKENS
from finpuds.formats.records import Record, Sentence, Span
from finpuds.formats.survey import Survey
from finpuds.tasks import schemes

# spaCy's codes for a token's place in an entity, and for "does not start a sentence".
MISSING, INSIDE, OUTSIDE, BEGIN = range(4)
_CONTINUES = 2**64 - 1
_LONG_WORD = re.compile(r"(?<!\S)(\S{500,})")


def set_entities(doc: Doc, entities: Iterable[Span], background: Any) -> None:
    """Write `entities` (in tokens) over `background`, which is MISSING or OUTSIDE for each token."""
    array: Any = np.zeros((len(doc), 2), dtype=np.uint64)
    array[:, 0] = background
    for start, end, label in entities:
        array[start:end] = INSIDE, doc.vocab.strings.add(label)
        array[start, 0] = BEGIN
    if len(doc):
        doc.from_array([ENT_IOB, ENT_TYPE], array)


def build(record: Record, index: int, survey: Survey, nlp: Language | BareLanguage) -> Doc:
    doc = _from_tokens(record, survey, nlp) if record.sentences else _from_text(record, survey, nlp)
    set_categories(doc, record, survey)
    doc.user_data[SOURCE] = {
        "file": str(survey.path),
        "document": index,
        "line": record.line,
        "columns": record.columns,
        "names": record.names if survey.task != "entities" else {},
        "is_document": record.is_document,
    }
    return doc


def set_categories(doc: Doc, record: Record, survey: Survey) -> None:
    given = survey.categories(record)
    doc.cats = {} if given is None else {label: float(label in given) for label in survey.labels}


def _tokenised(text: str, nlp: Language | BareLanguage) -> Doc:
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


def _from_text(record: Record, survey: Survey, nlp: Language | BareLanguage) -> Doc:
    doc = _tokenised(record.text, nlp)
    if survey.task != "entities" or (record.spans is None and record.categories is None):
        return doc
    spans = record.spans or []
    edges = sorted({edge for span in spans for edge in span[:2]})
    starts = doc.to_array("IDX").tolist()
    ends = (doc.to_array("IDX") + doc.to_array("LENGTH")).tolist()
    if not {*starts, *ends}.issuperset(edges):
        doc = _split_at(doc, edges)
        starts = doc.to_array("IDX").tolist()
    name = survey.spellings.name
    set_entities(
        doc, [(bisect_left(starts, a), bisect_left(starts, b), name(x)) for a, b, x in spans], OUTSIDE
    )
    return doc


def _split_at(doc: Doc, edges: list[int]) -> Doc:
    """Split tokens where a span begins or ends inside them, so that every span stays exactly as given."""
    words, spaces = [], []
    for token in doc:
        inside = edges[bisect_left(edges, token.idx + 1) : bisect_left(edges, token.idx + len(token))]
        cuts = [0, *(edge - token.idx for edge in inside), len(token)]
        words += [token.text[start:end] for start, end in pairwise(cuts)]
        spaces += [False] * len(inside) + [bool(token.whitespace_)]
    return Doc(doc.vocab, words=words, spaces=spaces)


def _joined(sentences: list[Sentence], attribute: str) -> dict[str, list[Any]]:
    joined: dict[str, list[Any]] = {key: [] for sentence in sentences for key in getattr(sentence, attribute)}
    for key, values in joined.items():
        for sentence in sentences:
            values += getattr(sentence, attribute).get(key) or [None] * len(sentence.words)
    return joined


def _from_tokens(record: Record, survey: Survey, nlp: Language | BareLanguage) -> Doc:
    sentences = record.sentences
    firsts = [0, *accumulate(len(sentence.words) for sentence in sentences[:-1])]
    annotations: dict[str, Any] = _joined(sentences, "annotations")
    if all("heads" in sentence.annotations for sentence in sentences):
        pairs = zip(firsts, sentences, strict=True)
        annotations["heads"] = [first + head for first, s in pairs for head in s.annotations["heads"]]
    else:
        annotations |= {"heads": None, "deps": None}
    if "morphs" in annotations and not any(annotations["morphs"]):
        del annotations["morphs"]
    doc = Doc(nlp.vocab, words=record.words(), spaces=record.spaces(), **annotations)
    if not annotations["heads"]:
        starts: Any = np.full(len(doc), _CONTINUES, dtype=np.uint64)
        starts[firsts] = 1
        doc.from_array([SENT_START], starts)
    entities, invalid = [], []
    for first, sentence in zip(firsts, sentences, strict=True):
        given = sentence.all_tags()
        found = schemes.decode(given)
        entities += [(first + a, first + b, survey.spellings.name(kind)) for a, b, kind in found]
        invalid += [
            [first + a, first + b, given[a:b]] for a, b, _ in schemes.invalid(found, given, survey.scheme)
        ]
    if survey.task == "entities":
        given = [*chain.from_iterable(sentence.all_tags() for sentence in sentences)]
        set_entities(
            doc, entities, [OUTSIDE if tag else MISSING for tag in given] if None in given else OUTSIDE
        )
    doc.user_data[TOKENS] = {
        "length": len(doc),
        "lines": [*chain.from_iterable(sentence.lines for sentence in sentences)],
        "invalid": invalid,
        "columns": _joined(sentences, "columns"),
    }
    return doc
