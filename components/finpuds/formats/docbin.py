"""spaCy's DocBin, streamed.

A DocBin is one compressed msgpack map with a section per kind of data, which spaCy holds in memory whole:
over 100 bytes a word, several times. Here each section lies in a temporary file instead.
"""

import shutil
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import numpy as np
import srsly
from spacy.attrs import ENT_IOB, HEAD, SENT_START, SPACY
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from finpuds.errors import FinpudsError, input_error
from finpuds.formats import limits

_BLOCK = 1 << 20
_BINARY = ("tokens", "spaces", "lengths")
_LISTS = ("cats", "flags", "span_groups", "user_data")
_BIN_SIZES = {b"\xc4": 1, b"\xc5": 2, b"\xc6": 4}


def write_docbin(docs: Iterable[Doc], out: Path) -> None:
    empty = DocBin()
    string_columns = np.flatnonzero([attr not in (ENT_IOB, HEAD, SENT_START) for attr in empty.attrs])
    strings: set[str] = set()
    known: set[int] = set()
    # One packer for all: making one searches every installed package for plug-ins.
    pack = srsly.msgpack.Packer(use_bin_type=True).pack
    count = 0
    with ExitStack() as stack:
        sections = {name: stack.enter_context(TemporaryFile(dir=out.parent)) for name in _BINARY + _LISTS}
        for doc in docs:
            array: Any = doc.to_array(empty.attrs)
            keys = set(array[:, string_columns[array.any(axis=0)[string_columns]]].ravel().tolist())
            keys.update(
                key for group in doc.spans.values() for s in group for key in (s.label, s.kb_id, s.id)
            )
            new = {key for key in keys - known if key in doc.vocab.strings}
            strings.update(doc.vocab.strings[key] for key in new)
            known |= new
            sections["tokens"].write(array.tobytes())
            sections["spaces"].write(doc.to_array(SPACY).astype(bool).tobytes())
            sections["lengths"].write(struct.pack("=i", len(doc)))
            sections["cats"].write(pack(doc.cats))
            sections["flags"].write(pack({"has_unknown_spaces": doc.has_unknown_spaces}))
            sections["span_groups"].write(pack(doc.spans.to_bytes()))
            sections["user_data"].write(pack(pack(doc.user_data)))
            count += 1
            limits.check_size(sections["tokens"].tell() + 1, Path(out.name))
        small = {"version": empty.version, "attrs": empty.attrs, "strings": sorted(strings)}
        compressor = zlib.compressobj(level=1)
        with out.open("wb") as file:
            file.writelines(map(compressor.compress, _message(small, sections, count)))
            file.write(compressor.flush())


def _message(small: dict[str, Any], sections: Mapping[str, IO[bytes]], count: int) -> Iterator[bytes]:
    packer = srsly.msgpack.Packer(use_bin_type=True)
    yield packer.pack_map_header(len(small) + len(sections))
    for name, value in small.items():
        yield packer.pack(name) + packer.pack(value)
    for name, section in sections.items():
        yield packer.pack(name)
        yield (
            b"\xc6" + struct.pack(">I", section.tell())
            if name in _BINARY
            else packer.pack_array_header(count)
        )
        section.seek(0)
        yield from iter(partial(section.read, _BLOCK), b"")


def _unpack(path: Path, target: IO[bytes]) -> None:
    decompressor = zlib.decompressobj()
    with path.open("rb") as file:
        while not decompressor.eof and (data := decompressor.unconsumed_tail or file.read(_BLOCK)):
            target.write(decompressor.decompress(data, 8 * _BLOCK))
            limits.check_size(target.tell(), path)
    target.write(decompressor.flush())
    if not decompressor.eof:
        raise ValueError("it ends too early")


def _unpacker(file: IO[bytes] | None, **options: Any) -> Any:
    return srsly.msgpack.Unpacker(file, read_size=1 << 16, max_buffer_size=1 << 30, raw=False, **options)


def _section_starts(file: IO[bytes]) -> dict[str, tuple[int, int]]:
    """Return where each section's data starts, and its size if it is binary."""
    file.seek(0)
    unpacker = _unpacker(file)
    count, position = unpacker.read_map_header(), unpacker.tell()
    starts = {}
    for _ in range(count):
        file.seek(position)
        unpacker = _unpacker(file)
        name = unpacker.unpack()
        if name in _BINARY:
            size = int.from_bytes(unpacker.read_bytes(_BIN_SIZES[unpacker.read_bytes(1)]), "big")
            starts[name] = (position + unpacker.tell(), size)
        else:
            starts[name], size = (position + unpacker.tell(), 0), 0
            unpacker.skip()
        position += unpacker.tell() + size
    return starts


def read_docbin(path: Path, vocab: Vocab) -> Iterator[Doc]:
    try:
        with TemporaryDirectory(prefix="finpuds-") as folder, ExitStack() as stack:
            unpacked = Path(folder, "docbin")
            with unpacked.open("w+b") as file:
                _unpack(path, file)
                starts = _section_starts(file)
            files = {name: stack.enter_context(unpacked.open("rb")) for name in starts}
            shutil.rmtree(
                folder, ignore_errors=True
            )  # open files outlive it, so a killed process leaves nothing
            for name, section in files.items():
                section.seek(starts[name][0])
            yield from _docs(files, starts["lengths"][1] // 4, vocab)
    except FinpudsError:
        raise
    except (
        zlib.error,
        srsly.msgpack.exceptions.UnpackException,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        struct.error,
    ) as error:
        raise input_error(path, None, f"this is not a spaCy DocBin, or it is damaged ({error})") from None


def _docs(files: Mapping[str, IO[bytes]], count: int, vocab: Vocab) -> Iterator[Doc]:
    for string in _unpacker(files["strings"]).unpack():
        vocab.strings.add(string)
    one = DocBin()
    one.attrs = _unpacker(files["attrs"]).unpack()
    lists = {name: _unpacker(files[name]) for name in _LISTS if name in files}
    lists = {name: unpacker for name, unpacker in lists.items() if unpacker.read_array_header()}
    user_data = _unpacker(None, use_list=False)  # DocBin would make an unpacker per Doc, which is slow
    one.user_data = []
    for _ in range(count):
        (length,) = struct.unpack("=i", files["lengths"].read(4))
        tokens = np.frombuffer(bytearray(files["tokens"].read(8 * len(one.attrs) * length)), dtype=np.uint64)
        values = {name: unpacker.unpack() for name, unpacker in lists.items()}
        one.tokens = [tokens.reshape(length, len(one.attrs))]
        one.spaces = [np.frombuffer(files["spaces"].read(length), dtype=bool).reshape(length, 1)]
        one.cats, one.flags = [values["cats"]], [values.get("flags", {})]
        one.span_groups = [values.get("span_groups", b"")]
        (doc,) = one.get_docs(vocab)
        if values.get("user_data"):
            user_data.feed(values["user_data"])
            doc.user_data.update(user_data.unpack())
        yield doc
