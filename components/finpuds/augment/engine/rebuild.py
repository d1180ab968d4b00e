"""From edited tokens back to a Doc or an Example, with every annotation carried across."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cache, lru_cache
from itertools import compress
from typing import Any

import numpy
from spacy import attrs
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc, MorphAnalysis, Span, SpanGroup, Token
from spacy.training import Example
from spacy.vocab import Vocab

from finpuds.augment.engine import original as at
from finpuds.augment.engine.edits import INSERT, RENAME, RESPELL
from finpuds.augment.engine.original import COLUMNS
from finpuds.augment.engine.tokens import Note, Tokens
from finpuds.tasks.tags import BEGIN, INSIDE, OUTSIDE, UNKNOWN

_NOT_A_START = 2**64 - 1  # -1, as to_array gives it
_SCALARS = frozenset({str, int, float, bool, type(None)})
_INPUT_COLUMNS = COLUMNS[: at.SENT_START + 1]  # models read NORM, and a reader may have marked sentences
_LOADED_COLUMNS = [column for column in range(len(COLUMNS)) if column not in (at.ORTH, at.MORPH, at.SPACY)]

_load: Any = Doc.from_array  # spaCy's stubs ask for an array of 32-bit integers, where it needs 64

Changes = list[tuple[int, Note]]


def to_doc(tokens: Tokens) -> Doc:
    """Return the Doc for these tokens: the source's own if nothing was edited, and else a new one."""
    old = tokens.source.doc
    if old is None:
        doc = Doc(tokens.source.nlp.vocab, tokens.words, list(map(bool, tokens.spaces)))
        doc.cats = dict(tokens.cats)
        return doc
    return old if tokens.words is tokens.source.words else _reference(old, tokens, _changes(tokens))[0]


def to_example(tokens: Tokens) -> Example:
    """Return the Example for these tokens. Its input has the gold tokens if the source's had them."""
    source = tokens.source
    old = source.example
    if old is None:
        return Example(Doc(source.nlp.vocab, tokens.words, list(map(bool, tokens.spaces))), to_doc(tokens))
    if tokens.words is source.words:
        return old
    inputs = old.predicted.to_array(_INPUT_COLUMNS)
    is_alike = inputs.tobytes() == source.array[:, : at.SENT_START + 1].tobytes()
    if not is_alike and inputs[:, at.ORTH].tobytes() != source.array[:, at.ORTH].tobytes():
        return Example(source.nlp.make_doc(tokens.text), to_doc(tokens))
    changes = _changes(tokens)
    reference, keys, array = _reference(old.reference, tokens, changes)
    predicted = _new_doc(old.predicted, tokens, keys)
    if not is_alike:
        array = _gather(inputs, tokens, changes)
    _load(predicted, _INPUT_COLUMNS[at.NORM :], array[:, at.NORM : at.SENT_START + 1])
    return Example(predicted, reference)


def _changes(tokens: Tokens) -> Changes:
    return list(compress(enumerate(tokens.notes), tokens.notes))  # type: ignore[arg-type]


def _new_doc(old: Doc, tokens: Tokens, keys: list[Any]) -> Doc:
    doc = Doc(old.vocab, keys, tokens.spaces)  # type: ignore[arg-type]
    doc.has_unknown_spaces = old.has_unknown_spaces
    if old.user_data:
        doc.user_data = _carry_user_data(tokens, old, doc)
    return doc


def _reference(old: Doc, tokens: Tokens, changes: Changes) -> tuple[Doc, list[Any], numpy.ndarray]:
    """Return the annotated Doc, its words (untouched ones as hashes, which load faster) and its columns."""
    array = _gather(tokens.source.array, tokens, changes)
    keys = array[:, at.ORTH].tolist()
    for i, _ in changes:
        keys[i] = tokens.words[i]
    doc = _new_doc(old, tokens, keys)
    doc.cats = dict(tokens.cats)
    _carry_columns(tokens, doc, array, changes)
    if old.spans.data:
        _carry_spans(tokens, old, doc)
    return doc, keys, array


def _gather(old: numpy.ndarray, tokens: Tokens, changes: Changes) -> numpy.ndarray:
    """Return each token's row of `old`, with NORM and SENT_START set right."""
    if isinstance(tokens.origins, range):
        array = old.copy()
    else:
        array = old.take(tokens.origins, axis=0)
        _mark_sentences(old[:, at.SENT_START].tolist(), array[:, at.SENT_START], tokens.origins)
    for i, _ in changes:
        array[i, at.NORM] = 0
    return array


