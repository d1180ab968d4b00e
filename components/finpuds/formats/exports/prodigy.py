"""Prodigy's exports, where a row is a question and its "answer" says what the labels in it are worth."""

from collections.abc import Iterable
from functools import cached_property

from finpuds.formats.input_file import InputFile
from finpuds.formats.records import Row
from finpuds.formats.tables.columns import find
from finpuds.formats.tables.texts import Labelling, TextTable
from finpuds.formats.tables.values import cell_text, is_empty, nested
from finpuds.formats.writeback.corrections import Relabelling

_LABELS = ("accept", "label", "spans")


class Prodigy(TextTable):
    title = "a Prodigy export"

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        keys = find(file.table.fields, "answer") if TextTable.recognises(file) else []
        answers = {cell_text(row.get(key)).lower() for key in keys for row in file.table.head} - {""}
        return bool(answers) and answers <= {"accept", "reject", "ignore"}

    @cached_property
    def _key(self) -> str:
        """The column of labels. Beside a question about categories, spans only highlight words."""
        has_values = (
            x for x in map(self.column, _LABELS) if any(row.cells.get(x) for row in self.table.rows)
        )
        key = self.column(self.options.label_column) if self.options.label_column else next(has_values, "")
        is_manual = any("manual" in str(row.get("_view_id")) for row in self.table.head)
        return key or ("spans" if is_manual else "")

    @cached_property
    def _is_binary(self) -> bool:
        """Whether the rows are yes-or-no questions about one category. With no "no", they are plain labels."""
        answers = (cell_text(row.cells.get(self.column("answer"))).lower() for row in self.table.rows)
        return self._key.lower() == "label" and "reject" in answers

    def labellings(self, cells: Row) -> Iterable[Labelling]:
        key, own = self._key, {name.lower(): value for name, value in cells.items()}
        answer, value = cell_text(own.get("answer")).lower() or "accept", nested(cells.get(key))
        view, spans = own.get("_view_id"), nested(own.get("spans"))
        if answer != "accept" and not (self._is_binary and answer == "reject"):
            value = None
        elif self._is_binary and isinstance(value, str | int) and not is_empty(value):
            value = {str(value): int(answer == "accept")}
        elif key.lower() == "spans" and is_empty(value) and own.get("answer"):
            value = []
        # A yes-or-no question shows one suggested span, and says nothing of the other words.
        marks = [span for span in spans if isinstance(span, dict)] if isinstance(spans, list) else []
        asked = view == "ner" or (
            not view and "tokens" not in own and len(marks) == 1 and "score" in marks[0]
        )
        partial = asked and not any(x.get("no_missing") for x in [own, *marks])
        unread = {"answer", "versions", *(["spans"] if view in ("classification", "choice") else [])}
        plain = {name: x for name, x in cells.items() if name.lower() not in unread} | (
            {key: value} if key else {}
        )
        yield Labelling(
            plain, key or None, own.get("_annotator_id") or own.get("_session_id"), partial=partial
        )

    def changed(self, cells: Row, edit: Relabelling) -> Row:
        answer = self.column("answer")
        if not self._is_binary:
            value = super().changed(cells, edit)[edit.column]
            return (
                {answer: "reject"}
                if edit.record.partial and not nested(value)
                else {edit.column: value, answer: "accept"}
            )
        labels = [edit.inventory.spellings.written.get(label, label) for label in edit.categories()]
        if len(labels) > 1:
            raise edit.error("the row is a question about one category, and cannot hold several")
        return {edit.column: labels[0], answer: "accept"} if labels else {answer: "reject"}
