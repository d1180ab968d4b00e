"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from finpuds.errors import FinpudsError, input_error
from finpuds.formats import limits
from finpuds.formats.delimited import cell_text
from finpuds.formats.header import SEARCHED_ROWS, Cells, Header
from finpuds.formats.records import Row

# XML cannot hold control characters, so workbooks spell them _x000D_.
_NEEDS_CODE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_CODE = re.compile("_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")
_ROW = re.compile(r'(<(\w+:|)row\b[^>]*?\br="(\d+)"[^>]*(?<!/)>)(.*?)(</\2row>)', re.DOTALL)
_CELL = re.compile(r'<(?:\w+:)?c\b(?=[^>]*?\br="([A-Z]+)\d+")([^>]*?)(?:/>|>.*?</(?:\w+:)?c>)', re.DOTALL)


def _encoded(text: str) -> str:
    return _NEEDS_CODE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _decoded(value: Any) -> Any:
    return _CODE.sub(lambda match: chr(int(match[1], 16)), value) if isinstance(value, str) else value


def _is_number(value: Any) -> bool:
    """Excel keeps 15 digits, so a longer id must be text."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15


class Sheet:
    """The one visible sheet that has the expected columns."""

    flat = True

    def __init__(self, path: Path, expect: Collection[str]) -> None:
        self.path = path
        try:
            with zipfile.ZipFile(path) as archive:
                limits.check_size(sum(member.file_size for member in archive.infolist()), path)
                if damaged := archive.testzip():
                    raise zipfile.BadZipFile(damaged)
            with closing(self._open(data_only=True)) as book:
                sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
                headers = [Header.find(list(islice(self._cells(s), SEARCHED_ROWS)), expect) for s in sheets]
                best = max(header.known for header in headers)
        except FinpudsError:
            raise
        except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
            raise self._damaged(error) from None
        found = [
            (sheet, header) for sheet, header in zip(sheets, headers, strict=True) if header.known == best
        ]
        if best and len(found) > 1:
            names = ", ".join(f'"{sheet.title}"' for sheet, _ in found)
            raise input_error(path, None, f"the sheets {names} all have data; save each as a file of its own")
        sheet, self.header = found[0]
        self._title, self._member = sheet.title, sheet._worksheet_path

    def _damaged(self, error: Exception) -> FinpudsError:
        return input_error(
            self.path, None, f"this is not an xlsx workbook, or it is damaged or locked ({error})"
        )

    def _open(self, *, data_only: bool) -> Any:
        from openpyxl import load_workbook

        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we don't read
            return load_workbook(self.path, read_only=True, data_only=data_only)

    @staticmethod
    def _cells(sheet: Any) -> Iterator[Cells]:
        sheet.reset_dimensions()  # some programs state a wrong size, which would hide rows
        return ([_decoded(value) for value in row] for row in sheet.iter_rows(values_only=True))

    def _values(self) -> Iterator[Cells]:
        """Yield the rows. A text that a program wrongly stored as a formula has no result, but is a text."""
        try:
            with closing(self._open(data_only=False)) as book, closing(self._open(data_only=True)) as results:
                computed, taken = self._cells(results[self._title]), 0
                for position, row in enumerate(self._cells(book[self._title])):
                    if any(str(cell).startswith(("=", "<openpyxl")) for cell in row):
                        values, taken = next(islice(computed, position - taken, None)), position + 1
                        row = [
                            cell if value is None else value for cell, value in zip(row, values, strict=True)
                        ]
                    yield row
        except Exception as error:
            raise self._damaged(error) from None

    def __iter__(self) -> Iterator[tuple[int, int, Row]]:
        return self.header.rows(enumerate(self._values(), 1), self.path)

    def patch(self, changes: Mapping[int, Row], out: Path) -> None:
        """Edit the sheet's XML, since saving through openpyxl loses charts and the results of formulas."""
        from openpyxl.utils import get_column_letter

        letters = {key: get_column_letter(number) for number, key in enumerate(self.header.keys(), 1)}
        left = dict(changes)

        def patched(row: re.Match[str]) -> str:
            opening, prefix, number, body, closing_tag = row.groups()
            change = left.pop(int(number) - 1, None)
            if change is None:
                return row[0]
            cells = {cell[1]: cell[0] for cell in _CELL.finditer(body)}
            for key, value in change.items():
                old = cells.get(letters[key], "")
                if f"<{prefix}f" in old:
                    raise input_error(
                        self.path, int(number), "the label is a formula; paste it as a value first"
                    )
                cells[letters[key]] = _cell_xml(f"{letters[key]}{number}", value, old, prefix)
            return opening + "".join(cells[x] for x in sorted(cells, key=lambda x: (len(x), x))) + closing_tag

        with zipfile.ZipFile(self.path) as source, zipfile.ZipFile(out, "w") as target:
            for member in source.infolist():
                data = source.read(member)
                if member.filename == self._member:
                    data = _ROW.sub(patched, data.decode()).encode()
                target.writestr(member, data)
        if left:
            raise input_error(
                self.path, None, "its rows are not numbered; open and save it in a spreadsheet first"
            )


def _cell_xml(place: str, value: Any, old: str, prefix: str) -> str:
    style = "".join(re.findall(r' s="\d+"', old.partition(">")[0]))
    if _is_number(value):
        return f'<{prefix}c r="{place}"{style}><{prefix}v>{value}</{prefix}v></{prefix}c>'
    text = f'<{prefix}t xml:space="preserve">{escape(_encoded(cell_text(value)))}</{prefix}t>'
    return f'<{prefix}c r="{place}"{style} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'


def write_sheet(rows: Iterable[Sequence[Any]], fields: Sequence[str], out: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    name = Path(out.name)

    def cell(value: Any, line: int) -> Any:
        if value is None or _is_number(value):
            return value
        text = _encoded(cell_text(value))
        limits.check(len(text), limits.SHEET_CELL_CHARACTERS, "characters in an xlsx cell", name, line)
        typed = WriteOnlyCell(sheet, text)
        typed.data_type, typed.number_format = "s", "@"  # never a formula, even after it is edited
        return typed

    try:
        for line, row in enumerate(chain([fields], rows), 1):
            limits.check(line, limits.SHEET_ROWS, "rows in an xlsx sheet", name)
            sheet.append([cell(value, line) for value in row])
    finally:
        book.save(out)  # which also removes openpyxl's temporary file
