"""Pairs, as in spaCy's examples: `[text, {"entities": ...}]`, the same with "cats", or `[text, label]`."""

from collections.abc import Iterable

from finpuds.formats.input_file import InputFile
from finpuds.formats.records import Row
from finpuds.formats.tables.texts import Labelling, TextTable
from finpuds.formats.writeback.corrections import Relabelling

_TEXT, _ANNOTATIONS = "column 1", "column 2"


class SpacyPairs(TextTable):
    title = "spaCy's pairs of text and annotations"

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        is_json = TextTable.recognises(file) and not file.table.flat and not file.options.text_column
        return is_json and file.table.fields == [_TEXT, _ANNOTATIONS]

    def labellings(self, cells: Row) -> Iterable[Labelling]:
        second = cells.get(_ANNOTATIONS)
        yield Labelling(
            {"text": cells.get(_TEXT)} | (second if isinstance(second, dict) else {"label": second})
        )

    def changed(self, cells: Row, edit: Relabelling) -> Row:
        second, change = cells.get(_ANNOTATIONS), super().changed(cells, edit)
        return {_ANNOTATIONS: second | change if isinstance(second, dict) else change[edit.column]}
