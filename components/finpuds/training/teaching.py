"""Labelling texts with a trained pipeline, for a student to learn from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from finpuds import formats
from finpuds.checks.duplicates import near_duplicate_groups, text_key
from finpuds.errors import FinpudsError
from finpuds.runs.progress import progress
from finpuds.tasks import Task
from finpuds.tasks.docs import bare
from finpuds.tasks.label_maps import LabelMap, check_label_map
from finpuds.training.datasets import spellings
from finpuds.training.predicting import pipeline_task

LABELLED_BY = "labelled_by"  # the column that marks a model's labels


@dataclass(frozen=True)
class Teacher:
    """A pipeline whose labels are renamed to those of `task`, which is the student's."""

    nlp: Language
    name: str
    task: Task
    names: LabelMap  # from the teacher's labels to the student's

    @classmethod
    def of(cls, nlp: Language, name: str, gold: Task | None, label_map: LabelMap) -> "Teacher":
        own = pipeline_task(nlp, gold.name if gold else None)
        ours = gold.labels if gold else tuple(label_map)
        check_label_map(label_map, ours, own.labels)
        theirs = spellings(ours, own.labels) | dict(label_map)
        names = {their: our for our, their in theirs.items()}
        known = {names.get(label, label) for label in own.labels}
        if unknown := sorted(set(ours) - known):
            raise FinpudsError(
                f'the gold data has the label "{unknown[0]}", which the teacher would never give: it knows '
                f"{', '.join(own.labels)}. Join them one to one with --label-map OURS=THEIRS,..., or train "
                "a teacher on the gold data"
            )
        labels = gold.labels if gold else tuple(sorted(known))
        return cls(nlp, name, type(own)(labels, (gold or own).multilabel), names)

    def label(self, docs: Sequence[Doc], description: str) -> list[Doc]:
        """Return copies of the Docs with the teacher's labels. One that the student lacks is unknown."""
        own, labelled = pipeline_task(self.nlp, self.task.name), []
        with progress(description, len(docs)) as advance:
            for doc, predicted in own.annotate(self.nlp, docs):
                own.set_array(copy := bare(doc), own.pseudo_labels(predicted))
                self.task.set_array(copy, self.task.to_array(own.rename(copy, self.names)))
                formats.set_column(copy, LABELLED_BY, f"model: {self.name}")
                labelled.append(copy)
                advance(1)
        return labelled


def units_of(task: Task, docs: Iterable[Doc]) -> Iterator[Doc]:
    """Yield the Docs' texts or sentences. Raw text gets sentence starts, so that a known sentence is found."""
    split = Sentencizer()
    for doc in docs:
        whole = len(doc) > 1 and not doc.has_annotation("SENT_START", require_complete=True)
        yield from task.pieces(split(doc.copy()) if whole else doc, 1)


def unseen(texts: Sequence[Doc], dev: Sequence[Doc], gold: Sequence[Doc]) -> tuple[list[Doc], int]:
    """Return the texts that are worth labelling, and how many were left out for being like a dev text.

    A text that the gold data has keeps its gold labels, and a repeated one is labelled once.
    """
    groups = near_duplicate_groups([doc.text for doc in (*dev, *texts)])
    leaks = np.isin(groups[len(dev) :], groups[: len(dev)])
    known = {"", *(text_key(doc.text) for doc in gold)}
    fresh = {text_key(doc.text): doc for doc in compress(texts, ~leaks)}
    return [doc for key, doc in fresh.items() if key not in known], int(leaks.sum())
