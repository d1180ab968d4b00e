"""A table with a column per category, named as in `--label-column sport,politik`."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from finpuds.errors import FinpudsError
from finpuds.formats.labels import NO_VALUE, label_key, score_of, tidy
from finpuds.formats.layout import Relabelling, Row
from finpuds.formats.tables.texts import PlainRow, TextTable
from finpuds.formats.tables.values import cell_text


class OneHot(TextTable):
    """An empty cell is a 0, unless all of the row's are empty: then it is unlabelled."""

    title = "a column per category"

    def recognises_rows(self) -> bool:
        names = self.options.label_column or ""
        return "," in names and not self.column(names)  # one column's name may have a comma in it

    @cached_property
    def _keys(self) -> dict[str, str]:
        names = filter(None, map(tidy, (self.options.label_column or "").split(",")))
        return {name: self.required(name, "--label-column") for name in names}

    @cached_property
    def _spelled(self) -> dict[float | None, Any]:
        """How the table first spells yes and no."""
        cells = [row.cells.get(key) for row in self.file.table.rows for key in self._keys.values()]
        return {score_of(cell_text(cell)): cell for cell in reversed(cells)}

    def labellings(self, cells: Row) -> Iterable[PlainRow]:
        given = {name: cell_text(cells.get(key)) for name, key in self._keys.items()}
        scores = {name: score_of(x) for name, x in given.items() if not NO_VALUE.fullmatch(label_key(x))}
        for name in (name for name, score in scores.items() if score is None):
            raise FinpudsError(f'expected 0 or 1 in "{name}", but found {given[name][:100]!r}')
        others = {key: value for key, value in cells.items() if key not in self._keys.values()}
        yield PlainRow(others | {"cats": dict.fromkeys(given, 0) | scores if scores else None}, "cats")

    def changed(self, cells: Row, edit: Relabelling) -> Row:
        old = edit.record.cell or {}
        if (new := edit.scores(dict.fromkeys(self._keys, 0) | old)).keys() != self._keys.keys():
            raise edit.error("the table has no column for the new label")
        # A table that only ticks has no way but 0 to tell "none of them" from "unlabelled".
        spelled = {1.0: 1, 0.0: None if any(new.values()) else 0} | self._spelled
        return {self._keys[name]: spelled[score] for name, score in new.items() if score != old.get(name)}
