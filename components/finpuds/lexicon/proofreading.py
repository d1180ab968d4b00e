"""Guessing what a mistyped word should have been, from how common words are and how typos come about."""

import json
import math
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache, cached_property, lru_cache, partial
from typing import Any, Self

import numpy as np
import regex

from finpuds.lexicon.inflection import load_inflector
from finpuds.lexicon.wordlists import word_lists

# How carelessly a text may be typed, as the chance of a typo per letter, and how common such texts are.
RATES = np.array([0.002, 0.02, 0.05, 0.1])
RATE_PRIORS = np.log([0.9, 0.04, 0.03, 0.03])
TYPO_KINDS = 4  # a letter is dropped, added, replaced or swapped
LETTERS = 29
LONGEST_WORD = 30
TWO_TYPOS_FROM = 5  # letters; a shorter word is too near to too many
UNLISTED_NAMES = 0.5  # of the capitalised words inside a sentence
LISTED_NAMES = 0.05  # how often a listed word is capitalised there
RARE_FORM = 2e-8  # the frequency of an inflection that is too rare for the list
NEGATED = 0.01  # the frequency of "uklog" beside that of "klog"
CONTEXT = 3  # letters, in the model of spelling

# What people type on a keyboard that lacks the language's own letters, and how common such texts are.
_DANISH = {"aa": "å", "ae": "æ", "oe": "ø"}  # in this order, since "aaen" is "åen"
DIGRAPHS = {
    "da": _DANISH,
    "nb": _DANISH,
    "sv": {"aa": "å", "ae": "ä", "oe": "ö"},
    "de": {"ae": "ä", "oe": "ö", "ue": "ü"},
}
FOREIGN_KEYBOARDS = 0.01

# Not part of a contraction, link, mention, hashtag, number or placeholder such as [LINK].
_WORD = regex.compile(r"(?<![\w@#/.\[]|\w['’´`])(\p{L}++)(?![\w/@]|[.'’´`]\p{L})")
_SENTENCE_ENDS = tuple('.!?:"')


@dataclass(frozen=True)
class Proofreader:
    """Mends typos from word lists. It can be saved with them, and then reads alike wherever it is loaded.

    With no `frequencies`, it changes nothing.

    >>> load_proofreader("da").text("Vi skal paa ferie i naeste uge")
    'Vi skal på ferie i næste uge'
    """

    lang: str
    frequencies: Mapping[str, float] = field(default_factory=dict)
    common: Sequence[str] = ()  # the words that a typo may be mended to, shortest first
    rare_forms: Sequence[str] = ()  # inflections that have no frequency
    negations: Sequence[str] = ()
    negating_prefixes: Sequence[str] = ()

    def text(self, text: str) -> str:
        """Return the text with its typos mended."""
        return "".join(self.words(_WORD.split(text)))

    def words(self, words: Sequence[str]) -> list[str]:
        """Return the words of one text with their typos mended.

        The more of its words look mistyped, the less evidence it takes to change another.
        """
        if not self.frequencies:
            return list(words)
        speller = self._speller
        words = speller.with_own_letters(words)
        readings, fit, opens = {}, RATE_PRIORS, True
        for i, word in enumerate(words):
            if word.isalpha() and len(word) <= LONGEST_WORD:
                chances, readings[i] = speller.read(word, word[0].isupper() and not opens)
                fit = fit + chances
            opens = opens if word.isspace() or not word else word.rstrip().endswith(_SENTENCE_ENDS)
        rate = int(fit.argmax())
        return [readings[i][rate] if i in readings else word for i, word in enumerate(words)]

    def to_bytes(self) -> bytes:
        return zlib.compress(json.dumps(self.__getstate__(), ensure_ascii=False).encode(), level=3)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**json.loads(zlib.decompress(data)))

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def _speller(self) -> "_Speller":
        return _Speller(self)


@cache
def load_proofreader(lang: str) -> Proofreader:
    """Return a proofreader with wordfreq's lists. For other scripts than Latin it changes nothing."""
    import wordfreq
    from wordfreq.language_info import get_language_info

    if lang not in wordfreq.available_languages("small") or get_language_info(lang)["script"] != "Latn":
        return Proofreader(lang)
    frequencies, lists = wordfreq.get_frequency_dict(lang, "best"), word_lists(lang)
    return Proofreader(
        lang,
        frequencies,
        common=sorted(filter(str.isalpha, wordfreq.get_frequency_dict(lang, "small")), key=len),
        rare_forms=[form for form in load_inflector(lang).lemmas if form not in frequencies],
        negations=sorted(lists.negations),
        negating_prefixes=list(lists.negating_prefixes),
    )


