"""Augmenters made of other augmenters: ours, spaCy's, or anyone's."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from finpuds.augment.engine.base import Augmenter, RandomStream, check_count, check_level
from finpuds.augment.engine.mixing import Mixer
from finpuds.augment.engine.rebuild import to_example
from finpuds.augment.engine.tokens import Tokens
from finpuds.errors import FinpudsError

SpacyAugmenter = Callable[[Language, Example], Iterable[Example]]
Steps = list[Any] | dict[str, Any]  # a config gives named sections, which run in the order they are written

_ATTEMPTS_PER_COPY = 4


@registry.augmenters("finpuds.chain.v1")
def chain(steps: Steps, *, copies: int = 1, keep_original: bool = True, seed: int = 0) -> Augmenter:
    """Make copies, each by running all the steps on the original. Duplicates are dropped.

    Args:
        steps: The augmenters, as a list or as the sections of a config.
        copies: How many to make of each text.
        keep_original: Whether the original comes first.
        seed: Seeds the random stream.

    >>> from finpuds.augment.characters.casing import case
    >>> chain([case(level=1.0)]).sample("God Dag")
    ['God Dag', 'god dag']
    """
    return Chain(_adapt_all(steps), copies, keep_original, seed)


@registry.augmenters("finpuds.each.v1")
def each(steps: Steps, *, keep_original: bool = True, seed: int = 0) -> Augmenter:
    """Run every step on the original, and give all their copies. Duplicates are dropped.

    Args:
        steps: The augmenters, as a list or as the sections of a config.
        keep_original: Whether the original comes first.
        seed: Seeds the random stream.

    >>> from finpuds.augment.characters.casing import case
    >>> each([case(level=1.0), case(level=1.0, style="upper")]).sample("God Dag")
    ['God Dag', 'god dag', 'GOD DAG']
    """
    return Each(_adapt_all(steps), keep_original, seed)


@registry.augmenters("finpuds.one_of.v1")
def one_of(steps: Steps, *, weights: list[float] | None = None, seed: int = 0) -> Augmenter:
    """Run one of the steps, drawn anew for each text.

    Args:
        steps: The augmenters, as a list or as the sections of a config.
        weights: How often each step is drawn; by default equally often.
        seed: Seeds the random stream.

    >>> from finpuds.augment.characters.casing import case
    >>> one_of([case(level=1.0), case(level=1.0, style="upper")], weights=[0, 1]).sample("God Dag")
    ['GOD DAG']
    """
    return OneOf(_adapt_all(steps), weights, seed)


@registry.augmenters("finpuds.sometimes.v1")
def sometimes(augmenter: SpacyAugmenter, *, level: float = 0.5, seed: int = 0) -> Augmenter:
    """Run an augmenter on some of the texts.

    Args:
        augmenter: Any spaCy augmenter.
        level: The share of the texts.
        seed: Seeds the random stream.

    >>> from finpuds.augment.characters.casing import case
    >>> sometimes(case(level=1.0), level=1.0).sample("God Dag")
    ['god dag']
    """
    return Sometimes(adapt(augmenter), level, seed)


@registry.augmenters("finpuds.balance.v1")
def balance(augmenter: SpacyAugmenter, *, copies: int | dict[str, int] = 8, seed: int = 0) -> Augmenter:
    """Keep every text, and add copies in the smaller categories until they match the largest.

    Args:
        augmenter: Makes the copies.
        copies: The most for one text, or else the exact number for the texts of each label.
        seed: Seeds the random stream.

    >>> from finpuds.augment.characters.casing import case
    >>> from spacy import blank
    >>> doc = blank("da")("Filmen er god")
    >>> doc.cats = {"positiv": 1.0, "negativ": 0.0}
    >>> balance(case(level=1.0), copies={"positiv": 1}).sample(doc)
    ['Filmen er god', 'filmen er god']
    """
    return Balance(adapt(augmenter), copies, seed)


class Chain(Augmenter):
    def __init__(self, steps: Sequence[Augmenter], copies: int, keep_original: bool, seed: int) -> None:
        super().__init__("chain", seed, steps)
        check_count("copies", copies, least=0 if keep_original else 1)
        self.copies, self.keep_original = copies, keep_original

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        found = [tokens] if self.keep_original else []
        for _ in range(self.copies):
            copies = [tokens]
            for step in self.steps:
                if len(copies) == 1:
                    copies = step.variants(copies[0], rng)
                else:
                    copies = [variant for copy in copies for variant in step.variants(copy, rng)]
            found += copies
        return distinct(found)


class Each(Augmenter):
    def __init__(self, steps: Sequence[Augmenter], keep_original: bool, seed: int) -> None:
        super().__init__("each", seed, steps)
        self.keep_original = keep_original

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        copies = [variant for step in self.steps for variant in step.variants(tokens, rng)]
        return distinct([tokens, *copies] if self.keep_original else copies)


class OneOf(Augmenter):
    def __init__(self, steps: Sequence[Augmenter], weights: list[float] | None, seed: int) -> None:
        super().__init__("one_of", seed, steps)
        if weights is not None and (len(weights) != len(steps) or min(weights) < 0 or not sum(weights) > 0):
            raise FinpudsError(f"weights is {weights}; give {len(steps)} numbers, none below 0 and not all 0")
        self.weights = weights

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        return rng.choices(self.steps, self.weights)[0].variants(tokens, rng)


class Sometimes(Augmenter):
    def __init__(self, step: Augmenter, level: float, seed: int) -> None:
        super().__init__("sometimes", seed, [step])
        check_level(level)
        self.level = level

    def __call__(self, nlp: Language, example: Example) -> Iterator[Example]:
        """Decide first, so that an example that is passed over is never read."""
        if self.rng.random() >= self.level:
            return iter((example,))
        tokens = Tokens.from_doc(nlp, example.reference, example)
        return map(to_example, self.steps[0].variants(tokens, self.rng))

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        return self.steps[0].variants(tokens, rng) if rng.random() < self.level else [tokens]


class Balance(Augmenter):
    def __init__(self, step: Augmenter, copies: int | dict[str, int], seed: int) -> None:
        super().__init__("balance", seed, [step])
        for count in copies.values() if isinstance(copies, dict) else [copies]:
            check_count("copies", count)
        self.copies = copies
        self._counts: Counter[str] = Counter()
        self.studies, self._studied = True, False

    def study(self, texts: Sequence[Tokens]) -> None:
        super().study(texts)
        self._studied = True
        self._counts.update(label for tokens in texts for label in tokens.labels)

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        wanted = self._wanted(tokens, rng)
        found = [tokens]
        for _ in range(wanted * _ATTEMPTS_PER_COPY):
            found = distinct(found + self.steps[0].variants(tokens, rng))
            if len(found) > wanted:
                break
        return found[: wanted + 1]

    def _wanted(self, tokens: Tokens, rng: RandomStream) -> int:
        labels = tokens.labels
        if not labels:
            return 0
        if isinstance(self.copies, dict):
            if unknown := self.copies.keys() - tokens.cats.keys():
                raise FinpudsError(
                    f'copies names the label "{min(unknown)}"; the labels are: {", ".join(tokens.cats)}'
                )
            return max(self.copies.get(label, 0) for label in labels)
        if not self._studied:
            self._counts.update(labels)
        rarest = max(min(self._counts[label] for label in labels), 1)
        return min(int(max(self._counts.values(), default=1) / rarest - 1 + rng.random()), self.copies)


class SpacyAdapter(Augmenter):
    """An augmenter in spaCy's form. The global `random` is seeded for it, and then restored."""

    def __init__(self, augmenter: SpacyAugmenter) -> None:
        super().__init__("foreign", 0)
        self._augmenter = augmenter

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        nlp, example = tokens.source.nlp, to_example(tokens)
        state = random.getstate()
        random.seed(rng.getrandbits(64))
        try:
            results = list(self._augmenter(nlp, example))
        finally:
            random.setstate(state)
        found = []
        for result in results:
            if result is example:
                found.append(tokens)
                continue
            # spaCy's augmenters drop user_data. What is not tied to a token is still true.
            for key, value in example.reference.user_data.items():
                if isinstance(key, str) and key != "finpuds.tokens":
                    result.reference.user_data.setdefault(key, deepcopy(value))
            found.append(Tokens.from_doc(nlp, result.reference, result))
        return found


