"""Named entities, in `doc.ents`. A text's labels are a tag number for each word; see `tags`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, tee
from typing import Any, ClassVar

import numpy as np
from spacy.attrs import ENT_IOB
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from finpuds.tasks.docs import bare, pieces, sentence_bounds
from finpuds.tasks.protocol import BATCH
from finpuds.tasks.scores import Scores, named_scores, per_class
from finpuds.tasks.tags import MISSING, best_tags, merge_tags, set_tags, spans_in, tag_names, tags_of, type_of

PIECE_WORDS = 2048  # longer documents are read in pieces, to bound memory
CONFIDENT = 0.7  # the probability of a word's type from which a student may learn it


@dataclass(frozen=True)
class Entities:
    """Entities are predicted on the given words, so that a tokenizer's choices are never counted as errors."""

    name: ClassVar[str] = "entities"
    unit: ClassVar[str] = "sentences"
    measure: ClassVar[str] = "entity_f1"
    labels_words: ClassVar[bool] = True
    factories: ClassVar[tuple[str, ...]] = ("finpuds_ner", "ner", "beam_ner")

    labels: tuple[str, ...] = ()
    multilabel: bool = False
    soft: bool = False

    @property
    def columns(self) -> list[str]:
        return tag_names(self.labels)

    def is_labelled(self, doc: Doc) -> bool:
        return bool(np.any(doc.to_array(ENT_IOB)))

    def labels_in(self, doc: Doc) -> list[str]:
        return [ent.label_ for ent in doc.ents]

    def rename(self, doc: Doc, names: Mapping[str, str]) -> Doc:
        """An entity that is renamed to "O" is no entity."""
        if ents := [ent for ent in doc.ents if ent.label_ in names]:
            renamed = [Span(doc, ent.start, ent.end, names[ent.label_]) for ent in ents]
            kept, dropped = (
                [ent for ent in renamed if (ent.label_ == "O") == side] for side in (False, True)
            )
            doc.set_ents(kept, outside=dropped, default="unmodified")
        return doc

    def adopt(self, doc: Doc, known: Iterable[str]) -> Doc:
        return doc

    def unit_bounds(self, doc: Doc) -> list[tuple[int, int]]:
        return sentence_bounds(doc)

    def rows(self, words: int) -> int:
        return words

    def row_texts(self, doc: Doc) -> list[str]:
        return [token.text for token in doc]

    def pieces(self, doc: Doc, words: int) -> Iterator[Doc]:
        return pieces(doc, words)

    def to_array(self, doc: Doc) -> np.ndarray:
        return tags_of(doc, self.labels)

    def set_array(self, doc: Doc, labels: np.ndarray) -> None:
        set_tags(doc, labels, self.labels)

    def model_input(self, nlp: Language, doc: Doc) -> Doc:
        return bare(doc)

    def example(self, nlp: Language, doc: Doc) -> Example:
        return Example(bare(doc), doc)

    def annotate(self, nlp: Language, docs: Iterable[Doc]) -> Iterator[tuple[Doc, Doc]]:
        split, ahead = tee((doc, list(pieces(bare(doc), PIECE_WORDS))) for doc in docs)
        results = iter(nlp.pipe((piece for _, parts in ahead for piece in parts), batch_size=BATCH))
        for doc, parts in split:
            yield doc, self._joined(doc, list(islice(results, len(parts))))

    def _joined(self, given: Doc, parts: list[Doc]) -> Doc:
        if len(parts) == 1:
            return parts[0]
        doc, offset, ents = bare(given), 0, []
        for part in parts:
            ents += [Span(doc, offset + ent.start, offset + ent.end, ent.label_) for ent in part.ents]
            offset += len(part)
        doc.set_ents(ents)
        if self.probabilities(parts[0]) is not None:
            doc._.tag_probs = np.concatenate([part._.tag_probs for part in parts])
        return doc

    def probabilities(self, predicted: Doc) -> np.ndarray | None:
        """Only `finpuds_ner` gives any. Their columns are those of its own labels."""
        return predicted._.tag_probs if Doc.has_extension("tag_probs") else None

    def decode(self, probs: np.ndarray) -> np.ndarray:
        return best_tags(probs)

    def predictions(self, predicted: Doc) -> np.ndarray:
        """An entity whose type is not among the labels counts as none."""
        return self.to_array(predicted).clip(0)

    def pseudo_labels(self, predicted: Doc) -> np.ndarray:
        """A doubtful word is left unknown, and so is the rest of its entity."""
        tags = self.predictions(predicted)
        if (probs := self.probabilities(predicted)) is None:
            return tags
        doubtful = merge_tags(probs)[np.arange(len(tags)), type_of(tags)] < CONFIDENT
        for start, end, _ in spans_in(tags):
            doubtful[start:end] = doubtful[start:end].any()
        return np.where(doubtful, MISSING, tags)

    def prediction_cells(self, predicted: Doc, start: int, end: int) -> dict[str, Any]:
        tags = [
            f"{word.ent_iob_}-{word.ent_type_}" if word.ent_type else "O" for word in predicted[start:end]
        ]
        if (probs := self.probabilities(predicted)) is None:
            return {"prediction": tags}
        by_type = merge_tags(probs[start:end]).astype(float).round(6).T.tolist()
        names = [f"prob_{name}" for name in ("O", *self.labels)]
        return {"prediction": tags, **dict(zip(names, by_type, strict=True))}

    def counts(self, given: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """An entity is right if its first word, its last word and its type all are."""
        truth = set(spans_in(given))
        guess = {span for span in spans_in(predicted) if MISSING not in given[span[0] : span[1]]}
        types = ([span[2] for span in side] for side in (truth & guess, guess, truth))
        return np.column_stack([np.bincount(own, minlength=len(self.labels)) for own in types])

    def scores(self, given: np.ndarray, predicted: np.ndarray, probs: np.ndarray | None = None) -> Scores:
        """Token scores compare types, with B- and I- merged, and take the likeliest type from `probs`.

        Their precision, recall and F1 are over the words of entities, and their accuracies over all words.
        """
        counts, known = self.counts(given, predicted), given != MISSING
        truth = type_of(given)[known]
        guess = (type_of(predicted) if probs is None else merge_tags(probs).argmax(axis=1))[known]
        right = truth == guess
        return Scores(
            words=int(known.sum()),
            **named_scores(counts.sum(axis=0), "entity_"),
            **named_scores(np.sum([right & (truth > 0), guess > 0, truth > 0], axis=1), "token_"),
            token_accuracy=float(right.mean()),
            token_balanced_accuracy=float(
                np.mean([right[truth == kind].mean() for kind in np.unique(truth)])
            ),
            per_class=per_class(counts, self.labels),
        )
