"""From edited tokens back to a Doc or an Example, with every annotation carried across."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy
from spacy import attrs
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example

from finpuds.augment import source as at
from finpuds.augment.edits import INSERT, RENAME, RESPELL
from finpuds.augment.source import BEGIN, COLUMNS, INSIDE, OUTSIDE
from finpuds.augment.tokens import Note, Tokens

_NOT_A_START = 2**64 - 1  # -1, as to_array gives it
_SCALARS = frozenset({str, int, float, bool, type(None)})

Changes = list[tuple[int, Note]]


def to_doc(tokens: Tokens) -> Doc:
    """Return the Doc for these tokens: the source's own if nothing was edited, and else a new one."""
    old = tokens.source.doc
    if old is not None and tokens.words is tokens.source.words:
        return old
    doc = _bare_doc(tokens, old)
    doc.cats = dict(tokens.cats)
    if old is not None:
        _carry_columns(tokens, doc)
        if old.spans.data:
            _carry_spans(tokens, old, doc)
        if old.user_data:
            doc.user_data = _carry_user_data(tokens, old, doc)
    return doc


def to_example(tokens: Tokens) -> Example:
    """Return the Example for these tokens. Its input is tokenised anew only if the source's was not given."""
    source = tokens.source
    old = source.example
    if old is not None and tokens.words is source.words:
        return old
    reference = to_doc(tokens)
    if old is None:
        return Example(_bare_doc(tokens, None), reference)
    predicted = old.predicted
    if [token.text for token in predicted] != source.words:
        return Example(source.nlp.make_doc(tokens.text), reference)
    doc = _bare_doc(tokens, predicted)
    # Models read NORM, which the tokenizer's exceptions set, and a reader may have marked sentences.
    array = _gather(predicted.to_array(COLUMNS[:2]), tokens, _changes(tokens))
    doc.from_array(COLUMNS[:2], array)
    if predicted.user_data:
        doc.user_data = _carry_user_data(tokens, predicted, doc)
    return Example(doc, reference)


def _bare_doc(tokens: Tokens, like: Doc | None) -> Doc:
    spaces: Any = tokens.spaces  # Doc only asks whether each is true
    doc = Doc(tokens.source.nlp.vocab if like is None else like.vocab, tokens.words, spaces)
    if like is not None:
        doc.has_unknown_spaces = like.has_unknown_spaces
    return doc


def _changes(tokens: Tokens) -> Changes:
    return [(i, note) for i, note in enumerate(tokens.notes) if note]


def _gather(old: numpy.ndarray, tokens: Tokens, changes: Changes) -> numpy.ndarray:
    """Return each token's row of `old`, with the first two columns, NORM and SENT_START, set right."""
    if isinstance(tokens.origins, range):
        array = old.copy()
    else:
        array = old.take(tokens.origins, axis=0)
        starts = old[:, at.SENT_START].tolist()
        if len(starts) == 1 or any(starts[1:]):  # spaCy takes a lone token for a marked sentence
            array[:, at.SENT_START] = _sentence_starts(starts, tokens.origins)
        else:
            array[:, at.SENT_START] = 0
            array[0, at.SENT_START] = 1
    for i, _ in changes:
        array[i, at.NORM] = 0
    return array


def _sentence_starts(old: list[int], origins: Sequence[int]) -> list[int]:
    inside = _NOT_A_START if all(old) else 0
    number = 0
    numbers = [number := number + (start == 1) for start in old]
    starts, previous = [], -1
    for origin in origins:
        starts.append(1 if numbers[origin] != previous else inside if old[origin] == 1 else old[origin])
        previous = numbers[origin]
    return starts


def _carry_columns(tokens: Tokens, doc: Doc) -> None:
    old, changes = tokens.source.array, _changes(tokens)
    array = _gather(old, tokens, changes)
    present = numpy.bitwise_or.reduce(old).tolist()
    strings = doc.vocab.strings
    for i, note in changes:
        if note.kind is INSERT:
            array[i, at.ENT_TYPE : at.HEAD] = 0
            array[i, at.ENT_IOB] = OUTSIDE if array[i, at.ENT_IOB] else at.MISSING
            if present[at.POS]:
                array[i, at.POS] = POS_IDS[note.pos]
        elif note.kind is RENAME:
            array[i, at.ENT_KB_ID] = array[i, at.ENT_ID] = 0
        if present[at.LEMMA] and (note.extra or note.kind is not RESPELL):
            repeated = note.kind is not INSERT and tokens.words[i] == tokens.source.words[tokens.origins[i]]
            if not repeated:
                array[i, at.LEMMA] = strings.add(note.lemma)
    moved = not isinstance(tokens.origins, range)
    if moved and present[at.ENT_TYPE]:
        _mark_beginnings(tokens, array, changes)
    if moved and present[at.DEP]:
        _attach(tokens, array, strings.add("dep"))
    if present[at.DEP]:
        present[at.HEAD] = 1
    used = [column for column, value in enumerate(present) if value]
    doc.from_array([COLUMNS[column] for column in used], array.take(used, axis=1))
    if present[at.DEP]:
        # Loading a parse recomputes the sentence starts, which is wrong where the parse has gaps.
        doc.from_array([attrs.SENT_START], array[:, at.SENT_START])


