"""Label Studio's full export, which nests the text and the labels."""

import json
from typing import Any

from finpuds.errors import FinpudsError
from finpuds.formats.records import Row


def is_task(row: Row) -> bool:
    return isinstance(row.get("data"), dict) and isinstance(row.get("annotations", []), list)


def _results(annotation: Row) -> list[Row]:
    results = annotation.get("result") or []
    if not isinstance(results, list) or not all(isinstance(result, dict) for result in results):
        raise FinpudsError('an annotation\'s "result" must be a list of objects')
    return results


def _having(annotation: Row, key: str) -> list[Row]:
    return [r for r in _results(annotation) if isinstance(r.get("value"), dict) and key in r["value"]]


def _chosen(row: Row) -> list[Row]:
    done = [a for a in row.get("annotations", []) if isinstance(a, dict) and not a.get("was_cancelled")]
    return [annotation for annotation in done if annotation.get("ground_truth")] or done


def flattened(row: Row) -> Row:
    """Return the task as a plain row, with its labels under "spans" or "choices"."""
    flat = ({"id": row["id"]} if "id" in row else {}) | row["data"]
    if not (annotations := _chosen(row)):
        return flat
    readings = {
        frozenset(
            json.dumps(r["value"], sort_keys=True) for r in _having(a, "labels") + _having(a, "choices")
        )
        for a in annotations
    }
    if len(readings) > 1:
        raise FinpudsError("the task's annotations disagree; mark one as ground truth, or delete the others")
    flat = {key: value for key, value in flat.items() if key not in ("label", "labels", "polarity")}
    if spans := _having(annotations[0], "labels"):
        flat["spans"] = spans
    if choices := [result["value"]["choices"] for result in _having(annotations[0], "choices")]:
        flat["choices"] = [
            choice for some in choices for choice in (some if isinstance(some, list) else [some])
        ]
    return flat if spans or choices else flat | {"spans": []}


def with_labels(row: Row, column: str, labels: list[Any], example: Row | None) -> Row:
    """Return the change that puts `labels` in place; `example` is a task that has some of their kind."""
    chosen = _chosen(row)
    key = "labels" if column == "spans" else "choices"

    def changed(annotation: Row) -> Row:
        old, new = _having(annotation, key), labels
        if key == "choices":
            model = (old or _having(_chosen(example or row)[0], key))[0]
            new = [model | {"value": model["value"] | {"choices": labels}}]
        kept = [result for result in _results(annotation) if result not in old]
        return annotation | {"result": new + kept}

    annotations = [changed(a) if a in chosen else a for a in row.get("annotations", [])]
    return {"annotations": annotations if chosen else [*annotations, changed({})]}
