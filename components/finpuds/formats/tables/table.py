"""Rows of named values, and how to find the names where they are a row among others: in CSV and xlsx."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from pathlib import Path
from typing import Any, NamedTuple

from finpuds.errors import input_error
from finpuds.formats.labels import is_number, label_key
from finpuds.formats.records import Row
from finpuds.formats.tables.values import is_empty

SEARCHED_ROWS = 60

Cells = Sequence[Any]


class TableRow(NamedTuple):
    number: int  # as a spreadsheet shows it
    line: int
    cells: Row


class Table(ABC):
    """Each kind of table is opened with its path, and the column names to expect in it."""

    flat = False  # its cells cannot hold lists, nor tell "nothing" from the text "NA"
    headerless = False
    computed: Set[str] = frozenset()  # the columns that have formulas
    fields: list[str]
    head: list[Row]  # the first rows, which are cheaper than all
    rows: list[TableRow]

    def _keep(self, rows: Iterable[TableRow]) -> None:
        self.rows = list(rows)
        self.fields = list(dict.fromkeys(key for row in self.rows for key in row.cells))
        self.head = [row.cells for row in self.rows[:SEARCHED_ROWS]]

    @abstractmethod
    def patch(self, changes: Mapping[int, Row], out: Path) -> None:
        """Copy the file with new values in the rows of these numbers, and nothing else changed."""


def _name(cell: Any) -> str:
    return "" if cell is None else str(cell).replace("\ufeff", "").strip()


class Header:
    """The first row with the most `expect`ed names, or else the widest; a title may stand above it."""

    def __init__(self, rows: Sequence[Cells], expect: Collection[str]) -> None:
        wanted, texts = set(map(label_key, expect)), [[_name(cell) for cell in row] for row in rows] or [[]]
        known = [min(len({label_key(cell[:200]) for cell in row} & wanted), 2) for row in texts]
        filled = [sum(map(bool, row)) for row in texts]
        # Where data would start: below any title of one cell, and any comment that is narrower than the table.
        least = [max(filled) if "".join(row[:1]).startswith("#") else min(max(filled), 2) for row in texts]
        top = next(i for i, count in enumerate(filled) if count >= least[i])
        best = max(range(len(texts)), key=lambda i: (known[i], min(filled[i], 2) if known[i] else filled[i]))
        self.is_missing = known[best] < 2 and _is_data(texts[top], texts[top + 1 :], wanted)
        self.number = top if self.is_missing else best + 1  # the number of the last row that is no data
        self.known = 0 if self.is_missing else known[best]
        self.names = _guessed_names(texts[top:]) if self.is_missing else texts[best]
        keys: dict[str, None] = {}
        for number, name in enumerate(self.names, 1):
            key = name or f"column {number}"
            while key in keys:
                key += " "  # so that an ambiguous text or label column is still noticed
            keys[key] = None
        self.keys = list(keys)

    def rows(self, numbered: Iterable[tuple[int, Cells]], path: Path) -> Iterable[TableRow]:
        """Yield the rows below the header that have content, given each row's line and cells."""
        width = len(self.keys)
        unnamed = [key for key, name in zip(self.keys, self.names, strict=True) if not name]
        for number, (line, cells) in enumerate(numbered, 1):
            if number <= self.number or all(map(is_empty, cells)):
                continue
            if _name(cells[0]) == self.names[0] and list(map(_name, cells)) == self.names:
                continue  # the header again, where files were joined
            if not all(map(is_empty, cells[width:])):
                advice = "name every column, and put a text that contains the separator in double quotes"
                raise input_error(
                    path, line, f"the row has {len(cells)} cells, but the header has {width}; {advice}"
                )
            row = dict(zip(self.keys, [*cells, *[None] * width], strict=False))
            for key in () if self.is_missing else unnamed:
                if is_empty(row[key]):
                    del row[key]
            yield TableRow(number, line, row)


def _is_data(row: list[str], below: list[list[str]], wanted: set[str]) -> bool:
    """Unlike a header, a row of data has a number, a tag, a sentence, or a value that comes again in its column."""
    if [cell for cell in row if cell] == [str(i) for i in range(sum(map(bool, row)))]:
        return False  # what pandas calls columns that have no names
    if any(label_key(cell[:200]) in wanted for cell in row):
        return False
    again = any(
        cell and cell == x for other in below if other != row for cell, x in zip(row, other, strict=False)
    )
    return again or any(is_number(x) or len(x.split()) > 2 or re.fullmatch("O|[BIS]-[A-Z]+", x) for x in row)


def _guessed_names(rows: list[list[str]]) -> list[str]:
    """Name the text and the label, if one column has sentences and just one other has values that repeat."""
    names = [""] * len(rows[0])
    columns = list(zip(*([*map(str.lower, row)] for row in rows if any(row)), strict=False))
    texts = [i for i, column in enumerate(columns) if 2 * sum(" " in x for x in set(column)) > len(column)]
    labels = [
        i for i, column in enumerate(columns) if column[0] and column[0] in column[1:] and i not in texts
    ]
    if len(texts) == len(labels) == 1 and len(columns[0]) > 2:
        names[texts[0]], names[labels[0]] = "text", "label"
    return names
