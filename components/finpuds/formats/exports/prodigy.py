"""Prodigy's exports, where a row is a question and its "answer" says what the labels in it are worth."""

from collections.abc import Iterable
from functools import cached_property

from finpuds.formats.layout import Relabelling, Row
from finpuds.formats.tables.texts import PlainRow, TextTable
from finpuds.formats.tables.values import cell_text, is_empty, nested


class Prodigy(TextTable):
    title = "a Prodigy export"

    def recognises_rows(self) -> bool:
        answers = {self._answer(cells) for cells in self.file.table.head} - {""}
        return bool(answers) and answers <= {"accept", "reject", "ignore"}

    def _answer(self, cells: Row) -> str:
        return cell_text(cells.get(self._answer_key)).lower()

    @cached_property
    def _answer_key(self) -> str:
        return self.column("answer") or "answer"

    @cached_property
    def _key(self) -> str:
        """The column of labels. Beside a question about categories, spans only highlight words."""
        if self.options.label_column:
            return self.required(self.options.label_column, "--label-column")
        keys, rows = map(self.column, ("accept", "label", "spans")), self.file.table.rows
        is_manual = any("manual" in str(cells.get("_view_id")) for cells in self.file.table.head)
        return next((key for key in keys if any(row.cells.get(key) for row in rows)), "spans" * is_manual)

    @cached_property
    def _is_binary(self) -> bool:
        """Whether the rows are yes-or-no questions about one category, and not plainly labelled texts."""
        rows = (row.cells for row in self.file.table.rows)
        asks = any(self._answer(x) == "reject" or x.get("_view_id") == "classification" for x in rows)
        return asks and self._key.lower() == "label"

    def labellings(self, cells: Row) -> Iterable[PlainRow]:
        key, own = self._key, {name.lower(): nested(value) for name, value in cells.items()}
        answer, value = self._answer(cells), cells.get(key)
        if self._is_binary and answer in ("accept", "reject") and not is_empty(value):
            value = {str(value): int(answer == "accept")}
        elif answer in ("reject", "ignore"):
            value = None
        elif answer and key.lower() == "spans" and is_empty(value):
            value = []
        elif key.lower() == "spans" and (declined := _declined(nested(value))):
            value = [span for span in nested(value) if span not in declined]
        unread = {"answer", "spans"} if own.get("_view_id") in ("classification", "choice") else {"answer"}
        plain = {name: x for name, x in cells.items() if name.lower() not in unread} | (
            {key: value} if key else {}
        )
        annotator = own.get("_annotator_id") or own.get("_session_id")
        yield PlainRow(plain, key or None, annotator, partial=_asks_about_one_span(own))

    def changed(self, cells: Row, edit: Relabelling) -> Row:
        if self._is_binary and len(edit.categories()) > 1:
            raise edit.error("the row is a question about one category, and cannot hold several")
        labels = map(edit.spelled, edit.categories())
        value: object = next(labels, []) if self._is_binary else super().changed(cells, edit)[edit.column]
        if nested(value) == [] and (self._is_binary or edit.record.partial):
            return {self._answer_key: "reject"}
        if isinstance(value, list):
            value = value + _declined(cells.get(edit.column))
        return {edit.column: value, self._answer_key: "accept"}


def _objects(value: object) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _declined(spans: object) -> list[Row]:
    """Where answers about one text were merged, each span has its own."""
    return [span for span in _objects(spans) if span.get("answer", "accept") != "accept"]


def _asks_about_one_span(task: Row) -> bool:
    """Such a question says nothing of the other words. Before views were recorded, a model's score shows it."""
    spans = _objects(task.get("spans"))
    is_suggested = "tokens" not in task and any("score" in span or "answer" in span for span in spans)
    is_binary = task["_view_id"] == "ner" if task.get("_view_id") else is_suggested
    return is_binary and not any(x.get("no_missing") for x in [task, *spans])
