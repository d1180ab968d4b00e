"""Whether one word can stand for another without changing what a text is for or against."""

from functools import cache

import numpy as np

from finpuds.lexicon.neighbours import WordVectors
from finpuds.lexicon.polarity import polarities, polarity
from finpuds.lexicon.wordlists import word_lists

_LARGEST_SHIFT = 0.5  # in estimated polarity, where listed words are -1 or 1
_FEWEST_LISTED = 200  # words with both a vector and a polarity, to estimate that of others from


class Meaning:
    """Judges pairs of lemmas. `vectors` let it estimate the polarity of words that are not listed."""

    def __init__(self, lang: str, vectors: WordVectors | None) -> None:
        self._lang = lang
        self._lists = word_lists(lang)
        self._vectors = vectors
        self._direction = None if vectors is None else _polarity_direction(lang, vectors)
        self._sides = cache(self._find_sides)

    def is_group(self, word: str) -> bool:
        """Say whether a word names a people, a faith or the like."""
        return bool(self._lists.groups.search(word))

    def keeps_polarity(self, old: str, new: str, *, estimate: bool = True) -> bool:
        """Say whether `new` is neither an opposite of `old` nor of another polarity."""
        if np.sign(polarity(old, self._lang)) != np.sign(polarity(new, self._lang)):
            return False
        if self._negates(old, new) or self._negates(new, old):
            return False
        if any(-side in self._sides(new) for side in self._sides(old)):
            return False
        if not estimate or self._vectors is None or self._direction is None:
            return True
        rows = self._vectors.rows
        if old not in rows or new not in rows:
            return True
        first, second = self._vectors.table[[rows[old], rows[new]]] @ self._direction
        return bool(abs(first - second) <= _LARGEST_SHIFT)

    def _negates(self, plain: str, marked: str) -> bool:
        prefixes, suffixes = self._lists.negating_prefixes, self._lists.negating_suffixes
        if any(marked.startswith(prefix + plain[:5]) for prefix in prefixes):
            return True
        return marked.endswith(suffixes) and not plain.endswith(suffixes) and marked[:3] == plain[:3]

    def _find_sides(self, word: str) -> set[int]:
        """Return n where the word is on the left of the nth pair of opposites, and -n on the right."""
        pairs = enumerate(self._lists.opposites, 1)
        return {
            n * side
            for n, (left, right) in pairs
            if (side := bool(left.search(word)) - bool(right.search(word)))
        }


def _polarity_direction(lang: str, vectors: WordVectors) -> np.ndarray | None:
    """Fit the listed words' signs to their vectors by ridge regression."""
    listed = {vectors.rows[word]: score for word, score in polarities(lang).items() if word in vectors.rows}
    if len(listed) < _FEWEST_LISTED:
        return None
    table = vectors.table[list(listed)].astype(np.float64)
    return np.linalg.solve(table.T @ table + np.eye(table.shape[1]), table.T @ np.sign(list(listed.values())))
