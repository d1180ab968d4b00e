"""The data of a comparison, with nothing that is scored left in anything that is trained on."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from finpuds import formats
from finpuds.errors import input_error
from finpuds.runs.hashing import fingerprint
from finpuds.tasks.docs import pieces
from finpuds.training.config import Recipe
from finpuds.training.datasets import doc_key, read_labelled, split_train_dev


@dataclass(frozen=True)
class Files:
    train: Path
    test: Path
    dev: Path | None = None
    extra: Sequence[Path] = ()  # each is added to the training data, as a variant
    corrected: Sequence[Path] = ()  # each takes the training data's place, as a variant

    @property
    def paths(self) -> list[Path]:
        return [self.train, self.test, *([self.dev] if self.dev else []), *self.extra, *self.corrected]


class Data:
    """`left_out` counts, by file, the texts or sentences that are not used since the test set has them."""

    def __init__(self, files: Files, nlp: Language, columns: formats.ReadOptions, recipe: Recipe) -> None:
        read = read_labelled(files.paths, nlp, columns)
        self.task = read.task
        self.unit = self.task.unit
        self._clean = recipe.clean
        docs = {path: [d for d in own if self.task.is_labelled(d)] for path, own in read.files.items()}
        self.test = docs.pop(files.test)
        if not self._labels_in(self.test) & self._labels_in(docs[files.train]):
            raise input_error(
                files.test, None, f"this has none of the labels of {files.train}; name them alike"
            )
        self._scored = set(self._keys(self.test))
        self.left_out: dict[str, int] = {}
        for path, own in docs.items():
            if recurring := sum(key in self._scored for key in self._keys(own)):
                self.left_out[str(path)] = recurring
                docs[path] = self._unscored(own, path)
        if files.dev is None:
            docs[files.train], dev = split_train_dev(self.task, docs[files.train], recipe.seed, recipe.clean)
        else:
            dev = docs[files.dev]
        self.dev = dev
        self._scored.update(self._keys(self.dev))
        self.train = self._unscored(docs[files.train], files.train)
        self.extra = {path: self._unscored(docs[path], path) for path in files.extra}
        self.corrected = {path: self._unscored(docs[path], path) for path in files.corrected}

    def size(self, docs: Iterable[Doc]) -> int:
        return sum(1 for _ in self._keys(docs))

    def trainable(self, docs: Iterable[Doc]) -> list[Doc]:
        """Return the Docs without the texts and sentences of the dev and test data."""
        return list(self._without(docs, self._scored))

    def part_of(self, docs: list[Doc], share: float) -> list[Doc]:
        """Keep a share of the texts. A smaller share is part of a larger, and equal texts fare alike."""
        if share == 1:
            return docs
        keys = sorted(set(self._keys(docs)), key=fingerprint)
        return list(self._without(docs, set(keys[max(1, round(share * len(keys))) :])))

    def _unscored(self, docs: list[Doc], path: Path) -> list[Doc]:
        if not (kept := self.trainable(docs)):
            raise input_error(path, None, f"all its {self.unit} are in the test or dev data; keep them apart")
        return kept

    def _labels_in(self, docs: Iterable[Doc]) -> set[str]:
        return {label for doc in docs for label in self.task.labels_in(doc)}

    def _keys(self, docs: Iterable[Doc]) -> Iterator[str]:
        return (doc_key(part, self._clean) for doc in docs for part in _parts(doc))

    def _without(self, docs: Iterable[Doc], keys: Set[str]) -> Iterator[Doc]:
        for doc in docs:
            parts = _parts(doc)
            kept = [part for part in parts if doc_key(part, self._clean) not in keys]
            if kept:
                yield doc if len(kept) == len(parts) else Doc.from_docs(kept)


def _parts(doc: Doc) -> list[Doc]:
    return [doc] if doc.cats else list(pieces(doc, 1))
