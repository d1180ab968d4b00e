"""A model that trains an encoder's top layers on the cached output of its lower ones."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import spacy
import torch
from spacy.tokens import Doc
from thinc.api import Dropout, Model, deserialize_attr, serialize_attr, to_numpy, torch2xp, xp2torch
from torch.utils.checkpoint import checkpoint

from finpuds.encoders.backends import OnnxBackend, in_batches, in_threads
from finpuds.encoders.network import layers_in
from finpuds.encoders.subword_states import SubwordEncoder
from finpuds.errors import FinpudsError
from finpuds.tuning.top_layers import TopLayers

# The subwords of one pass through the layers. In training, what each subword leaves behind for the
# gradient is about 0.2 MB, so only a batch's last pass keeps that, and the others are run again.
TRAINING_SUBWORDS, PREDICTING_SUBWORDS = 2048, 384
SAMPLE_STRETCHES = 2


@spacy.registry.architectures("finpuds.TunedLayers.v1")
def tuned_layers(encoder: Model, top: float, rank: int = 16) -> Model:
    """A `tok2vec` for any component: `list[Doc]` to `list[Floats2d]`, with a row for each word.

    encoder: a `finpuds.FrozenSubwords.v1`, which runs the lower layers. With no `pooling`, a Doc gets one row.
    top: the last layer to train, as a share of the model's depth. Those above it are not run or saved.
    rank: the rank of the change that is learnt to each weight matrix.

    >>> from thinc.api import Config
    >>> block = Config().from_disk("configs/entities/tuned.cfg")["components"]["ner"]["model"]["tok2vec"]
    >>> spacy.registry.resolve({"model": block})["model"].param_names
    ('adapters', 'scales')
    """
    if rank < 1:
        raise FinpudsError(f"the rank of the tuned layers is {rank}; it must be at least 1")
    return Model(
        "tuned_layers",
        _forward,
        init=_init,
        layers=[encoder, Dropout(0.0), Dropout(0.0)],
        dims={"nO": None},
        params={"adapters": None, "scales": None},
        attrs={"runner": _Runner(encoder.attrs["encoder"], top, rank)},
    )


class _Runner:
    """Builds the top layers from the encoder's weights when they are needed, and keeps them."""

    def __init__(self, encoder: SubwordEncoder, top: float, rank: int) -> None:
        self.encoder, self.top, self.rank = encoder, top, rank
        self._layers: TopLayers | None = None
        self._merged: tuple[np.ndarray, OnnxBackend] | None = None

    def to_bytes(self) -> bytes:
        """Return the number of layers in use, so that a loaded pipeline knows how many to save again."""
        return str(self.encoder.saved_depth).encode()

    def from_bytes(self, stored: bytes) -> Self:
        self.encoder.saved_depth = int(stored)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _Runner, (self.encoder, self.top, self.rank)

    @property
    def layers(self) -> TopLayers:
        encoder, weights = self.encoder, self.encoder.weights
        if self._layers is None or self._layers.weights is not weights:
            if not OnnxBackend.supports(weights):
                raise FinpudsError(
                    f'the encoder "{encoder.name}" ({weights.config["model_type"]}) cannot be tuned in part. '
                    "Give one that is built like BERT, RoBERTa or DistilBERT, or use --config transformer"
                )
            ((last,),) = layers_in(((self.top, self.top),), weights.depth)
            if last <= encoder.depth:
                raise FinpudsError(
                    f'no layer of "{encoder.name}" is left to train: of its {weights.depth}, the first '
                    f"{encoder.depth} are frozen, and the top is number {last}. Freeze fewer, or raise the top"
                )
            encoder.saved_depth = last
            self._layers = TopLayers(weights, encoder.depth, last, self.rank, torch.device(encoder.device))
            self._merged = None
        return self._layers

    def predict(self, states: list[np.ndarray], adapters: Any) -> np.ndarray:
        """On a CPU, the adapters are merged into 8-bit weights, which run as fast as the frozen layers."""
        layers = self.layers
        if layers.device.type != "cpu":
            return self.in_torch(states, adapters)
        if self._merged is None or not np.array_equal(self._merged[0], adapters):
            backend = OnnxBackend(layers.merged(adapters), [[self.encoder.saved_depth]], self.encoder.depth)
            self._merged = adapters.copy(), backend
        backend, groups = self._merged[1], list(_groups(states, PREDICTING_SUBWORDS))
        return np.concatenate(in_threads(lambda group: in_batches(backend, group), groups, "cpu"))

    @torch.no_grad()
    def in_torch(self, states: list[np.ndarray], adapters: Any) -> np.ndarray:
        return self.outputs(states, xp2torch(adapters, device=self.layers.device)).numpy(force=True)

    def outputs(self, states: list[np.ndarray], adapters: torch.Tensor) -> torch.Tensor:
        layers = self.layers

        def run(group: Sequence[np.ndarray]) -> torch.Tensor:
            rows = torch.from_numpy(np.concatenate(group)).to(layers.device)
            return layers(rows, [len(stretch) for stretch in group], adapters)

        *earlier, last = _groups(states, TRAINING_SUBWORDS)
        return torch.cat([*(checkpoint(run, group, use_reentrant=False) for group in earlier), run(last)])


