"""A text classifier on top of a frozen encoder."""

from collections.abc import Callable
from typing import Any

import spacy
from thinc.api import Dropout, Model, chain

from finpuds.pipeline.layers import dense, probabilities


@spacy.registry.architectures("finpuds.TextHead.v2")
def text_head(encoder: Model, exclusive_classes: bool) -> Model:
    """Logistic regression on each text's one vector, for spaCy's `textcat` and `textcat_multilabel`.

    The vectors are scaled to a length of about 1, so one learning rate suits encoders of any width.

    Args:
        encoder: Gives one row for each Doc, as `finpuds.FrozenText.v1` does.
        exclusive_classes: Each text has exactly one label.

    >>> from finpuds.pipeline.encoder_blocks import frozen_text
    >>> encoder = frozen_text("sentence-transformers/all-MiniLM-L6-v2", [[0, 0.5]], int8=True)
    >>> docs = [spacy.blank("en")("Lovely!")]
    >>> model = text_head(encoder, exclusive_classes=True)
    >>> model.initialize(X=docs, Y=model.ops.alloc2f(1, 2)).predict(docs).tolist()
    [[0.5, 0.5]]
    """
    return _classifier(encoder, dense(first=True, unit_length=True), exclusive_classes)


@spacy.registry.architectures("finpuds.TextHead.v1")
def text_head_v1(encoder: Model, exclusive_classes: bool) -> Model:
    """As `finpuds.TextHead.v2`, with longer vectors and random weights to start from. It overfits sooner.

    Args:
        encoder, exclusive_classes: As for `finpuds.TextHead.v2`.

    >>> from finpuds.pipeline.encoder_blocks import frozen_text
    >>> encoder = frozen_text("sentence-transformers/all-MiniLM-L6-v2", [[0, 0.5]], int8=True)
    >>> text_head_v1(encoder, exclusive_classes=False).attrs["multi_label"]
    True
    """
    return _classifier(encoder, dense(first=True), exclusive_classes)


def _classifier(encoder: Model, output: Model, exclusive_classes: bool) -> Model:
    model: Model = chain(
        encoder, Model("stacked", _stacked), Dropout(), output, probabilities(exclusive_classes)
    )
    model.set_ref("output_layer", output)
    model.attrs["multi_label"] = not exclusive_classes
    return model


def _stacked(model: Model, rows: list[Any], is_train: bool) -> tuple[Any, Callable]:
    return model.ops.xp.concatenate(rows), lambda gradient: []
