"""What every augmenter is: a seeded callable for spaCy's corpus readers, which also works on `Tokens`."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from operator import length_hint
from typing import TypeVar

import spacy
from spacy.language import Language
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.training import Example

from finpuds.augment.engine.apply import apply_edits
from finpuds.augment.engine.edits import Edit
from finpuds.augment.engine.rebuild import to_example
from finpuds.augment.engine.tokens import Tokens
from finpuds.errors import FinpudsError
from finpuds.runs.progress import progress

Choice = TypeVar("Choice")

BATCH = 2000  # texts that are studied at a time

_blank = cache(spacy.blank)


class RandomStream(random.Random):
    """The only source of chance that an augmenter may use."""

    owed = 0  # letter swaps that were drawn where none was possible, to be made in later words

    def pick(self, choices: Sequence[Choice]) -> Choice:
        """Return one of the choices, like `choice` and in a third of the time."""
        return choices[int(self.random() * len(choices))]

    def hits(self, n: int, level: float) -> list[int]:
        """Return, in order, the numbers below `n` that each came up with the chance `level`."""
        if level >= 1:
            return list(range(n))
        found: list[int] = []
        if level > 0:
            # The gap between hits is geometric, so the cost follows the hits and not `n`.
            scale, draw, log = math.log1p(-level), self.random, math.log
            at = log(1.0 - draw()) / scale
            while at < n:
                found.append(hit := int(at))
                at = hit + 1 + log(1.0 - draw()) / scale
        return found

    def shuffled_hits(self, n: int, level: float) -> list[int]:
        """Return `hits` in random order, so that a `limit` does not favour the start of the text."""
        found = self.hits(n, level)
        self.shuffle(found)
        return found


class Augmenter:
    """Called as spaCy calls any augmenter, `(nlp, example)`. Each call goes on in the seed's stream.

    All steps draw from the outermost augmenter's stream. It is seeded from the seeds of them all,
    so steps that were given the same seed are independent, and a change to any seed changes the stream.
    """

    def __init__(self, name: str, seed: int, steps: Sequence["Augmenter"] = ()) -> None:
        self.seed, self.steps = seed, steps
        self.studies: bool = any(step.studies for step in steps)  # whether `study` is of any use
        self.identity: str = f"{name}:{seed}({','.join(step.identity for step in steps)})"
        self.rng = RandomStream(self.identity)
        self.prepared = False

    def __call__(self, nlp: Language, example: Example) -> Iterator[Example]:
        return map(to_example, self.variants(Tokens.from_doc(nlp, example.reference, example), self.rng))

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        """Return what becomes of a text. `tokens` itself stands for the text unchanged."""
        raise NotImplementedError

    def sample(self, text: str | Doc, lang: str = "da") -> list[str]:
        """Return the texts that one text or Doc becomes, to try an augmenter out."""
        nlp = _blank(text.lang_ if isinstance(text, Doc) else lang)
        tokens = Tokens.from_doc(nlp, text) if isinstance(text, Doc) else Tokens.from_text(nlp, text)
        return [variant.text.rstrip() for variant in self.variants(tokens, self.rng)]

    def map_labels(self, names: Mapping[str, str]) -> None:
        """Say what the data's labels stand for, as in `{"NAVN": "PER"}` or `{"glad": "positive"}`."""
        for step in self.steps:
            step.map_labels(names)

    def reseed(self, seed: int) -> None:
        """Start a new stream, for this augmenter and all its steps."""
        self.rng = RandomStream(f"{seed}/{self.identity}")

    def prepare(self, nlp: Language, docs: Iterable[Doc]) -> None:
        """Show the training corpus in advance. This is optional: it tags in batches and fills pools early."""
        if self.studies:
            stream = iter(docs)
            with progress("Preparing the augmenter", length_hint(docs) or None) as advance:
                while batch := [Tokens.from_doc(nlp, doc) for doc in islice(stream, BATCH)]:
                    self.study(batch)
                    advance(len(batch))
        self.prepared = True
        self.conclude()

    def study(self, texts: Sequence[Tokens]) -> None:
        """`prepare`, for texts that are already `Tokens`."""
        for step in self.steps:
            step.study(texts)

    def conclude(self) -> None:
        """Called once the whole corpus has been studied, to report what the augmenter cannot do with it."""
        for step in self.steps:
            step.conclude()


class Editor(Augmenter):
    """An augmenter that gives one copy, with the edits that `propose(tokens, rng)` yields.

    `level` is checked here and used by `propose`. At most `limit` edits are drawn from `propose`.
    `study(texts)` is called with the corpus, or with batches of it, when the caller has it in advance.
    `map_labels(names)` is called with a policy's label map.
    """

    def __init__(
        self,
        propose: Callable[[Tokens, RandomStream], Iterable[Edit]],
        *,
        level: float,
        seed: int,
        limit: int | None = None,
        study: Callable[[Sequence[Tokens]], object] | None = None,
        map_labels: Callable[[Mapping[str, str]], None] | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name or getattr(propose, "__qualname__", type(propose).__name__), seed)
        check_level(level)
        if limit is not None:
            check_count("limit", limit)
        self._propose, self._level, self._limit, self._study = propose, level, limit, study
        self._map_labels, self.studies = map_labels, study is not None

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        if not self._level or not tokens.words:
            return [tokens]
        edits = self._propose(tokens, rng)
        edits = list(edits if self._limit is None else islice(edits, self._limit))
        return [apply_edits(tokens, edits) if edits else tokens]

    def study(self, texts: Sequence[Tokens]) -> None:
        if self._study and self._level:
            self._study(texts)

    def map_labels(self, names: Mapping[str, str]) -> None:
        if self._map_labels:
            self._map_labels(names)


def check_level(level: float, name: str = "level") -> None:
    if not isinstance(level, int | float) or not 0 <= level <= 1:
        raise FinpudsError(f"{name} is {level!r}; it is a chance, so give a number from 0 to 1")


def check_count(name: str, count: int, least: int = 0) -> None:
    if not isinstance(count, int) or count < least:
        raise FinpudsError(f"{name} is {count!r}; give a whole number, {least} or more")


def check_pos(pos: Iterable[str] | None) -> None:
    for tag in pos or ():
        check_choice("pos", tag, [name for name in POS_IDS if name])


def check_choice(name: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise FinpudsError(f'{name} is "{value}"; give one of: {", ".join(choices)}')
