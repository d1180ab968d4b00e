"""Rows of named values, in any table format."""

import json
import math
import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO, Any, Protocol

from finpuds.errors import input_error
from finpuds.formats import limits
from finpuds.formats.delimited import Delimited, cell_text, write_delimited
from finpuds.formats.jsonl import JsonRows, write_json
from finpuds.formats.labels import label_key
from finpuds.formats.parquet import Parquet, write_parquet
from finpuds.formats.records import Row
from finpuds.formats.sheets import Sheet, write_sheet
from finpuds.runs.atomic import atomic

_FORMULA = re.compile(r"'*[-=+@\t\r]")


class Table(Protocol):
    path: Path
    flat: bool  # its cells cannot hold lists, nor tell "nothing" from the text "NA"

    def __iter__(self) -> Iterator[tuple[int, int, Row]]:
        """Yield each row's position, its line and its values."""

    def patch(self, changes: Mapping[int, Row], out: Path) -> None:
        """Copy the file with new values in the rows at these positions, and nothing else changed."""


TABLES: dict[str, Callable[[Path, Collection[str]], Table]] = {
    ".csv": Delimited,
    ".tsv": Delimited,
    ".xlsx": Sheet,
    ".jsonl": JsonRows,
    ".ndjson": JsonRows,
    ".json": JsonRows,
    ".parquet": Parquet,
}


def suffix_among(path: Path, known: Collection[str]) -> str:
    suffix = path.suffix.lower()
    if suffix not in known:
        raise input_error(
            path, None, f"the name must end in one of {', '.join(known)}, which says the format"
        )
    return suffix


def plain(value: Any) -> Any:
    """Return a value in the types that both JSON and msgpack have."""
    if value is None or type(value) in (str, bool):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, int):
        return value if abs(value) < 2**63 else str(value)
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


class Spool:
    """Rows parked on disk, for writers that must know all columns before the first row."""

    def __init__(self, rows: Iterable[Row], file: IO[str]) -> None:
        self._file = file
        self.fields: dict[str, None] = {}
        for row in rows:
            self.fields.update(dict.fromkeys(row))
            file.write(json.dumps(row) + "\n")

    def __iter__(self) -> Iterator[Row]:
        self._file.seek(0)
        return map(json.loads, self._file)


@contextmanager
def spooled(rows: Iterable[Row], folder: Path) -> Iterator[Spool]:
    with tempfile.TemporaryFile("w+", encoding="ascii", dir=folder) as file:
        yield Spool(rows, file)


def write_table(rows: Iterable[Row], fields: Sequence[str], out: Path, *, bom: bool = False) -> None:
    """Write plain values straight to `out`."""
    kind = TABLES[out.suffix.lower()]
    if kind is JsonRows:
        write_json(({field: row[field] for field in fields if field in row} for row in rows), out)
    elif kind is Parquet:
        with spooled(rows, out.parent) as spool:
            write_parquet(spool, fields, out)
    else:
        cells = ([row.get(field) for field in fields] for row in rows)
        if kind is Sheet:
            write_sheet(cells, fields, out)
        else:
            write_delimited(cells, fields, out, bom=bom)


def _escaped(value: Any, *, typed: bool) -> Any:
    """Put an apostrophe before a text that a spreadsheet would run, or that looks escaped already.

    A `typed` cell is never run, so it needs only the second.
    """
    risky = isinstance(value, str) and _FORMULA.match(value) and (not typed or value[0] == "'")
    return f"'{value}" if risky else value


def _unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_rows(
    rows: Iterable[Row],
    path: str | PathLike[str],
    *,
    for_spreadsheet: bool,
    fields: Sequence[str] | None = None,
) -> None:
    """Write a table atomically; `fields` are its columns, by default all that the rows have.

    With `for_spreadsheet`, CSV and TSV get a byte order mark, and no text can run as a formula.
    """
    path = Path(path)
    kind = TABLES[suffix_among(path, TABLES)]
    values: Iterable[Row] = map(plain, rows)
    if for_spreadsheet and kind in (Delimited, Sheet):
        escape = partial(_escaped, typed=kind is Sheet)
        values = ({escape(key): escape(value) for key, value in row.items()} for row in values)
        fields = fields and [escape(field) for field in fields]
    with atomic(path) as out:
        if fields:
            write_table(values, fields, out, bom=for_spreadsheet)
        else:
            with spooled(values, out.parent) as spool:
                write_table(spool, list(spool.fields), out, bom=for_spreadsheet)


def read_rows(
    path: str | PathLike[str], *, from_spreadsheet: bool = False, expect: Collection[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's line and its cells as text.

    ReadOptions named in `expect` come back under those names, whatever their case. `from_spreadsheet` undoes
    what `write_rows` did `for_spreadsheet`.
    """
    path = Path(path)
    limits.check_file(path)
    table = TABLES[suffix_among(path, TABLES)](path, expect)
    expected = {label_key(name): name for name in expect}
    restore = _unescaped if from_spreadsheet and table.flat else str
    names: dict[str, str] = {}
    for _, line, row in table:
        names.update({key: expected.get(label_key(key), restore(key)) for key in row.keys() - names.keys()})
        yield line, {names[key]: restore(cell_text(plain(value))) for key, value in row.items()}
