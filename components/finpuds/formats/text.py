"""The one place where bytes become text."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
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
    return chain.from_iterable(_checked_blocks(path))


def _checked_blocks(path: Path) -> Iterator[list[str]]:
    limits.check_file(path)
    encoding = encoding_of(path)
    if not encoding.startswith(("utf", _WINDOWS)):
        raise input_error(path, None, "this is not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8")
    first = 1
    with path.open(encoding=encoding, errors="surrogateescape", newline="") as file:
        try:
            while block := file.read(1 << 16) + file.readline(limits.LINE_CHARACTERS + 1):
                lines = io.StringIO(block, newline="").readlines()
                if len(block) > limits.LINE_CHARACTERS or _problem(block, encoding):
                    for number, line in enumerate(lines, first):
                        limits.check(
                            len(line), limits.LINE_CHARACTERS, "characters in one line", path, number
                        )
                        if problem := _problem(line, encoding):
                            raise input_error(path, number, f"{problem}; save it as UTF-8")
                yield lines
                first += len(lines)
        except UnicodeError:
            raise input_error(path, first, f"the {encoding} text is damaged here or below") from None


def _problem(text: str, encoding: str) -> str | None:
    if "\0" in text:
        return "the file has a NUL character, as UTF-16 with no byte order mark does"
    if not text.isascii() and (_UNDECODED.search(text) or (encoding == _WINDOWS and _MISREAD.search(text))):
        return "the file mixes encodings, or has an unusual one"
    return None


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
