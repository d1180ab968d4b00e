"""The copies of a Doc that training needs: whole, in pieces, without labels, or with labels renamed."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import DEP, ENT_IOB, ENT_KB_ID, ENT_TYPE, HEAD, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from finpuds.encoders.windows import window_bounds
from finpuds.formats import label_key, read
from finpuds.formats.docbin import read_docbin
from finpuds.formats.files import is_docbin

_ANNOTATIONS = [ENT_IOB, ENT_TYPE, ENT_KB_ID, TAG, POS, MORPH, LEMMA]


def read_docs(path: Path, nlp: Language) -> Iterable[Doc]:
    """Return a file's Docs. A DocBin is taken as it is, as spaCy takes it, which saves a pass."""
    return read_docbin(path, nlp.vocab) if is_docbin(path) else read(path, nlp)


def pieces(doc: Doc, size: int) -> Iterator[Doc]:
    """Yield the Doc's windows of whole sentences, each with its annotation."""
    bounds = window_bounds(doc, size)
    if len(bounds) < 2:
        yield doc
        return
    attrs = [*_ANNOTATIONS, *([HEAD, DEP] if doc.has_annotation("DEP") else [SENT_START])]
    array: Any = doc.to_array(attrs)
    words, spaces = _words(doc)
    for start, end in bounds:
        yield Doc(doc.vocab, words=words[start:end], spaces=spaces[start:end]).from_array(
            attrs, array[start:end]
        )


def bare(doc: Doc) -> Doc:
    """Return the Doc's words and sentence starts, and nothing else."""
    words, spaces = _words(doc)
    copy = Doc(doc.vocab, words=words, spaces=spaces)
    starts: Any = doc.to_array(SENT_START)
    return copy.from_array([SENT_START], starts) if words else copy


def has_tags(doc: Doc) -> bool:
    return bool(np.any(doc.to_array(ENT_IOB)))


def model_input(nlp: Language, doc: Doc, categories: bool) -> Doc:
    """Return what a pipeline gets to see: the given words for entities, its own reading for categories."""
    return nlp.make_doc(doc.text) if categories else bare(doc)


def as_example(nlp: Language, doc: Doc) -> Example:
    predicted = model_input(nlp, doc, bool(doc.cats))
    if doc.cats and predicted.text != doc.text:  # cleaned, and an Example's two texts must agree
        cats, doc = doc.cats, bare(predicted)
        doc.cats = cats
    return Example(predicted, doc)


def spellings(labels: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Map the labels that differ from a known one only in case or spacing to that one."""
    names = {label_key(name): name for name in known}
    return {label: name for label in labels if (name := names.get(label_key(label), label)) != label}


def respell(doc: Doc, names: Mapping[str, str]) -> Doc:
    """Rename labels in the Doc itself."""
    if names:
        doc.cats = {names.get(label, label): score for label, score in doc.cats.items()}
        for token in doc:
            token.ent_type_ = names.get(token.ent_type_, token.ent_type_)
    return doc


def _words(doc: Doc) -> tuple[list[str], list[bool]]:
    return [token.text for token in doc], doc.to_array("SPACY").astype(bool).tolist()
