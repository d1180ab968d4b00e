"""Pretrained encoders as blocks of a config."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, deserialize_attr, serialize_attr

from finpuds.encoders.frozen import FrozenEncoder, Settings
from finpuds.encoders.pooling import Pooling
from finpuds.encoders.subword_states import SubwordEncoder
from finpuds.encoders.windows import title_cased
from finpuds.tasks.docs import window_bounds


@spacy.registry.misc("finpuds.encoder_name.v1")
def encoder_name(name: str | None, lang: str, english: str, otherwise: str) -> str:
    """Return the user's choice of model, or else the default for the language."""
    return name or (english if lang == "en" else otherwise)


@spacy.registry.architectures("finpuds.FrozenWords.v1")
def frozen_words(
    name: str,
    bands: list[list[float]],
    pooling: Pooling,
    window: int,
    title_case: bool,
    int8: bool,
    proofread: bool = False,
) -> Model:
    """A vector per word from a transformer that is not trained: `list[Doc]` to `list[Floats2d]`.

    Each band is a stretch of the model's depth, from 0 to 1. Its layers are averaged, and the bands are
    joined side by side. Layers above the last band are not run. `proofread` mends typos for the
    transformer's eyes only.
    """
    return _frozen(
        FrozenEncoder(name, Settings(_as_bands(bands), int8, title_case, pooling, window), proofread)
    )


@spacy.registry.architectures("finpuds.FrozenText.v1")
def frozen_text(name: str, bands: list[list[float]], int8: bool, proofread: bool = False) -> Model:
    """As `FrozenWords`, with one row per Doc: the mean of all its subwords."""
    return _frozen(FrozenEncoder(name, Settings(_as_bands(bands), int8), proofread))


@spacy.registry.architectures("finpuds.FrozenSubwords.v1")
def frozen_subwords(
    name: str, depth: float, pooling: Pooling | None, window: int, title_case: bool, proofread: bool = False
) -> Model:
    """The output of a transformer's lower layers, to train others on: `list[Doc]` to `list[SubwordStates]`."""
    settings = Settings(((depth, depth),), True, title_case, pooling, window)

    def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
        return model.attrs["encoder"].subwords(docs), lambda gradients: []

    return _frozen(SubwordEncoder(name, settings, proofread), forward)


# An encoder is saved inside its component's model, so it comes along when that is sourced or packaged.
serialize_attr.register(FrozenEncoder, lambda _, encoder, name, model: encoder.to_bytes())
deserialize_attr.register(FrozenEncoder, lambda encoder, stored, name, model: encoder.from_bytes(stored))


def frozen_encoders(nlp: Language) -> Iterator[FrozenEncoder]:
    for _, pipe in nlp.components:
        if isinstance(model := getattr(pipe, "model", None), Model):
            yield from (node.attrs["encoder"] for node in model.walk() if node.name == "frozen_encoder")


def _as_bands(bands: list[list[float]]) -> tuple[tuple[float, float], ...]:
    return tuple((float(low), float(high)) for low, high in bands)


def _vectors(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    return [model.ops.asarray2f(rows) for rows in model.attrs["encoder"](docs)], lambda gradients: []


def _frozen(encoder: FrozenEncoder, forward: Callable = _vectors) -> Model:
    def init(model: Model, X: object = None, Y: object = None) -> None:
        model.attrs["encoder"].use_cache()
        model.set_dim("nO", model.attrs["encoder"].width)

    return Model("frozen_encoder", forward, init=init, dims={"nO": None}, attrs={"encoder": encoder})


@spacy.registry.architectures("finpuds.BySentence.v1")
def by_sentence(encoder: Model, title_case: bool) -> Model:
    """Show a trainable encoder one sentence at a time, with ALL-CAPS words in title case if asked."""

    def split(docs: list[Doc]) -> tuple[list[Doc], list[int]]:
        sentences, counts = [], []
        for doc in docs:
            words = [token.text for token in doc]
            words = title_cased(words) if title_case else words
            bounds = window_bounds(doc, 1) or [(0, 0)]
            sentences += [Doc(doc.vocab, words=words[start:end]) for start, end in bounds]
            counts.append(len(bounds))
        return sentences, counts

    def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
        xp = model.ops.xp
        sentences, counts = split(docs)
        vectors, backprop = model.layers[0](sentences, is_train)
        cuts = np.cumsum([len(sentence) for sentence in sentences])[:-1].tolist()
        ends = np.cumsum(counts)
        joined = [xp.concatenate(vectors[end - count : end]) for end, count in zip(ends, counts, strict=True)]
        return joined, lambda gradients: backprop(xp.split(xp.concatenate(gradients), cuts))

    def init(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
        model.layers[0].initialize(X=split(X)[0] if X else None)

    return Model("by_sentence", forward, init=init, layers=[encoder])
