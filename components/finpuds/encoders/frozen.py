"""A frozen encoder never sees a label, so all folds, seeds and later runs can share its vectors."""

import hashlib
import json
import platform
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache, partial
from importlib.metadata import version
from itertools import chain, islice
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from spacy.tokens import Doc
from thinc.api import get_torch_default_device

from finpuds.encoders.backends import in_threads
from finpuds.encoders.cache import FeatureCache, pack, unpack
from finpuds.encoders.capitals import capitals_by_degree, lower_case_degree, title_cased, with_capitals
from finpuds.encoders.hub import Pretrained, find_pretrained
from finpuds.encoders.network import Bands, Network, Subwords, layers_in
from finpuds.encoders.pooling import Pooling, mean_matrix, pooling_matrix
from finpuds.encoders.proofreaders import Proofreaders
from finpuds.encoders.quantising import VERSION, load_weights
from finpuds.encoders.weights import Weights
from finpuds.runs.hashing import fingerprint
from finpuds.runs.jobs import Compute, run_jobs
from finpuds.tasks.docs import window_bounds

# The text that one thread encodes at a time, and one job when the cache is filled.
GROUP_CHARACTERS, SHARD_CHARACTERS = 1_200, 12_000
LIBRARIES = ("finpuds", "onnxruntime", "tokenizers", "torch", "transformers")

# Where capitals are guessed: nowhere, as far as a text looks lower-cased, or in texts that have none.
Capitals = Literal["as typed", "by degree", "if none"]

_loading = threading.Lock()


class Window(NamedTuple):
    words: tuple[str, ...]  # for a text's one vector, the whole text
    recase: str = (
        ""  # how capitals are guessed: not at all, "by degree", or from this language's common words
    )


_PROBE = Window(("a",))


@dataclass(frozen=True)
class Settings:
    bands: Bands
    int8: bool
    title_case: bool = False
    pooling: Pooling | None = None  # None gives one vector per text
    window: int = 0


