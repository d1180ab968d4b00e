"""Tables with a column per category, named as in `--label-column sport,politik`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from finpuds.errors import input_error
from finpuds.formats.labels import NO_VALUE, label_key, tidy
from finpuds.formats.records import Row
from finpuds.formats.tables import Table

JOINED = "cats"
_MEANINGS = dict.fromkeys(["1", "true", "sand", "yes", "ja", "x"], True) | dict.fromkeys(
    ["0", "false", "falsk", "no", "nej"], False
)


def listed_columns(label: str | None) -> list[str]:
    return [name for name in (label or "").split(",") if name.strip()]


class OneHot:
    """Shows those columns as one, which has a dict of 0 and 1.

    An empty cell is a 0, unless all of the row's are empty: then it is unlabelled.
    """

    def __init__(self, table: Table, names: Sequence[str]) -> None:
        self._table, self.path, self.flat = table, table.path, table.flat
        self._names = {label_key(name): tidy(name) for name in names}
        self._keys: dict[str, str] = {}  # the table's own key for each name
        self._written: dict[bool, Any] = {}  # how the table first spells yes and no

    def __iter__(self) -> Iterator[tuple[int, int, Row]]:
        for position, line, row in self._table:
            own = {self._names[label_key(key)]: key for key in row if label_key(key) in self._names}
            self._keys |= own
            marks = {name: self._mark(row[key], key, line) for name, key in own.items()}
            cats = {name: int(bool(marks.get(name))) for name in self._names.values()}
            others = {key: value for key, value in row.items() if key not in own.values()}
            yield position, line, others | {JOINED: cats if set(marks.values()) - {None} else None}
        for name in self._names.values():
            if name not in self._keys:
                raise input_error(self.path, None, f'there is no column "{name}"; check --label-column')

    def _mark(self, value: Any, key: str, line: int) -> bool | None:
        if value is None or (spelling := label_key(str(value))) in NO_VALUE:
            return None
        if spelling not in _MEANINGS:
            raise input_error(self.path, line, f'expected 0 or 1 in "{key}", but found {str(value)[:100]!r}')
        self._written.setdefault(_MEANINGS[spelling], value)
        return _MEANINGS[spelling]

    def patch(self, changes: Mapping[int, Row], out: Path) -> None:
        old = {position: row[JOINED] or {} for position, _, row in self if position in changes}
        cells = {}
        for position, change in changes.items():
            new = change[JOINED]
            # A table that only ticks has no way but 0 to tell "none of them" from "unlabelled".
            spelt = {True: 1, False: None if any(new.values()) else 0} | self._written
            cells[position] = {
                self._keys[name]: spelt[bool(mark)]
                for name, mark in new.items()
                if mark != old[position].get(name)
            }
        self._table.patch(cells, out)
