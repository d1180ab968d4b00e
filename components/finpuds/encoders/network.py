"""A pretrained transformer that is only ever run forwards."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from finpuds.encoders.hub import Pretrained
from finpuds.encoders.int8 import to_int8
from finpuds.errors import FinpudsError

Bands = tuple[tuple[float, float], ...]

MAX_SUBWORDS = 256


class Network:
    """Each text is run by itself. So nothing is spent on padding, and its vectors never depend on
    which other texts were in a batch, as they would with 8-bit arithmetic."""

    def __init__(self, pretrained: Pretrained, bands: Bands, int8: bool, device: str) -> None:
        with _quietly():
            config = AutoConfig.from_pretrained(pretrained.folder, trust_remote_code=False)
            self.layers = [_layers_in(band, config.num_hidden_layers) for band in bands]
            self.length = min(MAX_SUBWORDS, config.max_position_embeddings - 4)
            config.num_hidden_layers = max(layers[-1] for layers in self.layers)
            model = AutoModel.from_pretrained(
                pretrained.folder,
                config=config,
                use_safetensors=True,
                trust_remote_code=False,
                dtype="float32",
            ).eval()
            tokenizer = AutoTokenizer.from_pretrained(pretrained.folder, trust_remote_code=False)
            self.model = to_int8(model, self.length) if int8 else model.to(device)
        self.tokenizer = tokenizer.backend_tokenizer
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # a user's "[SEP]" is text
        marked = self.tokenizer.encode("a")
        body = [i for i, sequence in enumerate(marked.sequence_ids) if sequence is not None]
        self.prefix, self.suffix = marked.ids[: body[0]], marked.ids[body[-1] + 1 :]
        self.device = device

    def __call__(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """Return each subword's vector and character offsets, the opening and closing marks included.

        A long text is run in overlapping stretches, so that every subword has context on both sides.
        """
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        ids, margin = encoding.ids, self.length // 8
        parts: list[np.ndarray] = []
        done = 0
        while not parts or done < len(ids):
            start = max(0, min(done - margin, len(ids) - self.length))
            end = min(start + self.length, len(ids))
            vectors = self._forward(ids[start:end])
            first = len(self.prefix) + done - start if parts else 0
            done = end if end == len(ids) else end - margin
            parts.append(vectors[first : None if end == len(ids) else len(self.prefix) + done - start])
        offsets = [(0, 0)] * len(self.prefix) + encoding.offsets + [(0, 0)] * len(self.suffix)
        return np.concatenate(parts), np.array(offsets, dtype=int).reshape(-1, 2)

    def count_subwords(self, word: str) -> int:
        return len(self.tokenizer.encode(f" {word}", add_special_tokens=False))

    def _forward(self, ids: list[int]) -> np.ndarray:
        batch = torch.tensor([self.prefix + ids + self.suffix], device=self.device)
        with torch.inference_mode(), torch.autocast("cuda", enabled=self.device.startswith("cuda")):
            states = self.model(input_ids=batch, output_hidden_states=True).hidden_states
            bands = [torch.cat([states[i] for i in layers]).float().mean(0) for layers in self.layers]
            return np.asarray(torch.cat(bands, dim=1).cpu())


load_network = lru_cache(maxsize=4)(Network)


def _layers_in(band: tuple[float, float], depth: int) -> list[int]:
    low, high = (round(share * depth, 1) for share in band)
    if not 0 <= low <= high <= depth:
        raise FinpudsError(f"the encoder's band {list(band)} must be two rising shares of its depth, 0 to 1")
    top = max(1, math.ceil(high))
    return list(range(min(math.ceil(low) + 1, top), top + 1))


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the reports on the unused language-model head, and torch's notes on its quantization API."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        transformers_logging.set_verbosity(verbosity)
