"""The one place where bytes become text."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from os import PathLike
from pathlib import Path

from finpuds.errors import input_error
from finpuds.formats import limits

BOM = "\ufeff"
_WINDOWS = "windows-1252"
_UNDECODED = re.compile("[\udc80-\udcff]")
# What æ, ø and å in UTF-8, Mac Roman or a DOS code page look like in Windows-1252, which takes any bytes.
_MISREAD = re.compile("Ã[¦¸¥†˜…©]|[a-z][¾¿†›][a-z]|[a-z]Œ")


def encoding_of(path: Path) -> str:
    """Return a codec that keeps the byte order mark as a character, so that rewriting changes no byte."""
    sample = _first_block_beyond_ascii(path)
    if not sample:
        return "utf-8"
    from bs4.dammit import UnicodeDammit

    # It follows a byte order mark, then tries these in order. Statistical detectors misread short files.
    return UnicodeDammit(sample, user_encodings=["utf-8", _WINDOWS]).original_encoding or "utf-8"


def _first_block_beyond_ascii(path: Path) -> bytes:
    with path.open("rb") as file:
        block = bytearray(next((b for b in iter(partial(file.read, 1 << 16), b"") if not b.isascii()), b""))
        while not block[-2:].isascii() and (rest_of_character := file.read(2)):
            block += rest_of_character
    return bytes(block)


def raw_lines(path: Path) -> Iterator[str]:
    """Yield the lines as they stand, with line ends and any byte order mark."""
    limits.check_file(path)
    encoding = encoding_of(path)
    if not encoding.startswith(("utf", _WINDOWS)):
        raise input_error(path, None, "this is not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8")
    number = 0
    with path.open(encoding=encoding, errors="surrogateescape", newline="") as file:
        try:
            for number, line in enumerate(iter(partial(file.readline, limits.LINE_CHARACTERS + 1), ""), 1):
                if not line.isascii() or "\0" in line or len(line) > limits.LINE_CHARACTERS:
                    _check_line(line, encoding, path, number)
                yield line
        except UnicodeError:
            raise input_error(path, number + 1, f"the {encoding} text is damaged here or below") from None


def _check_line(line: str, encoding: str, path: Path, number: int) -> None:
    limits.check(len(line), limits.LINE_CHARACTERS, "characters in one line", path, number)
    if "\0" in line:
        raise input_error(path, number, "a NUL character is not text; if this is UTF-16, save it as UTF-8")
    if _UNDECODED.search(line) or (encoding == _WINDOWS and _MISREAD.search(line)):
        raise input_error(path, number, "the file mixes encodings, or has an unusual one; save it as UTF-8")


def content(line: str) -> str:
    """Return a line without its end, and without the byte order mark that joined files have inside."""
    return line.lstrip(BOM).rstrip("\r\n\x1a")


def read_text(path: str | PathLike[str]) -> str:
    """Return the text of a file in UTF-8, UTF-16 or Windows-1252, with `\\n` as its line end."""
    return "".join(raw_lines(Path(path))).removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")


def write_like(original: Path, pieces: Iterable[str], out: Path) -> None:
    """Write `pieces` in the encoding of `original`."""
    encoding = encoding_of(original)
    with out.open("w", encoding=encoding, newline="") as file:
        try:
            file.writelines(pieces)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            message = f'its encoding, {encoding}, has no "{character}" for the new label; save it as UTF-8'
            raise input_error(original, None, message) from None
