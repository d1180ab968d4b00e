"""A layer that keeps a trainable encoder's inputs short."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import spacy
from spacy.tokens import Doc
from thinc.api import Model

from finpuds.encoders.capitals import title_cased
from finpuds.tasks.docs import window_bounds


@spacy.registry.architectures("finpuds.BySentence.v1")
def by_sentence(encoder: Model, title_case: bool) -> Model:
    """Show a trainable encoder one sentence at a time: `list[Doc]` to `list[Floats2d]`.

    Args:
        encoder: A model that gives a vector for each word.
        title_case: Show it ALL-CAPS words in title case.

    >>> from spacy.ml.models import MultiHashEmbed
    >>> docs = [spacy.blank("da")("REGN i dag")]
    >>> model = by_sentence(MultiHashEmbed(8, ["ORTH"], [100], False), title_case=True).initialize(X=docs)
    >>> model.predict(docs)[0].shape
    (3, 8)
    """
    return Model(
        "by_sentence", partial(_forward, title_case), init=partial(_init, title_case), layers=[encoder]
    )


def _split(docs: list[Doc], title_case: bool) -> tuple[list[Doc], list[int]]:
    """Return all the sentences as Docs, and how many each Doc has."""
    sentences, counts = [], []
    for doc in docs:
        words = [token.text for token in doc]
        words = title_cased(words) if title_case else words
        bounds = window_bounds(doc, 1) or [(0, 0)]
        sentences += [Doc(doc.vocab, words=words[start:end]) for start, end in bounds]
        counts.append(len(bounds))
    return sentences, counts


def _forward(title_case: bool, model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    xp = model.ops.xp
    sentences, counts = _split(docs, title_case)
    vectors, backprop = model.layers[0](sentences, is_train)
    cuts = np.cumsum([len(sentence) for sentence in sentences])[:-1].tolist()
    ends = np.cumsum(counts)
    joined = [xp.concatenate(vectors[end - count : end]) for end, count in zip(ends, counts, strict=True)]
    return joined, lambda gradients: backprop(xp.split(xp.concatenate(gradients), cuts))


def _init(title_case: bool, model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    model.layers[0].initialize(X=_split(X, title_case)[0] if X else None)