def _mark_sentences(old: list[int], new: numpy.ndarray, origins: Sequence[int]) -> None:
    """Move each sentence's start to whichever of its tokens now comes first. Unknown boundaries stay so."""
    inside = 0 if 0 in old else _NOT_A_START
    if old.count(1) > 1:
        numbers = numpy.cumsum(numpy.array(old, dtype=numpy.uint64) == 1).take(origins)
        new[new == 1] = inside
        new[1:][numbers[1:] != numbers[:-1]] = 1
    elif origins[0] or origins.count(0) > 1:
        new[new == 1] = inside
    new[0] = 1


def _carry_columns(tokens: Tokens, doc: Doc, array: numpy.ndarray, changes: Changes) -> None:
    present = numpy.bitwise_or.reduce(tokens.source.array).tolist()
    strings = doc.vocab.strings
    for i, note in changes:
        if note.kind is RESPELL and not note.extra:
            continue
        if note.kind is INSERT:
            array[i, at.ENT_TYPE : at.HEAD] = 0
            array[i, at.ENT_IOB] = OUTSIDE if array.item(i, at.ENT_IOB) else UNKNOWN
            if present[at.POS]:
                array[i, at.POS] = POS_IDS[note.pos]
        elif note.kind is RENAME:
            array[i, at.ENT_KB_ID] = array[i, at.ENT_ID] = 0
        if present[at.LEMMA]:
            repeated = note.kind is not INSERT and tokens.words[i] == tokens.source.words[tokens.origins[i]]
            if not repeated:
                array[i, at.LEMMA] = strings.add(note.lemma)
    if not isinstance(tokens.origins, range):
        if present[at.ENT_TYPE]:
            _mark_beginnings(tokens, array, changes)
        if present[at.DEP]:
            _attach(tokens, array, changes, strings.add("dep"))
    present[at.HEAD] = present[at.DEP]
    used, names = _used_columns(tuple(map(bool, present)))
    _load(doc, names, array.take(used, axis=1))
    if present[at.DEP] and 0 in array[:, at.DEP].tolist():
        # Loading a parse recomputes the sentence starts, which is wrong where the parse has gaps.
        _load(doc, [attrs.SENT_START], array[:, at.SENT_START])
    if present[at.MORPH]:
        vocab, known = doc.vocab, _analyses(doc.vocab)
        for i, key in enumerate(array[:, at.MORPH].tolist()):
            if key:
                if key not in known:
                    known[key] = MorphAnalysis(vocab, strings[key])
                Token(vocab, doc, i).morph = known[key]


@cache
def _used_columns(present: tuple[bool, ...]) -> tuple[numpy.ndarray, list[int | str]]:
    used = [column for column in _LOADED_COLUMNS if present[column]]
    return numpy.array(used), [COLUMNS[column] for column in used]


@lru_cache(maxsize=4)
def _analyses(vocab: Vocab) -> dict[int, MorphAnalysis]:
    """Keep parsed morphology: from_array parses each token's anew, which takes longer than all the rest."""
    return {}


def _mark_beginnings(tokens: Tokens, array: numpy.ndarray, changes: Changes) -> None:
    """Set B or I on the changed tokens of entities; no other token can have gained or lost a beginning."""
    for i, _ in changes:
        if array.item(i, at.ENT_TYPE):
            continues = i > 0 and tokens.cover(i - 1)[:1] == tokens.cover(i)[:1]
            array[i, at.ENT_IOB] = INSIDE if continues else BEGIN


def _attach(tokens: Tokens, array: numpy.ndarray, changes: Changes, unspecified: int) -> None:
    """Set the heads. A token whose head is gone takes the nearest ancestor, or the place of a lost root."""
    old = tokens.source.array
    heads = [i + offset for i, offset in enumerate(old[:, at.HEAD].view("int64").tolist())]
    extra = {i for i, note in changes if note.extra}
    places = {origin: i for i, origin in enumerate(tokens.origins) if i not in extra}
    offsets = []
    for i, origin in enumerate(tokens.origins):
        head = heads[origin]
        if i in extra:
            head = origin
            array[i, at.DEP] = unspecified if array.item(i, at.DEP) else 0
        if head not in places:
            passed = set()
            while head not in places and head not in passed:
                passed.add(head)
                head = heads[head]
            if head not in places:
                places[head] = i
                array[i, at.DEP] = old[head, at.DEP]
        offsets.append(places[head] - i)
    array[:, at.HEAD].view("int64")[:] = offsets
    if 0 in array[:, at.DEP].tolist():
        array[array[:, at.DEP] == 0, at.HEAD] = 0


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
