"""The ONNX graph of a BERT-like encoder's layers, with 8-bit matrix products.

The graph is written from the weights in a moment, where an export from torch takes many seconds. It also
differs from an export in two ways. Its input is the subwords of several texts in one matrix, so there is no
padding, and attention is run on each text's own rows. And each row is rounded to 8 bits on a scale of its
own. So nothing that is computed for one text depends on another.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from finpuds.encoders.weights import MAX_SUBWORDS, Weights

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators


@dataclass(frozen=True)
class Architecture:
    """What transformers calls the parts of a layer, and the settings in the model's config."""

    layer: str = "encoder.layer"
    projections: tuple[str, ...] = ("attention.self.query", "attention.self.key", "attention.self.value")
    attended: tuple[str, str] = ("attention.output.dense", "attention.output.LayerNorm")
    expanded: str = "intermediate.dense"
    output: tuple[str, str] = ("output.dense", "output.LayerNorm")
    heads: str = "num_attention_heads"
    activation: str = "hidden_act"
    counts_from_padding: bool = False  # positions start after the padding subword's number


_ROBERTA = Architecture(counts_from_padding=True)
ARCHITECTURES = {
    "bert": Architecture(),
    "electra": Architecture(),
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
    "camembert": _ROBERTA,
    "mpnet": Architecture(
        projections=("attention.attn.q", "attention.attn.k", "attention.attn.v"),
        attended=("attention.attn.o", "attention.LayerNorm"),
        counts_from_padding=True,
    ),
    "distilbert": Architecture(
        "transformer.layer",
        ("attention.q_lin", "attention.k_lin", "attention.v_lin"),
        ("attention.out_lin", "sa_layer_norm"),
        "ffn.lin1",
        ("ffn.lin2", "output_layer_norm"),
        "n_heads",
        "activation",
    ),
}


@dataclass(frozen=True)
class Rounding:
    """How a row becomes bytes: 0 is `zero`, and the row's peak, or `least` if that is more, the last level."""

    zero: int
    signed: bool
    least: float


_SIGNED = Rounding(zero=128, signed=True, least=1e-8)
_AFTER_GELU = Rounding(zero=16, signed=False, least=0.17 * 239 / 16)  # GELU is never below -0.17


