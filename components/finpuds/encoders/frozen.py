"""A frozen encoder never sees a label, so all folds, seeds and later runs can share its vectors."""

import hashlib
import json
import threading
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from thinc.api import get_torch_default_device

from finpuds.encoders.cache import FeatureCache, pack, unpack
from finpuds.encoders.hub import Pretrained, find_pretrained
from finpuds.encoders.pooling import Pooling, pooling_matrix
from finpuds.encoders.windows import title_cased, with_capitals
from finpuds.lexicon import load_inflector, proofread_text, proofread_words
from finpuds.runs.hashing import fingerprint, package_versions
from finpuds.runs.jobs import Compute, run_jobs, torch_threads
from finpuds.tasks.docs import window_bounds

SHARD_WINDOWS = 32

_loading = threading.Lock()


class Window(NamedTuple):
    words: tuple[str, ...]  # for a text's one vector, the whole text
    recase: str = ""  # the language to guess capitals in, if any


_PROBE = Window(("a",))


@dataclass(frozen=True)
class Settings:
    bands: tuple[tuple[float, float], ...]
    int8: bool
    title_case: bool = False
    pooling: Pooling | None = None  # None gives one vector per text
    window: int = 0


class FrozenEncoder:
    """Turns Docs into `(words, width)` arrays, or `(1, width)` without word pooling.

    With `proofread`, the network reads each text with its typos mended and, if it is to tag the words of
    a text with no capitals, with the capitals guessed.
    """

    def __init__(self, name: str, settings: Settings, proofread: bool = False) -> None:
        self.name = name
        self.settings = settings
        self.proofread = proofread  # no part of `identity`, so that the texts it leaves alone share the cache
        self.device = str(get_torch_default_device())
        # Only training keeps vectors: a pipeline in use leaves no trace of the texts that it reads.
        self.cache: FeatureCache | None = None

    @cached_property
    def pretrained(self) -> Pretrained:
        return find_pretrained(self.name)

    @cached_property
    def identity(self) -> str:
        """All that decides the vectors of a given window."""
        versions = [package_versions()[name] for name in ("finpuds", "torch", "transformers")]
        return fingerprint(self.pretrained.revision, asdict(self.settings), self.device[:3], versions)

    @cached_property
    def width(self) -> int:
        return int(self.encode(_PROBE).shape[1])

    def use_cache(self) -> None:
        self.cache = self.cache or FeatureCache()

    def __call__(self, docs: Iterable[Doc]) -> list[np.ndarray]:
        windows = [self.windows(doc) for doc in docs]
        vectors = iter(self._encode_all([*chain.from_iterable(windows)]))
        return [self._joined(list(islice(vectors, len(own)))) for own in windows]

    def _encode_all(self, windows: list[Window]) -> list[np.ndarray]:
        """A window per thread is much faster than all of torch's threads on each. Training reads a cache."""
        import torch

        workers = min(torch.get_num_threads(), len(windows))
        if self.cache or workers < 2 or self.device != "cpu":
            return [self.encode(window) for window in windows]
        with torch_threads(workers) as pool:
            return list(pool.map(self.encode, windows))

    def _joined(self, parts: list[np.ndarray]) -> np.ndarray:
        if len(parts) == 1:
            return parts[0]
        return np.concatenate(parts) if parts else np.zeros((0, self.width), "float32")

    def windows(self, doc: Doc) -> list[Window]:
        if self.settings.pooling is None:
            return [Window((proofread_text(doc.text, doc.lang_) if self.proofread else doc.text,))]
        words = [token.text for token in doc]
        parts = [words[start:end] for start, end in window_bounds(doc, self.settings.window)]
        if not self.proofread:
            return [Window(tuple(part)) for part in parts]
        recase = doc.lang_ if doc.text.islower() else ""
        return [Window(tuple(proofread_words(part, doc.lang_)), recase) for part in parts]

    def encode(self, window: Window, *, evict: bool = True) -> np.ndarray:
        key = self._key(window)
        entry = self.cache.get(key) if self.cache else None
        if entry is None:
            entry = pack(self._compute(window))
            if self.cache:
                self.cache.put(key, entry, evict=evict)
        return unpack(entry)

    def fill_cache(self, docs: Iterable[Doc], compute: Compute) -> None:
        """Encode what the cache lacks of these Docs, as parallel jobs. See `trimmed_afterwards`."""
        self.use_cache()
        assert self.cache is not None
        windows = dict.fromkeys([_PROBE, *(window for doc in docs for window in self.windows(doc))])
        missing = (window for window in windows if self.cache.get(self._key(window)) is None)
        shards = list(iter(lambda: list(islice(missing, SHARD_WINDOWS)), []))
        run_jobs(partial(_encode_shard, self), shards, "Encoding", compute, "threads")

    def _key(self, window: Window) -> str:
        return hashlib.blake2b(json.dumps([self.identity, window]).encode(), digest_size=16).hexdigest()

    def _compute(self, window: Window) -> np.ndarray:
        from finpuds.encoders.network import load_network

        settings = self.settings
        with _loading:
            int8 = settings.int8 and self.device == "cpu"
            network = load_network(self.pretrained, settings.bands, int8, self.device)
        words: Sequence[str] = title_cased(window.words) if settings.title_case else window.words
        if window.recase:
            words = with_capitals(words, network.count_subwords, load_inflector(window.recase).lemmas)
        vectors, offsets = network(" ".join(words))
        if settings.pooling is None:
            return np.asarray(vectors.mean(axis=0, keepdims=True))
        return np.asarray(pooling_matrix(words, offsets, settings.pooling) @ vectors)


def _encode_shard(encoder: FrozenEncoder, windows: list[Window]) -> None:
    for window in windows:
        encoder.encode(window, evict=False)
