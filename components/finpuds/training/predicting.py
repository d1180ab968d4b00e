"""Running a trained pipeline on a dataset's texts, with their labels out of sight."""

from collections.abc import Iterable, Iterator
from itertools import islice, tee
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.pipeline import MultiLabel_TextCategorizer
from spacy.tokens import Doc, Span

from finpuds import formats
from finpuds.errors import FinpudsError
from finpuds.formats.tables import TABLES
from finpuds.pipeline.tags import merge_tags
from finpuds.training.config import ENTITY_FACTORIES, TEXT_FACTORIES
from finpuds.training.docs import bare, model_input, pieces

BATCH = 32
PIECE_WORDS = 2048  # longer documents are read in pieces, to bound memory


def load_pipeline(model: str | Path) -> Language:
    """Open a pipeline's folder, the folder that `finpuds train` wrote, or an installed pipeline."""
    best = Path(model, "model-best")
    try:
        return spacy.load(best if best.is_dir() else str(model))
    except OSError:
        raise FinpudsError(
            f'"{model}" is no trained pipeline; give a folder such as output/model-best, '
            "or the name of an installed one"
        ) from None


def predicting_pipe(nlp: Language, task: str) -> tuple[str, Any]:
    """Return the task, and the component that does it. For unlabelled text, the pipeline decides."""
    wanted = {"categories": TEXT_FACTORIES, "entities": ENTITY_FACTORIES}
    for kind in [task] if task in wanted else wanted:
        for name, pipe in nlp.pipeline:
            if nlp.get_pipe_meta(name).factory in wanted[kind]:
                return kind, pipe
    raise FinpudsError(f"the pipeline has no component for {task if task in wanted else 'labels'}")


def is_multilabel(pipe: Any) -> bool:
    return isinstance(pipe, MultiLabel_TextCategorizer)


def annotate(nlp: Language, docs: Iterable[Doc], task: str) -> Iterator[tuple[Doc, Doc]]:
    """Yield each given Doc with the pipeline's reading of it. Entities are predicted on the given words."""
    if task == "categories":
        given, inputs = tee(docs)
        predicted = nlp.pipe((model_input(nlp, doc, True) for doc in inputs), batch_size=BATCH)
        yield from zip(given, predicted, strict=True)
        return
    split, ahead = tee((doc, list(pieces(bare(doc), PIECE_WORDS))) for doc in docs)
    results = iter(nlp.pipe((piece for _, parts in ahead for piece in parts), batch_size=BATCH))
    for doc, parts in split:
        yield doc, _joined(doc, list(islice(results, len(parts))))


def _joined(given: Doc, parts: list[Doc]) -> Doc:
    if len(parts) == 1:
        return parts[0]
    doc, offset, ents = bare(given), 0, []
    for part in parts:
        ents += [Span(doc, offset + ent.start, offset + ent.end, ent.label_) for ent in part.ents]
        offset += len(part)
    doc.set_ents(ents)
    if parts[0]._.tag_probs is not None:
        doc._.tag_probs = np.concatenate([part._.tag_probs for part in parts])
    return doc


def chosen_labels(cats: dict[str, float], multilabel: bool) -> list[str]:
    if multilabel or not cats:
        return [label for label, score in cats.items() if score >= 0.5]
    return [max(cats, key=cats.__getitem__)]


def write_predictions(nlp: Language, docs: Iterable[Doc], task: str, path: Path) -> None:
    """Write a table with a row per text or sentence or, in a format that is no table, the predicted Docs."""
    task, pipe = predicting_pipe(nlp, task)
    pairs = annotate(nlp, docs, task)
    if path.suffix.lower() in TABLES:
        formats.write_rows(_rows(pairs, task, pipe), path, for_spreadsheet=True)
    else:
        formats.write((predicted for _, predicted in pairs), path)


def _rows(pairs: Iterable[tuple[Doc, Doc]], task: str, pipe: Any) -> Iterator[dict[str, Any]]:
    for given, predicted in pairs:
        if task == "entities":
            yield from _entity_rows(given, predicted, pipe.labels)
            continue
        row: dict[str, Any] = {"text": given.text}
        if given.cats:
            row["label"] = "|".join(chosen_labels(given.cats, True))
        row["prediction"] = "|".join(chosen_labels(predicted.cats, is_multilabel(pipe)))
        row |= {f"prob_{label}": round(score, 6) for label, score in predicted.cats.items()}
        yield row | {name: value for name, value in formats.source(given).columns.items() if name not in row}


def _entity_rows(given: Doc, predicted: Doc, labels: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    probs = predicted._.tag_probs
    for start, end in formats.sentence_bounds(given) or [(0, 0)]:
        row = {"text": given[start:end].text, "tokens": [token.text for token in given[start:end]]}
        if any(tags := _tags(given[start:end])):
            row["label"] = tags
        row["prediction"] = _tags(predicted[start:end])
        if probs is not None:
            columns = merge_tags(probs[start:end]).astype(float).round(6).T.tolist()
            row |= {f"prob_{name}": column for name, column in zip(("O", *labels), columns, strict=True)}
        yield row


def _tags(words: Span) -> list[str]:
    return [f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type else token.ent_iob_ for token in words]
