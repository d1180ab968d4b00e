"""Generated negation sentences, mixed into the stream that a pipeline trains on."""

import logging
from collections.abc import Mapping, Sequence
from itertools import cycle

from spacy.util import registry

from finpuds.augment.base import Augmenter, Dice, check_count, check_level
from finpuds.augment.negation_data import check_labels, infer_labels, negation_docs, negation_file
from finpuds.augment.tokens import Tokens
from finpuds.errors import FinpudsError


@registry.augmenters("finpuds.negation_mix.v1")
def negation_mix(
    *,
    level: float = 0.3,
    seed: int = 0,
    size: int = 600,
    labels: dict[str, str] | None = None,
    path: str | None = None,
) -> Augmenter:
    """Follow the share `level` of the training texts with a generated sentence and its negation.

    There are `size` such sentences, and a pass over a large corpus gets about that many. Nothing is added
    unless the labels are polarities, by their names or by `labels`. Nor is anything added to a dataset that
    is being written out, where every row is a copy of one of the user's.
    """
    return NegationMix(level, seed, size, labels, path)


class NegationMix(Augmenter):
    def __init__(
        self, level: float, seed: int, size: int, labels: Mapping[str, str] | None, path: str | None
    ) -> None:
        super().__init__("negation_mix", seed)
        check_level(level)
        check_count("size", size, least=2)
        if labels is not None:
            check_labels(labels)
        self.level, self.pairs, self.labels, self.path = level, size // 2, labels, path
        self.studies = True
        self._texts = 0
        self._supplies: dict[tuple[str, ...], cycle[list[Tokens]]] = {}

    def study(self, texts: Sequence[Tokens]) -> None:
        self._texts += len(texts)

    def reseed(self, seed: int) -> None:
        super().reseed(seed)
        self._supplies.clear()

    def variants(self, tokens: Tokens, dice: Dice) -> list[Tokens]:
        is_training = tokens.source.example is not None
        chance = min(self.level, self.pairs / max(self._texts, 1))
        if not (is_training and tokens.cats and dice.random() < chance):
            return [tokens]
        key = (tokens.lang, *tokens.cats)
        if key not in self._supplies:
            self._supplies[key] = cycle(self._generate(tokens))
        return [tokens, *next(self._supplies[key], [])]

    def _generate(self, like: Tokens) -> list[list[Tokens]]:
        try:
            labels = self.labels or infer_labels(like.cats)
            path = self.path or negation_file(like.lang)
        except FinpudsError as error:
            logging.getLogger("finpuds").debug("No negation sentences are added: %s", error)
            return []
        if unknown := set(labels.values()) - like.cats.keys():
            raise FinpudsError(f'labels names "{min(unknown)}"; the labels are: {", ".join(like.cats)}')
        nlp, made = like.source.nlp, []
        for doc in negation_docs(nlp, "train", labels=labels, path=path, size=2 * self.pairs, seed=self.seed):
            doc.cats = dict.fromkeys(like.cats, 0.0) | doc.cats
            made.append(Tokens.from_doc(nlp, doc))
        return [made[i : i + 2] for i in range(0, len(made), 2)]
