"""Pairs, as in spaCy's examples: `[text, {"entities": ...}]`, the same with "cats", or `[text, label]`."""

from collections.abc import Iterable

from finpuds.formats.layout import Relabelling, Row
from finpuds.formats.tables.texts import PlainRow, TextTable

_TEXT, _ANNOTATIONS = "column 1", "column 2"


class SpacyPairs(TextTable):
    title = "spaCy's pairs of text and annotations"

    def recognises_rows(self) -> bool:
        table = self.file.table
        return table.fields == [_TEXT, _ANNOTATIONS] and not (table.flat or self.options.text_column)

    def labellings(self, cells: Row) -> Iterable[PlainRow]:
        second = cells.get(_ANNOTATIONS)
        yield PlainRow(
            {"text": cells.get(_TEXT)} | (second if isinstance(second, dict) else {"label": second})
        )

    def changed(self, cells: Row, edit: Relabelling) -> Row:
        second, change = cells.get(_ANNOTATIONS), super().changed(cells, edit)
        return {_ANNOTATIONS: second | change if isinstance(second, dict) else change[edit.column]}
