"""Labelled sentences from outside the corpus, added to the texts of a sentiment classifier.

Nothing is added unless the labels are polarities: by their names, by `labels` or by a policy's label map.
"""

from collections.abc import Callable, Mapping
from itertools import cycle
from random import Random

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry

from finpuds.augment.combinators import SpacyAugmenter, adapt
from finpuds.augment.engine.base import Augmenter, RandomStream, check_count
from finpuds.augment.engine.mixing import Mixer
from finpuds.augment.engine.tables import DATA, read_rows
from finpuds.augment.engine.tokens import Tokens
from finpuds.augment.sentiment.polarities import Polarities
from finpuds.augment.sentiment.templates import negation_docs

Labels = Mapping[str, str]  # the dataset's label for "positive", "negative" and perhaps "neutral"
Supply = Callable[[Language, Labels, int], list[Doc]]  # it is given the seed


@registry.augmenters("finpuds.negation_mix.v1")
def negation_mix(
    *,
    level: float = 0.3,
    seed: int = 0,
    size: int = 600,
    labels: dict[str, str] | None = None,
    path: str | None = None,
) -> Augmenter:
    """Add generated Danish sentences, each with its negation.

    Args:
        level: The share of the texts that are followed by such a pair.
        seed: Seeds the random stream.
        size: The most sentences in one pass over the corpus.
        labels: The data's labels for "positive", "negative" and perhaps "neutral", unless their names are
            obvious.
        path: A file of templates like data/negation_da.toml.

    >>> from spacy import blank
    >>> doc = blank("da")("Filmen er god")
    >>> doc.cats = {"positiv": 1.0, "negativ": 0.0}
    >>> negation_mix(level=1.0).sample(doc)
    ['Filmen er god', 'Man kan roligt sige, at håndværkeren er god.', 'Man kan ikke sige, at håndværkeren er god.']
    """
    check_count("size", size, least=2)

    def supply(nlp: Language, labels: Labels, seed: int) -> list[Doc]:
        if path is None and not (DATA / f"negation_{nlp.lang}.toml").is_file():
            return []
        return negation_docs(nlp, "train", labels=labels, path=path, size=size - size % 2, seed=seed)

    return PairMixer("negation_mix", supply, level, seed, labels, None)


@registry.augmenters("finpuds.sentiment_mix.v1")
def sentiment_mix(
    *,
    level: float = 0.5,
    seed: int = 0,
    labels: dict[str, str] | None = None,
    augmenter: SpacyAugmenter | None = None,
) -> Augmenter:
    """Add shipped Danish opinions and plain statements, each at most once in a pass over the corpus.

    Args:
        level: The share of the texts that are followed by two of them.
        seed: Seeds the random stream.
        labels: The data's labels for "positive", "negative" and perhaps "neutral", unless their names are
            obvious.
        augmenter: Is run on each new sentence.

    >>> from spacy import blank
    >>> doc = blank("da")("Filmen er god")
    >>> doc.cats = {"positiv": 1.0, "negativ": 0.0}
    >>> len(sentiment_mix(level=1.0).sample(doc))
    3
    """
    noise = None if augmenter is None else adapt(augmenter)
    return PairMixer("sentiment_mix", _shipped_sentences, level, seed, labels, noise)


def _shipped_sentences(nlp: Language, labels: Labels, seed: int) -> list[Doc]:
    path, docs = DATA / f"sentiment_{nlp.lang}.tsv", []
    for role, text in read_rows(path) if path.is_file() else ():
        if role in labels:
            docs.append(doc := nlp.make_doc(text))
            doc.cats = {labels[role]: 1.0}
    return Random(seed).sample(docs, len(docs))


class PairMixer(Mixer):
    """Adds the sentences of a supply two at a time, in turn."""

    def __init__(
        self,
        name: str,
        supply: Supply,
        level: float,
        seed: int,
        labels: Labels | None,
        noise: Augmenter | None,
    ) -> None:
        super().__init__(name, level, seed, 0, noise)
        self._supply, self._polarities = supply, Polarities(labels)
        self._pairs: dict[frozenset[str], cycle[list[Doc]] | None] = {}

    def map_labels(self, names: Mapping[str, str]) -> None:
        self._polarities.map_labels(names)

    def reseed(self, seed: int) -> None:
        super().reseed(seed)
        self._pairs.clear()

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        if not (tokens.cats and self.level):
            return [tokens]
        if (key := frozenset(tokens.cats)) not in self._pairs:
            self._pairs[key] = self._make_pairs(tokens)
        return super().variants(tokens, rng) if self._pairs[key] else [tokens]

    def chances(self, tokens: Tokens) -> int:
        return 1

    def draw(self, like: Tokens, rng: RandomStream) -> list[Tokens]:
        pairs = self._pairs[frozenset(like.cats)]
        return [Tokens.from_doc(like.source.nlp, doc) for doc in next(pairs)] if pairs else []

    def _make_pairs(self, like: Tokens) -> "cycle[list[Doc]] | None":
        labels = self._polarities.among(like.cats)
        docs = self._supply(like.source.nlp, labels, self.seed) if labels else []
        for doc in docs:
            doc.cats = dict.fromkeys(like.cats, 0.0) | doc.cats
        pairs = [docs[i : i + 2] for i in range(0, len(docs), 2)]
        self.size = max(self.size, len(pairs))
        return cycle(pairs) if pairs else None