def adapt(augmenter: SpacyAugmenter) -> Augmenter:
    """Return any spaCy augmenter as one of ours."""
    if isinstance(augmenter, Augmenter):
        return augmenter
    if not callable(augmenter):
        raise FinpudsError(f"{augmenter!r} is not an augmenter; in a config, its section needs `@augmenters`")
    return SpacyAdapter(augmenter)


def with_copies(augmenter: Augmenter, copies: int) -> Augmenter:
    """Return an augmenter like this one that makes that many copies of a text in all."""
    check_count("copies", copies)
    if isinstance(augmenter, Chain):
        return Chain(augmenter.steps, copies, augmenter.keep_original or not copies, augmenter.seed)
    if isinstance(augmenter, Balance):
        return Balance(augmenter.steps[0], copies, augmenter.seed)
    if isinstance(augmenter, Each) and copies:
        mixers = [step for step in augmenter.steps if isinstance(step, Mixer)]
        steps = [step for step in augmenter.steps if step not in mixers][:copies]
        shares = [with_copies(step, len(range(n, copies, len(steps)))) for n, step in enumerate(steps)]
        return Each(shares + mixers, augmenter.keep_original, augmenter.seed)
    return Chain([augmenter], copies, True, augmenter.seed)


def distinct(texts: list[Tokens]) -> list[Tokens]:
    """Return the first of each text."""
    if len(texts) < 2:
        return texts
    found: dict[str, Tokens] = {}
    for tokens in texts:
        found.setdefault(tokens.text, tokens)
    return list(found.values())


def _adapt_all(steps: Steps) -> list[Augmenter]:
    if not steps:
        raise FinpudsError("steps is empty; give at least one augmenter")
    if isinstance(steps, dict):
        return _adapt_all(steps["*"] if "*" in steps else list(steps.values()))
    return [adapt(step) for step in steps]
