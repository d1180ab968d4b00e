"""Asking the language's tokenizer how it would read a few edited words, without tokenising the whole text."""

from collections.abc import Callable
from functools import lru_cache

from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc


class Splitter:
    def __init__(self, tokenizer: Callable[[str], Doc]) -> None:
        # spaCy's rule-based tokenizer splits a run of letters only if it is listed as an exception.
        self._exceptions = (tokenizer.rules or {}) if isinstance(tokenizer, Tokenizer) else None
        self._split = lru_cache(maxsize=2**16)(lambda text: [token.text for token in tokenizer(text)])

    def is_plain(self, word: str) -> bool:
        """Say whether a word between spaces is sure to be one token."""
        return self._exceptions is not None and word.isalpha() and word not in self._exceptions

    def compare(
        self, words: list[str], spaces: list[str], start: int, end: int
    ) -> dict[int, list[str]] | None:
        """Tokenise from the last whitespace before `start` to the first after `end`.

        Return the pieces of each word that the tokenizer splits further, or None if it joins any two.
        """
        while start and not spaces[start - 1] and not words[start - 1].isspace():
            start -= 1
        finer: dict[int, list[str]] = {}
        while start < end:
            stop = start + 1
            if not words[start].isspace():
                while stop < len(words) and not spaces[stop - 1] and not words[stop].isspace():
                    stop += 1
            if stop - start > 1 or not self.is_plain(words[start]):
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
