"""Running a trained pipeline on a dataset's texts, with their labels out of sight."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from finpuds import formats
from finpuds.errors import FinpudsError
from finpuds.tasks import TASKS, Task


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


def write_predictions(nlp: Language, docs: Iterable[Doc], name: str, path: Path) -> None:
    """Write a table with a row per text or sentence or, in a format that is no table, the predicted Docs."""
    task = pipeline_task(nlp, name)
    pairs = task.annotate(nlp, docs)
    if path.suffix.lower() in formats.TABLES:
        formats.write_rows(_rows(task, pairs), path, for_spreadsheet=True)
    else:
        formats.write((predicted for _, predicted in pairs), path)


def _rows(task: Task, pairs: Iterable[tuple[Doc, Doc]]) -> Iterator[dict[str, Any]]:
    for given, predicted in pairs:
        for start, end in task.unit_bounds(given):
            row = {"text": given[start:end].text, **formats.source(given).columns}
            yield row | task.prediction_cells(predicted, start, end)
