"""CSV and TSV."""

import csv
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from finpuds.errors import FinpudsError, input_error
from finpuds.formats import limits
from finpuds.formats.records import Row
from finpuds.formats.tables.table import SEARCHED_ROWS, Header, Table, TableRow
from finpuds.formats.tables.values import cell_text
from finpuds.formats.text import BOM, TextFile, content

_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_BROKEN_QUOTE = re.compile(rf"(?:^|\t)(?!{_QUOTED}(?:\t|$))\"")


def _quote(text: str, delimiter: str, always: bool = False) -> str:
    if always or any(character in text for character in f'{delimiter}"\r\n{BOM}\x1a'):
        return '"' + text.replace('"', '""') + '"'
    return text


@dataclass(frozen=True)
class _CsvDialect:
    delimiter: str
    quotes: bool = True
    padded: bool = False  # a space follows each delimiter

    def parse(self, lines: list[str], path: Path, strict_from: int) -> list[tuple[int, list[str], str]]:
        """Return each row's first line, its cells, and its text as it stands."""
        quoting: Any = csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE
        done = 0
        cleaned = (line.lstrip(BOM).rstrip("\x1a") if i == done else line for i, line in enumerate(lines))
        reader = csv.reader(cleaned, delimiter=self.delimiter, quoting=quoting, skipinitialspace=self.padded)
        rows: list[tuple[int, list[str], str]] = []
        end, usual_limit = "\n", csv.field_size_limit(limits.FILE_BYTES)
        try:
            for cells in reader:
                raw = "".join(lines[done : reader.line_num])
                if self.quotes and '"' in raw and len(rows) >= strict_from and not self._split(raw):
                    raise csv.Error("a quoted text is not closed, or has a quote inside that is not doubled")
                end = raw[len(raw.rstrip("\r\n")) :] or end
                if reader.line_num > done + 1:  # line ends inside cells were converted with the rest
                    cells = [cell.replace(end, "\n") for cell in cells]
                rows.append((done + 1, cells, raw))
                done = reader.line_num
        except csv.Error as error:
            raise input_error(path, done + 1, str(error)) from None
        finally:
            csv.field_size_limit(usual_limit)
        return rows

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


class Delimited(Table):
    flat = True

    def __init__(self, path: Path, expect: Collection[str]) -> None:
        self.path, self._file = path, TextFile(path)
        usual = ",;\t|" if path.suffix.lower() == ".csv" else "\t,;|"
        tried = max((self._try(_CsvDialect(delimiter), expect) for delimiter in usual), key=lambda x: x[0])
        _, self._dialect, self._header, below = tried
        self.fields, self.headerless = self._header.keys, self._header.is_missing
        self.head = [dict(zip(self.fields, cells, strict=False)) for cells in below]

    def _try(
        self, dialect: _CsvDialect, expect: Collection[str]
    ) -> tuple[Any, _CsvDialect, Header, list[Any]]:
        lines = self._file.lines[: 4 * SEARCHED_ROWS]
        rows = [cells for _, cells, _ in dialect.parse(lines, self.path, len(lines))][:SEARCHED_ROWS]
        header = Header(rows, expect)
        width, below = len(header.keys), [row for row in rows[header.number :] if any(row)]
        first = rows[header.number - (not header.is_missing)] if width > 1 else []
        if first and all(cell.startswith(" ") for cell in first[1:]) and not dialect.padded:
            return self._try(replace(dialect, padded=True), expect)
        fitting = (1 + sum(len(row) == width for row in below)) / (1 + sum(map(any, rows)))
        return (
            (header.known, width > 1 and fitting > 0.5, fitting, not dialect.padded),
            dialect,
            header,
            below,
        )

    def _quotes_are_text(self) -> bool:
        """Programs often join with tabs and quote nothing; then each line is a full row."""
        start, width = self._header.number, len(self.fields)
        lines = [(n, content(x)) for n, x in enumerate(self._file.lines[start:], start + 1) if content(x)]
        has_quoted_header = not self.headerless and '"' in "".join(self._file.lines[start - 1 : start])
        if (
            self._dialect.delimiter != "\t"
            or has_quoted_header
            or {x.count("\t") or -1 for _, x in lines} != {width - 1}
        ):
            return False
        broken = next((number for number, line in lines if _BROKEN_QUOTE.search(line)), 0)
        try:
            rows = self._dialect.parse(self._file.lines, self.path, start)[start:] if broken else []
        except FinpudsError:
            return True
        if broken and all(len(cells) in (0, width) for _, cells, _ in rows):
            message = "this quote may open a text of several lines, or be part of it; save the file as CSV"
            raise input_error(self.path, broken, message)
        return bool(broken)

    @cached_property
    def _parsed(self) -> list[tuple[int, list[str], str]]:
        self._dialect = replace(self._dialect, quotes=not self._quotes_are_text())
        return self._dialect.parse(self._file.lines, self.path, self._header.number)

    @cached_property
    def rows(self) -> list[TableRow]:  # type: ignore[override]
        return list(self._header.rows(((line, cells) for line, cells, _ in self._parsed), self.path))

    def patch(self, changes: Mapping[int, Row], out: Path) -> None:
        texts = [raw for *_, raw in self._parsed]
        for number, change in changes.items():
            values = {self.fields.index(key): value for key, value in change.items()}
            texts[number - 1] = self._dialect.with_cells(texts[number - 1], values)
        self._file.write_like(texts, out)


def write_delimited(rows: list[Row], fields: Sequence[str], out: Path, *, bom: bool) -> None:
    delimiter = "\t" if out.suffix.lower() == ".tsv" else ","
    body = [[_quote(cell_text(row.get(field)), delimiter) for field in fields] for row in rows]
    # A quoted header tells readers that quotes are not text, where a cell of TSV could pass for two rows.
    in_doubt = delimiter == "\t" and any("\t" in x and ("\n" in x or "\r" in x) for row in body for x in row)
    header = [_quote(field, delimiter, always=in_doubt) for field in fields]
    with out.open("w", encoding="utf-8-sig" if bom else "utf-8", newline="") as file:
        file.writelines(delimiter.join(row) + "\n" for row in [header, *body])
