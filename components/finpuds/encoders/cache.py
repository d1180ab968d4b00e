"""Encoded windows on disk: a file each, so that any number of runs and machines can share the folder."""

import os
import struct
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from finpuds.errors import FinpudsError, writing_to
from finpuds.runs.locations import cache_folder

DEFAULT_GIGABYTES = 10
HEADER = struct.Struct("<II")  # rows, columns
CHECKSUM = struct.Struct("<I")


def pack(vectors: np.ndarray) -> bytes:
    """Store each value in a byte, on a scale of its own column, since a few columns dwarf the others."""
    low = vectors.min(axis=0)
    step = (vectors.max(axis=0) - low) / 255
    levels = np.rint((vectors - low) / np.where(step > 0, step, 1)).astype("uint8")
    return HEADER.pack(*vectors.shape) + np.array([low, step], "<f4").tobytes() + levels.tobytes()


def unpack(entry: bytes) -> np.ndarray:
    rows, columns = HEADER.unpack_from(entry)
    low, step = np.frombuffer(entry, "<f4", 2 * columns, HEADER.size).reshape(2, columns)
    levels = np.frombuffer(entry, "uint8", rows * columns, HEADER.size + 8 * columns)
    vectors = levels.reshape(rows, columns).astype("float32")
    vectors *= step
    vectors += low
    return vectors


class FeatureCache:
    """Entries by key. When the folder passes its bound, the least recently used ones go."""

    def __init__(self) -> None:
        self.folder = cache_folder("features").resolve()
        gigabytes = os.environ.get("FINPUDS_CACHE_GB", DEFAULT_GIGABYTES)
        try:
            self.limit = float(gigabytes) * 1e9
        except ValueError:
            raise FinpudsError(f'FINPUDS_CACHE_GB is "{gigabytes}"; give a number of gigabytes') from None
        self._unchecked = self.limit  # bytes written since the last look at the folder's size

    def get(self, key: str) -> bytes | None:
        """Return the entry, or None if it is absent or damaged."""
        path = self._path(key)
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        entry = stored[: -CHECKSUM.size]
        if stored[-CHECKSUM.size :] != _checksum(key, entry):
            return None
        with suppress(OSError):
            path.touch()
        return entry

    def put(self, key: str, entry: bytes) -> None:
        path = self._path(key)
        # No fsync, unlike other outputs: the checksum finds a torn entry, and it is made again.
        scratch = path.with_name(f"{uuid.uuid4().hex}.entry")
        with writing_to(self.folder):
            path.parent.mkdir(parents=True, exist_ok=True)
            scratch.write_bytes(entry + _checksum(key, entry))
            with suppress(FileNotFoundError):  # evicted by another run
                scratch.replace(path)

    def offer(self, key: str, entry: bytes) -> None:
        """Keep an entry that was made on the way, if the folder can take it, and stay within the bound."""
        with suppress(OSError, FinpudsError):
            self.put(key, entry)
        self._unchecked += len(entry)
        if self._unchecked > self.limit / 20:
            self._unchecked = 0
            self.evict()

    def evict(self) -> None:
        entries = []
        for path in self.folder.glob("??/*.entry"):
            with suppress(FileNotFoundError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        excess = sum(size for _, size, _ in entries) - 0.9 * self.limit
        for _, size, path in sorted(entries):
            if excess <= 0:
                break
            with suppress(OSError):  # another run took it, or the folder is read-only
                path.unlink()
            excess -= size

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.entry"


@contextmanager
def trimmed_afterwards() -> Iterator[None]:
    """Bring the cache back within its bound after work that encodes its data ahead.

    That evicts nothing, since data that is larger than the bound would then be encoded anew in every epoch.
    """
    cache = FeatureCache()
    try:
        yield
    finally:
        cache.evict()


def _checksum(key: str, entry: bytes) -> bytes:
    return CHECKSUM.pack(zlib.crc32(entry, zlib.crc32(key.encode())))