serialize_attr.register(_Runner, lambda _, runner, name, model: runner.to_bytes())
deserialize_attr.register(_Runner, lambda runner, stored, name, model: runner.from_bytes(stored))


def _groups(states: list[np.ndarray], subwords: int) -> Iterator[list[np.ndarray]]:
    start = size = 0
    for end, stretch in enumerate(states, 1):
        size += len(stretch)
        if size >= subwords or end == len(states):
            yield states[start:end]
            start, size = end, 0


def _init(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    """Each column of the output is scaled to about 1 on the sample `X`.

    Encoders differ tenfold in the size of their vectors, and the layer above learns at a pace to match.
    """
    encoder, runner = model.layers[0], model.attrs["runner"]
    encoder.initialize()
    model.set_dim("nO", encoder.get_dim("nO"))
    adapters = model.ops.asarray1f(runner.layers.new_adapters())
    sample = [stretch for text in encoder.predict(X or []) for stretch in text.states[:SAMPLE_STRETCHES]]
    squares: Any = (
        np.square(runner.in_torch(sample, adapters)).mean(axis=0) if sample else np.ones(model.get_dim("nO"))
    )
    model.set_param("adapters", adapters)
    model.set_param("scales", model.ops.asarray1f((squares + 0.1 * np.median(squares)) ** -0.5))


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    ops, runner, scales = model.ops, model.attrs["runner"], model.get_param("scales")
    encoder, input_dropout, output_dropout = model.layers
    texts = encoder.predict(docs)
    states = [stretch for text in texts for stretch in text.states]
    if not states:
        return [ops.alloc2f(0, model.get_dim("nO")) for _ in docs], lambda gradients: []
    ends = np.cumsum([text.pooling.shape[1] for text in texts])[:-1]

    def pooled(rows: np.ndarray) -> list[Any]:
        return [
            ops.asarray2f(text.pooling @ own) * scales
            for text, own in zip(texts, np.split(rows, ends), strict=True)
        ]

    if not is_train:
        return pooled(runner.predict(states, model.get_param("adapters"))), lambda gradients: []

    adapters = xp2torch(model.get_param("adapters"), requires_grad=True)
    states = [to_numpy(own) for own in input_dropout([ops.asarray2f(own) for own in states], True)[0]]
    rows = runner.outputs(states, adapters.to(runner.layers.device))
    vectors, backprop_dropout = output_dropout(pooled(rows.numpy(force=True)), True)

    def backprop(gradients: list[Any]) -> list[Doc]:
        parts = [
            text.pooling.T @ to_numpy(own * scales)
            for text, own in zip(texts, backprop_dropout(gradients), strict=True)
        ]
        rows.backward(torch.from_numpy(np.concatenate(parts)).to(rows))
        gradient: Any = torch2xp(adapters.grad, ops=ops)
        model.inc_grad("adapters", gradient)
        return []

    return vectors, backprop
