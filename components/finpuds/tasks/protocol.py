"""What the rest of the package may ask of a kind of annotation."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, Protocol

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from finpuds.tasks.scores import Scores

BATCH = 32  # Docs that a pipeline reads at a time


class Task(Protocol):
    """A kind of annotation, with one dataset's labels.

    A *unit* is what folds are made of and reviewers are shown: a sentence, or a whole text. A *row* is what
    gets a label: a word, or a whole text. Label arrays and probabilities both have one entry per row, and
    `tags.MISSING` stands for a label that is not known.
    """

    name: ClassVar[str]  # also the folder of its shipped configs
    unit: ClassVar[str]  # in the plural, for messages
    measure: ClassVar[str]  # the key of the score that models are compared by
    labels_words: ClassVar[bool]  # whether labels are tied to words, which must then stay as they are
    factories: ClassVar[tuple[str, ...]]  # the spaCy components that do it

    @property
    def labels(self) -> tuple[str, ...]: ...

    @property
    def multilabel(self) -> bool:
        """Whether a row may have any number of labels, so that its probabilities need not add up to 1."""

    @property
    def soft(self) -> bool:
        """Whether any given label is a chance between 0 and 1."""

    @property
    def columns(self) -> list[str]:
        """What each column of the probabilities stands for."""

    def __init__(
        self, labels: tuple[str, ...] = (), multilabel: bool = False, soft: bool = False
    ) -> None: ...

    def is_labelled(self, doc: Doc) -> bool:
        """Say whether anything is known of the Doc's labels, if only that it has none."""

    def labels_in(self, doc: Doc) -> list[str]:
        """Return the labels that the Doc has been given, once for each time."""

    def rename(self, doc: Doc, names: Mapping[str, str]) -> Doc:
        """Rename labels in the Doc itself. Several may get one name."""

    def adopt(self, doc: Doc, known: Iterable[str]) -> Doc:
        """Make a Doc from a file with only the labels `known` say that it has none of the others."""

    def unit_bounds(self, doc: Doc) -> list[tuple[int, int]]:
        """Return the token range of each unit."""

    def rows(self, words: int) -> int:
        """Return how many rows a unit or a Doc of that many words has."""

    def row_texts(self, doc: Doc) -> list[str]:
        """Return the text that each row stands for."""

    def pieces(self, doc: Doc, words: int) -> Iterator[Doc]:
        """Cut the Doc between units, into Docs of at most that many words where the units allow."""

    def to_array(self, doc: Doc) -> np.ndarray:
        """Return the given labels."""

    def set_array(self, doc: Doc, labels: np.ndarray) -> None:
        """Make an array such as `to_array` returns the Doc's labels."""

    def model_input(self, nlp: Language, doc: Doc) -> Doc:
        """Return what a pipeline gets to see of the Doc, which has none of its labels."""

    def example(self, nlp: Language, doc: Doc) -> Example:
        """Return the Doc as a training example."""

    def annotate(self, nlp: Language, docs: Iterable[Doc]) -> Iterator[tuple[Doc, Doc]]:
        """Yield each Doc with the pipeline's reading of it."""

    def probabilities(self, predicted: Doc) -> np.ndarray | None:
        """Return `(rows, columns)` from a Doc that a pipeline has read, if that pipeline gives any."""

    def decode(self, probs: np.ndarray) -> np.ndarray:
        """Return the likeliest labels for the probabilities of one unit."""

    def predictions(self, predicted: Doc) -> np.ndarray:
        """Return the labels that a pipeline chose for a Doc."""

    def pseudo_labels(self, predicted: Doc) -> np.ndarray:
        """Return a pipeline's labels for another model to learn from, with its doubts kept in them."""

    def prediction_cells(self, predicted: Doc, start: int, end: int) -> dict[str, Any]:
        """Return the columns that `finpuds predict` adds for the tokens `start:end`."""

    def counts(self, given: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """Return `(labels, 3)`: how many were right, predicted and given, where the given label is known."""

    def scores(self, given: np.ndarray, predicted: np.ndarray, probs: np.ndarray | None = None) -> Scores:
        """Score predicted labels, with the probabilities that they came from if those are at hand."""
