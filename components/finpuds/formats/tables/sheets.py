"""Excel workbooks."""

import posixpath
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from datetime import date, time
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import escape
from zipfile import ZipFile

from finpuds.errors import FinpudsError, input_error
from finpuds.formats import limits
from finpuds.formats.records import Row
from finpuds.formats.tables.table import SEARCHED_ROWS, Cells, Header, Table
from finpuds.formats.tables.values import cell_text

# XML cannot hold control characters, so workbooks spell them _x000D_.
_NEEDS_CODE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_CODE = re.compile("_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")
_ROW = re.compile(r'(<(\w+:|)row\b[^>]*?\br="(\d+)"[^>]*(?<!/)>)(.*?)(</\2row>)', re.DOTALL)
_CELL = re.compile(r'<(?:\w+:)?c\b(?=[^>]*?\br="([A-Z]+)\d+")([^>]*?)(?:/>|>.*?</(?:\w+:)?c>)', re.DOTALL)


def _encoded(value: Any) -> str:
    return _NEEDS_CODE.sub(lambda match: f"_x{ord(match[0]):04X}_", cell_text(value))


def _decoded(value: Any) -> Any:
    return _CODE.sub(lambda match: chr(int(match[1], 16)), value) if isinstance(value, str) else value


def _is_number(value: Any) -> bool:
    """Excel keeps 15 digits, so a longer id must be text."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15


def _visible_sheets(path: Path, *, results: bool) -> dict[str, list[Cells]]:
    """Return each sheet's rows, with either the formulas or their `results`."""
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            limits.check_unpacked(sum(member.file_size for member in archive.infolist()), path)
            if damaged := archive.testzip():
                raise ValueError(damaged)
        # It warns of styles and extensions, which we don't read.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(load_workbook(path, True, data_only=results)) as book,
        ):
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs state a wrong size, which would hide rows
            return {sheet.title: [list(map(_decoded, row)) for row in sheet.values] for sheet in sheets}
    except FinpudsError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise input_error(
            path, None, f"this is not an xlsx workbook, or it is damaged or locked ({error})"
        ) from None


class Sheet(Table):
    """The one visible sheet that has the expected columns."""

    flat = True

    def __init__(self, path: Path, expect: Collection[str]) -> None:
        self.path, sheets = path, _visible_sheets(path, results=False) or {"": []}
        headers = {title: Header(rows[:SEARCHED_ROWS], expect) for title, rows in sheets.items()}
        self._title = max(sheets, key=lambda title: (headers[title].known, len(sheets[title])))
        header, rows = headers[self._title], sheets[self._title]
        if header.known and (same := [f'"{x}"' for x in sheets if headers[x].known == header.known])[1:]:
            message = f"the sheets {', '.join(same)} all have data; save each as a file of its own"
            raise input_error(path, None, message)
        self.fields, self.headerless = header.keys, header.is_missing
        if any(str(cell).startswith(("=", "<openpyxl")) for row in rows for cell in row):
            for number, results in enumerate(_visible_sheets(path, results=True)[self._title]):
                # A text that a program wrongly stored as a formula has no result, but is a text.
                formulas = {i: x for i, x in enumerate(results) if x not in (rows[number][i], None)}
                rows[number] = [formulas.get(i, cell) for i, cell in enumerate(rows[number])]
                if header.number <= number < len(rows) - 1:  # the last row may be a total
                    self.computed |= {key for i, key in enumerate(self.fields) if i in formulas}
        self.rows = list(header.rows(enumerate(rows, 1), path))
        self.head = [row.cells for row in self.rows[:SEARCHED_ROWS]]

    def _member(self, archive: ZipFile) -> str:
        """Return the name of the sheet's XML in the archive."""
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        sheet = next(sheet for sheet in sheets if sheet.get("name") == self._title)
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        target = next(x.attrib["Target"] for x in links if x.get("Id") == link)
        return posixpath.normpath(posixpath.join("/xl", target))[1:]

    def patch(self, changes: Mapping[int, Row], out: Path) -> None:
        """Edit the sheet's XML, since saving through openpyxl loses charts and the results of formulas."""
        from openpyxl.utils import get_column_letter

        letters = {key: get_column_letter(number) for number, key in enumerate(self.fields, 1)}
        left = dict(changes)

        def patched(row: re.Match[str]) -> str:
            opening, prefix, number, body, closing_tag = row.groups()
            if int(number) not in left:
                return row[0]
            cells = {cell[1]: cell[0] for cell in _CELL.finditer(body)}
            for key, value in left.pop(int(number)).items():
                if f"<{prefix}f" in (old := cells.get(letters[key], "")):
                    raise input_error(
                        self.path, int(number), "the label is a formula; paste it as a value first"
                    )
                cells[letters[key]] = _cell_xml(f"{letters[key]}{number}", value, old, prefix)
            return opening + "".join(cells[x] for x in sorted(cells, key=lambda x: (len(x), x))) + closing_tag

        with ZipFile(self.path) as source:
            members, name = {x: source.read(x) for x in source.infolist()}, self._member(source)
        with ZipFile(out, "w") as target:
            for member, data in members.items():
                target.writestr(member, _ROW.sub(patched, data.decode()) if member.filename == name else data)
        if left:
            raise input_error(self.path, None, "its rows are not numbered; save it in a spreadsheet first")


def _cell_xml(place: str, value: Any, old: str, prefix: str) -> str:
    style = "".join(re.findall(r' s="\d+"', old.partition(">")[0]))
    if _is_number(value):
        return f'<{prefix}c r="{place}"{style}><{prefix}v>{value}</{prefix}v></{prefix}c>'
    text = f'<{prefix}t xml:space="preserve">{escape(_encoded(value))}</{prefix}t>'
    return f'<{prefix}c r="{place}"{style} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'


def write_sheet(rows: list[Row], fields: Sequence[str], out: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    name, book = Path(out.name), Workbook(write_only=True)
    limits.check(len(rows) + 1, limits.SHEET_ROWS, "rows in an xlsx sheet", name)
    sheet = book.create_sheet()

    def cell(value: Any, line: int) -> Any:
        has_own_type = isinstance(value, bool | date | time | None) and not getattr(value, "tzinfo", None)
        if has_own_type or _is_number(value):
            return value
        text = _encoded(value)
        limits.check(len(text), limits.SHEET_CELL_CHARACTERS, "characters in an xlsx cell", name, line)
        typed = WriteOnlyCell(sheet, text)
        typed.data_type, typed.number_format = "s", "@"  # never a formula, even after it is edited
        return typed

    try:
        for line, values in enumerate([fields, *(map(row.get, fields) for row in rows)], 1):
            sheet.append([cell(value, line) for value in values])
    finally:
        book.save(out)  # which also removes openpyxl's temporary file
