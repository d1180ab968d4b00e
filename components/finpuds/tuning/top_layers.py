"""An encoder's top layers with low-rank adapters (LoRA), in torch.

Each weight matrix `W` stays as it is, and `up @ down`, two thin matrices, is learnt as a change to it. So no
gradient of `W` is computed, which is a third of the usual work, and the optimizer has a fiftieth as much to
update. The subwords of all texts are the rows of one matrix, with no padding.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from finpuds.encoders.onnx_graph import ARCHITECTURES, distance_scores
from finpuds.encoders.weights import Weights
from finpuds.tuning.precision import product_type

# torch compiles and keeps a bfloat16 product for each shape that it meets, a gigabyte of them in all.
# A few rows of zeros make the shapes repeat.
ROWS_MULTIPLE = 16


@dataclass(frozen=True)
class _Product:
    """The linear layers that read the same rows, and are multiplied as one."""

    names: tuple[str, ...]
    outputs: int
    inputs: int


class TopLayers:
    """The layers of `weights` above the `first`, up to the `last`, with adapters of this `rank`.

    The adapters are passed in as one vector, which has `down` and then `up` for each product in turn.
    """

    def __init__(self, weights: Weights, first: int, last: int, rank: int, device: torch.device) -> None:
        self.weights, self.rank, self.device = weights, rank, device
        self.dtype = product_type(device)
        names = ARCHITECTURES[weights.config["model_type"]]
        self.heads = weights.config[names.heads]
        scores = distance_scores(weights)  # MPNet's, for each head and pair of places
        self.by_distance = None if scores is None else torch.tensor(scores).to(device, self.dtype)
        prefixes = [f"{names.layer}.{layer}." for layer in range(first, last)]
        self.norms = [prefix + norm for prefix in prefixes for _, norm in (names.attended, names.output)]
        self.products = []
        for prefix in prefixes:
            for parts in (names.projections, names.attended[:1], [names.expanded], names.output[:1]):
                outputs, inputs = weights.tensors[f"{prefix}{parts[0]}.weight"].shape
                self.products.append(
                    _Product(tuple(prefix + part for part in parts), len(parts) * outputs, inputs)
                )

    def new_adapters(self) -> np.ndarray:
        """Return adapters that change nothing yet: `down` is random, and `up` is zero."""
        parts = []
        for product in self.products:
            parts.append(np.random.normal(0, product.inputs**-0.5, self.rank * product.inputs))
            parts.append(np.zeros(product.outputs * self.rank))
        return np.concatenate(parts, dtype="float32")

    def merged(self, adapters: np.ndarray) -> Weights:
        """Return the encoder's weights with the adapters' changes added."""
        weights = self.weights
        for product, (down, up) in zip(self.products, self._pairs(torch.from_numpy(adapters)), strict=True):
            changes = (up @ down).chunk(len(product.names))
            names = [f"{name}.weight" for name in product.names]
            weights = weights.updated(
                {name: weights.floats(name) + own.numpy() for name, own in zip(names, changes, strict=True)}
            )
        return weights

    def __call__(self, rows: Tensor, lengths: Sequence[int], adapters: Tensor) -> Tensor:
        """Take the first layer's output for texts of these lengths, and return the last layer's."""
        pairs = self._pairs(adapters.to(self.dtype))
        matrices, norms = self._tensors
        epsilon = self.weights.config.get("layer_norm_eps", 1e-12)

        def linear(number: int, rows: Tensor) -> Tensor:
            rows, (down, up) = rows.to(self.dtype), pairs[number]
            return functional.linear(rows, *matrices[number]).addmm_(rows @ down.T, up.T)

        def normalised(number: int, rows: Tensor) -> Tensor:
            weight, bias = norms[number]
            return functional.layer_norm(rows, rows.shape[1:], weight, bias, epsilon)

        spare = -len(rows) % ROWS_MULTIPLE
        rows = functional.pad(rows, (0, 0, 0, spare))
        for layer in range(len(self.products) // 4):
            *texts, unused = linear(4 * layer, rows).split([*lengths, spare])
            context = torch.cat([*map(self._attend, texts), unused[:, : rows.shape[1]]])
            rows = normalised(2 * layer, rows + linear(4 * layer + 1, context))
            expanded = functional.gelu(linear(4 * layer + 2, rows))
            rows = normalised(2 * layer + 1, rows + linear(4 * layer + 3, expanded))
        return rows[: len(rows) - spare]

    def _attend(self, projected: Tensor) -> Tensor:
        # In bfloat16 on a CPU, this trains nearly three times as fast as torch's fused attention.
        query, key, value = projected.view(len(projected), 3, self.heads, -1).permute(1, 2, 0, 3)
        scores = query @ key.mT * query.shape[-1] ** -0.5
        if self.by_distance is not None:
            scores = scores + self.by_distance[:, : len(projected), : len(projected)]
        return (scores.softmax(dim=-1) @ value).transpose(0, 1).flatten(1)

    def _pairs(self, adapters: Tensor) -> list[tuple[Tensor, Tensor]]:
        parts = adapters.split(
            [self.rank * size for own in self.products for size in (own.inputs, own.outputs)]
        )
        return [
            (down.view(self.rank, -1), up.view(-1, self.rank))
            for down, up in zip(parts[::2], parts[1::2], strict=True)
        ]

    @cached_property
    def _tensors(self) -> tuple[list[list[Tensor]], list[list[Tensor]]]:
        """The weight and bias of each product, and of each normalisation. Prediction does not need them."""

        def load(names: Sequence[str], dtype: torch.dtype) -> list[Tensor]:
            parts = ([self.weights.floats(f"{name}.{part}") for name in names] for part in ("weight", "bias"))
            return [torch.from_numpy(np.concatenate(part)).to(self.device, dtype) for part in parts]

        matrices = [load(product.names, self.dtype) for product in self.products]
        return matrices, [load([name], torch.float32) for name in self.norms]
