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

_SHIPPED_TABLES = ("aeoeaa", "ocr")


@registry.augmenters("finpuds.char_table.v1")
def char_table(
    *, level: float = 0.1, seed: int = 0, entities: bool = True, table: Table = "aeoeaa"
) -> Augmenter:
    """Replace characters, or runs of them, by a table. `level` is the chance for each match.

    A table with no capitals among its keys also matches capitals, and keeps the word's casing.
    """
    given = load_table(DATA / f"chars_{table}.tsv" if table in _SHIPPED_TABLES else table)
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
            if not pattern.search(word):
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
    """Make the language's common spelling mistakes. `level` is the chance for each word that has one."""
    given = None if rules is None else _speller(rules)

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        mistakes = given or _shipped_speller(tokens.lang)
        words = tokens.words
        for i in rng.hits(len(words), level):
            if (found := mistakes(words[i].lower())) and tokens.is_word(i) and not tokens.in_span(i):
                before = words[i - 1].lower() if i else ""
                if fitting := [wrong for wrong, context in found if context.fullmatch(before)]:
                    yield respell(i, match_case(rng.pick(fitting), words[i]))

    return Editor(propose, level=level, seed=seed)


Speller = Callable[[str], list[tuple[str, re.Pattern[str]]]]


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
