"""The output of an encoder's lower layers, for layers that are trained on top of them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import srsly
from scipy.sparse import block_diag, csr_array
from spacy.tokens import Doc

from finpuds.encoders.cache import pack, unpack
from finpuds.encoders.frozen import FrozenEncoder
from finpuds.encoders.network import Subwords


@dataclass(frozen=True)
class SubwordStates:
    states: list[np.ndarray]  # `(subwords, width)` for each stretch that was read at once, with its marks
    pooling: csr_array  # from the rows of all stretches to the Doc's words, or to one row for the text


class SubwordEncoder(FrozenEncoder):
    """Caches each subword's vector, and leaves the pooling to its caller."""

    def subwords(self, docs: Iterable[Doc]) -> list[SubwordStates]:
        return [_joined([_states(entry) for entry in entries]) for entries in self._entries_by_doc(docs)]

    def _vectors(self, entry: bytes) -> np.ndarray:
        part = _states(entry)
        return np.asarray(part.pooling @ np.concatenate(part.states))

    def _entry(self, text: Subwords, vectors: np.ndarray, pooling: csr_array) -> bytes:
        lengths = [len(stretch) for stretch in text.stretches]
        return bytes(
            srsly.msgpack_dumps([pack(vectors), lengths, pooling.data, pooling.indices, pooling.indptr])
        )


def _states(entry: bytes) -> SubwordStates:
    packed, lengths, shares, columns, starts = srsly.msgpack_loads(entry)
    pooling = csr_array((shares, columns, starts), shape=(len(starts) - 1, sum(lengths)), copy=True)
    return SubwordStates(np.split(unpack(packed), np.cumsum(lengths)[:-1]), pooling)


def _joined(parts: list[SubwordStates]) -> SubwordStates:
    if len(parts) == 1:
        return parts[0]
    if not parts:
        return SubwordStates([], csr_array((0, 0), dtype="float32"))
    states = [stretch for part in parts for stretch in part.states]
    return SubwordStates(states, block_diag([part.pooling for part in parts], format="csr"))
