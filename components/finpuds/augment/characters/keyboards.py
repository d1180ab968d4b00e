"""Keyboard layouts, which also give each language's alphabet."""

from collections.abc import Sequence
from functools import cache

from finpuds.augment.engine.tables import DATA, read_rows

_STAGGER = (0.0, 0.25, 0.75)  # how far each row of letters is shifted to the right, in keys


@cache
def layouts() -> dict[str, tuple[str, ...]]:
    """Return the rows of keys for each language that has a shipped layout."""
    return {lang: tuple(rows) for langs, *rows in read_rows(DATA / "keyboards.tsv") for lang in langs.split()}


@cache
def alphabet_of(lang: str) -> str:
    """Return the letters on the language's keyboard, or "" if it has no shipped layout."""
    return "".join(filter(str.isalpha, "".join(layouts().get(lang, ()))))


@cache
def neighbours(rows: Sequence[str]) -> dict[str, str]:
    """Return the letters on the keys that touch each letter's key."""
    keys = [
        (letter, y, x + shift)
        for y, (row, shift) in enumerate(zip(rows, _STAGGER, strict=True))
        for x, letter in enumerate(row)
        if letter.isalpha()
    ]
    return {
        letter: "".join(
            other for other, y2, x2 in keys if other != letter and max(abs(y - y2), abs(x - x2)) <= 1
        )
        for letter, y, x in keys
    }
