"""Asking the language's tokenizer how it would read a few edited words, without tokenising the whole text."""

from collections.abc import Callable
from functools import lru_cache

from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

_REACH = 16  # tokens to either side; text with no spaces would else be read whole for every edit


class Splitter:
    def __init__(self, tokenizer: Callable[[str], Doc]) -> None:
        # spaCy's rule-based tokenizer splits a run of letters only if it is listed as an exception.
        self._exceptions = frozenset(tokenizer.rules or ()) if isinstance(tokenizer, Tokenizer) else None
        self._split = lru_cache(maxsize=2**16)(lambda text: [token.text for token in tokenizer(text)])

    def are_plain(self, words: list[str]) -> bool:
        """Say whether each of these words is sure to be one token when it stands between spaces."""
        return (
            self._exceptions is not None and "".join(words).isalpha() and self._exceptions.isdisjoint(words)
        )

    def compare(
        self, words: list[str], spaces: list[str], start: int, end: int
    ) -> dict[int, list[str]] | None:
        """Tokenise from the last whitespace before `start` to the first after `end`.

        Return the pieces of each word that the tokenizer splits further, or None if it joins any two.
        """
        first, last = max(start - _REACH, 0), min(end + _REACH, len(words))
        while start > first and not spaces[start - 1] and not words[start - 1].isspace():
            start -= 1
        finer: dict[int, list[str]] = {}
        while start < end:
            stop = start + 1
            if not words[start].isspace():
                while stop < last and not spaces[stop - 1] and not words[stop].isspace():
                    stop += 1
            if stop - start > 1 or not self.are_plain(words[start:stop]):
                pieces = iter(self._split("".join(words[start:stop])))
                for i in range(start, stop):
                    taken: list[str] = []
                    left = len(words[i])
                    while left > 0 and (piece := next(pieces, "")):
                        taken.append(piece)
                        left -= len(piece)
                    if left:
                        return None
                    if len(taken) > 1:
                        finer[i] = taken
            start = stop
        return finer


get_splitter = lru_cache(maxsize=4)(Splitter)