class FrozenEncoder:
    """Turns Docs into `(words, width)` arrays, or `(1, width)` without word pooling.

    `proofread` and `capitals` change what the network reads. They are part of a window and not of `identity`,
    so the texts that they leave alone share the cache.
    """

    def __init__(
        self, name: str, settings: Settings, proofread: bool = False, capitals: Capitals = "as typed"
    ) -> None:
        self.name = name
        self.settings = settings
        self.proofread = proofread
        self.capitals = capitals
        self.proofreaders = Proofreaders()
        # Only training keeps vectors: a pipeline in use leaves no trace of the texts that it reads.
        self.cache: FeatureCache | None = None
        self.saved_depth = 0  # layers to save, where that is more than it runs
        self._stored: Weights | None = None  # from a saved pipeline, in place of the pretrained model's

    @cached_property
    def pretrained(self) -> Pretrained:
        return find_pretrained(self.name)

    @property
    def weights(self) -> Weights:
        with _loading:
            return self._stored or _shared_weights(self.pretrained, self.settings.int8)

    @property
    def depth(self) -> int:
        """How many layers it runs."""
        return max(map(max, layers_in(self.settings.bands, self.weights.depth)))

    @cached_property
    def device(self) -> str:
        return str(get_torch_default_device())

    @cached_property
    def network(self) -> Network:
        if self._stored:
            return Network(self._stored, self.settings.bands, self.device)
        with _loading:
            return _shared_network(self.pretrained, self.settings.int8, self.settings.bands, self.device)

    @cached_property
    def identity(self) -> str:
        """All that decides the vectors of a given window."""
        revision = (self._stored or self.pretrained).revision
        processor = instruction_sets() if self.device == "cpu" else self.device.partition(":")[0]
        versions = [VERSION, *map(version, LIBRARIES)]
        return fingerprint(type(self).__name__, revision, asdict(self.settings), processor, versions)

    @cached_property
    def width(self) -> int:
        return int(self.encode(_PROBE).shape[1])

    def use_cache(self) -> None:
        self.cache = self.cache or FeatureCache()

    def __call__(self, docs: Iterable[Doc]) -> list[np.ndarray]:
        return [
            self._joined([self._vectors(entry) for entry in entries])
            for entries in self._entries_by_doc(docs)
        ]

    def encode(self, window: Window) -> np.ndarray:
        return self._vectors(self._entries([window])[0])

    def windows(self, doc: Doc) -> list[Window]:
        """Return the parts of the Doc that are each encoded and cached as one."""
        proofreader = self.proofreaders.of(doc.lang_) if self.proofread else None
        if self.settings.pooling is None:
            return [Window((proofreader.text(doc.text) if proofreader else doc.text,))]
        words = [token.text for token in doc]
        recase = doc.lang_ if self.capitals == "if none" and doc.text.islower() else ""
        windows = []
        for start, end in window_bounds(doc, self.settings.window):
            part = proofreader.words(words[start:end]) if proofreader else words[start:end]
            by_degree = self.capitals == "by degree" and lower_case_degree(part) > 0
            windows.append(Window(tuple(part), "by degree" if by_degree else recase))
        return windows

    def fill_cache(self, docs: Iterable[Doc], compute: Compute) -> None:
        """Encode what the cache lacks of these Docs, as parallel jobs. See `trimmed_afterwards`."""
        self.use_cache()
        windows = dict.fromkeys([_PROBE, *(window for doc in docs for window in self.windows(doc))])
        shards = list(_groups((window for window in windows if not self._cached(window)), SHARD_CHARACTERS))
        run_jobs(partial(_encode_shard, self), shards, "Encoding", compute, "threads")

    def to_bytes(self) -> bytes:
        """Return the layers that it runs and the tokenizer, with which it needs no files and no network."""
        return self.weights.up_to(max(self.depth, self.saved_depth)).to_bytes()

    def from_bytes(self, stored: bytes) -> Self:
        self.restore(Weights.from_bytes(stored))
        return self

    def restore(self, weights: Weights) -> None:
        """Use these weights from now on, and get ready, so that the first text takes no longer than others."""
        self._stored = weights
        for name in _OF_THE_PROCESS:
            vars(self).pop(name, None)
        self._computed([_PROBE])

    @property
    def is_restored(self) -> bool:
        return self._stored is not None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _OF_THE_PROCESS}

    def _joined(self, parts: list[np.ndarray]) -> np.ndarray:
        if len(parts) == 1:
            return parts[0]
        return np.concatenate(parts) if parts else np.zeros((0, self.width), "float32")

    def _entries_by_doc(self, docs: Iterable[Doc]) -> Iterator[list[bytes]]:
        windows = [self.windows(doc) for doc in docs]
        entries = iter(self._entries([*chain.from_iterable(windows)]))
        return (list(islice(entries, len(own))) for own in windows)

    def _entries(self, windows: list[Window]) -> list[bytes]:
        """Return each window's vectors as the cache has them, so that a text gives the same without it."""
        found = {window: self._cached(window) for window in windows}
        missing = [window for window, entry in found.items() if not entry]
        for window, entry in zip(missing, self._computed_in_parallel(missing), strict=True):
            found[window] = entry
            if self.cache:
                self.cache.offer(self._key(window), entry)
        return [found[window] for window in windows]

    def _cached(self, window: Window) -> bytes:
        return (self.cache and self.cache.get(self._key(window))) or b""

    def _key(self, window: Window) -> str:
        return hashlib.blake2b(json.dumps([self.identity, window]).encode(), digest_size=16).hexdigest()

    def _computed_in_parallel(self, windows: list[Window]) -> list[bytes]:
        groups = list(_groups(windows, GROUP_CHARACTERS))
        return [*chain.from_iterable(in_threads(self._computed, groups, self.device))]

    def _computed(self, windows: list[Window]) -> list[bytes]:
        shown = [self._shown(window) for window in windows]
        texts = [self.network.split(" ".join(words)) for words in shown]
        how = self.settings.pooling
        return [
            self._entry(
                text, vectors, pooling_matrix(words, text.offsets, how) if how else mean_matrix(text.own)
            )
            for words, text, vectors in zip(shown, texts, self.network(texts), strict=True)
        ]

    def _shown(self, window: Window) -> Sequence[str]:
        words: Sequence[str] = title_cased(window.words) if self.settings.title_case else window.words
        if window.recase == "by degree":
            return capitals_by_degree(words, lower_case_degree(window.words), self.network.rarity)
        if window.recase:
            from finpuds.lexicon import load_inflector

            words = with_capitals(words, self.network.count_subwords, load_inflector(window.recase).lemmas)
        return words

    def _entry(self, text: Subwords, vectors: np.ndarray, pooling: csr_array) -> bytes:
        return pack(pooling @ vectors)

    def _vectors(self, entry: bytes) -> np.ndarray:
        return unpack(entry)


_OF_THE_PROCESS = ("device", "network", "identity")  # a worker that is sent an encoder finds its own


def instruction_sets() -> list[str]:
    """Return what the processor can do. Libraries choose their code by it, and so round differently."""
    return [platform.machine(), *np.show_config("dicts")["SIMD Extensions"].get("found", [])]


_shared_weights = lru_cache(maxsize=3)(load_weights)


@lru_cache(maxsize=3)
def _shared_network(pretrained: Pretrained, int8: bool, bands: Bands, device: str) -> Network:
    return Network(_shared_weights(pretrained, int8), bands, device)


def _groups(windows: Iterable[Window], characters: int) -> Iterator[list[Window]]:
    group: list[Window] = []
    size = 0
    for window in windows:
        group.append(window)
        size += sum(map(len, window.words)) + len(window.words)
        if size >= characters:
            yield group
            group, size = [], 0
    if group:
        yield group


def _encode_shard(encoder: FrozenEncoder, windows: list[Window]) -> None:
    assert encoder.cache is not None
    # On a cluster, the machine that sent the job may have had another processor, and so other keys.
    for group in _groups((window for window in windows if not encoder._cached(window)), GROUP_CHARACTERS):
        for window, entry in zip(group, encoder._computed(group), strict=True):
            encoder.cache.put(encoder._key(window), entry)
