"""Files of word vectors as they are published: word2vec or fastText, plain, gzipped or in a zip archive."""

import bz2
import gzip
import logging
import pickle
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from finpuds.errors import FinpudsError, input_error

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_PICKLE_MAGIC = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
_MEMBERS = (".vec", "model.txt", ".bin", ".kv", ".txt")  # which file of an archive to read, best first
_MOST_SKIPPED = 0.01  # of the lines; published files have a few whose word is blank or has a space in it
_CHUNK = 2**20

Rows = Iterator[tuple[bytes, NDArray[np.float32] | None]]  # None stands for a line that cannot be read


class VectorTable(NamedTuple):
    words: list[str]
    vectors: NDArray[np.float32]


def read_vectors(path: Path) -> VectorTable:
    """Return the words of a file and their vectors. A word2vec file is binary if it is named `.bin`."""
    try:
        if path.suffix == ".zip":
            return _read_archive(path)
        opener: Any = {".gz": gzip.open, ".bz2": bz2.open}.get(path.suffix, open)
        with opener(path, "rb") as file:
            if file.peek(4).startswith(_FASTTEXT_MAGIC):
                return _read_fasttext(file)
            return _read_word2vec(file, binary=".bin" in path.suffixes)
    except FinpudsError:
        raise
    except (
        OSError,
        EOFError,
        ValueError,
        MemoryError,
        AssertionError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        problem = f"cannot be read as word2vec (text, or binary if named .bin) or fastText vectors: {error}"
        raise input_error(path, None, problem) from None


def write_vectors(table: VectorTable, path: Path) -> None:
    """Write word2vec's binary format."""
    with path.open("wb") as file:
        file.write(b"%d %d\n" % table.vectors.shape)
        for word, vector in zip(table.words, table.vectors, strict=True):
            file.write(word.encode() + b" " + vector.tobytes())


def fasttext_loader() -> Any:
    try:
        from gensim.models.fasttext import load_facebook_vectors
    except ImportError:
        raise FinpudsError(
            "it takes gensim to read a fastText model; run: pip install gensim. "
            "The .vec file that comes with the model has the same words, and needs nothing"
        ) from None
    return load_facebook_vectors


def _read_fasttext(file: IO[bytes]) -> VectorTable:
    load = fasttext_loader()
    with TemporaryDirectory() as folder:  # gensim misreads a model that is still compressed
        with (plain := Path(folder, "model.bin")).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        keyed = load(str(plain))
    return VectorTable(keyed.index_to_key, keyed.vectors)


def _read_archive(path: Path) -> VectorTable:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
        member = next((name for ending in _MEMBERS for name in names if name.endswith(ending)), None)
        if member is None:
            raise ValueError(f"no file in the archive ends in {', '.join(_MEMBERS)}")
        with archive.open(member) as file:
            if not member.endswith(".kv"):
                return _read_word2vec(file, binary=member.endswith(".bin"))
            try:
                words = _InertUnpickler(file).load().state["index2word"]
                with archive.open(f"{member}.vectors.npy") as array:
                    return VectorTable(words, np.load(array, allow_pickle=False).astype(np.float32))
            except (KeyError, AttributeError, TypeError, pickle.UnpicklingError):
                raise ValueError(f"{member} is not gensim 3's, with its .vectors.npy beside it") from None


def _read_word2vec(file: IO[bytes], *, binary: bool) -> VectorTable:
    header = file.readline(100)
    if header.startswith(_PICKLE_MAGIC):
        raise ValueError("it is a pickle, which can run code; export it with save_word2vec_format")
    if len(sizes := header.split()) != 2 or not b"".join(sizes).isdigit():
        raise ValueError("its first line must give the number of words and the width")
    count, width = map(int, sizes)
    vectors = np.empty((count, width), np.float32)
    words: dict[str, None] = {}
    lines = skipped = 0
    for raw, vector in (_binary_rows if binary else _text_rows)(file, width):
        lines += 1
        if vector is None:
            skipped += 1
        elif (word := raw.decode(errors="replace")) not in words and len(words) < count:
            vectors[len(words)], words[word] = vector, None
    if lines < count or skipped > max(_MOST_SKIPPED * count, 1) or not words:
        raise ValueError(f"it should have {count:,} words with {width} numbers each, and has {len(words):,}")
    if skipped:
        logging.getLogger("finpuds").info("%d of the vectors' lines are malformed, and left out", skipped)
    return VectorTable(list(words), vectors[: len(words)])


def _text_rows(file: IO[bytes], width: int) -> Rows:
    for line in file:
        if cells := line.split():
            yield cells[0], np.array(cells[1:], np.float32) if _is_row(cells, width) else None


def _is_row(cells: list[bytes], width: int) -> bool:
    return len(cells) == width + 1 and cells[1][-1:].isdigit()


def _binary_rows(file: IO[bytes], width: int) -> Rows:
    data, at = b"", 0
    while chunk := file.read(_CHUNK):
        data, at = data[at:] + chunk, 0
        while 0 <= (space := data.find(b" ", at)) < len(data) - 4 * width:
            yield data[at:space].lstrip(b"\n"), np.frombuffer(data, np.float32, width, space + 1)
            at = space + 1 + 4 * width


class _Inert:
    """Stands for every class and function that a pickle names, so that reading one runs none of its code."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _InertUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        return _Inert
