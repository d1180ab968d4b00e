"""An encoder as finpuds stores it: its weights in 8 bits, its tokenizer and its architecture."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import EllipsisType
from typing import Any

import numpy as np
import safetensors.numpy

MAX_SUBWORDS = 256  # in one input, besides its two marks; attention over more costs more than it adds
# A CPU without VNNI adds two products in 16 bits, which holds 2 * 255 * 64 and no more.
PRODUCT_LEVELS = 64
TABLE_LEVELS = 127
ROWS_AT_ONCE = 4096

_LAYER = re.compile(r"(?:^|\.)(?:layer|layers|h)\.(\d+)\.")
_EXTRAS = (".scale", ".shrink", ".mean")
_TYPES = {"F32": "<f4", "I64": "<i8", "I8": "i1", "U8": "u1", "BOOL": "?"}
_HEADER = "header.json"


@dataclass(frozen=True, eq=False)
class Weights:
    """`tensors` has the names that transformers gives them.

    An 8-bit matrix `NAME` has a scale for each row in `NAME.scale`. A linear layer's matrix also
    has two values for each column of the layer's input: `NAME.shrink` is a factor that evens out the few
    columns that are always large, which would leave no resolution for the rest, and `NAME.mean` is the
    column's usual value.
    """

    revision: str  # of the pretrained model
    config: dict[str, Any]  # transformers' own, for the model at its full depth
    depth: int  # the layers of that model
    positions: int  # the longest input that it takes
    tokenizer: str  # in the JSON of the tokenizers library
    tensors: dict[str, np.ndarray]

    def floats(self, name: str, rows: np.ndarray | EllipsisType = ...) -> np.ndarray:
        """Return a tensor, or some of its rows, as the model had it but for rounding."""
        if f"{name}.scale" not in self.tensors:
            return self.tensors[name][rows].copy()
        values: np.ndarray = self.tensors[name][rows] * self.tensors[f"{name}.scale"][rows][:, None]
        if f"{name}.shrink" in self.tensors:
            values *= self.tensors[f"{name}.shrink"]
        return values

    def state_dict(self) -> dict[str, np.ndarray]:
        """Return all tensors as transformers takes them."""
        return {name: self.floats(name) for name in self.tensors if not name.endswith(_EXTRAS)}

    def up_to(self, depth: int) -> "Weights":
        """Leave out the layers above the first `depth`."""
        kept = {
            name: values
            for name, values in self.tensors.items()
            if not (layer := _LAYER.search(name)) or int(layer[1]) < depth
        }
        return replace(self, tensors=kept)

    def updated(self, trained: Mapping[str, np.ndarray]) -> "Weights":
        """Replace some tensors by trained ones, which are stored as those that they replace were."""
        tensors = self.tensors | {name: np.array(values, "float32") for name, values in trained.items()}
        for name in trained:
            if f"{name}.shrink" in tensors:
                tensors |= quantised_linear(tensors, name, tensors[f"{name}.shrink"], tensors[f"{name}.mean"])
            elif f"{name}.scale" in tensors:
                tensors |= quantised(name, tensors[name])
        return replace(self, tensors=tensors)

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(self._with_header())

    def to_disk(self, path: Path) -> None:
        safetensors.numpy.save_file(self._with_header(), path)

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Weights":
        """Read the safetensors format in place. Its library copies each tensor, which doubles the memory."""
        start = 8 + int.from_bytes(stored[:8], "little")
        tensors = {}
        for name, entry in json.loads(stored[8:start]).items():
            begin, end = entry["data_offsets"]
            values = np.frombuffer(memoryview(stored)[start + begin : start + end], _TYPES[entry["dtype"]])
            tensors[name] = values.reshape(entry["shape"])
        return cls(**json.loads(tensors.pop(_HEADER).tobytes()), tensors=tensors)

    def _with_header(self) -> dict[str, np.ndarray]:
        header = {name: value for name, value in vars(self).items() if name != "tensors"}
        return self.tensors | {
            _HEADER: np.frombuffer(json.dumps(header, ensure_ascii=False).encode(), "uint8")
        }


def quantised(name: str, matrix: np.ndarray, top: int = TABLE_LEVELS) -> dict[str, np.ndarray]:
    """Return the tensors that store a matrix as whole numbers from `-top` to `top`."""
    levels, scale = np.empty(matrix.shape, "int8"), np.empty(len(matrix), "float32")
    for start in range(0, len(matrix), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        scale[rows] = np.maximum(np.abs(matrix[rows]).max(axis=1), 1e-8) / top
        levels[rows] = np.rint(matrix[rows] / scale[rows, None])
    return {name: levels, f"{name}.scale": scale}


def quantised_linear(
    tensors: Mapping[str, np.ndarray], name: str, shrink: np.ndarray, mean: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the tensors that store a linear layer. Its bias makes up for the usual error of rounding."""
    matrix, bias = tensors[name], name.removesuffix("weight") + "bias"
    stored = quantised(name, matrix / shrink, PRODUCT_LEVELS)
    if bias in tensors:
        error = matrix - stored[name] * stored[f"{name}.scale"][:, None] * shrink
        stored[bias] = tensors[bias] + (error * mean).sum(axis=1)
    return stored | {f"{name}.shrink": shrink, f"{name}.mean": mean}
