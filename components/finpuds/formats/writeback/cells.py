"""New labels as the value of a table's cell, spelled as the table spells its own."""

import json
import re
from typing import Any

from finpuds.formats.labels import label_key, no_values
from finpuds.formats.offsets import parse_span, span_keys
from finpuds.formats.tables.values import nested
from finpuds.formats.writeback.corrections import Relabelling
from finpuds.tasks import Categories

_WIRING = ("value", "from_name", "to_name", "type")  # what Label Studio needs around a span


def new_cell(edit: Relabelling, tokens: Any = None) -> Any:
    """`tokens` are Prodigy's, whose spans also give the numbers of their first and last tokens."""
    record, inventory = edit.record, edit.inventory
    model = record.cell if record.is_labelled() else inventory.example.cell
    if inventory.task == Categories.name:
        is_same = record.categories and edit.categories() == {*inventory.spellings.meaning(record.categories)}
        return record.cell if is_same else spelled_like(_categories(edit, nested(model)), model)
    value: Any = _spans(edit, [x for x in tokens if isinstance(x, dict)] if isinstance(tokens, list) else [])
    if isinstance(groups := nested(model), dict):
        value = (nested(record.cell) or {}) | {inventory.file.options.span_group or next(iter(groups)): value}
    return spelled_like(value, model)


def spelled_like(value: Any, model: Any) -> Any:
    """Return a list or dict as text, if that is how the column holds them."""
    if not isinstance(value, list | dict) or not isinstance(model, str):
        return value
    return repr(value) if re.match(r"\s*[\[{(]+'", model) else json.dumps(value, ensure_ascii=False)


def _categories(edit: Relabelling, model: Any) -> Any:
    record, spellings, labels = edit.record, edit.inventory.spellings, edit.categories()
    if isinstance(model, dict) and "choices" not in model:
        return edit.scores(model if record.scores else dict.fromkeys(model, 0))
    kept = {name: part for name, part in spellings.meaning(record.categories or ()).items() if name in labels}
    values = [part.strip() if isinstance(part, str) else part for part in kept.values()]
    values += map(edit.spelled, sorted(labels - kept.keys()))
    if isinstance(model, dict):
        return model | {"choices": values}
    separator, texts = spellings.separator or "|", list(map(str, values))
    missing = no_values([*texts, *spellings.counts], known=spellings.counts)
    misread = any(
        separator.strip() in x or "|" in x or x[:1] in "[{" or label_key(x) in missing for x in texts
    )
    if isinstance(model, list) or not values or misread:
        return values
    if isinstance(model, bool) and texts in (["true"], ["false"]):
        return texts == ["true"]
    return separator.join(texts) if len(values) > 1 else values[0]


def _spans(edit: Relabelling, tokens: list[dict[str, Any]]) -> list[Any]:
    """Spans that stay keep their entries. New ones look like the file's first."""
    inventory, text, entries = edit.inventory, edit.record.text, []
    model = inventory.example.spans[0].item if inventory.example.spans else [0, 0, ""]
    offsets = inventory.counting.offsets(text)
    for start, end, label, *_, item in edit.spans():
        if item is None:
            covered = [
                i for i, x in enumerate(tokens) if x.get("start", end) < end and x.get("end", 0) > start
            ]
            more = {"token_start": covered[0], "token_end": covered[-1]} if covered else {}
            item = _moved(model, offsets[start], offsets[end], more | {"text": text[start:end]})
        is_same = inventory.spellings.name(parse_span(item).label) == label
        entries.append(item if is_same else _with_label(item, edit.spelled(label)))
    return entries


def _moved(model: Any, start: int, end: int, more: dict[str, Any]) -> Any:
    """Return an entry like `model` for another place, without what was true only of `model`, such as its id."""
    if not isinstance(model, dict):
        return [start, end, model[2] or "?"]
    if isinstance(model.get("value"), dict):
        return {key: model[key] for key in model if key in _WIRING} | {
            "value": _moved(model["value"], start, end, more)
        }
    start_key, end_key, name_key = span_keys((*model,))
    values = more | {start_key: start, end_key: end, name_key: model[name_key]}
    return {key: values[key] for key in model if key in values}


def _with_label(item: Any, label: Any) -> Any:
    if isinstance(item, dict) and isinstance(item.get("value"), dict):
        return item | {"value": _with_label(item["value"], label)}
    new, key = item.copy(), span_keys((*item,))[2] if isinstance(item, dict) else 2
    is_number = isinstance(item[key], int) and str(label).isdecimal()
    new[key] = [label] if isinstance(item[key], list) else int(label) if is_number else label
    return new
