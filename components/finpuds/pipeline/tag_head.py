"""A small tagger on top of a frozen encoder."""

from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np
import spacy
from spacy.tokens import Doc
from thinc.api import Dropout, HashEmbed, Model, chain

from finpuds.pipeline.layers import dense, probabilities, relu

# The encoder may have been shown the words in title case, so the head gets their real case.
_SHAPES = ["IS_UPPER", "IS_TITLE", "IS_LOWER", "IS_DIGIT", "SENT_START"]
EMBEDDING_WIDTH, EMBEDDING_ROWS = 16, 4096
OUTSIDE_BIAS = 4.0  # most words are O; starting there saves the first tenth of the training
# What a text with no capitals teaches the main head, beside one with them. Under Adam only the proportion
# counts, so a corpus that is all in lower case trains it in full.
UNCASED_WEIGHT = 0.1
HEAD_LAYERS = 4


@spacy.registry.architectures("finpuds.TagHead.v1")
def tag_head(encoder: Model, hidden: int, uncased_head: bool = False) -> Model:
    """Each word's state is a hidden layer and a small embedding of its spelling. A softmax reads that
    state, and a convolution over it and its two neighbours.

    With `uncased_head`, a second such head corrects the first in texts that have no capitals. One head
    that learns from both kinds of text comes to trust capitals less, and is worse where there are some.
    """
    layers = [encoder, *_head(hidden), *(_head(hidden) if uncased_head else [])]
    return Model("tag_head", _forward, init=_init, layers=layers)


def _head(hidden: int) -> list[Model]:
    reading: Model = chain(dense(hidden, first=True), relu(), Dropout())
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


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    xp = model.ops.xp
    main, second = _heads(model)
    sizes = [len(doc) for doc in docs]
    features, spellings = _inputs(model, docs)
    probs, backprop_main = _tag(main, features, spellings, sizes, is_train)
    uncased = [doc.text.islower() for doc in docs] if second else []
    if any(uncased):
        rows = xp.asarray(np.repeat(uncased, sizes))
        own = list(compress(sizes, uncased))
        correction, backprop_second = _tag(second, features[rows], spellings[rows], own, is_train)
        both = probs[rows] * correction + 1e-30  # the heads' logits add up, so both get the same gradient
        probs[rows] = both / both.sum(axis=1, keepdims=True)

    def backprop(gradients: list[Any]) -> list[Doc]:
        gradient = xp.concatenate(gradients)
        if any(uncased):
            backprop_second(gradient[rows])
            gradient[rows] *= UNCASED_WEIGHT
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
