"""Scoring a trained pipeline against given labels."""

from collections.abc import Iterable

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from finpuds.errors import FinpudsError
from finpuds.tasks import Scores, Task
from finpuds.tasks.label_maps import LabelMap, check_label_map
from finpuds.training.datasets import spellings
from finpuds.training.predicting import pipeline_task


def evaluate_pipeline(
    nlp: Language, docs: Iterable[Doc], task: Task, label_map: LabelMap | None = None
) -> Scores:
    """Score the labelled ones among `docs`, whose labels are first renamed to the pipeline's."""
    model = pipeline_task(nlp, task.name)
    check_label_map(label_map or {}, task.labels, [*model.labels, *model.columns[:1]])
    names = spellings(task.labels, model.labels) | dict(label_map or {})
    labels = {names.get(label, label) for label in task.labels}
    if labels and labels.isdisjoint(model.labels):
        raise FinpudsError(
            f"the data has the labels {', '.join(task.labels)}, and the pipeline knows "
            f"{', '.join(model.labels)}; join them with --label-map OURS=THEIRS,..."
        )
    both = tuple(sorted({*labels, *model.labels}))
    truth, guess = type(task)(both, task.multilabel), type(task)(both, model.multilabel)
    renamed = (truth.adopt(truth.rename(doc, names), labels) for doc in docs if task.is_labelled(doc))
    pairs = [(truth.to_array(doc), guess.predictions(read)) for doc, read in guess.annotate(nlp, renamed)]
    return truth.scores(*map(np.concatenate, zip(*pairs, strict=True)))
