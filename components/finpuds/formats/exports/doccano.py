"""doccano before version 1.0, which lists every user's spans or categories under "annotations".

Later versions export plain tables, one for each user.
"""

from collections.abc import Iterable
from typing import Any

from finpuds.formats.input_file import InputFile
from finpuds.formats.offsets import is_span
from finpuds.formats.records import Row
from finpuds.formats.tables.columns import find
from finpuds.formats.tables.texts import Labelling, TextTable
from finpuds.formats.tables.values import nested
from finpuds.formats.writeback.cells import new_cell, spelled_like
from finpuds.formats.writeback.corrections import Relabelling


def _items(cells: Row) -> list[Any] | None:
    items = [nested(cells[key]) for key in find([*cells], "annotations")]
    return items[0] if items and isinstance(items[0], list) else None


def _user(item: Any) -> Any:
    return item.get("user") if isinstance(item, dict) else None


class OlderDoccano(TextTable):
    title = "a doccano export"

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        chosen = (file.options.label_column or "annotations").lower() == "annotations"
        has_column = chosen and TextTable.recognises(file) and find(file.table.fields, "annotations")
        return bool(has_column) and any(_items(row.cells) for row in file.table.rows)

    def labellings(self, cells: Row) -> Iterable[Labelling]:
        key, by_user = self.column("annotations"), dict[str, list[Any]]()
        for item in _items(cells) or ():
            by_user.setdefault(str(_user(item)), []).append(item)
        for items in by_user.values():
            labels = [x.get("label") if isinstance(x, dict) and not is_span(x) else x for x in items]
            yield Labelling(cells | {key: labels}, key, _user(items[0]), _user(items[0]))
        if not by_user:
            yield Labelling(cells, key or None)

    def changed(self, cells: Row, edit: Relabelling) -> Row:
        if edit.column != self.column("annotations"):
            return super().changed(cells, edit)
        user, old = edit.record.place, _items(cells) or []
        model = next(items[0] for row in self.table.rows if (items := _items(row.cells)))
        new = nested(new_cell(edit))
        if isinstance(model, dict):
            user_key = {"user": _user(model) if user is None else user} if "user" in model else {}
            new = [(x if isinstance(x, dict) else {"label": x}) | user_key for x in new]
        kept = [item for item in old if _user(item) != user]
        first = next(
            (i for i, item in enumerate(old) if _user(item) == user), 0
        )  # so that users keep their order
        return {edit.column: spelled_like([*kept[:first], *new, *kept[first:]], cells.get(edit.column))}
