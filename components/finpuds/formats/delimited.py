"""CSV and TSV."""

import csv
import json
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from finpuds.errors import FinpudsError, input_error
from finpuds.formats import limits
from finpuds.formats.header import SEARCHED_ROWS, Header
from finpuds.formats.records import Row
from finpuds.formats.text import BOM, content, raw_lines, write_like

_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_BROKEN_QUOTE = re.compile(rf"(?:^|\t)(?!{_QUOTED}(?:\t|$))\"")


def cell_text(value: Any) -> str:
    """Return a value as a flat table holds it: lists and dicts as JSON."""
    if value is None:
        return ""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | tuple | dict) else str(value)


def _quote(text: str, delimiter: str, always: bool = False) -> str:
    if always or any(character in text for character in f'{delimiter}"\r\n{BOM}\x1a'):
        return '"' + text.replace('"', '""') + '"'
    return text


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quotes: bool = True
    padded: bool = False  # a space follows each delimiter

    def parse(
        self, lines: Iterable[str], path: Path, strict_from: int
    ) -> Iterator[tuple[int, list[str], str]]:
        """Yield each row's first line, its cells, and its text as it stands."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
        taken: list[str] = []

        def take() -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line.lstrip(BOM).rstrip("\x1a") if len(taken) == 1 else line

        quoting: Any = csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE
        reader = csv.reader(take(), delimiter=self.delimiter, quoting=quoting, skipinitialspace=self.padded)
        line, end = 1, "\n"
        try:
            for position, cells in enumerate(reader):
                raw = "".join(taken)
                if self.quotes and '"' in raw and position >= strict_from and not self._split(raw):
                    raise csv.Error("a quoted text is not closed, or has a quote inside that is not doubled")
                end = raw[len(raw.rstrip("\r\n")) :] or end
                if len(taken) > 1 and end != "\n":  # line ends inside cells were converted with the rest
                    cells = [cell.replace(end, "\n") for cell in cells]
                yield line, cells, raw
                line += len(taken)
                taken.clear()
        except csv.Error as error:
            raise input_error(path, line, str(error)) from None

    def _split(self, raw: str) -> list[str]:
        """Return the cells as they are written, or [] if their quotes are broken."""
        line, delimiter = content(raw), re.escape(self.delimiter)
        if not self.quotes:
            return line.split(self.delimiter)
        pad = " *" if self.padded else ""
        cell = re.compile(rf'({pad}{_QUOTED} *|(?!{pad}")[^{delimiter}]*)({delimiter}|\Z)')
        cells, position = [], 0
        while match := cell.match(line, position):
            cells.append(match[1])
            position = match.end()
            if not match[2]:
                return cells
        return []

    def with_cells(self, raw: str, values: Mapping[int, Any]) -> str:
        cells = self._split(raw)
        cells += [""] * (max(values) + 1 - len(cells))
        for column, value in values.items():
            old, text = cells[column].strip(" "), cell_text(value)
            new = _quote(text, self.delimiter, always=old.startswith('"')) if self.quotes else text
            cells[column] = cells[column].replace(old, new, 1)
        return raw.replace(content(raw), self.delimiter.join(cells), 1)


class Delimited:
    flat = True

    def __init__(self, path: Path, expect: Collection[str]) -> None:
        self.path = path
        lines = list(islice(raw_lines(path), 4 * SEARCHED_ROWS))
        usual = ",;\t|" if path.suffix.lower() == ".csv" else "\t,;|"
        candidates = [self._try(_Dialect(delimiter), lines, expect) for delimiter in usual]
        _, self._dialect, self.header = max(candidates, key=lambda candidate: candidate[0])
        if self._dialect.delimiter == "\t" and self._quotes_are_text():
            self._dialect = replace(self._dialect, quotes=False)

    def _try(
        self, dialect: _Dialect, lines: list[str], expect: Collection[str]
    ) -> tuple[tuple[float, ...], _Dialect, Header]:
        try:
            parsed = list(islice(dialect.parse(lines, self.path, strict_from=len(lines)), SEARCHED_ROWS))
        except FinpudsError:
            parsed = []
        rows = [cells for _, cells, _ in parsed]
        header = Header.find(rows, expect)
        width = len(header.names)
        if (
            width > 1
            and all(cell.startswith(" ") for cell in rows[header.position][1:])
            and not dialect.padded
        ):
            return self._try(replace(dialect, padded=True), lines, expect)
        fitting = sum(len(row) == width for row in rows[header.position :]) / max(len(rows), 1)
        return (header.known, width > 1 and fitting > 0.5, fitting, width), dialect, header

    def _quotes_are_text(self) -> bool:
        """Programs often join with tabs and quote nothing; then each line is a full row."""
        first, _, header = next(islice(self._parse(), self.header.position, None), (1, [], ""))
        if '"' in header or len(self.header.names) == 1:
            return False
        broken = 0
        for number, raw in islice(enumerate(raw_lines(self.path), 1), first - 1, None):
            if content(raw) and raw.count("\t") != len(self.header.names) - 1:
                return False
            if not broken and _BROKEN_QUOTE.search(content(raw)):
                broken = number
        if broken and self._reads_with_quotes():
            message = (
                "this quote may open a text of several lines, or be part of the text; save the file as CSV"
            )
            raise input_error(self.path, broken, message)
        return bool(broken)

    def _reads_with_quotes(self) -> bool:
        try:
            rows = islice(self._parse(), self.header.position, None)
            return all(len(cells) in (0, len(self.header.names)) for _, cells, _ in rows)
        except FinpudsError:
            return False

    def _parse(self) -> Iterator[tuple[int, list[str], str]]:
        return self._dialect.parse(raw_lines(self.path), self.path, strict_from=self.header.position + 1)

    def __iter__(self) -> Iterator[tuple[int, int, Row]]:
        return self.header.rows(((line, cells) for line, cells, _ in self._parse()), self.path)

    def patch(self, changes: Mapping[int, Row], out: Path) -> None:
        keys = self.header.keys()

        def patched(raw: str, change: Row) -> str:
            return self._dialect.with_cells(raw, {keys.index(key): value for key, value in change.items()})

        rows = enumerate(self._parse())
        write_like(
            self.path, (patched(raw, changes[i]) if i in changes else raw for i, (_, _, raw) in rows), out
        )


def write_delimited(rows: Iterable[Sequence[Any]], fields: Sequence[str], out: Path, *, bom: bool) -> None:
    delimiter = "\t" if out.suffix.lower() == ".tsv" else ","
    mimics_rows = False
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=out.parent) as body:
        for row in rows:
            cells = [_quote(cell_text(value), delimiter) for value in row]
            if delimiter == "\t":
                mimics_rows |= any("\t" in cell and ("\n" in cell or "\r" in cell) for cell in cells)
            body.write(delimiter.join(cells) + "\n")
        body.seek(0)
        with out.open("w", encoding="utf-8-sig" if bom else "utf-8", newline="") as file:
            # A quoted header tells readers that quotes are not text, where the rows leave it in doubt.
            file.write(
                delimiter.join(_quote(field, delimiter, always=mimics_rows) for field in fields) + "\n"
            )
            shutil.copyfileobj(body, file)
