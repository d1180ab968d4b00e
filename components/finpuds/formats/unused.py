"""The check that no annotation is ignored silently."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from finpuds.formats.inventory import NO_TASK, Inventory
from finpuds.formats.labels import label_key, score_of
from finpuds.formats.offsets import span_keys
from finpuds.formats.records import Record
from finpuds.formats.tables.values import cell_text, nested
from finpuds.formats.tag_styles import are_tags, entity_tags

# What `finpuds predict` adds, and the bookkeeping of Label Studio, Prodigy and spaCy.
_EXEMPT = re.compile(r"prediction(_[0-9]+)?|prob_.*|annotation_id|versions|sents")
_LABEL_NAME = re.compile(
    r"(.*[\W_])?(labels?|class(es)?|klasse|categor(y|ies)|kategori(er)?|sentiment|polarity|valence|emotion"
    r"|topics?|emne|intent|target|tags?|annotations?|entities|relations|ner|gold)([\W_0-9].*)?"
)


def _are_entity_tags(values: list[Any]) -> bool:
    return bool(entity_tags(values)) and are_tags(values)


def _has_annotation(value: Any, depth: int = 5) -> bool:
    """Say whether there are offsets or tags anywhere in a cell."""
    if isinstance(value, dict):
        if all(type(value.get(key)) is int for key in span_keys((*value,))[:2]):
            return True
        value = list(value.values())
    elif not isinstance(value, list):
        return False
    elif list(map(type, value[:3])) == [int, int, str] or _are_entity_tags(value):
        return True
    return depth > 0 and any(_has_annotation(item, depth - 1) for item in value[:50])


def _annotated_columns(records: list[Record]) -> Iterator[tuple[str, Record]]:
    """Yield the names of other columns whose values are tags or offsets, each with a record that shows it."""
    by_token: dict[str, list[Any]] = defaultdict(list)
    for record in records:
        yield from (
            (name, record) for name, value in record.columns.items() if _has_annotation(nested(value))
        )
        start, end, _ = span_keys((*record.columns,))  # a table with a row for each span
        edges = [
            int(x) for key in (start, end) if re.fullmatch("[0-9]{1,9}", x := str(record.columns.get(key)))
        ]
        if len(edges) == 2 and edges[0] < edges[1] <= len(record.text):
            yield start, record
        for name, column in (item for sentence in record.sentences for item in sentence.columns.items()):
            # Beside "ner_tags", a numbered column is one that the user passed over when converting CoNLL.
            if not (record.label_column == "ner_tags" and name.startswith("column ")):
                by_token[name] += column
    yield from ((name, records[0]) for name, column in by_token.items() if _are_entity_tags(column))


def check_unused(inventory: Inventory) -> list[str]:
    """Refuse columns that look like annotation, unless the user chose among them. Return lesser suspects."""
    file, records, first = inventory.file, inventory.records, inventory.records[0]
    if file.options.label_column or file.options.annotators or file.options.format == "text":
        return []
    values: dict[str, set[str]] = defaultdict(set)
    for name, value in (item for record in records for item in record.columns.items()):
        values[name].add(cell_text(value)[:10].lower())
    suspects = [
        name for name in values if _LABEL_NAME.fullmatch(label_key(name)) and values[name] - {"", "[]"}
    ]
    found = {name: (record, "tags or offsets") for name, record in [*_annotated_columns(records)][::-1]}
    if inventory.task == NO_TASK:
        marks = [name for name, own in values.items() if len(own) > 1 and None not in map(score_of, own)]
        labels = suspects + (marks if len(marks) > 1 else [])
        if (first.text_column or first.label_column or "").startswith("column "):  # no name says what is what
            labels = [*(first.sentences[0].columns if first.sentences else values)]
        found = dict.fromkeys(labels, (first, "labels")) | found
        advice = "name it with --label-column, or read the texts alone with --format text"
    else:
        advice = f'choose between it and "{inventory.example.label_column}" with --label-column'
    for name, (record, what) in found.items():
        if not _EXEMPT.fullmatch(name):
            file.refuse(
                "unused annotation", record, f'"{name}" seems to have {what}, and is not read; {advice}'
            )
    return [name for name in suspects if not _EXEMPT.fullmatch(name)]
