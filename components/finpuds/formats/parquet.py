"""Parquet. A row's "line" is its number from 1."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from finpuds.errors import FinpudsError, input_error
from finpuds.formats import limits
from finpuds.formats.delimited import cell_text
from finpuds.formats.records import Row

_BATCH_ROWS = 2_000


class Parquet:
    flat = False

    def __init__(self, path: Path, expect: Collection[str]) -> None:
        self.path = path

    def _batches(self) -> Iterator[Any]:
        import pyarrow.parquet as pq

        with pq.ParquetFile(self.path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            limits.check_size(sum(group.total_byte_size for group in groups), self.path)
            yield from file.iter_batches(_BATCH_ROWS)

    def _class_names(self) -> dict[str, dict[Any, Any]]:
        """Hugging Face's datasets store classes as numbers, -1 for none, and their names beside the schema."""
        import pyarrow.parquet as pq

        schema = pq.read_schema(self.path)
        notes = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
        named = {}
        for key, feature in notes.get("info", {}).get("features", {}).items():
            kind = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            if key in schema.names and kind.get("_type") == "ClassLabel":
                named[key] = {-1: None, **dict(enumerate(kind["names"]))}
        return named

    def __iter__(self) -> Iterator[tuple[int, int, Row]]:
        import pyarrow as pa

        try:
            named = self._class_names()
            for i, row in enumerate(row for batch in self._batches() for row in batch.to_pylist()):
                yield i, i + 1, row | {key: _translated(row[key], names) for key, names in named.items()}
        except FinpudsError:
            raise
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise input_error(
                self.path, None, f"this is not a Parquet file, or it is damaged ({error})"
            ) from None

    def patch(self, changes: Mapping[int, Row], out: Path) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        names, first = {name for change in changes.values() for name in change}, 0
        named = self._class_names()
        with pq.ParquetWriter(out, pq.read_schema(self.path)) as writer:
            for batch in self._batches():
                for name in names:
                    field, old = batch.schema.field(name), batch[name].to_pylist()
                    values = [changes.get(i, {}).get(name, value) for i, value in enumerate(old, first)]
                    if name in named:
                        values = _translated(values, {label: number for number, label in named[name].items()})
                    try:
                        column = pa.array(values, field.type)
                    except pa.ArrowException as error:
                        message = f'the column "{name}" cannot hold a new label ({error})'
                        raise input_error(self.path, None, message) from None
                    batch = batch.set_column(batch.schema.get_field_index(name), field, column)
                writer.write_batch(batch)
                first += len(batch)


def _translated(value: Any, table: Mapping[Any, Any]) -> Any:
    return (
        [_translated(item, table) for item in value] if isinstance(value, list) else table.get(value, value)
    )


def _kind(value: Any) -> str:
    if isinstance(value, list) and all(item is None or isinstance(item, str) for item in value):
        return "strings"
    return "big" if isinstance(value, int) and abs(value) >= 2**63 else type(value).__name__


def write_parquet(rows: Iterable[Row], fields: Sequence[str], out: Path) -> None:
    """`rows` is read twice, first for the types. A column of mixed types becomes text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    types: dict[tuple[str, ...], Any] = {
        ("bool",): pa.bool_(),
        ("int",): pa.int64(),
        ("float",): pa.float64(),
        ("strings",): pa.list_(pa.string()),
    }
    seen = {(field, _kind(value)) for row in rows for field, value in row.items() if value is not None}
    kinds = {field: tuple(kind for name, kind in seen if name == field) for field in fields}
    schema = pa.schema([(field, types.get(kinds[field], pa.string())) for field in fields])

    def column(field: str, batch: list[Row]) -> list[Any]:
        values = [row.get(field) for row in batch]
        return values if kinds[field] in types else [None if x is None else cell_text(x) for x in values]

    remaining = iter(rows)
    with pq.ParquetWriter(out, schema) as writer:
        while batch := list(islice(remaining, _BATCH_ROWS)):
            writer.write_table(pa.table({field: column(field, batch) for field in fields}, schema))
