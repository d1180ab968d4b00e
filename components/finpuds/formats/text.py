"""The one place where bytes become text."""

import codecs
import io
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path

from bs4.dammit import UnicodeDammit

from finpuds.errors import input_error
from finpuds.formats import limits

BOM = "\ufeff"


def content(line: str) -> str:
    """Return a line without its end, and without the byte order mark that joined files have inside."""
    return line.lstrip(BOM).rstrip("\r\n\x1a")


class TextFile:
    """A file's text with its own line ends, and the means to write an edited copy in its encoding."""

    def __init__(self, path: Path) -> None:
        limits.check_file(path)
        data = path.read_bytes()
        # It follows a byte order mark, then tries these in order. Statistical detectors misread short files.
        decoded = UnicodeDammit(data or b"\n", user_encodings=["utf-8", "windows-1252"])
        self.path, self.text = path, decoded.unicode_markup or ""
        self.encoding = decoded.original_encoding or "utf-8"
        self._mark = BOM * data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if "\0" in self.text or decoded.contains_replacement_characters:
            raise input_error(path, None, "this is not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8")

    @cached_property
    def lines(self) -> list[str]:
        count = max(self.text.count("\n"), self.text.count("\r"))
        limits.check(count, limits.FILE_LINES, "lines in one file", self.path)
        return io.StringIO(self.text, newline="").readlines()

    def line(self, number: int) -> str:
        return content(self.lines[number - 1])

    def filled_lines(self) -> Iterator[tuple[int, str]]:
        """Yield the number and content of each line that is not blank."""
        return ((number, line) for number, line in enumerate(map(content, self.lines), 1) if line.strip())

    def write_like(self, pieces: Iterable[str], out: Path) -> None:
        try:
            out.write_bytes((self._mark + "".join(pieces)).encode(self.encoding))
        except UnicodeEncodeError as error:
            message = f'its encoding has no "{error.object[error.start]}" for the new label; save it as UTF-8'
            raise input_error(self.path, None, message) from None

    def write_with(self, new: Mapping[int, str], out: Path) -> None:
        """Copy the file with `new` content on the lines of those numbers."""
        lines = enumerate(self.lines, 1)
        self.write_like((x.replace(content(x), new[n], 1) if n in new else x for n, x in lines), out)


def read_text(path: str | PathLike[str]) -> str:
    """Return the text of a file in UTF-8, UTF-16 or Windows-1252, with `\\n` as its line end."""
    return TextFile(Path(path)).text.replace("\r\n", "\n").replace("\r", "\n")
