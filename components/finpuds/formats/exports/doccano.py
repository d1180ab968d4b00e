"""doccano before version 1.0, which lists every user's spans or categories under "annotations".

Later versions export plain tables, one for each user.
"""

from collections.abc import Iterable
from typing import Any

from finpuds.formats.layout import Relabelling, Row
from finpuds.formats.offsets import is_span
from finpuds.formats.tables.columns import find
from finpuds.formats.tables.texts import PlainRow, TextTable
from finpuds.formats.tables.values import nested
from finpuds.formats.writeback.cells import new_cell, spelled_like


def _items(cells: Row) -> list[Any] | None:
    items = [nested(cells[key]) for key in find([*cells], "annotations")]
    return items[0] if items and isinstance(items[0], list) else None


def _user(item: Any) -> Any:
    return item.get("user") if isinstance(item, dict) else None


class OlderDoccano(TextTable):
    title = "a doccano export"

    def recognises_rows(self) -> bool:
        key = self.column("annotations")
        is_chosen = key and self.column(self.options.label_column or key) == key
        return bool(is_chosen) and any(_items(row.cells) for row in self.file.table.rows)

    def labellings(self, cells: Row) -> Iterable[PlainRow]:
        key, by_user = self.column("annotations"), dict[str, list[Any]]()
        for item in _items(cells) or ():
            by_user.setdefault(str(_user(item)), []).append(item)
        for items in by_user.values():
            labels = [x.get("label") if isinstance(x, dict) and not is_span(x) else x for x in items]
            yield PlainRow(cells | {key: labels}, key, _user(items[0]), _user(items[0]))
        if not by_user:
            yield PlainRow(cells, key or None)

    def changed(self, cells: Row, edit: Relabelling) -> Row:
        if edit.column != self.column("annotations"):
            return super().changed(cells, edit)
        user, old = edit.record.place, _items(cells) or []
        model = next(items[0] for row in self.file.table.rows if (items := _items(row.cells)))
        new = nested(new_cell(edit))
        if isinstance(model, dict):
            user_key = {"user": _user(model) if user is None else user} if "user" in model else {}
            new = [(x if isinstance(x, dict) else {"label": x}) | user_key for x in new]
        kept = [item for item in old if _user(item) != user]
        first = next(
            (i for i, item in enumerate(old) if _user(item) == user), 0
        )  # so that users keep their order
        return {edit.column: spelled_like([*kept[:first], *new, *kept[first:]], cells.get(edit.column))}
