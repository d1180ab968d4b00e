"""A table with a text in each row, and its categories or spans. Most layouts of rows build on this one."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from finpuds.errors import FinpudsError
from finpuds.formats.labels import is_number, label_key, no_values
from finpuds.formats.layout import FileLayout, Record, Relabelling, Row
from finpuds.formats.tables import columns
from finpuds.formats.tables.files import TABLES, unescaped
from finpuds.formats.tables.label_cells import read_labels
from finpuds.formats.tables.values import cell_text, is_empty, nested, plain
from finpuds.formats.writeback.cells import new_cell

_TOTAL = re.compile(
    r"((grand |sub|hoved)?totals?|sum|i ?alt|average|gennemsnit)\W*([0-9].{0,20})?", re.IGNORECASE
)


class PlainRow(NamedTuple):
    """One annotator's labels for one text, as a plain row."""

    cells: Row
    label_column: str | None = None  # if the layout knows which it is
    annotator: Any = None
    place: Any = None  # by which `changed` finds it again
    partial: bool = False


class TextTable(FileLayout):
    """A layout with rows of another shape makes them plain in `labellings`, and undoes that in `changed`."""

    title = "a table"

    def recognises(self) -> bool:
        # In a .txt file, only a clear header will do.
        has_header = self.file.sample and self.file.table.fields[1:] and self.text_column()
        return bool(self.file.suffix in TABLES or has_header) and self.recognises_rows()

    def recognises_rows(self) -> bool:
        return True

    def labellings(self, cells: Row) -> Iterable[PlainRow]:
        return [PlainRow(cells)]

    def changed(self, cells: Row, edit: Relabelling) -> Row:
        """Return the row's cells that get new values."""
        return {edit.column: new_cell(edit, nested(cells.get("tokens")))}

    def column(self, *names: str) -> str:
        """Return the table's own spelling of the first of these names that it has, or else ""."""
        return next(iter(columns.find(self.file.table.fields, *names)), "")

    def text_column(self) -> str:
        return self.column(*([self.options.text_column] if self.options.text_column else columns.TEXT))

    def required(self, name: str, option: str) -> str:
        if not self.column(name):
            raise self.file.error(columns.no_column(name, self.file.table.fields, option))
        return self.column(name)

    def records(self) -> list[Record]:
        table, records = self.file.table, list[Record]()
        if self.options.annotator_column:
            self.required(self.options.annotator_column, "--annotator-column")
        end = _end_of_data([row.cells for row in table.rows])
        for row in table.rows[end:]:
            self.file.note("total row", row.line, "left out a total or a note under the table")
        for number, line, cells in table.rows[:end]:
            if table.flat and "prediction" in cells:  # written by `predict`, which guards against formulas
                cells.update({key: unescaped(value) for key, value in cells.items()})
            try:
                found = [self._record(labelling, number, line) for labelling in self.labellings(cells)]
            except (FinpudsError, RecursionError) as error:
                raise self.file.error(str(error), line) from None
            if any(record.sentences or record.text.strip() for record in found):
                records += found
            else:
                self.file.note("no text", line, "left out a row with no text")
        used = {record.label_column for record in records if record.label_column}
        if self.options.label_column and records and not used:
            self.required(self.options.label_column, "--label-column")
        if used.intersection(table.computed):
            self.why_no_writeback = "its labels are formulas; paste them as values first"
        self._clear_no_values([x for x in records if table.flat and x.categories and x.categories[0].cell])
        return records

    def _clear_no_values(self, records: list[Record]) -> None:
        missing = no_values((record.cell for record in records), self.file.known_labels)
        for record in records:
            if label_key(record.cell) in missing:
                advice = f'write ["{record.cell}"] for a class of that name'
                self.file.note("no value", record.line, f'"{record.cell}" is read as no label; {advice}')
                record.categories = None

    def _record(self, labelling: PlainRow, number: int, line: int) -> Record:
        cells, options = dict(labelling.cells), self.options
        record = Record(line, row=number, place=labelling.place, partial=labelling.partial)
        named = [cells[key] for key in columns.find([*cells], options.annotator_column or "annotator")]
        record.annotator = cell_text([*named, labelling.annotator][0]).strip().removesuffix(".0")
        label_column = labelling.label_column or options.label_column
        self.read(record, cells, columns.roles_of((*cells,), options.text_column, label_column))
        for key, value in cells.items():
            # In a flat table, what `cell_text` made of a list or an object becomes that again.
            inner = nested(value) if self.file.table.flat else value
            record.columns[key] = plain(inner if inner is value or cell_text(inner) == value else value)
        return record

    def read(self, record: Record, cells: Row, roles: columns.Roles) -> None:
        """Fill in the record, and take the cells that it uses out of `cells`."""
        if roles.tokens and roles.tokens != roles.text:
            tokens = nested(cells[roles.tokens])
            if is_empty(tokens) or (isinstance(tokens, list) and all(isinstance(x, dict) for x in tokens)):
                if any(
                    {"ner", "label", "entity", "ner_tag"} & token.keys()
                    for token in ([] if is_empty(tokens) else tokens)
                ):
                    raise FinpudsError(
                        f'the objects in "{roles.tokens}" have tags; give words and tags as two lists'
                    )
                del cells[roles.tokens]  # Prodigy's and spaCy's, whose spans count characters too
            elif not roles.text:
                raise FinpudsError(f'expected a list of tokens in "{roles.tokens}", such as ["Hej", "Ib"]')
        if isinstance(text := cells.pop(roles.text or "", None), list | dict | bytes):
            raise FinpudsError(f'expected a text in "{roles.text}", but found {str(text)[:100]}')
        if not is_empty(text):
            record.text, record.text_column = str(text), roles.text
            read_labels(record, cells, roles.labels, self.options.span_group)

    def changes(self, edit: Relabelling, rows: dict[int, Row]) -> dict[int, Row]:
        return {edit.record.row: self.changed(rows[edit.record.row], edit)}

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        rows = {row.number: row.cells for row in self.file.table.rows}
        changes: dict[int, Row] = {}
        for number, change in (pair for edit in edits for pair in self.changes(edit, rows).items()):
            if change := {key: value for key, value in change.items() if value != rows[number].get(key)}:
                # Several annotators may share a row, so the next edit must see this one.
                changes[number], rows[number] = changes.get(number, {}) | change, rows[number] | change
        self.file.table.patch(changes, out)


def _end_of_data(rows: list[Row]) -> int:
    """Return the index of a row of totals near the end, under which there are only more of them or notes."""
    end = len(rows)
    for i in range(len(rows) - 1, max(len(rows) - 6, 0), -1):
        first, *rest = [cell_text(value).strip() for value in rows[i].values() if not is_empty(value)] or [""]
        if _TOTAL.fullmatch(first) and all(is_number(x.rstrip("% ")) or x[0] == "=" for x in rest):
            end = i
        elif rest or len(rows[i]) < 2:
            break
    return end


class TextsAlone(TextTable):
    """For `--format text`, by which the user says that a table's labels don't matter."""

    title = "a table of texts"

    def read(self, record: Record, cells: Row, roles: columns.Roles) -> None:
        super().read(record, cells, roles._replace(labels=[]))
