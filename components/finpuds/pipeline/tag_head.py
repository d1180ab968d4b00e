"""A small tagger on top of a frozen encoder."""

from collections.abc import Callable
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import spacy
from spacy.tokens import Doc
from thinc.api import Dropout, HashEmbed, Model, chain

from finpuds.encoders.capitals import lower_case_degree
from finpuds.pipeline.layers import dense, probabilities, relu

# The encoder may have been shown the words in another case, so the head gets their real one.
_SHAPES = ["IS_UPPER", "IS_TITLE", "IS_LOWER", "IS_DIGIT", "SENT_START"]
EMBEDDING_WIDTH, EMBEDDING_ROWS = 16, 4096
OUTSIDE_BIAS = 4.0  # most words are O; starting there saves the first tenth of the training
# What a text with no capitals teaches the main head, beside one with many. Under Adam only the proportion
# counts, so a corpus that is all in lower case trains it in full.
UNCASED_WEIGHT = 0.1
HEAD_LAYERS = 4

Degree = Callable[[Doc], float]  # how far a text is in lower case, from 0 to 1


@spacy.registry.architectures("finpuds.TagHead.v2")
def tag_head(encoder: Model, hidden: int, input_dropout: float = 0.3, uncased_head: bool = False) -> Model:
    """A model for `finpuds_ner`: a small tagger on a frozen encoder's vectors.

    Each word's state is a hidden layer and a small embedding of its spelling. A softmax reads that state,
    and a convolution over it and its two neighbours.

    Args:
        encoder: Gives a vector for each word, as `finpuds.FrozenWords.v2` does.
        hidden: The width of the hidden layer and of the convolution.
        input_dropout: The share of each vector that is left out in training. It keeps the head from leaning
            on a few signs of a name, such as its capital.
        uncased_head: Add a second head that corrects the first, the more the fewer capitals a text has. It is
            for training data with such texts, from which a single head learns to trust capitals less.

    >>> from finpuds.pipeline.encoder_blocks import frozen_words
    >>> model = tag_head(frozen_words("sentence-transformers/all-MiniLM-L6-v2", [[0, 0.5]]), hidden=8)
    >>> docs = [spacy.blank("en")("Paris is lovely")]
    >>> model.initialize(X=docs, Y=[model.ops.alloc2f(3, 5)]).predict(docs)[0].shape
    (3, 5)
    """
    return _tagger(encoder, hidden, input_dropout, _graded if uncased_head else None)


@spacy.registry.architectures("finpuds.TagHead.v1")
def tag_head_v1(encoder: Model, hidden: int, uncased_head: bool = False) -> Model:
    """As `finpuds.TagHead.v2` with no input dropout. Its second head reads only texts with no capital at all.

    Args:
        encoder, hidden, uncased_head: As for `finpuds.TagHead.v2`.

    >>> from finpuds.pipeline.encoder_blocks import frozen_words
    >>> model = tag_head_v1(frozen_words("sentence-transformers/all-MiniLM-L6-v2", [[0, 0.5]]), hidden=8)
    >>> docs = [spacy.blank("en")("Paris is lovely")]
    >>> model.initialize(X=docs, Y=[model.ops.alloc2f(3, 5)]).predict(docs)[0].shape
    (3, 5)
    """
    return _tagger(encoder, hidden, 0.0, _all_or_nothing if uncased_head else None)


def _graded(doc: Doc) -> float:
    return lower_case_degree([token.text for token in doc])


def _all_or_nothing(doc: Doc) -> float:
    return float(doc.text.islower())


def _tagger(encoder: Model, hidden: int, input_dropout: float, degree: Degree | None) -> Model:
    layers = [encoder, *_head(hidden, input_dropout), *(_head(hidden, input_dropout) if degree else [])]
    return Model("tag_head", partial(_forward, degree), init=_init, layers=layers)


def _head(hidden: int, input_dropout: float) -> list[Model]:
    reading: Model = chain(dense(hidden, first=True, dropout=input_dropout), relu(), Dropout())
    spelling: Model = HashEmbed(EMBEDDING_WIDTH, EMBEDDING_ROWS, seed=1)
    convolution: Model = chain(dense(hidden), relu())
    output: Model = chain(dense(), probabilities(True))
    return [reading, spelling, convolution, output]


