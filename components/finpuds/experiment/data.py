"""The data of a comparison, with nothing that is scored left in anything that is trained on."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from finpuds import formats
from finpuds.checks.duplicates import near_duplicate_docs, text_key
from finpuds.errors import input_error
from finpuds.experiment.results import DevSource
from finpuds.pipeline.cleaning import clean_tweet
from finpuds.runs.hashing import fingerprint
from finpuds.tasks import labelled_pieces
from finpuds.training.config import Recipe
from finpuds.training.datasets import SPLIT_WORDS, read_labelled, split_train_dev
from finpuds.training.splits import assign_folds

TEST_PARTS = 3  # where the test file must supply the dev data, that is one of these
FEWEST_DOCUMENTS = 90  # with fewer, the test file's documents are cut into pieces before it is divided
CHANCE_OVERLAP = 0.1  # the share of a dev file that may recur in the training file without being cut from it


@dataclass(frozen=True)
class Files:
    train: Path
    test: Path
    dev: Path | None = None
    extra: Sequence[Path] = ()  # each is added to the training data, as a variant
    corrected: Sequence[Path] = ()  # each takes the training data's place, as a variant
    shown: Callable[[Path], str] = str  # what a report calls each

    @property
    def paths(self) -> list[Path]:
        return [self.train, self.test, *([self.dev] if self.dev else []), *self.extra, *self.corrected]


class ComparedData:
    """Training, dev and test data that share no text, and no near-duplicate of one.

    Dev texts that are in the training file cannot judge corrections of that file. The models that suggested
    the corrections had learnt those texts' labels, so the corrected file agrees with them, right or wrong.
    If a model is to be chosen (`choosing`), a part of the test file then becomes the dev data.

    left_out: by file, how many texts or sentences are not used since they are like the test file's.
    left_out_for_dev: the same for the dev data, but for the texts that it was cut from.
    dev_judges_corrections: whether dev scores say anything of the `corrected` files.
    """

    def __init__(
        self,
        files: Files,
        nlp: Language,
        options: formats.ReadOptions,
        recipe: Recipe,
        choosing: bool = False,
    ) -> None:
        read = read_labelled(files.paths, nlp, options)
        self.files, self.task = files, read.task
        self._clean: Callable[[str], str] = clean_tweet if recipe.clean else str
        self.left_out: Counter[str] = Counter()
        self.left_out_for_dev: Counter[str] = Counter()
        docs = {path: list(filter(self.task.is_labelled, own)) for path, own in read.files.items()}
        self.test, self.dev = docs[files.test], list[Doc]()
        if self._labels_in(self.test).isdisjoint(self._labels_in(docs[files.train])):
            message = f"this has none of the labels of {files.train}; name them alike"
            raise input_error(files.test, None, message)

        self._is_trained_on: dict[str, bool] = {}  # for each text of the training file
        self.dev_source: DevSource = "training file" if files.dev is None else "dev file"
        train = self._unscored(docs[files.train], files.train)
        dev = [] if files.dev is None else self._unscored(docs[files.dev], files.dev)
        self.dev_judges_corrections = not files.corrected or self._is_apart(dev, train)
        if choosing and not self.dev_judges_corrections:
            self.dev_source, self.dev_judges_corrections = "test file", True
            self.test, self.dev = self._divided(self.test, recipe.seed)
        elif files.dev is None:
            train, self.dev = split_train_dev(self.task, train, recipe.seed, recipe.clean)
        else:
            self.dev = dev
        self.train = self._unscored(train, files.train)

        # A corrected file keeps the same texts as the training file, so that only their labels differ.
        self._is_trained_on = dict.fromkeys(self._keys(docs[files.train]), False)
        self._is_trained_on |= dict.fromkeys(self._keys(self.train), True)
        self.extra = {path: self._unscored(docs[path], path) for path in files.extra}
        self.corrected = {path: self._unscored(docs[path], path, with_dev=True) for path in files.corrected}

    def size(self, docs: Iterable[Doc]) -> int:
        return sum(len(self.task.unit_bounds(doc)) for doc in docs)

    def trainable(self, docs: list[Doc]) -> list[Doc]:
        """Return the Docs without the texts and sentences that are like those of the dev and test data."""
        return self._keeping(docs, self._sorted_out(docs)[0])

    def part_of(self, docs: list[Doc], share: float) -> list[Doc]:
        """Keep a share of the texts. A smaller share is part of a larger, and equal texts fare alike."""
        if share == 1:
            return docs
        keys = self._keys(docs)
        distinct = sorted(set(keys), key=fingerprint)
        kept = set(distinct[: max(1, round(share * len(distinct)))])
        return self._keeping(docs, [key in kept for key in keys])

    def _unscored(self, docs: list[Doc], path: Path, *, with_dev: bool = False) -> list[Doc]:
        """Return what `trainable` does, and count the rest. The dev texts are expected in a file `with_dev`."""
        kept, like_test = self._sorted_out(docs)
        if not kept.any():
            message = f"all its {self.task.unit} are in the test or dev data, or nearly so; keep them apart"
            raise input_error(path, None, message)
        name = self.files.shown(path)
        self.left_out += {name: int(like_test.sum())}
        if not with_dev:
            self.left_out_for_dev += {name: int((~kept & ~like_test).sum())}
        return self._keeping(docs, kept)

    def _sorted_out(self, docs: list[Doc]) -> tuple[np.ndarray, np.ndarray]:
        """Return which units may be trained on, and which are left out for being like the test file's."""
        tests, scored = self.size(self.test), self.size([*self.test, *self.dev])
        firsts = near_duplicate_docs([*self.test, *self.dev, *docs], self.task, clean=self._clean)[scored:]
        units = zip(self._keys(docs), firsts >= scored, strict=True)
        kept = np.array([self._is_trained_on.get(key, apart) for key, apart in units], dtype=bool)
        from_test_file = scored if self.dev_source == "test file" else tests
        return kept, ~kept & (firsts < from_test_file)

    def _is_apart(self, dev: list[Doc], train: list[Doc]) -> bool:
        keys, trained = self._keys(dev), set(self._keys(train))
        return sum(key in trained for key in keys) < CHANCE_OVERLAP * len(keys)

    def _divided(self, docs: list[Doc], seed: int) -> tuple[list[Doc], list[Doc]]:
        """Return the test data and the dev data. Labels play no part in it."""
        if len(docs) < FEWEST_DOCUMENTS:
            docs = list(labelled_pieces(self.task, docs, SPLIT_WORDS))
        is_dev = assign_folds(near_duplicate_docs(docs, clean=self._clean).tolist(), TEST_PARTS, seed) == 1
        if not is_dev.any():
            raise input_error(
                self.files.test, None, "this is too small to set dev data aside from; pass --dev"
            )
        return list(compress(docs, ~is_dev)), list(compress(docs, is_dev))

    def _labels_in(self, docs: Iterable[Doc]) -> set[str]:
        return {label for doc in docs for label in self.task.labels_in(doc)}

    def _keys(self, docs: Iterable[Doc]) -> list[str]:
        units = (doc[start:end] for doc in docs for start, end in self.task.unit_bounds(doc))
        return [text_key(self._clean(unit.text)) for unit in units]

    def _keeping(self, docs: Iterable[Doc], kept: Iterable[bool]) -> list[Doc]:
        """Return the Docs with only the units that are `kept`."""
        flags, result = iter(kept), []
        for doc in docs:
            own = list(islice(flags, len(self.task.unit_bounds(doc))))
            if all(own):
                result.append(doc)
            elif any(own):
                result.append(Doc.from_docs(list(compress(self.task.pieces(doc, 1), own))))
        return result