class _Speller:
    """A noisy-channel model of single words, with the tables that make it quick."""

    def __init__(self, lists: Proofreader) -> None:
        from wordfreq.preprocess import preprocess_text

        self.as_listed = partial(preprocess_text, language=lists.lang)  # type: ignore[arg-type]
        self.lists = lists
        self.digraphs = DIGRAPHS.get(lists.lang, {})
        self.frequencies = lists.frequencies
        self.unlisted = 1 - sum(self.frequencies.values())
        self.forms = frozenset(lists.rare_forms)
        self.common = np.array(lists.common, dtype=object)
        self.lengths = np.array([len(word) for word in lists.common])
        self.letters = np.array([_letter_bits(word) for word in lists.common], dtype="uint64")
        self.spelling = _Spelling(lists.common)
        self.read = lru_cache(maxsize=2**18)(self._read)

    def with_own_letters(self, words: Sequence[str]) -> Sequence[str]:
        """Return "på" for "paa", if the text as a whole seems to be typed without such letters."""
        text = " ".join(words).lower()
        if any(letter in text for letter in self.digraphs.values()):
            return words
        odds, restored = FOREIGN_KEYBOARDS, list(words)
        for i, word in enumerate(words):
            typed = meant = word.lower()
            for digraph, letter in self.digraphs.items():
                meant = meant.replace(digraph, letter)
            if meant != typed and word.isalpha() and len(word) <= LONGEST_WORD:
                ratio = self._as_typed(self.as_listed(meant), False) / self._as_typed(typed, False)
                odds *= 1 + ratio
                restored[i] = _cased_like(meant, word) if ratio > 1 else word
        return restored if odds > 1 else words

    def _read(self, word: str, is_name: bool) -> tuple[np.ndarray, list[str]]:
        """Return, for each of `RATES`, the log chance of seeing this word, and what was most likely meant."""
        typed = self.as_listed(word)
        meant, priors, typos = [word], [self._as_typed(typed, is_name)], [0]
        for other, distance in [] if typed in self.lists.negations else self._near(typed):
            added = (Counter(typed) - Counter(other)).total()
            prior = self.frequencies[other] * (LISTED_NAMES if is_name else 1)
            meant.append(other)
            priors.append(prior / TYPO_KINDS**distance / LETTERS**added)
            typos.append(distance)
        wrong = np.array(typos)[:, None]
        right = np.array([len(other) for other in meant])[:, None] - wrong
        chances = np.array(priors)[:, None] * RATES**wrong * (1 - RATES) ** right
        best = [_cased_like(meant[i], word) if i else word for i in chances.argmax(axis=0)]
        if is_name or (word.isupper() and len(word) < TWO_TYPOS_FROM):
            # An odd name or acronym is no sign of carelessness, and is mended only where there are others.
            return np.zeros(len(RATES)), [word, *best[1:]]
        return np.log(chances.sum(axis=0)), best

    def _as_typed(self, word: str, is_name: bool) -> float:
        """Return the chance that somebody means this very word."""
        stems = {word.removeprefix(prefix) for prefix in self.lists.negating_prefixes} - {word}
        return (
            self.frequencies.get(word, RARE_FORM if word in self.forms else 0)
            + NEGATED * sum(self.frequencies.get(stem, 0) for stem in stems if len(stem) > 2)
            + (UNLISTED_NAMES if is_name else self.unlisted) * self.spelling.chance(word)
        )

    def _near(self, word: str) -> list[tuple[str, int]]:
        from rapidfuzz import distance, process

        most = 2 if len(word) >= TWO_TYPOS_FROM and word not in self.frequencies else 1
        alike = slice(*self.lengths.searchsorted([len(word) - most, len(word) + most + 1]))
        own, theirs = np.uint64(_letter_bits(word)), self.letters[alike]
        # A typo brings at most one new letter and takes one away, which rules out nearly all words at once.
        possible = np.maximum(np.bitwise_count(own & ~theirs), np.bitwise_count(theirs & ~own)) <= most
        found = process.extract(
            word, self.common[alike][possible], scorer=distance.OSA.distance, score_cutoff=most, limit=None
        )
        return [(other, int(typos)) for other, typos, _ in found if typos]


class _Spelling:
    """How much a string looks like a word of the language: letter n-grams with Witten-Bell smoothing."""

    def __init__(self, words: Iterable[str]) -> None:
        self.grams: Counter[str] = Counter()
        for gram, count in Counter(gram for word in words for gram in _grams(word)).items():
            self.grams.update({gram[start:]: count for start in range(len(gram))})
        self.kinds = Counter(gram[:-1] for gram in self.grams)
        self.contexts: Counter[str] = Counter()
        for gram, count in self.grams.items():
            self.contexts[gram[:-1]] += count

    def chance(self, word: str) -> float:
        return math.prod(map(self._last_letter, _grams(word)))

    def _last_letter(self, gram: str) -> float:
        shorter = self._last_letter(gram[1:]) if len(gram) > 1 else 1 / LETTERS
        kinds = self.kinds[gram[:-1]]
        return (self.grams[gram] + kinds * shorter) / (self.contexts[gram[:-1]] + kinds) if kinds else shorter


def _grams(word: str) -> list[str]:
    padded = f"{'^' * CONTEXT}{word}$"
    return [padded[i : i + CONTEXT + 1] for i in range(len(word) + 1)]


def _letter_bits(word: str) -> int:
    return sum({1 << ord(letter) % 63 for letter in word})


def _cased_like(word: str, typed: str) -> str:
    if len(typed) > 1 and typed.isupper():
        return word.upper()
    return word if typed[:2].islower() else word.title()  # a typo may come before the capital: "aDnmark"
