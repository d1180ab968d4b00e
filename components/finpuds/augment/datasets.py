"""Augmenting whole collections: Docs, strings and DataFrames. Each original comes once, before its copies."""

import hashlib
import logging
from collections.abc import Callable, Iterable, Iterator, Sized
from difflib import SequenceMatcher
from functools import partial
from itertools import chain, groupby, islice
from operator import add
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from finpuds import formats
from finpuds.augment.combinators import SpacyAugmenter, adapt
from finpuds.augment.engine.base import BATCH
from finpuds.augment.engine.rebuild import to_doc
from finpuds.augment.engine.tokens import Tokens
from finpuds.errors import FinpudsError

if TYPE_CHECKING:
    from pandas import DataFrame

Item = TypeVar("Item")

ORIGIN_COLUMN = "augmented_from"
_ADDED_IN_PREVIEW = 3


class Piece(NamedTuple):
    text: str
    changed: bool


class Change(NamedTuple):
    """A text and one copy of it. Each one's pieces join to its text. The labels are categories, or "".

    For a sentence that was added and is no copy, `before` is empty.
    """

    before: list[Piece]
    after: list[Piece]
    label_before: str
    label_after: str


def augment_docs(docs: Iterable[Doc], nlp: Language, augmenter: SpacyAugmenter) -> Iterator[Doc]:
    """Yield each Doc, and then its distinct copies and any sentences that the augmenter adds.

    An augmenter that has not been prepared studies a list whole, and a stream in batches as they come.
    """
    for doc, copies in _augment(docs, partial(Tokens.from_doc, nlp), augmenter):
        yield doc
        yield from map(to_doc, copies.values())


def augment_for_file(docs: Iterable[Doc], nlp: Language, augmenter: SpacyAugmenter) -> Iterator[Doc]:
    """As `augment_docs`, giving each Doc the column `ORIGIN_COLUMN`: equal for an original and its copies."""
    added = 0
    for doc, copies in _augment(map(_with_origin, docs), partial(Tokens.from_doc, nlp), augmenter):
        yield doc
        for copy in copies.values():
            added += copy.source.is_added
            yield _with_origin(to_doc(copy))
    if added:
        logging.getLogger("finpuds").info(
            "The policy adds %s model-written sentences of its own, besides the copies", f"{added:,}"
        )


def _with_origin(doc: Doc) -> Doc:
    """Name the Doc as its own original, unless it has one. A digest of the text survives sorting and joining."""
    if not formats.source(doc).columns.get(ORIGIN_COLUMN):
        # The letter keeps spreadsheets from reading a digest such as 12e4 as a number.
        digest = hashlib.sha256(doc.text.encode(errors="surrogatepass")).hexdigest()
        formats.set_column(doc, ORIGIN_COLUMN, f"t{digest[:12]}")
    return doc


def augment_texts(texts: Iterable[str], nlp: Language, augmenter: SpacyAugmenter) -> Iterator[str]:
    """Yield each text and then its distinct copies. No Doc is made, unless a step needs one."""
    if isinstance(texts, str):
        raise FinpudsError("texts is one string; give a list of strings")
    results = _augment(texts, partial(Tokens.from_text, nlp), augmenter)
    return chain.from_iterable((text, *copies) for text, copies in results)


def augment_frame(
    frame: "DataFrame",
    nlp: Language,
    augmenter: SpacyAugmenter,
    *,
    text: str = "text",
    label: str | None = None,
    source: str = "source_row",
) -> "DataFrame":
    """Return each row and then its copies, with the index of the original in the new column `source`.

    Name the `label` column for augmenters that read or change categories. A row with no text gets no copies.
    A sentence that the augmenter adds has only its text and label.
    """
    for column in (text, label):
        if column is not None and column not in frame:
            raise FinpudsError(
                f'there is no column "{column}"; the columns are: {", ".join(map(str, frame))}'
            )
    if source in frame:
        raise FinpudsError(f'there is a column "{source}" already; give `source` another name')
    texts = frame[text].tolist()
    labels = [None] * len(frame) if label is None else frame[label].tolist()
    classes = {} if label is None else {str(value): value for value in frame[label].dropna().tolist()}

    def view(row: int) -> Tokens:
        given = str(labels[row])
        cats = {name: float(name == given) for name in classes} if given in classes else {}
        return Tokens.from_text(nlp, texts[row] if isinstance(texts[row], str) else "", cats)

    rows = []
    for row, copies in _augment(range(len(frame)), view, augmenter):
        rows.append((row, texts[row], labels[row]))
        rows += [
            (-1 if copy.source.is_added else row, new, classes.get(_label(copy), _label(copy) or labels[row]))
            for new, copy in copies.items()
        ]
    numbered = frame.assign(**{source: frame.index.to_flat_index()}).reset_index(drop=True)
    result = numbered.reindex([row for row, _, _ in rows])
    result[text] = [new for _, new, _ in rows]
    if label is not None:
        result[label] = type(frame[label])([new for _, _, new in rows], dtype=frame[label].dtype).array
    return result.reset_index(drop=True)


def preview(
    docs: Iterable[Doc], nlp: Language, augmenter: SpacyAugmenter, *, limit: int = 10
) -> list[Change]:
    """Return the first copy of each of the first `limit` Docs that get one, and a few added sentences."""
    changes: list[Change] = []
    added: list[Change] = []
    for doc, variants in _augment(iter(docs), partial(Tokens.from_doc, nlp), augmenter, batch=200):
        new = [variant for variant in variants.values() if variant.source.is_added]
        added += [Change([], [Piece(each.text, True)], "", _label(each)) for each in new[:1]]
        if copy := next((variant for variant in variants.values() if variant not in new), None):
            changes.append(_compare(Tokens.from_doc(nlp, doc), copy))
        if len(changes) >= limit:
            break
    return changes[:limit] + added[:_ADDED_IN_PREVIEW]


def _augment(
    items: Iterable[Item], view: Callable[[Item], Tokens], function: SpacyAugmenter, batch: int = BATCH
) -> Iterator[tuple[Item, dict[str, Tokens]]]:
    """Yield each item with its copies, by their text."""
    augmenter = adapt(function)
    variants, rng = augmenter.variants, augmenter.rng
    # Holding many views only feeds the garbage collector, unless there is something to learn from them.
    studies = augmenter.studies and not augmenter.prepared
    size = 16 if not studies else None if isinstance(items, Sized) else batch
    stream = iter(items)
    while some := list(islice(stream, size)):
        texts = list(map(view, some))
        if studies:
            augmenter.study(texts)
            if size is None:
                augmenter.conclude()
        for item, tokens in zip(some, texts, strict=True):
            copies = {copy.text: copy for copy in variants(tokens, rng) if copy is not tokens}
            if copies:
                copies.pop(item if isinstance(item, str) else tokens.text, None)
            yield item, copies


def _label(tokens: Tokens) -> str:
    return ", ".join(tokens.labels)


def _compare(before: Tokens, after: Tokens) -> Change:
    changed = [True] * len(before), [True] * len(after)
    for old, new, size in SequenceMatcher(None, before.words, after.words).get_matching_blocks():
        changed[0][old : old + size] = changed[1][new : new + size] = [False] * size
    return Change(_pieces(before, changed[0]), _pieces(after, changed[1]), _label(before), _label(after))


def _pieces(tokens: Tokens, changed: list[bool]) -> list[Piece]:
    runs = groupby(zip(changed, map(add, tokens.words, tokens.spaces), strict=True), key=lambda pair: pair[0])
    return [Piece("".join(text for _, text in run), flag) for flag, run in runs]
