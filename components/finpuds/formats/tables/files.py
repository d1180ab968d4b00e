"""Reading and writing rows, in any kind of table."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from finpuds.errors import input_error
from finpuds.formats import limits
from finpuds.formats.labels import label_key
from finpuds.formats.records import Row
from finpuds.formats.tables.delimited import Delimited, write_delimited
from finpuds.formats.tables.jsonl import JsonRows, write_json
from finpuds.formats.tables.parquet import Parquet, write_parquet
from finpuds.formats.tables.sheets import Sheet, write_sheet
from finpuds.formats.tables.table import Table
from finpuds.formats.tables.values import cell_text
from finpuds.runs.atomic import atomic

TABLES: dict[str, Callable[[Path, Collection[str]], Table]] = {
    **dict.fromkeys([".csv", ".tsv"], Delimited),
    ".xlsx": Sheet,
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], JsonRows),
    ".parquet": Parquet,
}
_FORMULA = re.compile(r"(?![-+][0-9]+([.,][0-9]+)?\Z)'*[-=+@\t\r]")


def suffix_among(path: Path, known: Collection[str]) -> str:
    if path.suffix.lower() not in known:
        raise input_error(
            path, None, f"the name must end in one of {', '.join(known)}, which says the format"
        )
    return path.suffix.lower()


def unescaped(value: Any) -> Any:
    """Undo what `write_rows` did to a text `for_spreadsheet`."""
    return value[1:] if isinstance(value, str) and value[:1] == "'" and _FORMULA.match(value) else value


def write_rows(
    rows: Iterable[Row],
    path: str | PathLike[str],
    *,
    for_spreadsheet: bool,
    fields: Sequence[str] | None = None,
    like: Path | None = None,
) -> None:
    """Write a table atomically; `fields` are its columns, by default all that the rows have.

    With `for_spreadsheet`, CSV and TSV get a byte order mark, and an apostrophe before any text that a
    spreadsheet would run. In Parquet, columns keep the types that they have in the file `like`.
    """
    path, rows = Path(path), list(rows)
    kind = TABLES[suffix_among(path, TABLES)]
    guarded = for_spreadsheet and kind in (Delimited, Sheet)

    def escaped(value: Any) -> Any:
        """A cell of xlsx is typed and never run, so there only a text that looks escaped already needs it."""
        risky = guarded and isinstance(value, str) and (kind is Delimited or value[:1] == "'")
        return f"'{value}" if risky and _FORMULA.match(value) else value

    names = {key: escaped(key) for key in fields or dict.fromkeys(key for row in rows for key in row)}
    rows = [{name: escaped(row[key]) for key, name in names.items() if key in row} for row in rows]
    with atomic(path) as out:
        if kind is JsonRows:
            write_json(rows, out)
        elif kind is Parquet:
            write_parquet(rows, [*names.values()], out, like)
        elif kind is Sheet:
            write_sheet(rows, [*names.values()], out)
        else:
            write_delimited(rows, [*names.values()], out, bom=for_spreadsheet)


def read_rows(
    path: str | PathLike[str], *, from_spreadsheet: bool = False, expect: Collection[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's line and its cells as text.

    Columns named in `expect` come back under those names, whatever their case. `from_spreadsheet` undoes
    what `write_rows` did `for_spreadsheet`.
    """
    limits.check_file(path := Path(path))
    table = TABLES[suffix_among(path, TABLES)](path, expect)
    expected = {label_key(name): name for name in expect}
    restore = unescaped if from_spreadsheet and table.flat else str
    names = {key: expected.get(label_key(key), restore(key)) for key in table.fields}
    for _, line, cells in table.rows:
        yield line, {names[key]: restore(cell_text(value)) for key, value in cells.items()}
