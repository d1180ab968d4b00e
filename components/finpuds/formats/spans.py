"""Entities as character offsets, in the spellings of spaCy, Prodigy, doccano and Label Studio."""

import re
from itertools import pairwise
from typing import Any

from finpuds.errors import FinpudsError
from finpuds.formats.labels import label_key, tidy
from finpuds.formats.records import Row, Span


def _keys(item: Row) -> tuple[str, str, str]:
    label = next((key for key in ("label", "labels", "type", "entity") if key in item), "label")
    return ("start_offset", "end_offset", label) if "start_offset" in item else ("start", "end", label)


def is_span(item: Any) -> bool:
    if isinstance(item, dict):
        return _keys(item)[0] in item or is_span(item.get("value"))
    return isinstance(item, list | tuple) and len(item) >= 3


def _whole(offset: Any) -> int | None:
    if type(offset) is int:
        return offset
    return int(text) if re.fullmatch("[0-9]{1,12}", text := tidy(offset)) else None


def _span(item: Any, text: str) -> Span:
    quoted = None
    if isinstance(item, dict):
        value = item["value"] if isinstance(item.get("value"), dict) else item
        start, end, label = (value.get(key) for key in _keys(value))
        quoted = value.get("text")
    else:
        start, end, label = item[:3] if is_span(item) else (None, None, None)
    start, end = (_whole(offset) for offset in (start, end))
    label = label[0] if isinstance(label, list) and len(label) == 1 else label
    if start is None or end is None or not isinstance(label, str | int) or not tidy(label):
        raise FinpudsError(f"the span {str(item)[:100]} needs a whole start and end, and one label")
    covered = text[start:end]
    if not 0 <= start < end <= len(text) or not covered.strip():
        raise FinpudsError(
            f"the span {start}:{end} covers no word of the text, which has {len(text)} characters"
        )
    if isinstance(quoted, str) and quoted.replace("\\n", " ").split() != covered.split():
        raise FinpudsError(
            f'the span {start}:{end} should be "{quoted}", but the text has "{covered}" there; '
            "offsets must count characters, with an emoji as one"
        )
    return end - len(covered.lstrip()), start + len(covered.rstrip()), str(label)


def read_spans(items: list[Any], text: str) -> list[Span]:
    """Return the spans in order, without the spaces at their edges."""
    spans = sorted({_span(item, text) for item in items})
    for first, second in pairwise(spans):
        if second[0] < first[1]:
            both = " and ".join(f'"{text[start:end]}" ({label})' for start, end, label in (first, second))
            raise FinpudsError(f"the entities {both} overlap; a word can be in only one, so remove the other")
    return spans


def respelled(items: list[Any], spans: list[Span], text: str, example: Any, tokens: list[Row]) -> list[Any]:
    """Return `items` changed to hold just `spans`. New ones look like `example`; `tokens` are Prodigy's."""
    wanted = {(start, end, label_key(label)): label for start, end, label in spans}
    old = [(_span(item, text), item) for item in items]
    old_places = {(start, end, label_key(label)) for (start, end, label), _ in old}
    new = {place[:2]: label for place, label in wanted.items() if place not in old_places}
    result = []
    for (start, end, label), item in old:
        if (start, end, label_key(label)) in wanted:
            result.append((start, item))
        elif (start, end) in new:
            result.append((start, _with_label(item, new.pop((start, end)))))
    for (start, end), label in new.items():
        place = next((i for i, (other, _) in enumerate(result) if other > start), len(result))
        result.insert(place, (start, _like(example, (start, end, label), text, tokens)))
    return [item for _, item in result]


def _with_label(item: Any, label: str) -> Any:
    if not isinstance(item, dict):
        return [*item[:2], label, *item[3:]]
    if isinstance(item.get("value"), dict):
        return item | {"value": _with_label(item["value"], label)}
    key = _keys(item)[2]
    return item | {key: [label] if isinstance(item[key], list) else label}


def _like(example: Any, span: Span, text: str, tokens: list[Row]) -> Any:
    start, end, label = span
    if not isinstance(example, dict):
        return [start, end, label]
    if isinstance(example.get("value"), dict):
        wiring = {key: example[key] for key in ("from_name", "to_name", "type") if key in example}
        return {"value": _like(example["value"], span, text, tokens)} | wiring
    start_key, end_key, label_name = _keys(example)
    values = {start_key: start, end_key: end, "text": text[start:end]}
    values[label_name] = [label] if isinstance(example.get(label_name), list) else label
    if covered := [i for i, token in enumerate(tokens) if token["start"] < end and token["end"] > start]:
        values |= {"token_start": covered[0], "token_end": covered[-1]}
    return {key: values[key] for key in example if key in values}
