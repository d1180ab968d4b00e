"""Labelled sentences from outside the corpus, mixed into the stream that a sentiment classifier trains on.

Nothing is added unless the labels are polarities, by their names or by `labels`. Nor is anything added to a
dataset that is being written out, where every row is a copy of one of the user's.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from random import Random

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry

from finpuds.augment.engine.base import Augmenter, RandomStream, check_count, check_level
from finpuds.augment.engine.tables import DATA, read_rows
from finpuds.augment.engine.tokens import Tokens
from finpuds.augment.sentiment.templates import check_labels, infer_labels, negation_docs
from finpuds.errors import FinpudsError

Labels = Mapping[str, str]  # the dataset's label for "positive", "negative" and perhaps "neutral"
Supply = Callable[[Language, Labels, int], list[Doc]]  # it is given the seed

logger = logging.getLogger("finpuds")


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

    There are `size` such sentences, and a pass over a large corpus gets about that many.
    """
    check_count("size", size, least=2)

    def supply(nlp: Language, labels: Labels, seed: int) -> list[Doc]:
        if path is None and not (DATA / f"negation_{nlp.lang}.toml").is_file():
            return []
        return negation_docs(nlp, "train", labels=labels, path=path, size=size - size % 2, seed=seed)

    return Mix("negation_mix", supply, level, seed, labels)


@registry.augmenters("finpuds.sentiment_mix.v1")
def sentiment_mix(*, level: float = 0.5, seed: int = 0, labels: dict[str, str] | None = None) -> Augmenter:
    """Follow the share `level` of the training texts with two shipped Danish sentences.

    They are opinions and plain statements on many subjects. A pass over a large corpus gets each about once.
    """
    return Mix("sentiment_mix", _shipped_sentences, level, seed, labels)


def _shipped_sentences(nlp: Language, labels: Labels, seed: int) -> list[Doc]:
    path, docs = DATA / f"sentiment_{nlp.lang}.tsv", []
    for role, text in read_rows(path) if path.is_file() else ():
        if role in labels:
            docs.append(doc := nlp.make_doc(text))
            doc.cats = {labels[role]: 1.0}
    return Random(seed).sample(docs, len(docs))


class Mix(Augmenter):
    def __init__(self, name: str, supply: Supply, level: float, seed: int, labels: Labels | None) -> None:
        super().__init__(name, seed)
        check_level(level)
        if labels is not None:
            check_labels(labels)
        self.supply, self.level, self.labels = supply, level, labels
        self.studies = True
        self._texts = 0
        self._pairs: dict[tuple[str, ...], tuple[int, cycle[list[Tokens]]]] = {}

    def study(self, texts: Sequence[Tokens]) -> None:
        self._texts += len(texts)

    def reseed(self, seed: int) -> None:
        super().reseed(seed)
        self._pairs.clear()

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        is_training = tokens.source.example is not None
        if not (is_training and tokens.cats and self.level):
            return [tokens]
        key = (tokens.lang, *tokens.cats)
        if key not in self._pairs:
            made = self._make_pairs(tokens)
            self._pairs[key] = len(made), cycle(made)
        count, pairs = self._pairs[key]
        chance = min(self.level, count / max(self._texts, 1))
        return [tokens, *next(pairs)] if rng.random() < chance else [tokens]

    def _make_pairs(self, like: Tokens) -> list[list[Tokens]]:
        try:
            labels = self.labels or infer_labels(like.cats)
        except FinpudsError as error:
            logger.debug("No sentences are added: %s", error)
            return []
        if unknown := set(labels.values()) - like.cats.keys():
            raise FinpudsError(f'labels names "{min(unknown)}"; the labels are: {", ".join(like.cats)}')
        nlp, made = like.source.nlp, []
        for doc in self.supply(nlp, labels, self.seed):
            doc.cats = dict.fromkeys(like.cats, 0.0) | doc.cats
            made.append(Tokens.from_doc(nlp, doc))
        return [made[i : i + 2] for i in range(0, len(made), 2)]
