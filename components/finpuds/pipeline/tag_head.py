"""A small tagger on top of a frozen encoder."""

from collections.abc import Callable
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


@spacy.registry.architectures("finpuds.TagHead.v1")
def tag_head(encoder: Model, hidden: int) -> Model:
    """Each word's state is a hidden layer and a small embedding of its spelling. A softmax reads that
    state, and a convolution over it and its two neighbours."""
    reading: Model = chain(dense(hidden, first=True), relu(), Dropout())
    spelling: Model = HashEmbed(EMBEDDING_WIDTH, EMBEDDING_ROWS, seed=1)
    convolution: Model = chain(dense(hidden), relu())
    output: Model = chain(dense(), probabilities(True))
    return Model("tag_head", _forward, init=_init, layers=[encoder, reading, spelling, convolution, output])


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
    ops, xp = model.ops, model.ops.xp
    _, reading, spelling, convolution, output = model.layers
    sizes = [len(doc) for doc in docs]
    lengths = ops.asarray1i([size for size in sizes if size])
    features, spellings = _inputs(model, docs)
    read, backprop_reading = reading(features, is_train)
    spelt, backprop_spelling = spelling(spellings, is_train)
    states = xp.hstack([read, spelt])
    context, backprop_convolution = convolution(ops.seq2col(states, 1, lengths=lengths), is_train)
    probs, backprop_output = output(xp.hstack([states, context]), is_train)

    def backprop(gradients: list[Any]) -> list[Doc]:
        d_states, d_context = xp.hsplit(backprop_output(xp.concatenate(gradients)), [states.shape[1]])
        d_states = d_states + ops.backprop_seq2col(backprop_convolution(d_context), 1, lengths=lengths)
        backprop_reading(d_states[:, :-EMBEDDING_WIDTH])
        backprop_spelling(xp.ascontiguousarray(d_states[:, -EMBEDDING_WIDTH:]))
        return []

    return xp.split(probs, np.cumsum(sizes)[:-1].tolist()), backprop


def _init(model: Model, X: list[Doc] | None = None, Y: list[Any] | None = None) -> None:
    assert X and Y
    encoder, reading, spelling, convolution, output = model.layers
    encoder.initialize()
    reading.initialize(X=_inputs(model, X)[0])
    spelling.initialize()
    hidden = reading.layers[0].get_dim("nO")
    convolution.initialize(X=model.ops.alloc2f(1, 3 * (hidden + EMBEDDING_WIDTH)))
    output.layers[0].initialize(X=model.ops.alloc2f(1, 2 * hidden + EMBEDDING_WIDTH), Y=Y[0])
    bias: Any = output.layers[0].get_param("b")
    bias[0] = OUTSIDE_BIAS
