"""The corpus reader. Use it with `max_epochs = -1`, so that spaCy calls it anew in each epoch."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from weakref import WeakKeyDictionary

import spacy
from spacy.language import Language
from spacy.pipeline import MultiLabel_TextCategorizer
from spacy.tokens import Doc
from spacy.training import Example

from finpuds import formats
from finpuds.errors import FinpudsError, input_error
from finpuds.tasks import Categories, labelled_pieces, task_of
from finpuds.tasks.docs import bare

Augmenter = Callable[[Language, Example], Iterable[Example]]

SHUFFLE_BUFFER = 1024
AS_IT_IS = "finpuds.as_it_is"  # in `user_data`, marks a Doc that is not to be augmented

# spaCy makes one reader to initialise a pipeline and another to train it. They share their reading.
_read: WeakKeyDictionary[Language, dict[tuple, list[Example]]] = WeakKeyDictionary()


@spacy.registry.readers("finpuds.Corpus.v1")
def create_corpus(
    path: Path | None,
    window: int = 128,
    augmenter: Augmenter | None = None,
    pool: int = 0,
    seed: int | None = None,
) -> "Corpus":
    """Read examples from any file that finpuds reads, with the given tokens, in a new order each epoch.

    Args:
        path: The data.
        window: Documents with entities are cut between sentences, into examples of at most this many words.
        augmenter: Makes copies of each example.
        pool: 0 gives fresh copies in every epoch. Otherwise epochs are kept and used in turn, as many as it
            takes to have that many copies of a text, so that a frozen encoder encodes each once. They do
            not depend on `seed`.
        seed: Seeds the order, and the drawing of soft labels. spaCy only takes 0 and 1, so in each epoch a
            label is 1 with the chance that it states, which gives the same gradient on average. With no
            seed, as for dev data, the likeliest label is taken.

    >>> corpus = create_corpus(Path("corpus/sample/sentiment_test.csv"))
    >>> len(list(corpus(spacy.blank("da"))))
    90
    """
    return Corpus(given_path(path), window=window, augmenter=augmenter, pool=pool, seed=seed)


def given_path(path: Path | None) -> Path:
    if path is None:
        raise FinpudsError("the config has no data; pass --paths.train FILE --paths.dev FILE")
    return Path(path)


def stamp(path: Path) -> tuple[Path, int, int]:
    """Return what changes when a file does."""
    if not path.exists():
        raise input_error(path, None, "no such file")
    return path.resolve(), path.stat().st_mtime_ns, path.stat().st_size


def read_pieces(path: Path, nlp: Language, window: int) -> Iterator[Doc]:
    """Yield a file's labelled texts whole, or those of its windows that have any entity tag.

    A DocBin is taken as it is, as spaCy takes it, with none of the checks for users' files.
    """
    for doc in formats.read_docbin(path, nlp.vocab) if formats.is_docbin(path) else formats.read(path, nlp):
        if task := task_of(doc):
            yield from labelled_pieces(task, [doc], window)


def _example(nlp: Language, doc: Doc) -> Example:
    task = task_of(doc)
    return task.example(nlp, doc) if task else Example(bare(doc), doc)


class Corpus:
    """What `create_corpus` returns. Each call gives the next epoch."""

    def __init__(
        self, path: Path, *, window: int, augmenter: Augmenter | None, pool: int, seed: int | None
    ) -> None:
        self.path = path
        self.window = window
        self.augmenter = augmenter
        self.pool = pool
        self.random = random.Random(seed or 0)
        self._draw = None if seed is None else random.Random(seed)
        self.epoch = -1
        self._prepared = False

    def __call__(self, nlp: Language) -> Iterator[Example]:
        several = any(isinstance(pipe, MultiLabel_TextCategorizer) for _, pipe in nlp.components)
        hardened = Categories(multilabel=several).hardened
        return (hardened(example, self._draw) for example in self._epoch(nlp))

    def _epoch(self, nlp: Language) -> Iterator[Example]:
        self.epoch += 1
        if self.augmenter is not None and not self.pool:
            sources = self._sources(nlp)
            return self._mixed(self._copies(nlp, self.random.sample(sources, len(sources))))
        epochs = self.fixed_epochs(nlp)
        examples = epochs[self.epoch % len(epochs)]
        return iter(self.random.sample(examples, len(examples)))

    def fixed_epochs(self, nlp: Language) -> list[list[Example]]:
        """Return the pool, or else the original examples as its one epoch."""
        if self.augmenter is None or not self.pool:
            return [self._kept(nlp, "originals", lambda: [_example(nlp, doc) for doc in self._docs(nlp)])]

        def epoch(turn: int) -> list[Example]:
            return self._kept(nlp, turn, lambda: list(self._copies(nlp, self._sources(nlp))))

        copies = max(round(len(epoch(0)) / max(len(self._read_sources(nlp)), 1)) - 1, 1)
        return [epoch(turn) for turn in range(math.ceil(self.pool / copies))]

    def _docs(self, nlp: Language) -> Iterator[Doc]:
        return read_pieces(self.path, nlp, self.window)

    def _read_sources(self, nlp: Language) -> list[Example]:
        """Return the texts as they were written, before any cleaning."""
        return self._kept(nlp, "sources", lambda: [Example(bare(doc), doc) for doc in self._docs(nlp)])

    def _sources(self, nlp: Language) -> list[Example]:
        """Return what the augmenter works on, and show it to the augmenter the first time."""
        sources = self._read_sources(nlp)
        if not self._prepared and (prepare := getattr(self.augmenter, "prepare", None)):
            prepare(nlp, [s.reference for s in sources if AS_IT_IS not in s.reference.user_data])
        self._prepared = True
        return sources

    def _kept(self, nlp: Language, name: object, make: Callable[[], list[Example]]) -> list[Example]:
        kept, key = _read.setdefault(nlp, {}), (stamp(self.path), self.window, name)
        if key not in kept:
            kept[key] = make()
        return kept[key]

    def _copies(self, nlp: Language, sources: list[Example]) -> Iterator[Example]:
        assert self.augmenter is not None
        for source in sources:
            for copy in [source] if AS_IT_IS in source.reference.user_data else self.augmenter(nlp, source):
                yield copy if copy is source and not copy.reference.cats else _example(nlp, copy.reference)

    def _mixed(self, examples: Iterator[Example]) -> Iterator[Example]:
        """Spread out the copies of one text, which would otherwise share a batch."""
        waiting: list[Example] = []
        for example in examples:
            waiting.append(example)
            if len(waiting) > SHUFFLE_BUFFER:
                yield waiting.pop(self.random.randrange(len(waiting)))
        yield from self.random.sample(waiting, len(waiting))
