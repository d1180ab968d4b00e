"""Typing errors. `level` is the chance for each letter of an ordinary word."""

from bisect import bisect
from collections.abc import Callable
from functools import cache
from itertools import accumulate

from spacy.util import registry

from finpuds.augment.characters import keyboards
from finpuds.augment.engine.base import Augmenter, Editor, RandomStream
from finpuds.augment.engine.edits import Edit, respell
from finpuds.augment.engine.tokens import Tokens
from finpuds.errors import FinpudsError
from finpuds.lexicon import negation_words

# A typo takes a word's letters, the index to mistype, the word and the language.
# It changes the letters in place, and may leave a cell empty or put two letters in it.
Typo = Callable[[list[str], int, str, str, RandomStream], None]

_MOST_OWED = 8
_REACH = 32  # letters that a typo looks at, however long the word


@registry.augmenters("finpuds.char_delete.v1")
def char_delete(
    *, level: float = 0.01, seed: int = 0, entities: bool = True, negations: bool = False
) -> Augmenter:
    """Leave out letters, but never the last one that a word has left.

    Args:
        level: The chance for each letter.
        seed: Seeds the random stream.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.

    >>> char_delete(level=0.2).sample("Vi kører på ferie")
    ['Vi køre på fere']
    """

    def typo(letters: list[str], at: int, word: str, lang: str, rng: RandomStream) -> None:
        more_follow = at < len(word) - 1 and word[-1].isalpha()
        if more_follow or letters.count("") < len(letters) - 1:
            letters[at] = ""

    return _typos(typo, level, seed, entities, negations)


@registry.augmenters("finpuds.char_insert.v1")
def char_insert(
    *,
    level: float = 0.01,
    seed: int = 0,
    entities: bool = True,
    negations: bool = False,
    alphabet: str | None = None,
) -> Augmenter:
    """Add a letter of the alphabet after a letter.

    Args:
        level: The chance for each letter.
        seed: Seeds the random stream.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.
        alphabet: The letters to draw from; by default those on the language's keyboard.

    >>> char_insert(level=0.2).sample("Vi kører på ferie")
    ['Vi kørcerq på ferie']
    """

    def typo(letters: list[str], at: int, word: str, lang: str, rng: RandomStream) -> None:
        letter = rng.pick(alphabet or _alphabet(lang, word))
        letters[at] += letter.upper() if word[at].isupper() and word[-1].isupper() else letter

    return _typos(typo, level, seed, entities, negations)


@registry.augmenters("finpuds.char_replace.v1")
def char_replace(
    *,
    level: float = 0.01,
    seed: int = 0,
    entities: bool = True,
    negations: bool = False,
    alphabet: str | None = None,
) -> Augmenter:
    """Put another letter of the alphabet for a letter.

    Args:
        level: The chance for each letter.
        seed: Seeds the random stream.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.
        alphabet: The letters to draw from; by default those on the language's keyboard.

    >>> char_replace(level=0.2).sample("Vi kører på ferie")
    ['Vi kører tå ferie']
    """

    def typo(letters: list[str], at: int, word: str, lang: str, rng: RandomStream) -> None:
        _overtype(letters, at, (alphabet or _alphabet(lang, word)).replace(letters[at].lower(), ""), rng)

    return _typos(typo, level, seed, entities, negations)


@registry.augmenters("finpuds.char_swap.v1")
def char_swap(
    *, level: float = 0.01, seed: int = 0, entities: bool = True, negations: bool = False
) -> Augmenter:
    """Let two different letters side by side change places. No letter moves twice.

    Args:
        level: The chance for each letter.
        seed: Seeds the random stream.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.

    >>> char_swap(level=0.2).sample("Vi kører på ferie")
    ['Vi kørre åp ferie']
    """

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

    return _typos(typo, level, seed, entities, negations)


@registry.augmenters("finpuds.keyboard.v1")
def keyboard(
    *,
    level: float = 0.01,
    seed: int = 0,
    entities: bool = True,
    negations: bool = False,
    layout: str | list[str] | None = None,
) -> Augmenter:
    """Hit a key next to the right one.

    Args:
        level: The chance for each letter.
        seed: Seeds the random stream.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.
        layout: A language, or three rows of keys; by default the text's language, or else English.

    >>> keyboard(level=0.2).sample("Vi kører på ferie")
    ['Vi køeer på ferie']
    """
    given = None if layout is None else _neighbours(layout)

    def typo(letters: list[str], at: int, word: str, lang: str, rng: RandomStream) -> None:
        _overtype(letters, at, (given or _neighbours_of(lang)).get(letters[at].lower(), ""), rng)

    return _typos(typo, level, seed, entities, negations)


def _neighbours(layout: str | list[str]) -> dict[str, str]:
    rows = keyboards.layouts().get(layout, ()) if isinstance(layout, str) else tuple(map(str.lower, layout))
    if len(rows) != 3:
        raise FinpudsError(
            f"there is no keyboard layout {layout!r}; set `layout` to a list of three rows of keys, "
            f"or to one of: {', '.join(sorted(keyboards.layouts()))}"
        )
    return keyboards.neighbours(rows)


@cache
def _neighbours_of(lang: str) -> dict[str, str]:
    return _neighbours(lang if lang in keyboards.layouts() else "en")


def _alphabet(lang: str, word: str) -> str:
    """Return the language's letters, or for a language that we know none of, the word's own."""
    return keyboards.alphabet_of(lang) or "".join(filter(str.isalpha, word[:_REACH].lower()))


def _overtype(letters: list[str], at: int, choices: str, rng: RandomStream) -> None:
    if choices:
        letter = rng.pick(choices)
        letters[at] = letter.upper() if letters[at].isupper() else letter


def _typos(typo: Typo, level: float, seed: int, entities: bool, negations: bool) -> Augmenter:
    def propose(tokens: Tokens, rng: RandomStream) -> list[Edit]:
        words = tokens.words
        hits = rng.hits(len("".join(words)), level)
        if not hits:
            return []
        ends = list(accumulate(map(len, words)))
        places: dict[int, list[int]] = {}
        for hit in hits:
            i = bisect(ends, hit)
            places.setdefault(i, []).append(hit - ends[i] + len(words[i]))
        edits, lang = [], tokens.lang
        spared = () if negations else negation_words(lang)
        for i, inside in places.items():
            if (
                tokens.is_word(i)
                and (entities or not tokens.in_span(i))
                and (word := words[i]).lower() not in spared
            ):
                letters = list(word) if word.isalpha() else _letters(word)
                for at in inside:
                    if word[at].isalpha():
                        typo(letters, at, word, lang, rng)
                # "igen" must no more become "ingen" than the other way round.
                if (new := "".join(letters)).lower() not in spared:
                    edits.append(respell(i, new))
        return edits

    return Editor(propose, level=level, seed=seed, name=typo.__qualname__)


def _letters(word: str) -> list[str]:
    """Return a cell for each character, with combining marks moved into their letter's cell."""
    letters = list(word)
    for i in range(len(word) - 1, 0, -1):
        if not word[i].isalpha() and word[i] not in "'’-":
            letters[i - 1 : i + 1] = letters[i - 1] + letters[i], ""
    return letters
