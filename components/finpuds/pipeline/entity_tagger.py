"""An entity recogniser that gives every word a probability per tag, which spaCy's `ner` cannot."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example, biluo_to_iob
from spacy.vocab import Vocab
from thinc.api import Model, concatenate, to_numpy

from finpuds.errors import FinpudsError
from finpuds.tasks.docs import sentence_bounds
from finpuds.tasks.tags import MISSING, best_tags, set_tags, tag_names, tags_of

Doc.set_extension("tag_probs", default=None, force=True)


@spacy.registry.architectures("finpuds.Ensemble.v1")
def ensemble(members: dict[str, Any]) -> Model:
    """Several models for `finpuds_ner`, each trained on its own loss. Their probabilities are averaged.

    Args:
        members: The models, under any names.

    >>> from finpuds.pipeline.factories import DEFAULT_TAGGER
    >>> members = {"first": DEFAULT_TAGGER, "second": DEFAULT_TAGGER}
    >>> model = {"@architectures": "finpuds.Ensemble.v1", "members": members}
    >>> len(spacy.blank("da").add_pipe("finpuds_ner", config={"model": model}).model.layers)
    2
    """
    return concatenate(*(members[name] for name in sorted(members)))


class EntityTagger(TrainablePipe):
    """Sets `doc.ents`, and `doc._.tag_probs` to a `(words, tags)` array with the columns of `tags`.

    The model gives a softmax per word, as `spacy.Tagger.v2` does, or several side by side. Words with no tag
    add no loss.
    """

    def __init__(self, vocab: Vocab, model: Model, name: str = "finpuds_ner") -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {"labels": []}
        self.scorer = get_ner_prf

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> tuple[str, ...]:
        return self.labels

    @property
    def tags(self) -> list[str]:
        return tag_names(self.labels)

    def add_label(self, label: str) -> int:
        if label in self.labels:
            return 0
        self._allow_extra_label()
        self.cfg["labels"].append(label)
        self.vocab.strings.add(label)
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        if labels is None:
            labels = sorted({ent.label_ for example in get_examples() for ent in example.reference.ents})
        for label in labels:
            self.add_label(label)
        if not self.labels:
            raise FinpudsError("the training data has no entities, so there is nothing to learn")
        docs = [example.predicted for example in islice(get_examples(), 10)]
        self.model.initialize(X=docs, Y=[self.model.ops.alloc2f(len(doc), len(self.tags)) for doc in docs])

    def predict(self, docs: Iterable[Doc]) -> list[np.ndarray]:
        docs = list(docs)
        if not any(len(doc) for doc in docs):
            return [np.zeros((0, len(self.tags)), dtype="float32") for _ in docs]
        return [self._by_member(probs).mean(axis=1) for probs in self.model.predict(docs)]

    def _by_member(self, probs: Any) -> np.ndarray:
        """Return `(words, members, tags)`."""
        return to_numpy(probs).reshape(len(probs), probs.shape[1] // len(self.tags), len(self.tags))

    def set_annotations(self, docs: Iterable[Doc], scores: list[np.ndarray]) -> None:
        """Entities that a Doc has already, such as those of an entity ruler, are kept."""
        for doc, probs in zip(docs, scores, strict=True):
            doc._.tag_probs = probs
            if not len(doc):
                continue
            kept = doc.ents
            if kept:
                probs = probs.copy()
                for ent in kept:
                    probs[ent.start : ent.end] = np.eye(1, probs.shape[1])
            tags = np.concatenate([best_tags(probs[start:end]) for start, end in sentence_bounds(doc)])
            set_tags(doc, tags, self.labels)
            if kept:
                doc.set_ents(list(kept), default="unmodified")

    def get_loss(self, examples: Iterable[Example], scores: list[Any]) -> tuple[float, list[Any]]:
        ops = self.model.ops
        tags = np.concatenate([self._gold_tags(example) for example in examples])
        known = np.flatnonzero(tags != MISSING)
        probs = self._by_member(ops.xp.concatenate(scores))
        loss = -np.log(np.maximum(probs[known, :, tags[known]], 1e-30)).sum()
        probs[known, :, tags[known]] -= 1
        probs[tags == MISSING] = 0
        gradient = ops.asarray2f(np.hstack(list(probs.swapaxes(0, 1))) / max(len(known), 1))
        ends = np.cumsum([len(doc_scores) for doc_scores in scores])
        return float(loss), ops.xp.split(gradient, ends[:-1].tolist())

    def _gold_tags(self, example: Example) -> np.ndarray:
        if np.array_equal(example.predicted.to_array("ORTH"), example.reference.to_array("ORTH")):
            return tags_of(example.reference, self.labels)
        numbers = {tag: number for number, tag in enumerate(self.tags)}
        aligned = biluo_to_iob(tag or "-" for tag in example.get_aligned_ner())
        return np.array([numbers.get(tag, MISSING) for tag in aligned], dtype=int)
