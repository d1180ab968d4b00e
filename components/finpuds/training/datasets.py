"""Labelled Docs from a user's files, and their split into training and dev data."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from finpuds import formats
from finpuds.checks.duplicates import near_duplicate_docs
from finpuds.errors import FinpudsError, input_error
from finpuds.pipeline.cleaning import clean_tweet
from finpuds.tasks import TASKS, Task, labelled_pieces
from finpuds.training.splits import dev_split

SPLIT_WORDS = 128  # documents with entities are split into training and dev data in pieces of this size


@dataclass(frozen=True)
class Labelled:
    """The Docs of one or more files with the same task, unlabelled ones included."""

    task: Task
    files: dict[Path, list[Doc]]
    respelled: dict[str, str]  # labels that a later file spelt otherwise, and what they are called here
    no_writeback: tuple[str, ...] = ()  # why `apply` could not write corrections to a file, if so

    @property
    def docs(self) -> list[Doc]:
        return [doc for docs in self.files.values() for doc in docs]


def read_labelled(
    paths: Sequence[Path], nlp: Language | formats.BareLanguage, options: formats.ReadOptions
) -> Labelled:
    """Read files that something can be learnt from. The task has the labels of all of them."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise FinpudsError("a file is named twice; name each once")
    datasets: list[formats.Dataset] = []
    for path in paths:
        words, earlier = sum(data.words for data in datasets), {x for data in datasets for x in data.labels}
        datasets.append(formats.read(path, nlp, options, words_before=words, known_labels=earlier))
    tasks = [task_in(dataset) for dataset in datasets]
    known: set[str] = set()
    renamings = []
    for dataset, own in zip(datasets, tasks, strict=True):
        if own.name != tasks[0].name:
            raise input_error(dataset.path, None, f"this has {own.name}, and {paths[0]} {tasks[0].name}")
        renamings.append(names := spellings(own.labels, known))
        known |= {names.get(label, label) for label in own.labels}
    task = type(tasks[0])(tuple(sorted(known)), any(own.multilabel for own in tasks))
    if not task.labels:
        raise input_error(paths[0], None, f"there are no {task.name}, so there is nothing to learn")
    if len(task.columns) < 2 and not task.multilabel:
        raise input_error(
            paths[0], None, f'every text has the label "{task.labels[0]}"; it takes at least two'
        )
    files = {}
    for dataset, names in zip(datasets, renamings, strict=True):
        labels = [names.get(label, label) for label in dataset.labels]
        files[dataset.path] = [
            task.adopt(task.rename(doc, names) if names else doc, labels) for doc in dataset
        ]
    return Labelled(
        knowing_if_soft(task, (doc for docs in files.values() for doc in docs)),
        files,
        {old: new for names in renamings for old, new in names.items()},
        tuple(filter(None, (dataset.why_no_writeback for dataset in datasets))),
    )


def knowing_if_soft(task: Task, docs: Iterable[Doc]) -> Task:
    """Return the task with `soft` set as these Docs' labels are."""
    soft = any(0 < value < 1 for doc in docs for value in doc.cats.values())
    return type(task)(task.labels, task.multilabel, soft)


def task_in(dataset: formats.Dataset) -> Task:
    """Return the task of a file that must have labels."""
    if dataset.task not in TASKS and (groups := dataset.span_groups):
        message = f"its only labels are in span groups ({', '.join(groups)}); pass --span-group {groups[0]}"
        raise input_error(dataset.path, None, f"{message} to use one as the entities")
    if dataset.task not in TASKS:
        message = "there are no labels; name their column with --label-column, or one per category: A,B,C"
        raise input_error(dataset.path, None, message)
    return TASKS[dataset.task](dataset.labels, dataset.multilabel)


def spellings(labels: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Map the labels that differ from a known one only in case or spacing to that one."""
    names = {formats.label_key(name): name for name in known}
    return {label: name for label in labels if (name := names.get(formats.label_key(label), label)) != label}


def split_train_dev(
    task: Task, docs: Iterable[Doc], seed: int, clean: bool = False
) -> tuple[list[Doc], list[Doc]]:
    """Split the labelled Docs 80/20, by class, with near-duplicates on one side."""
    labelled = list(labelled_pieces(task, docs, SPLIT_WORDS))
    kinds = [sorted(set(task.labels_in(doc))) for doc in labelled]
    counts = Counter(label for labels in kinds for label in labels)
    rarest = [min(labels, key=counts.__getitem__, default="") for labels in kinds]
    groups = near_duplicate_docs(labelled, clean=clean_tweet if clean else str)
    is_dev = dev_split(groups.tolist(), seed, rarest)
    if not is_dev.any():
        raise FinpudsError(
            f"{len(labelled)} labelled texts are too few to set any aside; add more, or pass --dev"
        )
    return list(compress(labelled, ~is_dev)), list(compress(labelled, is_dev))
