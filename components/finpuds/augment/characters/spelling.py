"""Other ways to spell the same word: by a table of characters, or as people misspell it."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from spacy.util import registry

from finpuds.augment.characters.casing import match_case
from finpuds.augment.engine.base import Augmenter, Editor, RandomStream
from finpuds.augment.engine.edits import Edit, respell
from finpuds.augment.engine.tables import DATA, Table, load_table, read_rows
from finpuds.augment.engine.tokens import Tokens
from finpuds.errors import FinpudsError, input_error

# From a word to its other spellings, each with a pattern for the word that must stand before it.
Speller = Callable[[str], list[tuple[str, re.Pattern[str]]]]

_LETTER_TABLES: dict[str, Table] = {
    "aeoeaa": {"æ": "ae", "ø": "oe", "å": "aa"},
    "aeoa": {"æ": "ae", "ø": "o", "å": "a"},
    "dropped": dict.fromkeys("æøå", ""),
    "ocr": str(DATA / "chars_ocr.tsv"),
}


@registry.augmenters("finpuds.char_table.v1")
def char_table(
    *,
    level: float = 0.1,
    seed: int = 0,
    entities: bool = True,
    negations: bool = True,
    table: Table = "aeoeaa",
) -> Augmenter:
    """Replace characters, or runs of them, by a table.

    Args:
        level: The chance for each match.
        seed: Seeds the random stream.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.
        table: "aeoeaa", "aeoa", "dropped", "ocr", a file or a mapping. One with no capitals among its keys
            also matches capitals, and keeps the word's casing.

    >>> char_table(level=1.0, table="aeoa").sample("Vi læser på Ærø")
    ['Vi laeser pa Aero']
    """
    given = load_table(_LETTER_TABLES.get(table, table) if isinstance(table, str) else table)
    entries = {unicodedata.normalize(form, key): given[key] for key in given for form in ("NFC", "NFD")}
    caseless = all(key == key.lower() for key in entries)
    capitals = {
        form: entries[key]
        for key in entries
        for form in (key.upper(), key.capitalize())
        if caseless and form != key
    }
    entries |= capitals
    keys = "|".join(map(re.escape, sorted(entries, key=len, reverse=True)))
    pattern = re.compile(f"({keys})(?![\u0300-\u036f])")

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        for i, word in enumerate(tokens.words):
            if not pattern.search(word) or (not negations and tokens.is_negation(i)):
                continue
            parts = pattern.split(word)
            hits = rng.hits(len(parts) // 2, level)
            if hits and (tokens.is_word(i) or len(word) == 1) and (entities or not tokens.in_span(i)):
                for hit in hits:
                    key = parts[2 * hit + 1]
                    new = rng.pick(entries[key])
                    if key in capitals:
                        new = new.upper() if len(word) > 1 and word.isupper() else new.capitalize()
                    parts[2 * hit + 1] = new
                yield respell(i, "".join(parts))

    return Editor(propose, level=level, seed=seed)


@registry.augmenters("finpuds.misspell.v1")
def misspell(*, level: float = 0.3, seed: int = 0, rules: str | None = None) -> Augmenter:
    """Make the language's common spelling mistakes, outside entities.

    Args:
        level: The chance for each word that has a known mistake.
        seed: Seeds the random stream.
        rules: A file of rules like data/misspellings_da.tsv, which is the default for Danish.

    >>> misspell(level=1.0).sample("Hun kører desværre")
    ['Hun køre desvære']
    """
    given = None if rules is None else _speller(rules)
    return _respelling("misspell", lambda lang: given or _shipped_speller(lang), level, seed)


@registry.augmenters("finpuds.chat_spelling.v1")
def chat_spelling(*, level: float = 0.3, seed: int = 0) -> Augmenter:
    """Clip and stretch words as people do in chat.

    It knows Danish and English, and leaves other languages alone.

    Args:
        level: The chance for each word that has such a spelling.
        seed: Seeds the random stream.

    >>> chat_spelling(level=1.0).sample("Hvad kan du ikke lide?")
    ['Hva ka du ikke lide?']
    """
    return _respelling("chat_spelling", _chat_speller, level, seed)


def _respelling(name: str, speller: Callable[[str], Speller], level: float, seed: int) -> Augmenter:
    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        mistakes = speller(tokens.lang)
        words = tokens.words
        for i in rng.hits(len(words), level):
            if (found := mistakes(words[i].lower())) and tokens.is_word(i) and not tokens.in_span(i):
                before = words[i - 1].lower() if i else ""
                if fitting := [wrong for wrong, context in found if context.fullmatch(before)]:
                    yield respell(i, match_case(rng.pick(fitting), words[i]))

    return Editor(propose, level=level, seed=seed, name=name)


@cache
def _chat_speller(lang: str) -> Speller:
    path = DATA / f"chat_{lang}.tsv"
    return _speller(str(path)) if path.is_file() else lambda word: []


@cache
def _shipped_speller(lang: str) -> Speller:
    path = DATA / f"misspellings_{lang}.tsv"
    if not path.is_file():
        raise FinpudsError(f'no misspellings are shipped for the language "{lang}"; set `rules` to a file')
    return _speller(str(path))


def _speller(path: str) -> Speller:
    """Return a function from a word to its misspellings, each with the pattern for the word before."""
    rules = []
    for word, wrong, *context in read_rows(path, columns=2):
        try:
            rules.append((re.compile(word), wrong, re.compile(context[0] if context else "(?s).*")))
            rules[-1][0].sub(wrong, "")
        except re.error as error:
            raise input_error(path, None, f'the rule for "{word}" is not valid: {error}') from None

    @lru_cache(maxsize=2**16)
    def mistakes(word: str) -> list[tuple[str, re.Pattern[str]]]:
        return [
            (match.expand(wrong), context)
            for rule, wrong, context in rules
            if (match := rule.fullmatch(word))
        ]

    return mistakes
