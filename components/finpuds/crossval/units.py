"""The units that are scored: sentences for entities, labelled texts for categories."""

import sys
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from finpuds import formats
from finpuds.checks.duplicates import near_duplicate_docs, text_key
from finpuds.errors import FinpudsError
from finpuds.tasks import Task
from finpuds.training.datasets import Labelled, read_labelled


@dataclass(frozen=True)
class Units:
    """A dataset as flat arrays, with a row per word (entities) or per text (categories), in input order."""

    data: Labelled

    @property
    def task(self) -> Task:
        return self.data.task

    @cached_property
    def docs(self) -> list[Doc]:
        """The Docs that have rows. A word has one even if its tag is unknown; an unlabelled text has none."""
        return list(filter(self.task.is_labelled if self.task.rows(0) else len, self.data.docs))

    @cached_property
    def _places(self) -> list[tuple[Doc, int, int]]:
        return [(doc, start, end) for doc in self.docs for start, end in self.task.unit_bounds(doc)]

    def __iter__(self) -> Iterator[tuple[Doc, int, int]]:
        """Yield each unit's Doc and its range of tokens."""
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    @cached_property
    def lengths(self) -> np.ndarray:
        """Rows per unit."""
        return np.array([self.task.rows(end - start) for _, start, end in self], dtype=int)

    @cached_property
    def starts(self) -> np.ndarray:
        """Each unit's first row."""
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def words(self) -> list[tuple[str, ...]]:
        sentences: list[tuple[str, ...]] = []
        for doc in self.docs:
            words = [sys.intern(token.text) for token in doc]  # one string for all occurrences
            sentences += [tuple(words[start:end]) for start, end in self.task.unit_bounds(doc)]
        return sentences

    @cached_property
    def row_texts(self) -> list[tuple[str, ...]]:
        """What each row of each unit stands for: its words, or its whole text."""
        rows = iter([sys.intern(text) for doc in self.docs for text in self.task.row_texts(doc)])
        return [tuple(islice(rows, length)) for length in self.lengths.tolist()]

    @cached_property
    def duplicates(self) -> np.ndarray:
        """For each unit, the first one that should have the same labels, row for row."""
        key = cache(text_key)
        return first_equal(tuple(map(key, rows)) for rows in self.row_texts)

    @cached_property
    def near_duplicates(self) -> np.ndarray:
        """For each unit, the first one that is so like it that its labels would give this one's away."""
        return near_duplicate_docs(self.docs, self.task)

    @cached_property
    def given(self) -> np.ndarray:
        """The labels, as `Task.to_array` gives them: they may be unknown, and categories may be soft."""
        return np.concatenate([self.task.to_array(doc) for doc in self.docs])

    def rows_of(self, number: int) -> slice:
        return slice(self.starts[number], self.starts[number] + self.lengths[number])

    def per_unit(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.split(rows, self.starts[1:])

    def per_row(self, values: np.ndarray) -> np.ndarray:
        """Repeat each unit's value for each of its rows."""
        return np.repeat(values, self.lengths, axis=0)

    def matching_rows(self, others: np.ndarray) -> np.ndarray:
        """For each row, return the one at the same place in the unit that `others` names for its unit."""
        return np.arange(self.lengths.sum()) + self.per_row(self.starts[others] - self.starts)


def first_equal(keys: Iterable[Hashable]) -> np.ndarray:
    """Return, for each key, the index of the first one that equals it."""
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(key, number) for number, key in enumerate(keys)], dtype=int)


def read_units(
    paths: Sequence[Path], nlp: Language | formats.BareLanguage, options: formats.ReadOptions
) -> Units:
    data = read_labelled(paths, nlp, options)
    for other, name in data.respelled.items():  # a correction must be spelt as its own file spells it
        raise FinpudsError(f'one file has the label "{name}" and another "{other}"; spell them alike')
    return Units(data)