def _heads(model: Model) -> tuple[list[Model], list[Model]]:
    return model.layers[1 : 1 + HEAD_LAYERS], model.layers[1 + HEAD_LAYERS :]


def _inputs(model: Model, docs: list[Doc]) -> tuple[Any, Any]:
    """Return all words' vectors with their shapes, and their spellings."""
    xp = model.ops.xp
    attrs = np.concatenate([doc.to_array(["LOWER", *_SHAPES]).reshape(-1, 1 + len(_SHAPES)) for doc in docs])
    vectors = model.layers[0].predict(docs)
    features = xp.empty((len(attrs), vectors[0].shape[1] + len(_SHAPES)), dtype="float32")
    xp.concatenate(vectors, out=features[:, : -len(_SHAPES)])
    features[:, -len(_SHAPES) :] = xp.asarray(attrs[:, 1:] == 1)
    return features, xp.ascontiguousarray(xp.asarray(attrs[:, 0]))


def _forward(
    degree: Degree | None, model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Any], Callable]:
    xp = model.ops.xp
    main, second = _heads(model)
    sizes = [len(doc) for doc in docs]
    features, spellings = _inputs(model, docs)
    probs, backprop_main = _tag(main, features, spellings, sizes, is_train)
    degrees = [degree(doc) if degree and len(doc) else 0.0 for doc in docs]
    if any(degrees):
        by_word = xp.asarray(np.repeat(degrees, sizes), dtype="float32")
        rows, own = by_word > 0, list(compress(sizes, degrees))
        weights = by_word[rows, None]
        correction, backprop_second = _tag(second, features[rows], spellings[rows], own, is_train)
        both = probs[rows] * correction**weights + 1e-30  # which adds the second's logits, times the degree
        probs[rows] = both / both.sum(axis=1, keepdims=True)

    def backprop(gradients: list[Any]) -> list[Doc]:
        gradient = xp.concatenate(gradients)
        if any(degrees):
            backprop_second(gradient[rows] * weights)
            gradient[rows] *= 1 - (1 - UNCASED_WEIGHT) * weights
        backprop_main(gradient)
        return []

    return xp.split(probs, np.cumsum(sizes)[:-1].tolist()), backprop


def _tag(
    head: list[Model], features: Any, spellings: Any, sizes: list[int], is_train: bool
) -> tuple[Any, Callable]:
    reading, spelling, convolution, output = head
    ops, xp = output.ops, output.ops.xp
    lengths = ops.asarray1i([size for size in sizes if size])
    read, backprop_reading = reading(features, is_train)
    spelt, backprop_spelling = spelling(spellings, is_train)
    states = xp.hstack([read, spelt])
    context, backprop_convolution = convolution(ops.seq2col(states, 1, lengths=lengths), is_train)
    probs, backprop_output = output(xp.hstack([states, context]), is_train)

    def backprop(gradient: Any) -> None:
        d_states, d_context = xp.hsplit(backprop_output(gradient), [states.shape[1]])
        d_states = d_states + ops.backprop_seq2col(backprop_convolution(d_context), 1, lengths=lengths)
        backprop_reading(d_states[:, :-EMBEDDING_WIDTH])
        backprop_spelling(xp.ascontiguousarray(d_states[:, -EMBEDDING_WIDTH:]))

    return probs, backprop


def _init(model: Model, X: list[Doc] | None = None, Y: list[Any] | None = None) -> None:
    assert X and Y
    model.layers[0].initialize()
    features = _inputs(model, X)[0]
    main, second = _heads(model)
    bias: Any = _init_head(main, features, Y[0]).get_param("b")
    bias[0] = OUTSIDE_BIAS
    if second:
        _init_head(second, features, Y[0]).get_param("W").fill(0)  # untrained, it corrects nothing


def _init_head(head: list[Model], features: Any, Y: Any) -> Model:
    """Return its last linear layer."""
    reading, spelling, convolution, output = head
    reading.initialize(X=features)
    spelling.initialize()
    hidden = reading.layers[0].get_dim("nO")
    convolution.initialize(X=output.ops.alloc2f(1, 3 * (hidden + EMBEDDING_WIDTH)))
    return output.layers[0].initialize(X=output.ops.alloc2f(1, 2 * hidden + EMBEDDING_WIDTH), Y=Y)
