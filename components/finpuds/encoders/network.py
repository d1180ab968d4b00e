"""A pretrained transformer that is only ever run forwards: from texts to their subwords' vectors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from tokenizers import Tokenizer

from finpuds.encoders.backends import in_batches, load_backend
from finpuds.encoders.weights import MAX_SUBWORDS, Weights
from finpuds.errors import FinpudsError

Bands = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Subwords:
    """A text as the network reads it: in one stretch or, if it is long, in several that overlap.

    The arrays have a row for each subword of each stretch in turn, with the opening and closing marks.
    """

    stretches: list[np.ndarray]  # the subwords' numbers
    own: np.ndarray  # false for a row that is only there as context: each subword has one row of its own
    offsets: np.ndarray  # start and end in the text; (0, 0) for marks and context


class Network:
    def __init__(self, weights: Weights, bands: Bands, device: str) -> None:
        self.weights = weights
        self.layers = layers_in(bands, weights.depth)
        self.length = min(MAX_SUBWORDS, weights.positions)
        self.backend = load_backend(weights, self.layers, device)
        self.tokenizer = Tokenizer.from_str(weights.tokenizer)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # a user's "[SEP]" is text
        self.rarity = lru_cache(maxsize=50_000)(self._rarity)
        marked = self.tokenizer.encode("a")
        body = [i for i, sequence in enumerate(marked.sequence_ids) if sequence is not None]
        self.prefix, self.suffix = marked.ids[: body[0]], marked.ids[body[-1] + 1 :]

    def split(self, text: str) -> Subwords:
        """Cut a long text into stretches of equal size, each with some context on both sides."""
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        numbers, places = encoding.ids, encoding.offsets
        if not numbers and not self.prefix + self.suffix:  # no model takes an empty input
            numbers, places = [0], [(0, 0)]
        size, margin = len(numbers), self.length // 16
        count = 1 if size <= self.length else math.ceil(size / (self.length - 2 * margin))
        stretches, own, offsets = [], [], []
        for start, end in pairwise(size * i // count for i in range(count + 1)):
            before = self.prefix + numbers[max(0, start - margin) : start]
            after = numbers[end : end + margin] + self.suffix
            stretches.append(np.array(before + numbers[start:end] + after))
            own += [start == 0] * len(before) + [True] * (end - start) + [end == size] * len(after)
            offsets += [(0, 0)] * len(before) + places[start:end] + [(0, 0)] * len(after)
        return Subwords(stretches, np.array(own), np.array(offsets))

    def __call__(self, texts: Sequence[Subwords]) -> list[np.ndarray]:
        """Return each text's vectors, with each band's mean side by side."""
        vectors = in_batches(self.backend, [stretch for text in texts for stretch in text.stretches])
        return np.split(vectors, np.cumsum([len(text.own) for text in texts])[:-1])

    def _rarity(self, word: str) -> float:
        """Estimate the word's negative log-frequency in what the encoder was trained on.

        Tokenizers number their subwords about by frequency, from which Zipf's law gives each one's share.
        """
        numbers = self.tokenizer.encode(f" {word}", add_special_tokens=False).ids
        return sum(math.log(number + 10) + 2 for number in numbers)

    def count_subwords(self, word: str) -> int:
        return len(self.tokenizer.encode(f" {word}", add_special_tokens=False))


def layers_in(bands: Bands, depth: int) -> list[list[int]]:
    """Return the layers of each band, counted from 1. A band has at least the layer that it ends in."""
    layers = []
    for band in bands:
        low, high = (round(share * depth, 1) for share in band)
        if not 0 <= low <= high <= depth:
            raise FinpudsError(
                f"the encoder's band {list(band)} must be two rising shares of its depth, 0 to 1"
            )
        top = max(1, math.ceil(high))
        layers.append(list(range(min(math.ceil(low) + 1, top), top + 1)))
    return layers
