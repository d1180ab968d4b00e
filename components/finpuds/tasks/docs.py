"""A Doc's sentences, its windows of neighbouring sentences, and copies of those."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from spacy.attrs import DEP, ENT_IOB, ENT_KB_ID, ENT_TYPE, HEAD, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.tokens import Doc

_ANNOTATIONS = [ENT_IOB, ENT_TYPE, ENT_KB_ID, TAG, POS, MORPH, LEMMA]


def sentence_bounds(doc: Doc) -> list[tuple[int, int]]:
    """Return the token range of each sentence: the whole Doc if it has no sentence starts."""
    if not len(doc):
        return []
    starts = (doc.to_array("SENT_START")[1:] == 1).nonzero()[0] + 1
    return list(pairwise([0, *starts.tolist(), len(doc)]))


def window_bounds(doc: Doc, size: int) -> list[tuple[int, int]]:
    """Pack whole sentences into word ranges of at most `size`. A longer sentence is a window by itself."""
    if len(doc) <= size:
        return [(0, len(doc))] if len(doc) else []
    windows: list[tuple[int, int]] = []
    for start, end in sentence_bounds(doc):
        if windows and end - windows[-1][0] <= size:
            start = windows.pop()[0]
        windows.append((start, end))
    return windows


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
        piece = Doc(doc.vocab, words=words[start:end], spaces=spaces[start:end])
        yield piece.from_array(attrs, array[start:end])


def bare(doc: Doc) -> Doc:
    """Return the Doc's words and sentence starts, and nothing else."""
    words, spaces = _words(doc)
    copy = Doc(doc.vocab, words=words, spaces=spaces)
    starts: Any = doc.to_array(SENT_START)
    return copy.from_array([SENT_START], starts) if words else copy


def _words(doc: Doc) -> tuple[list[str], list[bool]]:
    return [token.text for token in doc], doc.to_array("SPACY").astype(bool).tolist()
