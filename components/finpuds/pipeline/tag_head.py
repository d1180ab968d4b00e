"""A small tagger on top of a frozen encoder."""

from collections.abc import Callable
from typing import Any

import numpy as np
import spacy
from spacy.tokens import Doc
from thinc.api import Dropout, Model, chain

from finpuds.pipeline.layers import dense, probabilities, relu

# The encoder may have been shown the words in title case, so the head gets their real case.
_SHAPES = ["IS_UPPER", "IS_TITLE", "IS_LOWER", "IS_DIGIT", "SENT_START"]
OUTSIDE_BIAS = 4.0  # most words are O; starting there saves the first tenth of the training


@spacy.registry.architectures("finpuds.TagHead.v1")
def tag_head(encoder: Model, hidden: int) -> Model:
    """A hidden layer per word, and a softmax over it and its two neighbours."""

    def features(model: Model, docs: list[Doc]) -> Any:
        shapes = np.concatenate([doc.to_array(_SHAPES).reshape(-1, len(_SHAPES)) for doc in docs]) == 1
        vectors = model.layers[0].predict(docs)
        joined = model.ops.xp.empty((len(shapes), vectors[0].shape[1] + len(_SHAPES)), dtype="float32")
        model.ops.xp.concatenate(vectors, out=joined[:, : -len(_SHAPES)])
        joined[:, -len(_SHAPES) :] = model.ops.asarray(shapes)
        return joined

    def forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
        ops = model.ops
        sizes = [len(doc) for doc in docs]
        lengths = ops.asarray1i([size for size in sizes if size])
        states, backprop_states = model.layers[1](features(model, docs), is_train)
        probs, backprop_probs = model.layers[2](ops.seq2col(states, 1, lengths=lengths), is_train)

        def backprop(gradients: list[Any]) -> list[Doc]:
            columns = backprop_probs(ops.xp.concatenate(gradients))
            backprop_states(ops.backprop_seq2col(columns, 1, lengths=lengths))
            return []

        return ops.xp.split(probs, np.cumsum(sizes)[:-1].tolist()), backprop

    def init(model: Model, X: list[Doc] | None = None, Y: list[Any] | None = None) -> None:
        assert X and Y
        model.layers[0].initialize()
        model.layers[1].initialize(X=features(model, X))
        output = model.layers[2].layers[0]
        output.initialize(X=model.ops.alloc2f(1, 3 * hidden), Y=Y[0])
        output.get_param("b")[0] = OUTSIDE_BIAS

    layers = [
        encoder,
        chain(dense(hidden, first=True), relu(), Dropout()),
        chain(dense(), probabilities(True)),
    ]
    return Model("tag_head", forward, init=init, layers=layers)
