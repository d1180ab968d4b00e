"""Text categories, in `doc.cats`. A text's labels are a row of numbers from 0 to 1, one for each category."""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import tee
from typing import Any, ClassVar

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from finpuds.tasks.docs import bare
from finpuds.tasks.protocol import BATCH
from finpuds.tasks.scores import Scores, macro_f1, per_class
from finpuds.tasks.tags import MISSING


@dataclass(frozen=True)
class Categories:
    """As in spaCy, a category that `doc.cats` lacks is unknown. A value between 0 and 1 is a soft label."""

    name: ClassVar[str] = "categories"
    unit: ClassVar[str] = "texts"
    measure: ClassVar[str] = "macro_f1"
    labels_words: ClassVar[bool] = False
    factories: ClassVar[tuple[str, ...]] = ("textcat", "textcat_multilabel")

    labels: tuple[str, ...] = ()
    multilabel: bool = False
    soft: bool = False

    @property
    def columns(self) -> list[str]:
        return list(self.labels)

    def is_labelled(self, doc: Doc) -> bool:
        return bool(doc.cats)

    def labels_in(self, doc: Doc) -> list[str]:
        if self.multilabel:
            return [label for label, value in doc.cats.items() if value >= 0.5]
        return [max(doc.cats, key=doc.cats.__getitem__)] if any(doc.cats.values()) else []

    def rename(self, doc: Doc, names: Mapping[str, str]) -> Doc:
        joined: dict[str, list[float]] = {}
        for label, value in doc.cats.items():
            joined.setdefault(names.get(label, label), []).append(value)
        doc.cats = {name: max(own) if self.multilabel else sum(own) for name, own in joined.items()}
        return doc

    def adopt(self, doc: Doc, known: Iterable[str]) -> Doc:
        if doc.cats:
            values = dict.fromkeys(set(self.labels).difference(known), 0.0) | doc.cats
            doc.cats = {label: values[label] for label in self.labels if label in values}
        return doc

    def unit_bounds(self, doc: Doc) -> list[tuple[int, int]]:
        return [(0, len(doc))]

    def rows(self, words: int) -> int:
        return 1

    def row_texts(self, doc: Doc) -> list[str]:
        return [doc.text]

    def pieces(self, doc: Doc, words: int) -> Iterator[Doc]:
        yield doc

    def to_array(self, doc: Doc) -> np.ndarray:
        # Where a text has one category, naming it rules out the others.
        absent = 0 if not self.multilabel and sum(doc.cats.values()) > 0.999 else MISSING
        return np.array([[doc.cats.get(label, absent) for label in self.labels]], dtype="float32")

    def set_array(self, doc: Doc, labels: np.ndarray) -> None:
        doc.cats = {name: float(x) for name, x in zip(self.labels, labels[0], strict=True) if x != MISSING}

    def model_input(self, nlp: Language, doc: Doc) -> Doc:
        # Not `make_doc`, whose limit on length is there for parsers. The readers have limits of their own.
        return nlp.tokenizer(doc.text)

    def example(self, nlp: Language, doc: Doc) -> Example:
        predicted = self.model_input(nlp, doc)
        if predicted.text == doc.text:
            return Example(predicted, doc)
        return _with_cats(predicted, doc.cats)  # the tokenizer cleans, and an Example's two texts must agree

    def hardened(self, example: Example, draw: random.Random | None = None) -> Example:
        """Return the example with soft labels made 0 or 1: drawn by their chances, or else the likeliest."""
        cats = example.reference.cats
        if set(cats.values()) <= {0, 1}:
            return example
        if draw is None:
            chosen = self.labels_in(example.reference)
        elif self.multilabel:
            chosen = [label for label, chance in cats.items() if draw.random() < chance]
        else:
            chosen = draw.choices(list(cats), list(cats.values()))
        return _with_cats(example.predicted, {label: float(label in chosen) for label in cats})

    def annotate(self, nlp: Language, docs: Iterable[Doc]) -> Iterator[tuple[Doc, Doc]]:
        given, inputs = tee(docs)
        predicted = nlp.pipe((self.model_input(nlp, doc) for doc in inputs), batch_size=BATCH)
        return zip(given, predicted, strict=True)

    def probabilities(self, predicted: Doc) -> np.ndarray:
        return np.array([[predicted.cats.get(label, 0) for label in self.labels]], dtype="float32")

    def decode(self, probs: np.ndarray) -> np.ndarray:
        """Any number of texts can be decoded at once. So can soft labels, and unknown ones stay unknown."""
        if self.multilabel:
            chosen = probs >= 0.5
        else:
            chosen = (np.arange(probs.shape[1]) == probs.argmax(axis=1)[:, None]) & (probs > 0)
        return np.where(probs == MISSING, MISSING, chosen).astype("float32")

    def predictions(self, predicted: Doc) -> np.ndarray:
        return self.decode(self.probabilities(predicted))

    def pseudo_labels(self, predicted: Doc) -> np.ndarray:
        return self.probabilities(predicted)

    def prediction_cells(self, predicted: Doc, start: int, end: int) -> dict[str, Any]:
        probs = {f"prob_{label}": round(float(value), 6) for label, value in predicted.cats.items()}
        return {"prediction": "|".join(self.labels_in(predicted)), **probs}

    def counts(self, given: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        truth, guess = self.decode(given) == 1, (predicted == 1) & (given != MISSING)
        return np.stack([truth & guess, guess, truth], axis=-1).sum(axis=0)

    def scores(self, given: np.ndarray, predicted: np.ndarray, probs: np.ndarray | None = None) -> Scores:
        counts = self.counts(given, predicted)
        right = ((self.decode(given) == predicted) | (given == MISSING)).all(axis=1)
        return Scores(
            texts=len(given),
            macro_f1=float(macro_f1(counts)),
            accuracy=float(right.mean()),
            per_class=per_class(counts, self.labels),
        )


def _with_cats(predicted: Doc, cats: dict[str, float]) -> Example:
    reference = bare(predicted)
    reference.cats = cats
    return Example(predicted, reference)
