"""Labelled Docs from a user's files, and their split into training and dev data."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from finpuds import formats
from finpuds.errors import FinpudsError, input_error
from finpuds.formats.languages import BareLanguage
from finpuds.pipeline.cleaning import clean_tweet
from finpuds.training.corpus import labelled_pieces
from finpuds.training.docs import respell, spellings
from finpuds.training.predicting import chosen_labels
from finpuds.training.splits import dev_split, text_key

SPLIT_WORDS = 128  # documents with entities are split into training and dev data in pieces of this size


@dataclass(frozen=True)
class Labelled:
    """The Docs of one or more files with the same task, unlabelled ones included."""

    task: str
    labels: tuple[str, ...]
    multilabel: bool
    files: dict[Path, list[Doc]]
    respelled: dict[str, str]  # labels that a later file spelt otherwise, and what they are called here

    @property
    def docs(self) -> list[Doc]:
        return [doc for docs in self.files.values() for doc in docs]


def read_labelled(paths: Sequence[Path], nlp: Language | BareLanguage, columns: formats.Columns) -> Labelled:
    """Read files that something can be learnt from. Every Doc's categories get the labels of all files."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise FinpudsError("a file is named twice; name each once")
    datasets: list[formats.Dataset] = []
    for path in paths:
        datasets.append(formats.read(path, nlp, columns, words_before=sum(data.words for data in datasets)))
    for dataset in datasets:
        require_labels(dataset)
        if dataset.task != datasets[0].task:
            raise input_error(
                dataset.path, None, f"this has {dataset.task}, and {paths[0]} {datasets[0].task}"
            )
    task, known, respelled, files = datasets[0].task, set[str](), dict[str, str](), {}
    for dataset in datasets:
        names = spellings(dataset.labels, known)
        known |= {names.get(label, label) for label in dataset.labels}
        respelled |= names
        files[dataset.path] = [respell(doc, names) for doc in dataset]
    labels = tuple(sorted(known))
    multilabel = any(dataset.multilabel for dataset in datasets)
    if not labels:
        raise input_error(paths[0], None, "there are no entities, so there is nothing to learn")
    if task == "categories" and len(labels) < 2 and not multilabel:
        raise input_error(paths[0], None, f'every text has the label "{labels[0]}"; it takes at least two')
    data = Labelled(task, labels, multilabel, files, respelled)
    for doc in data.docs:
        doc.cats = doc.cats and {label: doc.cats.get(label, 0.0) for label in labels}
    return data


def require_labels(dataset: formats.Dataset) -> None:
    if dataset.task == "text":
        message = "there are no labels; name their column with --label-column, or one per category: A,B,C"
        raise input_error(dataset.path, None, message)


def doc_key(doc: Doc, clean: bool = False) -> str:
    """Return what is the same for texts that a model must not both train and be scored on."""
    return text_key(clean_tweet(doc.text) if clean else doc.text)


def split_train_dev(docs: Iterable[Doc], seed: int, clean: bool = False) -> tuple[list[Doc], list[Doc]]:
    """Split the labelled Docs 80/20, by class, with equal texts on one side."""
    labelled = list(labelled_pieces(docs, SPLIT_WORDS))
    kinds = [chosen_labels(doc.cats, True) or sorted({ent.label_ for ent in doc.ents}) for doc in labelled]
    counts = Counter(label for labels in kinds for label in labels)
    rarest = [min(labels, key=counts.__getitem__, default="") for labels in kinds]
    is_dev = dev_split([doc_key(doc, clean) for doc in labelled], seed, rarest)
    if not is_dev.any():
        raise FinpudsError(
            f"{len(labelled)} labelled texts are too few to set any aside; add more, or pass --dev"
        )
    return list(compress(labelled, ~is_dev)), list(compress(labelled, is_dev))
