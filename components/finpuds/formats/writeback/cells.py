"""New labels as the value of a table's cell, spelled as the table spells its own."""

import json
import re
from typing import Any

from finpuds.formats.labels import NO_VALUE, label_key
from finpuds.formats.offsets import parse_span, span_keys
from finpuds.formats.tables.values import is_empty, nested
from finpuds.formats.writeback.corrections import Relabelling


def new_cell(edit: Relabelling, tokens: Any = ()) -> Any:
    """`tokens` are objects with "start" and "end", for spans that also give the numbers of their tokens."""
    record, inventory = edit.record, edit.inventory
    model = record.cell if record.is_labelled() else inventory.example.cell
    if not inventory.has_entities:
        unchanged = (
            not record.scores
            and inventory.cats(record)
            and edit.categories() == {*inventory.spellings.meaning(record.categories or ())}
        )
        return record.cell if unchanged else spelled_like(_categories(edit, nested(model)), model)
    value: Any = _spans(edit, tokens)
    if isinstance(groups := nested(model), dict):
        own = nested(record.cell) if record.spans is not None else {}
        value = own | {inventory.file.options.span_group or next(iter(groups)): value}
    return spelled_like(value, model)


def spelled_like(value: Any, model: Any) -> Any:
    """Return a list or dict as text, if that is how the column holds them."""
    if not isinstance(value, list | dict) or not isinstance(model, str):
        return value
    if (
        value
        and isinstance(nested(model), str)
        and (gap := re.fullmatch(r"\S+?(, ?| )(O|\S+-\S+).*|O", model))
    ):
        return (gap[1] or " ").join(tag or "_" for tag in value)
    return repr(value) if re.match(r"\s*[\[{(]+'", model) else json.dumps(value, ensure_ascii=False)


def _categories(edit: Relabelling, model: Any) -> Any:
    record, spellings, labels = edit.record, edit.inventory.spellings, edit.categories()
    if isinstance(model, dict) and "choices" not in model:
        return edit.scores(
            model if record.scores else {key: type(x)(0) for key, x in model.items() if not is_empty(x)}
        )
    kept = {name: part for name, part in spellings.meaning(record.categories or ()).items() if name in labels}
    values = [x.strip() if isinstance(x, str) else x for x in kept.values()]
    values += [spellings.written.get(label, label) for label in sorted(labels - kept.keys())]
    if isinstance(model, dict):
        return model | {"choices": values}
    separator, texts = spellings.separator or "|", list(map(str, values))
    misread = any(
        separator.strip() in x or "|" in x or x[:1] in "[{" or NO_VALUE.fullmatch(label_key(x)) for x in texts
    )
    if (
        isinstance(model, list)
        or not values
        or (misread and (values[1:] or labels - spellings.counts.keys() or spellings.separator))
    ):
        return values
    if isinstance(model, bool) and texts in (["true"], ["false"]):
        return texts == ["true"]
    return separator.join(texts) if values[1:] else values[0]


def _spans(edit: Relabelling, tokens: Any) -> list[Any]:
    """Spans that stay keep their entries. New ones look like the file's first."""
    spellings, text = edit.inventory.spellings, edit.record.text
    offsets, example = edit.inventory.counting.offsets(text), edit.inventory.example.spans
    items = []
    for start, end, label, *_, item in edit.spans():
        written = spellings.written.get(label, label)
        if item is not None:
            items.append(item if spellings.name(parse_span(item).label) == label else _entry(item, written))
            continue
        place = {"start": offsets[start], "end": offsets[end], "text": text[start:end]}
        if covered := [
            i for i, x in enumerate(tokens) if x.get("start", end) < end and x.get("end", 0) > start
        ]:
            place |= {"token_start": covered[0], "token_end": covered[-1]}
        items.append(
            _entry(example[0].item if example else {"start": 0, "end": 0, "label": ""}, written, place)
        )
    return items


def _entry(model: Any, label: Any, place: dict[str, Any] | None = None) -> Any:
    """Return `model` with another label; or with a `place`, a new entry that looks like it."""
    if not isinstance(model, dict):
        given = [place["start"], place["end"], label] if place else [*model[:2], label, *model[3:]]
        return [
            *given[:2],
            int(label) if isinstance(model[2], int) and str(label).isdecimal() else label,
            *given[3:],
        ]
    kept = {key: x for key, x in model.items() if not place or key in ("from_name", "to_name", "type")}
    if isinstance(model.get("value"), dict):
        return {key: kept.get(key) for key in model if key in (*kept, "value")} | {
            "value": _entry(model["value"], label, place)
        }
    start, end, name = span_keys((*model,))
    label = int(label) if isinstance(model[name], int) and str(label).isdecimal() else label
    values = kept | (place | {start: place["start"], end: place["end"]} if place else {})
    values[name] = [label] if isinstance(model[name], list) else label
    return {key: values[key] for key in model if key in values}
