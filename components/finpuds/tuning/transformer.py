"""Blocks that make spacy-transformers quicker on a CPU, and safe on any text."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import spacy
import torch
from spacy.tokens import Doc, Span
from thinc.api import Model

from finpuds.encoders.checkpoint import check_encoder, quietly
from finpuds.tuning.precision import keep_few_kernels, product_type


@spacy.registry.architectures("finpuds.FastTransformer.v1")
def fast_transformer(encoder: Model) -> Model:
    """Check a transformer before it is loaded, and train it quickly.

    Its table of subword embeddings is frozen, since an update of the whole table costs more than the layers
    do. On a CPU that has bfloat16, matrices are multiplied in that.

    encoder: a `spacy-transformers.Tok2VecTransformer.v3`. The result has the same input and output.

    >>> from thinc.api import Config
    >>> config = Config().from_disk("configs/categories/transformer.cfg")
    >>> spacy.registry.resolve({"model": config["components"]["textcat"]["model"]["tok2vec"]})["model"].name
    'fast_transformer'
    """
    keep_few_kernels()
    (transformer,) = (layer for layer in encoder.walk() if layer.name == "transformer")
    refs: dict[str, Model | None] = {"transformer": transformer}
    return Model("fast_transformer", _forward, init=_init, layers=[encoder], refs=refs, dims={"nO": None})


def _init(model: Model, X: object = None, Y: object = None) -> None:
    transformer = model.get_ref("transformer")
    name = transformer.attrs["name"]
    if not transformer.attrs["has_transformer"]:
        # Given a name, spacy-transformers would fetch files that have not been checked.
        transformer.attrs["name"] = str(check_encoder(name).folder)
    with quietly():
        model.layers[0].initialize()
    transformer.attrs["name"] = name
    model.set_dim("nO", transformer.get_dim("nO"))
    _prepared(transformer)


def _prepared(transformer: Any) -> Any:
    """Return the layer's torch module. It is a new one after each load, and is then set up again."""
    module, tokenizer = transformer.transformer, transformer.tokenizer
    if module.get_input_embeddings().weight.requires_grad:
        module.float().get_input_embeddings().requires_grad_(False)
        module.register_forward_hook(_in_32_bits)
        # Many tokenizers state no limit. RoBERTa keeps its first two positions for padding.
        positions = getattr(module.config, "max_position_embeddings", 512) - 2
        tokenizer.model_max_length = min(tokenizer.model_max_length, positions)
    return module


def _in_32_bits(module: Any, inputs: object, output: Any) -> Any:
    """NumPy has no bfloat16."""
    return type(output)(
        **{name: own.float() if torch.is_tensor(own) else own for name, own in output.items()}
    )


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    device = _prepared(model.get_ref("transformer")).device
    with torch.autocast("cpu", enabled=device.type == "cpu" and product_type(device) == torch.bfloat16):
        return model.layers[0](docs, is_train)


@spacy.registry.misc("finpuds.short_spans.v1")
def short_spans(size: int = 500) -> Callable[[Iterable[Doc]], list[list[Span]]]:
    """For `get_spans` in spacy-transformers: overlapping spans that a transformer can read whole.

    A span of a fixed number of words can have any number of subwords, as when it is full of links. What is
    past the transformer's limit is then cut off. A subword is at least a byte, so bytes are a safe measure.

    size: the most bytes in a span, unless it is one word. A quarter of each span is also in the next.

    >>> [span.text for span in short_spans(16)([spacy.blank("da")("en to tre fire fem seks")])[0]]
    ['en to tre fire', 'fem seks']
    """

    def spans_of(doc: Doc) -> list[Span]:
        starts = np.cumsum([0, *(len(token.text_with_ws.encode()) for token in doc)])
        spans, start, end = [], 0, 0
        while end < len(doc):
            end = max(int(np.searchsorted(starts, starts[start] + size, "right")) - 1, start + 1)
            spans.append(doc[start:end])
            start = max(int(np.searchsorted(starts, starts[end] - size // 4)), start + 1)
        return spans

    return lambda docs: [spans_of(doc) for doc in docs]
