"""Scores of predictions against given labels, as plain dictionaries that JSON can hold."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from finpuds.errors import FinpudsError
from finpuds.pipeline.tags import MISSING, spans_in, tags_of, type_of
from finpuds.training.docs import has_tags, respell, spellings
from finpuds.training.predicting import annotate, chosen_labels, is_multilabel, predicting_pipe

Scores = dict[str, Any]


def evaluate_pipeline(nlp: Language, docs: Iterable[Doc], task: str, labels: Sequence[str]) -> Scores:
    """Score the labelled ones among `docs`, whose labels are `labels`."""
    task, pipe = predicting_pipe(nlp, task)
    names = spellings(labels, pipe.labels)
    labels = [names.get(label, label) for label in labels]
    if labels and not set(labels) & set(pipe.labels):
        raise FinpudsError(
            f"the data has the labels {', '.join(labels)}, and the pipeline knows {', '.join(pipe.labels)}; "
            "name them alike"
        )
    labels = sorted({*labels, *pipe.labels})
    pairs = annotate(nlp, (respell(doc, names) for doc in docs if doc.cats or has_tags(doc)), task)
    if task == "entities":
        given, predicted = zip(*([tags_of(doc, labels) for doc in pair] for pair in pairs), strict=True)
        return entity_scores(np.concatenate(given), np.concatenate(predicted), labels)
    chosen = [(chosen_labels(a.cats, True), chosen_labels(b.cats, is_multilabel(pipe))) for a, b in pairs]
    table = np.array([[[label in side for label in labels] for side in pair] for pair in chosen])
    return category_scores(table[:, 0], table[:, 1], labels)


def category_scores(given: np.ndarray, predicted: np.ndarray, labels: Sequence[str]) -> Scores:
    """Score `(texts, labels)` truth tables. The macro average is over labels that were given or predicted."""
    counts = zip(labels, (given & predicted).sum(0), predicted.sum(0), given.sum(0), strict=True)
    per_class = {label: _prf(*count) for label, *count in counts if any(count)}
    return {
        "texts": len(given),
        "macro_f1": float(np.mean([scores["f1"] for scores in per_class.values()] or [0])),
        "accuracy": float((given == predicted).all(axis=1).mean()),
        "per_class": per_class,
    }


def entity_scores(
    given: np.ndarray, predicted: np.ndarray, labels: Sequence[str], predicted_types: np.ndarray | None = None
) -> Scores:
    """Score two valid tag sequences. Words with no given tag count for nothing.

    Entity scores need an exact match. Token scores compare types, with B- and I- merged: precision, recall
    and F1 over the words of entities, accuracy and balanced accuracy over all words.
    """
    known = given != MISSING
    gold = set(spans_in(given))
    found = {span for span in spans_in(predicted) if known[span[0] : span[1]].all()}
    counts = [
        np.bincount([s[2] for s in side], minlength=len(labels)) for side in (gold & found, found, gold)
    ]
    entities = _prf(*(count.sum() for count in counts))
    truth = type_of(given)[known]
    guess = (type_of(predicted) if predicted_types is None else predicted_types)[known]
    right = truth == guess
    tokens = _prf((right & (truth > 0)).sum(), (guess > 0).sum(), (truth > 0).sum())
    return {
        "words": int(known.sum()),
        **{f"entity_{name}": entities[name] for name in ("precision", "recall", "f1")},
        **{f"token_{name}": tokens[name] for name in ("precision", "recall", "f1")},
        "token_accuracy": float(right.mean()),
        "token_balanced_accuracy": float(np.mean([right[truth == kind].mean() for kind in np.unique(truth)])),
        "per_class": {
            label: _prf(*count) for label, *count in zip(labels, *counts, strict=True) if any(count)
        },
    }


def _prf(right: int, predicted: int, given: int) -> dict[str, float]:
    return {
        "precision": float(right / max(predicted, 1)),
        "recall": float(right / max(given, 1)),
        "f1": float(2 * right / max(predicted + given, 1)),
        "support": int(given),
    }
