"""The check that no annotation is ignored silently."""

import re
from typing import Any

from finpuds.formats.inventory import NO_TASK, Inventory
from finpuds.formats.labels import label_key
from finpuds.formats.offsets import is_span, span_keys
from finpuds.formats.tables.values import is_empty, nested
from finpuds.formats.tag_styles import are_tags, entity_tags

_OURS = re.compile(r"prediction(_[0-9]+)?|prob_.*")  # the columns that `finpuds predict` adds
_LABEL_NAME = re.compile(
    r"(.*[\W_])?(labels?|class(es)?|klasse|categor(y|ies)|kategori(er)?|sentiment|polarity|valence|emotion"
    r"|topics?|emne|intent|target|tags?|annotations?|entities|ner|gold|y)([\W_0-9].*)?"
)


def _has_annotation(value: Any, depth: int = 4) -> bool:
    """Say whether there are offsets or tags anywhere in a cell."""
    if isinstance(value, list) and [type(item) for item in value[:3]] == [int, int, str]:
        return True
    if isinstance(value, dict):
        edges = [value.get(key) for key in span_keys((*value,))[:2]]
        return all(type(edge) is int for edge in edges) or _has_annotation([*value.values()], depth)
    if not isinstance(value, list) or not depth:
        return False
    return _are_entity_tags(value) or any(_has_annotation(item, depth - 1) for item in value[:50])


def _are_entity_tags(values: list[Any]) -> bool:
    return bool(entity_tags(values)) and are_tags(values)


def check_unused(inventory: Inventory) -> list[str]:
    """Refuse columns that look like annotation, unless the user chose among them. Return lesser suspects."""
    file, options = inventory.file, inventory.file.options
    if options.label_column or options.annotators or options.format == "text":
        return []
    by_token: dict[str, list[Any]] = {}
    values: dict[str, set[str]] = {}
    found = {}
    for record in inventory.records:
        for sentence in record.sentences:
            for name, column in sentence.columns.items():
                by_token.setdefault(name, []).extend(column)
        for name, value in record.columns.items():
            if not is_empty(value):
                values.setdefault(name, set()).add(str(value)[:20].lower())
                if name not in found and _has_annotation(nested(value)):
                    found[name] = record, "tags or offsets"
        if record.text and is_span(record.columns):
            start, end = (
                label_key(str(record.columns.get(key))) for key in span_keys((*record.columns,))[:2]
            )
            if start.isdecimal() and end.isdecimal() and int(start) < int(end) <= len(record.text):
                found.setdefault(span_keys((*record.columns,))[0], (record, "offsets"))
    first = inventory.records[0]
    # Beside "ner_tags", a numbered column is one that the user passed over when converting a token file.
    passed_over = "column " if first.label_column == "ner_tags" else "\0"
    tagged = [name for name, column in by_token.items() if _are_entity_tags(column)]
    found |= {name: (first, "tags") for name in tagged if not name.startswith(passed_over)}
    suspects = [name for name in [*values, *by_token] if _LABEL_NAME.fullmatch(label_key(name))]
    if inventory.task == NO_TASK:
        marks = [name for name, own in values.items() if own in ({"0", "1"}, {"true", "false"})]
        found |= dict.fromkeys(suspects + (marks if marks[1:] else []), (first, "labels"))
    for name, (record, what) in found.items():
        if not _OURS.fullmatch(name):
            used = inventory.example.label_column if inventory.task != NO_TASK else None
            advice = (
                f'so does "{used}"; choose one' if used else "read texts alone with --format text, or name it"
            )
            message = f'"{name}" seems to have {what}, which would be ignored; {advice} with --label-column'
            file.refuse("unused annotation", record, message)
    return [name for name in suspects if name in values and not _OURS.fullmatch(name)]
