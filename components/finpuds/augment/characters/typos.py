"""Typing errors. `level` is the chance for each letter of an ordinary word."""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import accumulate

from spacy.language import Language
from spacy.util import registry

from finpuds.augment.characters import keyboards
from finpuds.augment.engine.base import Augmenter, Editor, RandomStream
from finpuds.augment.engine.edits import Edit, respell
from finpuds.augment.engine.tokens import Tokens, is_word, split_text
from finpuds.errors import FinpudsError

# A typo takes a word's letters, an index, the word and the language. It changes the letters in place,
# and may leave a cell empty or put two letters in it.
Typo = Callable[[list[str], int, str, str, RandomStream], None]

_MOST_OWED = 8
_REACH = 32  # letters that a typo looks at, however long the word


@registry.augmenters("finpuds.char_delete.v1")
def char_delete(*, level: float = 0.01, seed: int = 0, entities: bool = True) -> Augmenter:
    """Leave out letters, but never a word's last."""

    def typo(letters: list[str], at: int, word: str, lang: str, rng: RandomStream) -> None:
        more_follow = at < len(word) - 1 and word[-1].isalpha()
        if more_follow or letters.count("") < len(letters) - 1:
            letters[at] = ""

    return Typos(typo, level, seed, entities)


@registry.augmenters("finpuds.char_insert.v1")
def char_insert(
    *, level: float = 0.01, seed: int = 0, entities: bool = True, alphabet: str | None = None
) -> Augmenter:
    """Add a letter of the alphabet after a letter."""

    def typo(letters: list[str], at: int, word: str, lang: str, rng: RandomStream) -> None:
        letter = rng.pick(alphabet or _alphabet(lang, word))
        letters[at] += letter.upper() if word[at].isupper() and word[-1].isupper() else letter

    return Typos(typo, level, seed, entities)


@registry.augmenters("finpuds.char_replace.v1")
def char_replace(
    *, level: float = 0.01, seed: int = 0, entities: bool = True, alphabet: str | None = None
) -> Augmenter:
    """Put another letter of the alphabet for a letter."""

    def typo(letters: list[str], at: int, word: str, lang: str, rng: RandomStream) -> None:
        _overtype(letters, at, (alphabet or _alphabet(lang, word)).replace(letters[at].lower(), ""), rng)

    return Typos(typo, level, seed, entities)


@registry.augmenters("finpuds.char_swap.v1")
def char_swap(*, level: float = 0.01, seed: int = 0, entities: bool = True) -> Augmenter:
    """Let two different letters side by side change places. No letter moves twice."""

    def typo(letters: list[str], at: int, word: str, lang: str, rng: RandomStream) -> None:
        # Where this letter cannot move, another pair in the word does, or one in a later word, so that
        # the rate holds.
        rng.owed = min(rng.owed + 1, _MOST_OWED)
        pairs = len(word) - 1
        for step in range(min(pairs, _REACH)):
            i = (at + step) % pairs
            first, second = letters[i], letters[i + 1]
            if first != second and first == word[i] and second == word[i + 1] and (first + second).isalpha():
                letters[i], letters[i + 1] = second, first
                rng.owed -= 1
                if not rng.owed:
                    return

    return Typos(typo, level, seed, entities)


@registry.augmenters("finpuds.keyboard.v1")
def keyboard(
    *, level: float = 0.01, seed: int = 0, entities: bool = True, layout: str | list[str] | None = None
) -> Augmenter:
    """Hit a key next to the right one. `layout` is a language or three rows of keys."""
    given = None if layout is None else _neighbours(layout)

    def typo(letters: list[str], at: int, word: str, lang: str, rng: RandomStream) -> None:
        _overtype(letters, at, (given or _neighbours_of(lang)).get(letters[at].lower(), ""), rng)

    return Typos(typo, level, seed, entities)


def _neighbours(layout: str | list[str]) -> dict[str, str]:
    rows = keyboards.layouts().get(layout, ()) if isinstance(layout, str) else tuple(map(str.lower, layout))
    if len(rows) != 3:
        raise FinpudsError(
            f"there is no keyboard layout {layout!r}; set `layout` to a list of three rows of keys, "
            f"or to one of: {', '.join(sorted(keyboards.layouts()))}"
        )
    return keyboards.neighbours(rows)


_neighbours_of = cache(_neighbours)


def _alphabet(lang: str, word: str) -> str:
    """Return the language's letters, or for a language that we know none of, the word's own."""
    return keyboards.alphabet_of(lang) or "".join(filter(str.isalpha, word[:_REACH].lower()))


def _overtype(letters: list[str], at: int, choices: str, rng: RandomStream) -> None:
    if choices:
        letter = rng.pick(choices)
        letters[at] = letter.upper() if letters[at].isupper() else letter


class Typos(Editor):
    def __init__(self, typo: Typo, level: float, seed: int, entities: bool) -> None:
        super().__init__(self._propose_typos, level=level, seed=seed, name=typo.__qualname__)
        self._typo, self._entities = typo, entities

    def _propose_typos(self, tokens: Tokens, rng: RandomStream) -> list[Edit]:
        words = tokens.words
        hits = rng.hits(len("".join(words)), self._level)
        if not hits:
            return []
        ends = list(accumulate(map(len, words)))
        places: dict[int, list[int]] = {}
        for hit in hits:
            i = bisect(ends, hit)
            places.setdefault(i, []).append(hit - ends[i] + len(words[i]))
        return [
            respell(i, self._mistype(words[i], inside, tokens.lang, rng))
            for i, inside in places.items()
            if tokens.is_word(i) and (self._entities or not tokens.in_span(i))
        ]

    def rewrite(self, nlp: Language, texts: Iterable[str]) -> Iterator[str]:
        """Yield each text, and its copy if it gets one, looking only at the words that are hit."""
        level, rng, lang, typo = self._level, self.rng, nlp.lang or "xx", self._typo
        gaps = rng.gaps(level)
        hit = next(gaps)
        for text in texts:
            yield text
            size, done, parts = len(text), 0, []
            while hit < size:
                if not text[hit].isalpha():
                    hit += 1 + next(gaps)
                    continue
                start, end = text.rfind(" ", 0, hit) + 1, text.find(" ", hit)
                if end < 0:
                    end = size
                word = text[start:end]
                if word.isalpha():
                    letters = list(word)
                    while hit < end:
                        typo(letters, hit - start, word, lang, rng)
                        hit += 1 + next(gaps)
                else:
                    hits = set()
                    while hit < end:
                        hits.add(hit - start)
                        hit += 1 + next(gaps)
                    letters, at = split_text(word)[0], 0
                    for n, piece in enumerate(letters):
                        if (inside := [k for k in range(len(piece)) if at + k in hits]) and is_word(piece):
                            letters[n] = self._mistype(piece, inside, lang, rng)
                        at += len(piece)
                parts.append(text[done:start])
                parts += letters
                done = end
            hit -= size
            if parts and (copy := "".join(parts) + text[done:]) != text:
                yield copy

    def _mistype(self, word: str, hits: list[int], lang: str, rng: RandomStream) -> str:
        letters = list(word) if word.isalpha() else _letters(word)
        for at in hits:
            if word[at].isalpha():
                self._typo(letters, at, word, lang, rng)
        return "".join(letters)


def _letters(word: str) -> list[str]:
    """Return a cell for each character, with combining marks moved into their letter's cell."""
    letters = list(word)
    for i in range(len(word) - 1, 0, -1):
        if not word[i].isalpha() and word[i] not in "'’-":
            letters[i - 1 : i + 1] = letters[i - 1] + letters[i], ""
    return letters
