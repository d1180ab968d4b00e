"""The units that are scored: sentences for entities, labelled texts for categories."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from finpuds import formats
from finpuds.errors import FinpudsError
from finpuds.formats import BareLanguage
from finpuds.tasks.tags import tags_of
from finpuds.training.datasets import Labelled, read_labelled


@dataclass(frozen=True)
class Units:
    """A dataset as flat arrays, with a row per word (entities) or per text (categories), in input order."""

    data: Labelled

    @property
    def has_entities(self) -> bool:
        return self.data.task.name == "entities"

    @cached_property
    def docs(self) -> list[Doc]:
        """The Docs that have rows."""
        return [doc for doc in self.data.docs if (len(doc) if self.has_entities else doc.cats)]

    def bounds_in(self, doc: Doc) -> list[tuple[int, int]]:
        return self.data.task.unit_bounds(doc)

    def __iter__(self) -> Iterator[tuple[Doc, int, int]]:
        return ((doc, start, end) for doc in self.docs for start, end in self.bounds_in(doc))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def lengths(self) -> np.ndarray:
        """Rows per unit."""
        return np.array([self.data.task.rows(end - start) for _, start, end in self], dtype=int)

    @cached_property
    def starts(self) -> np.ndarray:
        """Each unit's first row."""
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def words(self) -> list[tuple[str, ...]]:
        sentences: list[tuple[str, ...]] = []
        known: dict[str, str] = {}  # one string for all occurrences of a word
        for doc in self.docs:
            words = [known.setdefault(text := token.text, text) for token in doc]
            sentences += [tuple(words[start:end]) for start, end in self.bounds_in(doc)]
        return sentences

    @cached_property
    def spellings(self) -> np.ndarray:
        """A number per word, which words that differ only in case share."""
        lower = np.concatenate([doc.to_array("LOWER") for doc in self.docs])
        return np.unique(lower, return_inverse=True)[1]

    @cached_property
    def given(self) -> np.ndarray:
        """A tag number per word, or a `(texts, labels)` truth table."""
        labels = self.data.task.labels
        if self.has_entities:
            return np.concatenate([tags_of(doc, labels) for doc in self.docs])
        return np.array([[doc.cats[label] >= 0.5 for label in labels] for doc in self.docs])

    def per_unit(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.split(rows, self.starts[1:])


def read_units(paths: Sequence[Path], nlp: Language | BareLanguage, columns: formats.ReadOptions) -> Units:
    data = read_labelled(paths, nlp, columns)
    for other, name in data.respelled.items():  # a correction must be spelt as its own file spells it
        raise FinpudsError(f'one file has the label "{name}" and another "{other}"; spell them alike')
    return Units(data)
