"""What a cell of labels says: categories, scores for them, spans, or groups of spans."""

from typing import Any

from finpuds.errors import FinpudsError
from finpuds.formats.labels import label_key, score_of, tidy
from finpuds.formats.offsets import is_span, parse_span
from finpuds.formats.records import Label, Record, Row
from finpuds.formats.tables.columns import SPAN_GROUPS, SPANS
from finpuds.formats.tables.values import is_empty, nested


def _label(value: Any, *, cell: bool = False) -> Label:
    if not isinstance(value, str | int | float) or not tidy(value):
        raise FinpudsError(f"expected the name of a label, but found {str(value)[:100]!r}")
    return Label(str(value).lower() if isinstance(value, bool) else value, cell)


def _are_groups(value: Any) -> bool:
    lists = value.values() if isinstance(value, dict) and value else [None]
    return all(isinstance(spans, list) and all(map(is_span, spans)) for spans in lists)


def read_labels(record: Record, cells: Row, keys: list[str], span_group: str | None) -> None:
    """Give the record the labels of whichever of the `keys` has any, and take them all out of `cells`."""
    given = {key: cells.pop(key) for key in dict.fromkeys([*keys, SPAN_GROUPS]) if key in cells}
    values = {key: nested(value) for key, value in given.items() if not is_empty(value)}
    for key in [key for key, value in values.items() if _are_groups(value) and "choices" not in value]:
        groups = values.pop(key)
        if key in keys and len(groups) == 1 and label_key(*groups) in SPANS:  # {"entities": [...]}
            values[key] = next(iter(groups.values()))
        elif span_group in groups:
            values, groups = {key: groups[span_group]}, {k: v for k, v in groups.items() if k != span_group}
        record.span_groups = {} if key in values else {k: list(map(parse_span, v)) for k, v in groups.items()}
    filled = [key for key, value in values.items() if value not in ([], {})]
    if len(filled) > 1:
        raise FinpudsError(
            f'there are labels in both "{filled[0]}" and "{filled[1]}"; choose with --label-column'
        )
    record.label_column = key = next(iter(filled or values or keys), "")
    record.cell, value = given.get(key), values.get(key)
    if isinstance(value, dict) and isinstance(value.get("choices"), list):
        value = value["choices"]
    if isinstance(value, list) and (any(map(is_span, value)) or label_key(key) in (*SPANS, SPAN_GROUPS)):
        if record.sentences:
            raise FinpudsError('spans count characters, so the row needs its "text"')
        record.spans = list(map(parse_span, value))
    elif isinstance(value, list):
        record.categories = list(map(_label, value))
        if len(set(value)) < len(value) and all(isinstance(item, int | float) for item in value):
            raise FinpudsError(f'"{key}" has a number for each category or word; give their names instead')
    elif isinstance(value, dict):
        scores: Any = {_label(name): score_of(score) for name, score in value.items() if not is_empty(score)}
        if None in scores.values():
            raise FinpudsError(f'expected a number from 0 to 1 for each category in "{key}"')
        record.scores = scores or None
    elif value is not None:
        record.categories = [_label(value, cell=True)]
