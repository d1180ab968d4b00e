"""Label Studio's exports: the full JSON, which nests texts and labels, and the flat JSON-MIN and CSV."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from finpuds.errors import FinpudsError
from finpuds.formats.layout import Relabelling, Row
from finpuds.formats.offsets import is_span
from finpuds.formats.tables.columns import LABELS, TEXT, find
from finpuds.formats.tables.texts import PlainRow, TextTable
from finpuds.formats.tables.values import is_empty, nested
from finpuds.formats.writeback.cells import new_cell

_BOOKKEEPING = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}


def _objects(value: Any) -> list[Row]:
    if not isinstance(value := value or [], list) or not all(isinstance(item, dict) for item in value):
        raise FinpudsError(f"expected a list of objects, but found {str(value)[:100]}")
    return value


def _control(result: Row) -> str | None:
    """Return "spans", or the name of the question that a result answers with choices; None for other kinds."""
    value = result["value"] if isinstance(result.get("value"), dict) else {}
    if "start" in value:
        return "spans" if "labels" in value else None
    return str(result.get("from_name", "choices")) if isinstance(value.get("choices"), list) else None


class LabelStudio(TextTable):
    title = "a Label Studio export"

    def recognises_rows(self) -> bool:
        return any(isinstance(cells.get("data"), dict) for cells in self.file.table.head)

    @cached_property
    def _key(self) -> str:
        """Before version 1.0, annotations were called completions."""
        asked = self.options.label_column == "predictions"
        return "predictions" if asked else self.column("annotations", "completions") or "annotations"

    @cached_property
    def _results(self) -> list[Row]:
        annotations = (x for row in self.file.table.rows for x in _objects(row.cells.get(self._key)))
        return [result for annotation in annotations for result in _objects(annotation.get("result"))]

    @cached_property
    def _example(self) -> Row | None:
        """The first result of the control that has the labels."""
        wanted = None if self._key == "predictions" else self.options.label_column
        results = [
            x for x in self._results if _control(x) and wanted in (None, _control(x), x.get("from_name"))
        ]
        if len(controls := sorted({_control(x) or "" for x in results})) > 1:
            raise FinpudsError(f"there are labels for {' and '.join(controls)}; choose with --label-column")
        if other := next((x for x in self._results if not _control(x) and not wanted), None):
            message = f'annotations of the type "{other.get("type")}" are not read'
            if not results:
                raise FinpudsError(f"{message}; only those of Labels and Choices are")
            self.file.note("unused annotation", self.file.table.rows[0].line, message)
        if results and self._key != "predictions" and any(x.get("predictions") for x in self.file.table.head):
            self.file.note(
                "unused annotation", self.file.table.rows[0].line, "a model's predictions are not read"
            )
        return next(iter(results), None)

    def labellings(self, cells: Row) -> Iterable[PlainRow]:
        data = cells["data"] if isinstance(cells.get("data"), dict) else {}
        texts = [key for key, value in data.items() if isinstance(value, str)]
        if len(texts) == 1 and not self.options.text_column and not find(texts, *TEXT):
            data = {"text" if key in texts else key: value for key, value in data.items()}
        plain = {key: cells[key] for key in ("id", "meta") if cells.get(key) not in (None, {})} | data
        if self._example is None:  # a model's predictions are no annotation, but are not passed over silently
            return [PlainRow(plain | {key: cells[key] for key in ["predictions"] if cells.get(key)})]
        column = "spans" if _control(self._example) == "spans" else "choices"
        annotations = enumerate(_objects(cells.get(self._key)))
        done = {i: x for i, x in annotations if not (x.get("was_cancelled") or x.get("skipped"))}
        found: dict[object, PlainRow] = {}
        for i in [i for i in done if done[i].get("ground_truth")] or done:
            results = [x for x in _objects(done[i].get("result")) if _control(x) == _control(self._example)]
            value = (
                results
                if column == "spans"
                else [choice for x in results for choice in x["value"]["choices"]]
            )
            by = done[i].get("completed_by") or done[i].get("created_username")
            by = by.get("email") or by.get("id") if isinstance(by, dict) else by
            same = str(by), str([x["value"] for x in results])  # one annotator's equal annotations count once
            found.setdefault(same, PlainRow(plain | {column: value}, column, by, [])).place.append(i)
        return list(found.values()) or [PlainRow(plain | {column: None}, column, place=[])]

    def changed(self, cells: Row, edit: Relabelling) -> Row:
        model, new = self._example or {}, new_cell(edit)
        annotations = [*_objects(cells.get(self._key)), *([] if edit.record.place else [{}])]
        for i in edit.record.place or [-1]:
            results = _objects(annotations[i].get("result"))
            old = [x for x in results if _control(x) == _control(model)]
            wiring = (
                old[0]
                if old
                else {key: model[key] for key in ("from_name", "to_name", "type") if key in model}
            )
            own = new if _control(model) == "spans" else [wiring | {"value": {"choices": new}}] * bool(new)
            annotations[i] = annotations[i] | {"result": own + [x for x in results if x not in old]}
        return {self._key: annotations}


class LabelStudioMin(TextTable):
    """The labels are under the name of their control, which a row lacks if the annotator marked nothing."""

    title = "a Label Studio export"

    def recognises_rows(self) -> bool:
        lists = (
            x for cells in self.file.table.head for x in map(nested, cells.values()) if isinstance(x, list)
        )
        has_its_spans = any(
            isinstance(x, dict) and {"start", "labels"} <= x.keys() for xs in lists for x in xs
        )
        return has_its_spans or bool(self.column("annotator") and self.column("annotation_id"))

    @cached_property
    def _labels(self) -> tuple[str, bool]:
        """The column of labels, if that is plain, and whether it has spans."""
        taken = (*_BOOKKEEPING, self.text_column().lower())
        others = [key for key in self.file.table.fields if key.lower() not in taken]
        cells = ((key, nested(row.cells.get(key))) for row in self.file.table.rows for key in others)
        spanned = {key for key, value in cells if isinstance(value, list) and any(map(is_span, value))}
        found = find(others, *([self.options.label_column] if self.options.label_column else LABELS))
        keys = found or ([] if self.options.label_column else [*spanned] or others)
        return (keys[0], keys[0] in spanned) if len(keys) == 1 else ("", False)

    def labellings(self, cells: Row) -> Iterable[PlainRow]:
        key, has_spans = self._labels
        was_done = not (ids := self.column("annotation_id")) or not is_empty(cells.get(ids))
        has_none = has_spans and was_done and is_empty(cells.get(key))
        yield PlainRow(cells | {key: []} if has_none else cells, key or None)
