"""A table with a text in each row, and its categories or spans. Most layouts of rows build on this one."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from finpuds.errors import FinpudsError, input_error
from finpuds.formats.input_file import InputFile
from finpuds.formats.labels import is_number, label_key, no_values
from finpuds.formats.layout import FileLayout
from finpuds.formats.records import Record, Row
from finpuds.formats.tables import columns
from finpuds.formats.tables.files import TABLES, unescaped
from finpuds.formats.tables.label_cells import read_labels
from finpuds.formats.tables.values import cell_text, is_empty, nested, plain
from finpuds.formats.writeback.cells import new_cell
from finpuds.formats.writeback.corrections import Relabelling

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|i ?alt|hovedtotal)\b[ :\d()]*", re.IGNORECASE)


class Labelling(NamedTuple):
    """One annotator's labels for one text, as a plain row."""

    cells: Row
    label_column: str | None = None  # if the layout knows which it is
    annotator: Any = None
    place: Any = None  # by which `changed` finds it again
    partial: bool = False


class TextTable(FileLayout):
    """A layout with rows of another shape turns them into plain ones in `labellings`, and back in `changed`."""

    title = "a table"

    def __init__(self, file: InputFile) -> None:
        super().__init__(file)
        self.table = file.table

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        if file.suffix in TABLES or not file.sample:
            return file.suffix in TABLES
        fields = file.table.fields  # in a .txt file, only a clear header will do
        return len(fields) > 1 and bool(
            columns.find(fields, *columns.TEXT, file.options.text_column or "text")
        )

    def labellings(self, cells: Row) -> Iterable[Labelling]:
        return [Labelling(cells)]

    def changed(self, cells: Row, edit: Relabelling) -> Row:
        """Return the row's cells that get new values."""
        tokens = nested(cells.get("tokens"))
        return {
            edit.column: new_cell(
                edit, [x for x in tokens if isinstance(x, dict)] if isinstance(tokens, list) else ()
            )
        }

    def column(self, *names: str) -> str:
        return next(iter(columns.find(self.table.fields, *names)), "")

    def records(self) -> list[Record]:
        records: list[Record] = []
        is_ours = self.table.flat and "prediction" in self.table.fields  # `predict` guards against formulas
        for number, line, cells in self.table.rows:
            if is_ours:
                cells.update({key: unescaped(value) for key, value in cells.items()})
            if number == self.table.rows[-1].number and records and _is_total(cells):
                self.file.note("total row", line, "left out the last row, which is a total")
                continue
            try:
                found = [self._record(labelling, number, line) for labelling in self.labellings(cells)]
            except FinpudsError as error:
                raise input_error(self.path, line, str(error)) from None
            except RecursionError:
                raise input_error(self.path, line, "the row is nested too deeply") from None
            if any(record.sentences or record.text.strip() for record in found):
                records += found
            else:
                self.file.note("no text", line, "left out a row with no text")
        for name, option in (
            (self.options.label_column, "label"),
            (self.options.annotator_column, "annotator"),
        ):
            if (
                name
                and records
                and not self.column(name)
                and not any(r.label_column and option == "label" for r in records)
            ):
                raise input_error(
                    self.path, None, columns.no_column(name, self.table.fields, f"--{option}-column")
                )
        if formulas := {record.label_column for record in records}.intersection(self.table.computed):
            self.why_no_writeback = (
                f'the labels in "{formulas.pop()}" are formulas; paste them as values first'
            )
        if self.table.flat:
            self._clear_no_values([r for r in records if r.categories and r.categories[0].cell])
        return records

    def _clear_no_values(self, records: list[Record]) -> None:
        missing = no_values((record.cell for record in records), self.file.known_labels)
        for record in records:
            if label_key(record.cell) in missing:
                advice = f'write ["{record.cell}"] for a class of that name'
                self.file.note("no value", record.line, f'"{record.cell}" is read as no label; {advice}')
                record.categories = None

    def _record(self, labelling: Labelling, number: int, line: int) -> Record:
        cells = dict(labelling.cells)
        roles = columns.roles_of(
            (*cells,), self.options.text_column, labelling.label_column or self.options.label_column
        )
        record = Record(line, row=number, place=labelling.place, partial=labelling.partial)
        named = columns.find((*cells,), self.options.annotator_column or "annotator")
        record.annotator = (
            cell_text(cells[named[0]] if named else labelling.annotator).strip().removesuffix(".0")
        )
        self.read(record, cells, roles)
        # In a flat table, what `cell_text` made of a list or an object becomes that again.
        inner = {key: nested(value) for key, value in cells.items()} if self.table.flat else cells
        record.columns = {k: plain(inner[k] if cell_text(inner[k]) == v else v) for k, v in cells.items()}
        return record

    def read(self, record: Record, cells: Row, roles: columns.Roles) -> None:
        """Fill in the record, and take the cells that it uses out of `cells`."""
        if roles.tokens != roles.text:
            tokens = nested(cells.get(roles.tokens or ""))
            if is_empty(tokens) or (isinstance(tokens, list) and all(isinstance(x, dict) for x in tokens)):
                cells.pop(roles.tokens or "", None)  # Prodigy's and spaCy's, whose spans count characters too
            elif not roles.text:
                raise FinpudsError(f'expected a list of tokens in "{roles.tokens}", such as ["Hej", "Ib"]')
        if isinstance(text := cells.pop(roles.text or "", None), list | dict | bytes):
            raise FinpudsError(f'expected a text in "{roles.text}", but found {str(text)[:100]}')
        if not is_empty(text):
            record.text, record.text_column = str(text), roles.text
            read_labels(record, cells, roles.labels, self.options.span_group)

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        rows = {row.number: row.cells for row in self.table.rows}
        changes: dict[int, Row] = {}
        for edit in edits:
            for number, change in self.changes(edit, rows):
                if change := {key: value for key, value in change.items() if value != rows[number].get(key)}:
                    changes[number], rows[number] = changes.get(number, {}) | change, rows[number] | change
        self.table.patch(changes, out)

    def changes(self, edit: Relabelling, rows: dict[int, Row]) -> Iterable[tuple[int, Row]]:
        return [(edit.record.row, self.changed(rows[edit.record.row], edit))]


def _is_total(cells: Row) -> bool:
    first, *rest = [cell_text(value).strip() for value in cells.values() if not is_empty(value)] or [""]
    return bool(_TOTAL.fullmatch(first)) and all(is_number(x.rstrip("% ")) or x[0] == "=" for x in rest)


class TextsAlone(TextTable):
    """For `--format text`, by which the user says that a table's labels don't matter."""

    title = "a table of texts"

    def read(self, record: Record, cells: Row, roles: columns.Roles) -> None:
        super().read(record, cells, roles._replace(labels=[]))
