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
        """Whether the rows are yes-or-no questions about one category. With no "no", they are plain labels."""
        return self._key.lower() == "label" and any(
            self._answer(x.cells) == "reject" for x in self.file.table.rows
        )

    def labellings(self, cells: Row) -> Iterable[PlainRow]:
        key, own = self._key, {name.lower(): nested(value) for name, value in cells.items()}
        answer, value = self._answer(cells), cells.get(key)
        if self._is_binary and answer in ("accept", "reject") and not is_empty(value):
            value = {str(value): int(answer == "accept")}
        elif answer in ("reject", "ignore"):
            value = None
        elif answer and key.lower() == "spans" and is_empty(value):
            value = []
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
        return {edit.column: value, self._answer_key: "accept"}


def _asks_about_one_span(task: Row) -> bool:
    """Such a question says nothing of the other words. Before views were recorded, a model's score shows it."""
    spans = [x for x in task["spans"] if isinstance(x, dict)] if isinstance(task.get("spans"), list) else []
    is_suggested = "tokens" not in task and len(spans) == 1 and "score" in spans[0]
    is_binary = task["_view_id"] == "ner" if task.get("_view_id") else is_suggested
    return is_binary and not any(x.get("no_missing") for x in [task, *spans])