def _mark_beginnings(tokens: Tokens, array: numpy.ndarray, changes: Changes) -> None:
    """Set B or I on the changed tokens of entities; no other token can have gained or lost a beginning."""
    for i, _ in changes:
        if array[i, at.ENT_TYPE]:
            continues = i > 0 and tokens.cover(i - 1)[:1] == tokens.cover(i)[:1]
            array[i, at.ENT_IOB] = INSIDE if continues else BEGIN


def _attach(tokens: Tokens, array: numpy.ndarray, unspecified: int) -> None:
    """Set the heads. A token whose head is gone takes the nearest ancestor, or the place of a lost root."""
    old = tokens.source.array
    heads = (old[:, at.HEAD].view("int64") + numpy.arange(len(old))).tolist()
    extra = [bool(note and note.extra) for note in tokens.notes]
    places = {origin: i for i, origin in enumerate(tokens.origins) if not extra[i]}
    offsets = array[:, at.HEAD].view("int64")
    for i, origin in enumerate(tokens.origins):
        head = origin if extra[i] else heads[origin]
        if extra[i] and array[i, at.DEP]:
            array[i, at.DEP] = unspecified
        passed = set()
        while head not in places and heads[head] != head and head not in passed:
            passed.add(head)
            head = heads[head]
        if head not in places:
            places[head] = i
            array[i, at.DEP] = old[head, at.DEP]
        offsets[i] = places[head] - i if array[i, at.DEP] else 0


def _places(tokens: Tokens) -> dict[int, list[int]]:
    """Return the new tokens that each token of the source became."""
    places: dict[int, list[int]] = {}
    for i, (origin, note) in enumerate(zip(tokens.origins, tokens.notes, strict=True)):
        if not note or note.kind is not INSERT:
            places.setdefault(origin, []).append(i)
    return places


def _extent(places: dict[int, list[int]], start: int, end: int) -> range:
    found = [i for origin in range(start, end) for i in places.get(origin, ())]
    return range(min(found), max(found) + 1) if found else range(0)


def _carry_spans(tokens: Tokens, old: Doc, doc: Doc) -> None:
    places = _places(tokens)
    for key, group in old.spans.items():
        spans = []
        for span in group:
            if extent := _extent(places, span.start, span.end):
                renamed = all(
                    note and note.kind is RENAME for note in tokens.notes[extent.start : extent.stop]
                )
                kb_id = 0 if renamed else span.kb_id
                spans.append(Span(doc, extent.start, extent.stop, span.label, kb_id=kb_id, span_id=span.id))
        doc.spans[key] = SpanGroup(doc, name=group.name, attrs=_copy(group.attrs), spans=spans)


def _carry_user_data(tokens: Tokens, old: Doc, doc: Doc) -> dict[Any, Any]:
    """Copy `user_data`. spaCy keeps the extensions of tokens and spans there, under character offsets."""
    data, places = {}, None
    for key, value in old.user_data.items():
        if isinstance(key, tuple) and len(key) == 4 and key[0] == "._." and key[2] is not None:
            places = places or _places(tokens)
            span = old.char_span(key[2], key[2] + 1 if key[3] is None else key[3], alignment_mode="expand")
            if span is not None and (extent := _extent(places, span.start, span.end)):
                new = doc[extent.start : extent.stop]
                data[(*key[:2], new.start_char, None if key[3] is None else new.end_char)] = _copy(value)
        elif key != "finpuds.tokens":
            data[key] = _copy(value)
    return data


def _copy(value: Any) -> Any:
    # deepcopy alone would take a quarter of the time of building a Doc.
    if type(value) is dict:
        return {key: item if type(item) in _SCALARS else _copy(item) for key, item in value.items()}
    return deepcopy(value)
