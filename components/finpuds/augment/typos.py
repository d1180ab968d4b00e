"""Typing errors. `level` is the chance for each letter of an ordinary word."""

from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import accumulate

from spacy.util import registry

from finpuds.augment import keyboards
from finpuds.augment.base import Augmenter, Dice, Editor
from finpuds.augment.edits import Edit, respell
from finpuds.augment.tokens import Tokens
from finpuds.errors import FinpudsError

# A slip changes a word's letters in place, at an index. It may leave a cell empty or put two letters in it.
Slip = Callable[[list[str], int, str, Tokens, Dice], None]


@registry.augmenters("finpuds.char_delete.v1")
def char_delete(*, level: float = 0.01, seed: int = 0, entities: bool = True) -> Augmenter:
    """Leave out letters, but never a word's last."""

    def slip(letters: list[str], at: int, word: str, tokens: Tokens, dice: Dice) -> None:
        if letters.count("") < len(letters) - 1:
            letters[at] = ""

    return _typist(slip, level, seed, entities)


@registry.augmenters("finpuds.char_insert.v1")
def char_insert(
    *, level: float = 0.01, seed: int = 0, entities: bool = True, alphabet: str | None = None
) -> Augmenter:
    """Add a letter of the alphabet after a letter."""

    def slip(letters: list[str], at: int, word: str, tokens: Tokens, dice: Dice) -> None:
        letter = dice.pick(alphabet or _alphabet(tokens))
        letters[at] += letter.upper() if word.isupper() else letter

    return _typist(slip, level, seed, entities)


@registry.augmenters("finpuds.char_replace.v1")
def char_replace(
    *, level: float = 0.01, seed: int = 0, entities: bool = True, alphabet: str | None = None
) -> Augmenter:
    """Put another letter of the alphabet for a letter."""

    def slip(letters: list[str], at: int, word: str, tokens: Tokens, dice: Dice) -> None:
        _overtype(letters, at, (alphabet or _alphabet(tokens)).replace(letters[at].lower(), ""), dice)

    return _typist(slip, level, seed, entities)


@registry.augmenters("finpuds.char_swap.v1")
def char_swap(*, level: float = 0.01, seed: int = 0, entities: bool = True) -> Augmenter:
    """Let two different letters side by side change places. No letter moves twice."""

    def slip(letters: list[str], at: int, word: str, tokens: Tokens, dice: Dice) -> None:
        # Where this letter cannot move, another pair in the word does, so that the rate holds.
        pairs = len(word) - 1
        for step in range(pairs):
            i = (at + step) % pairs
            first, second = letters[i], letters[i + 1]
            if first != second and first == word[i] and second == word[i + 1] and (first + second).isalpha():
                letters[i], letters[i + 1] = second, first
                return

    return _typist(slip, level, seed, entities)


@registry.augmenters("finpuds.keyboard.v1")
def keyboard(
    *, level: float = 0.01, seed: int = 0, entities: bool = True, layout: str | list[str] | None = None
) -> Augmenter:
    """Hit a key next to the right one. `layout` is a language or three rows of keys; by default the text's."""
    given = None if layout is None else _neighbours(layout)

    def slip(letters: list[str], at: int, word: str, tokens: Tokens, dice: Dice) -> None:
        _overtype(letters, at, (given or _neighbours(tokens.lang)).get(letters[at].lower(), ""), dice)

    return _typist(slip, level, seed, entities)


def _neighbours(layout: str | list[str]) -> dict[str, str]:
    rows = keyboards.layouts().get(layout, ()) if isinstance(layout, str) else tuple(map(str.lower, layout))
    if len(rows) != 3:
        raise FinpudsError(
            f"there is no keyboard layout {layout!r}; set `layout` to a list of three rows of keys, "
            f"or to one of: {', '.join(sorted(keyboards.layouts()))}"
        )
    return keyboards.neighbours(rows)


def _alphabet(tokens: Tokens) -> str:
    """Return the language's letters, or for a language that we know none of, the text's own."""
    return keyboards.alphabet_of(tokens.lang) or tokens.source.letters


def _overtype(letters: list[str], at: int, choices: str, dice: Dice) -> None:
    if choices:
        letter = dice.pick(choices)
        letters[at] = letter.upper() if letters[at].isupper() else letter


def _typist(slip: Slip, level: float, seed: int, entities: bool) -> Augmenter:
    def propose(tokens: Tokens, dice: Dice) -> Iterator[Edit]:
        words = tokens.words
        ends = list(accumulate(map(len, words)))
        places: dict[int, list[int]] = {}
        for hit in dice.hits(ends[-1], level):
            places.setdefault(bisect(ends, hit), []).append(hit)
        for i, hits in places.items():
            if tokens.is_word(i) and (entities or not tokens.in_span(i)):
                word = words[i]
                letters = list(word) if word.isalpha() else _letters(word)
                for hit in hits:
                    at = hit - ends[i] + len(word)
                    if word[at].isalpha():
                        slip(letters, at, word, tokens, dice)
                yield respell(i, "".join(letters))

    return Editor(propose, level=level, seed=seed, name=slip.__qualname__)


def _letters(word: str) -> list[str]:
    """Return a cell for each character, with combining marks moved into their letter's cell."""
    letters = list(word)
    for i in range(len(word) - 1, 0, -1):
        if not word[i].isalpha() and word[i] not in "'’-":
            letters[i - 1 : i + 1] = letters[i - 1] + letters[i], ""
    return letters
