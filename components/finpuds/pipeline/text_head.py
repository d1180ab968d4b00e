"""A text classifier on top of a frozen encoder."""

from collections.abc import Callable
from typing import Any

import spacy
from thinc.api import Dropout, Model, chain

from finpuds.pipeline.layers import dense, probabilities


@spacy.registry.architectures("finpuds.TextHead.v1")
def text_head(encoder: Model, exclusive_classes: bool) -> Model:
    """Logistic regression on each text's one vector, for spaCy's `textcat` and `textcat_multilabel`."""
    output = dense(first=True)
    model: Model = chain(encoder, _stacked(), Dropout(), output, probabilities(exclusive_classes))
    model.set_ref("output_layer", output)
    model.attrs["multi_label"] = not exclusive_classes
    return model


def _stacked() -> Model:
    def forward(model: Model, rows: list[Any], is_train: bool) -> tuple[Any, Callable]:
        return model.ops.xp.concatenate(rows), lambda gradient: []

    return Model("stacked", forward)
