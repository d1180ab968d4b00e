"""Finding the header of a table whose cells have no names of their own: CSV and xlsx."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from finpuds.errors import input_error
from finpuds.formats.labels import label_key
from finpuds.formats.records import Row

SEARCHED_ROWS = 60

Cells = Sequence[Any]


def _blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _name(cell: Any) -> str:
    return "" if cell is None else str(cell).replace("\ufeff", "").strip()


@dataclass(frozen=True)
class Header:
    position: int  # among all rows, from 0
    names: list[str]
    known: int  # how many of the expected names it has

    @classmethod
    def find(cls, rows: Sequence[Cells], expect: Collection[str]) -> "Header":
        """Take the first row with the most `expect`ed names, or else the widest; a title may stand above."""
        wanted = {label_key(name) for name in expect}

        def known(row: Cells) -> int:
            return len(
                {label_key(cell) for cell in row if isinstance(cell, str) and len(cell) < 200} & wanted
            )

        def rank(position: int) -> tuple[int, int]:
            filled = sum(not _blank(cell) for cell in rows[position])
            count = known(rows[position])
            return min(count, 2), min(filled, 2) if count else filled

        if not rows:
            return cls(0, [], 0)
        position = max(range(len(rows)), key=rank)
        return cls(position, [_name(cell) for cell in rows[position]], known(rows[position]))

    def keys(self) -> list[str]:
        """Return a distinct name for each column."""
        keys: dict[str, None] = {}
        for number, name in enumerate(self.names, 1):
            key = name or f"column {number}"
            while key in keys:
                key += " "  # so that an ambiguous text or label column is still noticed
            keys[key] = None
        return list(keys)

    def rows(self, numbered: Iterable[tuple[int, Cells]], path: Path) -> Iterator[tuple[int, int, Row]]:
        """Yield position, line and named cells for each row below the header that has content."""
        keys, width = self.keys(), len(self.names)
        unnamed = [key for key, name in zip(keys, self.names, strict=True) if not name]
        for position, (line, cells) in enumerate(numbered):
            if position <= self.position or all(map(_blank, cells)):
                continue
            if _name(cells[0]) == self.names[0] and [_name(cell) for cell in cells] == self.names:
                continue  # the header again, where files were joined
            if not all(map(_blank, cells[width:])):
                raise input_error(
                    path,
                    line,
                    f"the row has {len(cells)} cells, but the header has {width}; name every column, "
                    "and put a text that contains the separator in double quotes",
                )
            row = dict(zip(keys, [*cells, *[None] * (width - len(cells))], strict=False))
            for key in unnamed:
                if _blank(row[key]):
                    del row[key]
            yield position, line, row
