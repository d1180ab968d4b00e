"""Running a trained pipeline on a dataset's texts, with their labels out of sight."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from finpuds import formats
from finpuds.errors import FinpudsError
from finpuds.tasks import TASKS, Task
from finpuds.tasks.docs import sentence_bounds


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


def predicting_pipe(nlp: Language, name: str | None = None) -> tuple[type[Task], Any]:
    """Return the task of that name, and the component that does it. With no such task, any will do."""
    for kind in [TASKS[name]] if name in TASKS else TASKS.values():
        for pipe_name, pipe in nlp.pipeline:
            if nlp.get_pipe_meta(pipe_name).factory in kind.factories:
                return kind, pipe
    raise FinpudsError(f"the pipeline has no component for {name if name in TASKS else 'labels'}")


def pipeline_task(nlp: Language, name: str | None = None) -> Task:
    """Return the task as the pipeline does it, with the pipeline's labels in their order."""
    kind, pipe = predicting_pipe(nlp, name)
    return kind(tuple(pipe.labels), isinstance(pipe, spacy.pipeline.MultiLabel_TextCategorizer))


def known_labels(nlp: Language) -> set[str]:
    return {label for labels in nlp.pipe_labels.values() for label in labels}


def write_predictions(nlp: Language, dataset: formats.Dataset, docs: Iterable[Doc], path: Path) -> None:
    """Write the dataset's table with more columns or, in a format that is no table, the predicted Docs."""
    task = pipeline_task(nlp, dataset.task)
    predicted = (doc for _, doc in task.annotate(nlp, docs))
    if path.suffix.lower() not in formats.TABLES:
        formats.write(predicted, path)
    elif dataset.has_tokens:
        rows = (
            [task.prediction_cells(doc, *bounds) for bounds in sentence_bounds(given)]
            for given, doc in zip(dataset, predicted, strict=True)
        )
        formats.write_beside(dataset, rows, path)
    else:
        formats.write_beside(dataset, ([_text_cells(task, doc)] for doc in predicted), path)


def _text_cells(task: Task, predicted: Doc) -> dict[str, Any]:
    """A table of plain texts lacks the words that a list of tags is about."""
    cells = task.prediction_cells(predicted, 0, len(predicted))
    return (
        cells | {"prediction_words": task.row_texts(predicted)}
        if isinstance(cells["prediction"], list)
        else cells
    )
