"""Corrections become new values for a table's cells."""

import json
import re
from collections.abc import Iterator
from typing import Any

from finpuds.formats import label_studio
from finpuds.formats.corrections import blaming, corrected_categories, corrected_spans, corrected_tags
from finpuds.formats.labels import label_key, needs_brackets
from finpuds.formats.records import Correction, Record, Row
from finpuds.formats.rows import TableFile, nested
from finpuds.formats.spans import respelled
from finpuds.formats.survey import Survey


class RowChanges:
    """Spells new labels as the table spells its own."""

    def __init__(self, file: TableFile, survey: Survey) -> None:
        self._file, self._survey = file, survey
        self._example: Any = None  # the labels of the first row that has any
        self._example_task: Row | None = None
        self._separator: str | None = None

    def of(self, chosen: list[tuple[Record, list[Correction]]]) -> dict[int, Row]:
        wanted = {record.row for record, _ in chosen} | {
            s.row for record, _ in chosen for s in record.sentences
        }
        rows = {}
        for position, _, row in self._file.table:
            self._learn(row)
            if position in wanted:
                rows[position] = row
        changes: dict[int, Row] = {}
        for record, corrections in chosen:
            with blaming(self._file.path, record.line):
                changes.update(self._changes(record, corrections, rows))
        return changes

    def _learn(self, row: Row) -> None:
        value: Any = _flat(row).get(self._survey.label_column or "")
        if self._example is None and nested(value) not in (None, "", []):
            self._example, self._example_task = value, row
        if self._separator is None and self._survey.multilabel and isinstance(nested(value), str):
            match = re.search(r" *\| *", value) or re.search(r" *[;,] *", value)
            self._separator = match and match[0]

    def _changes(
        self, record: Record, corrections: list[Correction], rows: dict[int, Row]
    ) -> Iterator[tuple[int, Row]]:
        survey = self._survey
        column = survey.label_column or record.names.get("label", "label")
        if survey.task == "entities" and record.sentences:
            for sentence, new in corrected_tags(record, corrections, survey):
                row = rows[sentence.row]
                column = self._file.tag_column(row) or column
                old = sentence.all_tags()
                raw = nested(row.get(column)) or old
                values = [kept if a == b else b for kept, a, b in zip(raw, old, new, strict=True)]
                yield sentence.row, {column: self._like(values, row.get(column))}
            return
        row = rows[record.row]
        if record.spans or record.categories or record.absent:
            column = record.names["label"]
        old_value = _flat(row).get(column)
        if survey.task == "entities":
            examples = nested(old_value) or nested(self._example) or [{"start": 0, "end": 0, "label": ""}]
            tokens = [
                t for t in row.get("tokens") or () if isinstance(t, dict) and {"start", "end"} <= t.keys()
            ]
            items = (nested(old_value) or []) if record.spans is not None else []
            value = respelled(
                items, corrected_spans(record, corrections, survey), record.text, examples[0], tokens
            )
        elif (labels := corrected_categories(corrections, survey)) != survey.categories(record):
            value = self._spelled(labels, old_value if record.categories is not None else self._example)
        else:
            return
        if label_studio.is_task(row):
            yield record.row, label_studio.with_labels(row, column, value, self._example_task)
        else:
            accepted = {"answer": "accept"} if "_input_hash" in row and "answer" in row else {}
            yield record.row, {column: self._like(value, old_value)} | accepted

    def _like(self, value: Any, old: Any) -> Any:
        """Return a list or dict as text, if that is how the column holds them."""
        model = old or self._example
        if not isinstance(value, list | dict) or not isinstance(model, str):
            return value
        return repr(value) if re.match(r"\s*[\[{(]+'", model) else json.dumps(value, ensure_ascii=False)

    def _spelled(self, labels: set[str], model: Any) -> Any:
        model, spellings = nested(model), self._survey.spellings
        if isinstance(model, dict) and "choices" not in model:
            kind = next((type(score) for score in model.values() if score is not None), float)
            scores = {key: score for key, score in model.items() if score is not None}
            for key in [*scores, *sorted(labels - set(map(spellings.name, scores)))]:
                if (key in scores and scores[key] >= 0.5) != (wanted := spellings.name(key) in labels):
                    scores[key] = kind(wanted)
            return model | scores
        old = model["choices"] if isinstance(model, dict) else model
        parts = old if isinstance(old, list) else re.split(r" *[|;,] *", str(old).strip())
        kept = {name: part for part in parts if (name := spellings.name(part)) in labels}
        values = [
            *kept.values(),
            *(spellings.written.get(label, label) for label in sorted(labels - kept.keys())),
        ]
        if isinstance(model, dict):
            return model | {"choices": values}
        if isinstance(model, list) or not values or (any(map(needs_brackets, labels)) and len(values) > 1):
            return values
        if len(values) > 1:
            return (self._separator or "|").join(map(str, values))
        (label,) = labels
        if isinstance(model, bool) and label_key(label) in ("true", "false"):
            return label_key(label) == "true"
        return (
            [label]
            if needs_brackets(label) and label not in spellings.written
            else spellings.written.get(label, label)
        )


def _flat(row: Row) -> Row:
    return label_studio.flattened(row) if label_studio.is_task(row) else row
