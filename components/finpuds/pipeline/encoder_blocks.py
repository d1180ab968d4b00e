"""Pretrained encoders as blocks of a config."""

from collections.abc import Callable, Iterator
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, deserialize_attr, serialize_attr

from finpuds.encoders.frozen import Capitals, FrozenEncoder, Settings
from finpuds.encoders.pooling import Pooling
from finpuds.encoders.proofreaders import Proofreaders
from finpuds.encoders.subword_states import SubwordEncoder


@spacy.registry.misc("finpuds.encoder_name.v1")
def encoder_name(name: str | None, lang: str, english: str, otherwise: str) -> str:
    """Return the user's choice of pretrained model, or else the default for the language.

    Args:
        name: A model's name on the Hugging Face hub, or its folder. None takes a default.
        lang: The pipeline's language.
        english: The default for English.
        otherwise: The default for every other language.

    >>> encoder_name(None, "da", english="roberta-base", otherwise="xlm-roberta-base")
    'xlm-roberta-base'
    """
    return name or (english if lang == "en" else otherwise)


@spacy.registry.architectures("finpuds.FrozenWords.v2")
def frozen_words(
    name: str,
    bands: list[list[float]],
    pooling: Pooling = "mean",
    window: int = 128,
    title_case: bool = True,
    guess_capitals: bool = True,
    int8: bool = True,
    proofread: bool = False,
) -> Model:
    """A vector for each word from a transformer that is not trained: `list[Doc]` to `list[Floats2d]`.

    Args:
        name: A model's name on the Hugging Face hub, or its folder.
        bands: Stretches of the model's depth, each from and to a share between 0 and 1. A band's layers are
            averaged, and the bands are joined side by side. Layers above the last band are not run or saved.
        pooling: A word's vector is the `mean` of its subwords, their mean `weighted` by length, or the `first`.
        window: Neighbouring sentences are read together, up to this many words.
        title_case: Show the model ALL-CAPS words in title case.
        guess_capitals: Show it likely names with a capital, the more readily the fewer capitals a text has.
        int8: Use 8-bit weights and arithmetic. Without, it is four times as large and several times as slow.
        proofread: Show it the text with its typos mended.

    >>> model = frozen_words("sentence-transformers/all-MiniLM-L6-v2", bands=[[0, 0.5]])
    >>> model.predict([spacy.blank("en")("Paris is lovely")])[0].shape
    (3, 384)
    """
    settings = Settings(_as_bands(bands), int8, title_case, pooling, window)
    return _frozen(FrozenEncoder(name, settings, proofread, "by degree" if guess_capitals else "as typed"))


@spacy.registry.architectures("finpuds.FrozenWords.v1")
def frozen_words_v1(
    name: str,
    bands: list[list[float]],
    pooling: Pooling,
    window: int,
    title_case: bool,
    int8: bool,
    proofread: bool = False,
) -> Model:
    """As `finpuds.FrozenWords.v2`, but capitals are guessed only with `proofread`, in a text that has none.

    Args:
        name, bands, pooling, window, title_case, int8, proofread: As for `finpuds.FrozenWords.v2`.

    >>> model = frozen_words_v1("sentence-transformers/all-MiniLM-L6-v2", [[0, 0.5]], "mean", 128, True, True)
    >>> model.predict([spacy.blank("en")("Paris is lovely")])[0].shape
    (3, 384)
    """
    capitals: Capitals = "if none" if proofread else "as typed"
    settings = Settings(_as_bands(bands), int8, title_case, pooling, window)
    return _frozen(FrozenEncoder(name, settings, proofread, capitals))


@spacy.registry.architectures("finpuds.FrozenText.v1")
def frozen_text(name: str, bands: list[list[float]], int8: bool, proofread: bool = False) -> Model:
    """One vector for each text, the mean of its subwords: `list[Doc]` to `list[Floats2d]` of one row each.

    Args:
        name, bands, int8, proofread: As for `finpuds.FrozenWords.v2`.

    >>> model = frozen_text("sentence-transformers/all-MiniLM-L6-v2", bands=[[0, 0.5]], int8=True)
    >>> model.predict([spacy.blank("en")("Paris is lovely")])[0].shape
    (1, 384)
    """
    return _frozen(FrozenEncoder(name, Settings(_as_bands(bands), int8), proofread))


@spacy.registry.architectures("finpuds.FrozenSubwords.v1")
def frozen_subwords(
    name: str,
    depth: float,
    pooling: Pooling | None,
    window: int,
    title_case: bool,
    proofread: bool = False,
    guess_capitals: bool = False,
) -> Model:
    """The output of a transformer's lower layers, to train others on: `list[Doc]` to `list[SubwordStates]`.

    Args:
        depth: The share of the model's layers that is run, from 0 to 1.
        pooling: As for `finpuds.FrozenWords.v2`, or None for the mean of the whole text.
        name, window, title_case, proofread, guess_capitals: As for `finpuds.FrozenWords.v2`.

    >>> model = frozen_subwords("sentence-transformers/all-MiniLM-L6-v2", 0.5, "mean", 128, title_case=True)
    >>> (text,) = model.predict([spacy.blank("en")("Paris is lovely")])
    >>> text.states[0].shape, text.pooling.shape
    ((5, 384), (3, 5))
    """
    capitals: Capitals = "by degree" if guess_capitals else "as typed"
    settings = Settings(((depth, depth),), True, title_case, pooling, window)
    return _frozen(SubwordEncoder(name, settings, proofread, capitals), _subword_states)


# An encoder is saved inside its component's model, so it comes along when that is sourced or packaged.
for _kind in (FrozenEncoder, Proofreaders):
    serialize_attr.register(_kind, lambda _, value, name, model: value.to_bytes())
    deserialize_attr.register(_kind, lambda value, stored, name, model: value.from_bytes(stored))


def frozen_encoders(nlp: Language) -> Iterator[FrozenEncoder]:
    """Yield the frozen encoders of all the pipeline's components."""
    for _, pipe in nlp.components:
        if isinstance(model := getattr(pipe, "model", None), Model):
            yield from (node.attrs["encoder"] for node in model.walk() if node.name == "frozen_encoder")


def _as_bands(bands: list[list[float]]) -> tuple[tuple[float, float], ...]:
    return tuple((float(low), float(high)) for low, high in bands)


def _vectors(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    return [model.ops.asarray2f(rows) for rows in model.attrs["encoder"](docs)], lambda gradients: []


def _subword_states(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    return model.attrs["encoder"].subwords(docs), lambda gradients: []


def _init(model: Model, X: object = None, Y: object = None) -> None:
    model.attrs["encoder"].use_cache()
    model.set_dim("nO", model.attrs["encoder"].width)


def _frozen(encoder: FrozenEncoder, forward: Callable = _vectors) -> Model:
    attrs = {"encoder": encoder, "word_lists": encoder.proofreaders}
    return Model("frozen_encoder", forward, init=_init, dims={"nO": None}, attrs=attrs)