class Graph:
    """Takes `input`, which is `(subwords, width)`, and `lengths`, the rows of each text. Gives `vectors`.

    The input is the sum of the embeddings or, with `first` above 0, the output of that layer. The output has
    the mean of each band of layers, side by side. The large matrices are left in `matrices`, for the
    runtime to read in place.
    """

    def __init__(self, weights: Weights, bands: Sequence[Sequence[int]], first: int = 0) -> None:
        self.weights = weights
        self.names = ARCHITECTURES[weights.config["model_type"]]
        self.epsilon = weights.config.get("layer_norm_eps", 1e-12)
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []
        self.matrices: dict[str, np.ndarray] = {}
        self._numbers = count()
        self._distances = []
        if (scores := distance_scores(weights)) is not None:
            self._distances = [*map(self._constant, (scores[None], np.array([0, 0]), np.array([2, 3])))]

        states = {first: "input" if first else self._embedded("input")}
        for layer in range(first, max(map(max, bands))):
            states[layer + 1] = self._layer(states[layer], f"{self.names.layer}.{layer}.")
        means = [self._add("Mean", *(states[layer] for layer in band)) for band in bands]
        self.nodes.append(helper.make_node("Concat", means, ["vectors"], axis=1))

    def to_bytes(self) -> bytes:
        lengths = helper.make_tensor_value_info("lengths", TensorProto.INT64, ["texts"])
        graph = helper.make_graph(
            self.nodes, "encoder", [_floats("input"), lengths], [_floats("vectors")], self.constants
        )
        versions = [helper.make_opsetid("", 21), helper.make_opsetid(RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=10).SerializeToString())

    def _embedded(self, rows: str) -> str:
        rows = self._normalised(rows, "embeddings.LayerNorm")
        if "embeddings_project.weight" in self.weights.tensors:  # a small ELECTRA has narrower embeddings
            rows = self._add("Add", *self._linear(rows, ["embeddings_project"]))
        return rows

    def _layer(self, rows: str, prefix: str) -> str:
        names = self.names
        context = self._attention(*self._linear(rows, [prefix + name for name in names.projections]))
        rows = self._joined(rows, context, [prefix + name for name in names.attended], _SIGNED)
        expanded = self._add("BiasGelu", *self._linear(rows, [prefix + names.expanded]), domain=RUNTIME)
        return self._joined(rows, expanded, [prefix + name for name in names.output], _AFTER_GELU)

    def _attention(self, projected: str, bias: np.ndarray) -> str:
        heads = self.weights.config[self.names.heads]
        nodes = [helper.make_node("Split", ["text"], ["query", "key", "value"], axis=2, num_outputs=3)]
        inputs = ["query", "key", "value"]
        if self._distances:
            table, start, axes = self._distances
            nodes += [
                helper.make_node("Shape", ["text"], ["length"], start=1, end=2),
                helper.make_node("Concat", ["length", "length"], ["corner"], axis=0),
                helper.make_node("Slice", [table, start, "corner", axes], ["scores"]),
            ]
            inputs += ["", "", "scores"]
        nodes.append(
            helper.make_node("MultiHeadAttention", inputs, ["context"], domain=RUNTIME, num_heads=heads)
        )
        each = helper.make_graph(nodes, "attention", [_floats("text")], [_floats("context")])
        batch = self._add("Unsqueeze", self._add("Add", projected, bias), np.array([0]))
        contexts = self._add("SequenceMap", self._add("SplitToSequence", batch, "lengths", axis=1), body=each)
        return self._add("Squeeze", self._add("ConcatFromSequence", contexts, axis=1), np.array([0]))

    def _joined(self, residual: str, rows: str, parts: list[str], rounding: Rounding) -> str:
        """Project the rows, add them to the residual, and normalise."""
        linear, norm = parts
        product, bias = self._linear(rows, [linear], rounding)
        return self._normalised(self._add("Add", self._add("Add", product, bias), residual), norm)

    def _normalised(self, rows: str, norm: str) -> str:
        parts = [self.weights.tensors[f"{norm}.{part}"] for part in ("weight", "bias")]
        return self._add("LayerNormalization", rows, *parts, epsilon=self.epsilon)

    def _linear(self, rows: str, layers: list[str], rounding: Rounding = _SIGNED) -> tuple[str, np.ndarray]:
        """Multiply by several layers that read the same rows. Return their bias, for the next step to add."""
        matrix, scale, bias = (
            np.concatenate([self.weights.tensors[f"{layer}.{part}"] for layer in layers])
            for part in ("weight", "weight.scale", "bias")
        )
        rows = self._add("Mul", rows, self.weights.tensors[f"{layers[0]}.weight.shrink"])
        sizes = self._add("Abs", rows) if rounding.signed else rows
        peaks = self._add("ReduceMax", sizes, np.array([1]), keepdims=0)
        peaks = self._add("Max", peaks, np.array(rounding.least, "float32"))
        steps = self._add("Div", peaks, np.array(255 - rounding.zero, "float32"))
        zero = np.array(rounding.zero, "uint8")
        zeros = self._add("Expand", zero, self._add("Shape", steps))
        levels = self._add("QuantizeLinear", rows, steps, zeros, axis=0)
        inputs: list[Any] = [
            levels,
            self._in_place(matrix.T),
            self._add("Unsqueeze", steps, np.array([1])),
            scale,
            zero,
        ]
        return self._add("MatMulIntegerToFloat", *inputs, domain=RUNTIME), bias

    def _add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Add a node whose inputs are other nodes' outputs or constants, and return its output's name."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}{next(self._numbers)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, values: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant{next(self._numbers)}"))
        return self.constants[-1].name

    def _in_place(self, matrix: np.ndarray) -> str:
        tensor = TensorProto(
            name=f"matrix{next(self._numbers)}", data_type=TensorProto.INT8, dims=matrix.shape
        )
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="memory")
        self.constants.append(tensor)
        self.matrices[tensor.name] = np.ascontiguousarray(matrix)
        return tensor.name


def distance_scores(weights: Weights) -> np.ndarray | None:
    """Return what MPNet adds to its attention scores, as `(heads, places, places)`. Other models add nothing.

    Distances up to 7 have a score each, in either direction. Longer ones share 8, on a logarithmic scale.
    """
    table = weights.tensors.get("encoder.relative_attention_bias.weight")
    if table is None:
        return None
    places = np.arange(min(weights.positions, MAX_SUBWORDS) + 2)
    distances = np.abs(places[:, None] - places)
    shared = np.minimum(np.log2(np.maximum(distances, 8) ** 2).astype(int) + 2, 15)
    rows = np.where(distances < 8, distances, shared) + 16 * (places[:, None] < places)
    return np.asarray(table[rows].transpose(2, 0, 1))


def _floats(name: str) -> Any:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
