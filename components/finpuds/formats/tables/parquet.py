"""Parquet. A row's "line" is its number from 1."""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from finpuds.errors import FinpudsError, input_error
from finpuds.formats import limits
from finpuds.formats.records import Row
from finpuds.formats.tables.table import Table, TableRow
from finpuds.formats.tables.values import cell_text


def _class_names(schema: Any) -> dict[str, dict[Any, Any]]:
    """Hugging Face's datasets store classes as numbers, -1 for none, and their names beside the schema."""
    notes = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    named = {}
    for key, feature in notes.get("info", {}).get("features", {}).items():
        kind = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if key in schema.names and kind.get("_type") == "ClassLabel":
            named[key] = {-1: None, **dict(enumerate(kind["names"]))}
    return named


def _translated(value: Any, table: Mapping[Any, Any]) -> Any:
    return [_translated(x, table) for x in value] if isinstance(value, list) else table.get(value, value)


def _typed(values: list[Any], name: str, schema: Any) -> Any:
    """Return the values in the type that the schema has for that column, or None if they don't fit it."""
    import pyarrow as pa

    if names := _class_names(schema).get(name):
        values = _translated(values, {label: number for number, label in names.items()})
    for make in (lambda kind: pa.array(values, kind), lambda kind: pa.array(values).cast(kind)):
        with suppress(pa.ArrowException, KeyError, TypeError, OverflowError):
            return make(schema.field(name).type)
    return None


class Parquet(Table):
    def __init__(self, path: Path, expect: Collection[str]) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        self.path = path
        try:
            with pq.ParquetFile(path) as file:
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                limits.check_unpacked(sum(group.total_byte_size for group in groups), path)
                self._table = file.read()
            named, rows = _class_names(self._table.schema), self._table.to_pylist()
        except FinpudsError:
            raise
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise input_error(path, None, f"this is not a Parquet file, or it is damaged ({error})") from None
        for row in rows:
            row.pop("__index_level_0__", None)  # where pandas keeps an index that has no name
            row.update({key: _translated(row[key], names) for key, names in named.items()})
        self._keep(TableRow(number, number, row) for number, row in enumerate(rows, 1))

    def patch(self, changes: Mapping[int, Row], out: Path) -> None:
        import pyarrow.parquet as pq

        table, schema = self._table, self._table.schema
        for name in {name for change in changes.values() for name in change}:
            values = [changes.get(row.number, {}).get(name, row.cells.get(name)) for row in self.rows]
            if (column := _typed(values, name, schema)) is None:
                raise input_error(self.path, None, f'the type of the column "{name}" cannot hold a new label')
            table = table.set_column(schema.get_field_index(name), schema.field(name), column)
        pq.write_table(table, out)


def write_parquet(rows: list[Row], fields: Sequence[str], out: Path, like: Path | None) -> None:
    """Columns keep the types that they have in the file `like`. A column of mixed types becomes text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = (
        pq.read_schema(like)
        if like and like.suffix.lower() == ".parquet" and like.is_file()
        else pa.schema([])
    )
    columns, metadata = {}, {key: x for key, x in (schema.metadata or {}).items() if key == b"huggingface"}
    for name in fields:
        values = [row.get(name) for row in rows]
        if (column := _typed(values, name, schema)) is None:
            metadata = {} if name in _class_names(schema) else metadata
            column = pa.array([None if x is None else cell_text(x) for x in values], pa.string())
            with suppress(pa.ArrowException, OverflowError):
                column = column if "struct<>" in str((own := pa.array(values)).type) else own
        columns[name] = column
    pq.write_table(pa.table(columns, metadata=metadata or None), out)
