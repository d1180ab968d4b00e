"""A table with a column per category, named as in `--label-column sport,politik`."""

from collections.abc import Iterable
from typing import Any

from finpuds.errors import FinpudsError, input_error
from finpuds.formats.input_file import InputFile
from finpuds.formats.labels import NO_VALUE, label_key, tidy
from finpuds.formats.records import Row
from finpuds.formats.tables.columns import find, no_column
from finpuds.formats.tables.texts import Labelling, TextTable
from finpuds.formats.tables.values import cell_text
from finpuds.formats.writeback.corrections import Relabelling

_WORDS = dict.fromkeys(["true", "sand", "yes", "ja", "x"], 1) | dict.fromkeys(
    ["false", "falsk", "no", "nej"], 0
)


class OneHot(TextTable):
    """An empty cell is a 0, unless all of the row's are empty: then it is unlabelled."""

    title = "a column per category"

    def __init__(self, file: InputFile) -> None:
        super().__init__(file)
        self._keys = {
            tidy(x): self.column(x) for x in (self.options.label_column or "").split(",") if tidy(x)
        }
        self._written: dict[float, Any] = {}  # how the table first spells yes and no
        if absent := [name for name, key in self._keys.items() if not key]:
            raise input_error(self.path, None, no_column(absent[0], self.table.fields, "--label-column"))

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        names = file.options.label_column or ""  # one column's name may have a comma in it
        return "," in names and TextTable.recognises(file) and not find(file.table.fields, names)

    def _score(self, value: Any, key: str) -> float | None:
        if NO_VALUE.fullmatch(spelling := label_key(cell_text(value))):
            return None
        try:
            self._written.setdefault(score := float(_WORDS.get(spelling, spelling)), value)
        except ValueError:
            score = -1
        if not 0 <= score <= 1:
            raise FinpudsError(f'expected 0 or 1 in "{key}", but found {str(value)[:100]!r}')
        return score

    def labellings(self, cells: Row) -> Iterable[Labelling]:
        scores = {name: self._score(cells.get(key), key) for name, key in self._keys.items()}
        cats = {name: x or 0 for name, x in scores.items()} if set(scores.values()) - {None} else None
        yield Labelling(
            {k: v for k, v in cells.items() if k not in self._keys.values()} | {"cats": cats}, "cats"
        )

    def changed(self, cells: Row, edit: Relabelling) -> Row:
        old = edit.record.cell or {}
        if (new := edit.scores(dict.fromkeys(self._keys, 0) | old)).keys() != self._keys.keys():
            raise edit.error("the table has no column for the new label")
        # A table that only ticks has no way but 0 to tell "none of them" from "unlabelled".
        spelled = {1.0: 1, 0.0: None if any(new.values()) else 0} | self._written
        return {self._keys[name]: spelled[score] for name, score in new.items() if score != old.get(name)}
