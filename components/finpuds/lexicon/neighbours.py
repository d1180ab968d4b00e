"""Exact nearest neighbours of many words at once."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# One product of these sizes stays in the processor's cache, where one word at a time is bound by memory.
_QUERIES = 512
_ROWS = 2048


class Thresholds(NamedTuple):
    """The cosines above which words are alike. A loose noun or verb harms a sentence most."""

    modifiers: float = 0.7
    nouns_and_verbs: float = 0.8

    def of(self, pos: str) -> float:
        return self.nouns_and_verbs if pos in ("NOUN", "VERB") else self.modifiers


class WordVectors:
    """Words with one vector each, and the thresholds that suit them."""

    def __init__(self, words: Sequence[str], table: NDArray[np.float32], thresholds: Thresholds) -> None:
        """Take over `table`, `(words, width)`, which is scaled in place to spare a copy."""
        lengths = np.sqrt(np.einsum("ij,ij->i", table, table))
        usable = np.isfinite(lengths) & (lengths > 0)
        table[~usable] = 0
        table /= np.where(usable, lengths, 1)[:, None]
        self.words = words
        self.table = table
        self.thresholds = thresholds
        self.rows = {words[row]: row for row in np.flatnonzero(usable).tolist()}
        self._found: dict[tuple[int, float], dict[str, tuple[str, ...]]] = {}

    def similarity(self, first: str, second: str) -> float | None:
        """Return the cosine, or None unless both words have a vector."""
        if first not in self.rows or second not in self.rows:
            return None
        return float(self.table[self.rows[first]] @ self.table[self.rows[second]])

    def neighbours(self, words: Iterable[str], count: int, threshold: float) -> dict[str, tuple[str, ...]]:
        """Return each word's `count` nearest words, nearest first, without those below `threshold`.

        A word is searched for once, and all new words in one sweep of the table.
        """
        words = list(dict.fromkeys(words))
        found = self._found.setdefault((count, threshold), {})
        new = [word for word in words if word not in found and word in self.rows]
        for start in range(0, len(new), _QUERIES):
            batch = new[start : start + _QUERIES]
            nearest = self._search(np.array([self.rows[word] for word in batch]), count, threshold)
            for word, rows in zip(batch, nearest, strict=True):
                others = (self.words[row] for row in rows.tolist())
                found[word] = tuple(other for other in others if other != word and other in self.rows)[:count]
        return {word: found.get(word, ()) for word in words}

    def _search(self, asked: NDArray[np.intp], count: int, threshold: float) -> list[NDArray[np.intp]]:
        keep = count + 1  # a word finds itself too
        queries = self.table[asked]
        floors = np.full(len(asked), threshold, np.float32)
        owners, rows, scores = np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, np.float32)
        for start in range(0, len(self.table), _ROWS):
            block = queries @ self.table[start : start + _ROWS].T
            if start == 0 and block.shape[1] > keep:
                floors = np.maximum(floors, np.partition(block, -keep)[:, -keep])
            hit_owners, hit_rows = np.divmod(np.flatnonzero(block >= floors[:, None]), block.shape[1])
            owners = np.concatenate([owners, hit_owners])
            rows = np.concatenate([rows, hit_rows + start])
            scores = np.concatenate([scores, block[hit_owners, hit_rows]])
            if len(owners) > 2 * keep * len(asked) or start + _ROWS >= len(self.table):
                order = np.lexsort((-scores, owners))
                ranks = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
                last = order[ranks == keep - 1]
                floors[owners[last]] = scores[last]
                best = order[ranks < keep]
                owners, rows, scores = owners[best], rows[best], scores[best]
        return np.split(rows, np.searchsorted(owners, np.arange(1, len(asked))))
