"""The light view of a text that augmenters read. It is never changed; applying edits makes a new one."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from operator import add
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from finpuds.augment.engine import original as columns
from finpuds.augment.engine.edits import INSERT, RENAME, RESPELL, EditType
from finpuds.augment.engine.original import Original
from finpuds.lexicon import negation_words

# Bare strings are split at spaces, and punctuation and emoji are peeled off both ends. That keeps links,
# mentions and numbers whole, and is many times faster than making a Doc.
_PEELED = r""".,;:!?"'()\[\]{}«»“”„‘’…*–—\-\u200d\ufe0f\u2600-\u27bf\U0001f000-\U0001faff"""
_TOKEN = re.compile(rf"([^\s{_PEELED}]++(?:[{_PEELED}]++[^\s{_PEELED}]++)*+|[{_PEELED}]++|\s++)( ?)")


class Note(NamedTuple):
    """How a token differs from the one in the source that it stems from."""

    kind: EditType
    extra: bool = False  # it has no place of its own in the parse, and hangs on that token
    lemma: str = ""
    pos: str = ""


class Entity(NamedTuple):
    start: int
    end: int
    label: str


class Tokens:
    """The words of a text, and the way back from each to its annotation.

    `words[i] + spaces[i]`, joined, is the text. A space is " " or ""; other whitespace is a word, as in
    spaCy. `origins[i]` is the token of `source` that word `i` stems from, and `notes[i]` is None if it is
    untouched.
    """

    __slots__ = ("cats", "notes", "origins", "source", "spaces", "words")

    def __init__(
        self,
        source: Original,
        words: list[str],
        spaces: list[str],
        origins: Sequence[int],
        notes: list[Note | None],
        cats: dict[str, float],
    ) -> None:
        self.source = source
        self.words = words
        self.spaces = spaces
        self.origins = origins
        self.notes = notes
        self.cats = cats

    @classmethod
    def from_doc(cls, nlp: Language, doc: Doc, example: Example | None = None) -> "Tokens":
        source = Original.from_doc(nlp, doc, example)
        return cls(source, source.words, source.spaces, range(len(doc)), [None] * len(doc), doc.cats)

    @classmethod
    def from_text(cls, nlp: Language, text: str, cats: dict[str, float] | None = None) -> "Tokens":
        words, spaces = split_text(text)
        source = Original(nlp, words, spaces)
        return cls(source, words, spaces, range(len(words)), [None] * len(words), cats or {})

    def __len__(self) -> int:
        return len(self.words)

    @property
    def lang(self) -> str:
        return self.source.nlp.lang or "xx"

    @property
    def text(self) -> str:
        return "".join(map(add, self.words, self.spaces))

    @property
    def labels(self) -> list[str]:
        """The categories that the text has."""
        return [label for label, score in self.cats.items() if score >= 0.5]

    def text_of(self, start: int, end: int) -> str:
        """Return the text of the tokens from `start` up to `end`, without the last one's space."""
        return (
            "".join(map(add, self.words[start : end - 1], self.spaces[start : end - 1])) + self.words[end - 1]
        )

    def is_word(self, i: int) -> bool:
        """Say whether token `i` is a word, and no link, mention, hashtag, number, emoji or punctuation."""
        return is_word(self.words[i]) and (self.spaces[i - 1] == " " or not self.is_tag(i))

    def is_negation(self, i: int) -> bool:
        """Say whether token `i` is a negation such as "ikke", or was one before an earlier step."""
        negations = negation_words(self.lang)
        return self.words[i].lower() in negations or (
            self.notes[i] is not None and self.source.words[self.origins[i]].lower() in negations
        )

    def is_tag(self, i: int) -> bool:
        """Say whether token `i` is the rest of a hashtag, a mention or a placeholder such as [LINK]."""
        if not i or self.spaces[i - 1]:
            return False
        return self.words[i - 1] in ("#", "@") or (self.words[i - 1] == "[" and self.words[i].isupper())

    def cover(self, i: int) -> tuple[int, ...]:
        """Return a number for each entity or span that holds token `i`."""
        source, note = self.source, self.notes[i]
        if source.doc is None or (note and note.kind is INSERT):
            return ()
        return source.cover[self.origins[i]]

    def in_span(self, i: int) -> bool:
        """Say whether token `i` is part of an entity, or of a span in a span group."""
        return bool(self.cover(i))

    def entities(self) -> list[Entity]:
        doc, array = self.source.doc, self.source.array
        if doc is None:
            return []
        found: list[Entity] = []
        previous = -1
        cover = self.source.cover
        for i in [i for i, origin in enumerate(self.origins) if cover[origin] and self.cover(i)]:
            first = cover[self.origins[i]][0]
            if first >= 0 and first == previous:
                found[-1] = Entity(found[-1].start, i + 1, found[-1].label)
            elif first >= 0 and (label := array.item(first, columns.ENT_TYPE)):
                found.append(Entity(i, i + 1, doc.vocab.strings[label]))
                previous = first
        return found

    def sentences(self) -> list[range]:
        """Return the positions of each sentence. A text with no marked starts is one sentence."""
        numbers = self.source.sentences
        found, start = [], 0
        for _, members in groupby([numbers[origin] for origin in self.origins]):
            found.append(range(start, start := start + len(list(members))))
        return found

    def pos(self, tagger: str | None = None) -> Sequence[str]:
        """Return each token's part of speech: the Doc's own, or else that from the pipeline `tagger`."""
        return [
            note.pos if note and note.kind is INSERT else pos
            for pos, note in zip(self._carried(0, tagger), self.notes, strict=True)
        ]

    def morphs(self, tagger: str | None = None) -> Sequence[str]:
        """Return each token's morphology, as in `Gender=Com|Number=Sing`."""
        return [
            "" if note and note.kind in (INSERT, RENAME) else morph
            for morph, note in zip(self._carried(1, tagger), self.notes, strict=True)
        ]

    def lemmas(self, tagger: str | None = None) -> Sequence[str]:
        """Return each token's lemma, which is "" for a new word whose edit gave none."""
        return [
            note.lemma if note and (note.extra or note.kind is not RESPELL) else lemma
            for lemma, note in zip(self._carried(2, tagger), self.notes, strict=True)
        ]

    def _carried(self, field: int, tagger: str | None) -> Iterable[str]:
        return map(self.source.tags(field, tagger).__getitem__, self.origins)


def tag_ahead(texts: Iterable[Tokens], tagger: str | None = None, *, pos_only: bool = False) -> None:
    """Tag many texts in batches, so that `pos`, `morphs` and `lemmas` find their answers ready."""
    columns.tag_ahead((tokens.source for tokens in texts), tagger, (0,) if pos_only else (0, 1, 2))


def split_text(text: str) -> tuple[list[str], list[str]]:
    """Return a string's words, and the space after each."""
    parts = _TOKEN.split(text)
    return parts[1::3], parts[2::3]


def is_word(text: str) -> bool:
    return text.isalpha() or _is_compound(text)


@lru_cache(maxsize=2**14)
def _is_compound(word: str) -> bool:
    """Say whether a word is letters with combining marks, or with hyphens or apostrophes between them."""
    return all(
        part[:1].isalpha() and all(unicodedata.category(char)[0] in "LM" for char in part)
        for part in re.split(r"['’-]", word)
    )
