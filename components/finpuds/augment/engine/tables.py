"""The word lists and tables that settings name: shipped ones, users' files, or values in the config."""

import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from finpuds.errors import FinpudsError, input_error

DATA = Path(__file__).parents[1] / "data"

Table = dict[str, str | list[str]] | str


def read_rows(path: str | Path, *, columns: int = 1) -> list[list[str]]:
    """Return the tab-separated cells of each line that is neither blank nor a `#` comment."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise input_error(path, None, f"cannot read the file: {error.strerror}") from None
    except UnicodeDecodeError:
        raise input_error(path, None, "the file is not UTF-8; save it as UTF-8") from None
    rows = []
    for number, line in enumerate(unicodedata.normalize("NFC", text).splitlines(), 1):
        cells = [cell.strip() for cell in line.strip().split("\t") if cell.strip()]
        if cells and not cells[0].startswith("#"):
            if len(cells) < columns:
                raise input_error(path, number, f"expected {columns} or more cells with tabs between them")
            rows.append(cells)
    return rows


def load_list(name: str, words: Sequence[str] | str) -> list[str]:
    """Return a list that was given in place, or as a file with an entry on each line."""
    found = [row[0] for row in read_rows(words)] if isinstance(words, str) else list(words)
    if not found or not all(isinstance(word, str) and word.strip() for word in found):
        raise FinpudsError(f"{name} is {words!r}; give at least one entry, and no empty ones")
    return found


def load_table(table: Mapping[str, Sequence[str]] | str | Path) -> dict[str, list[str]]:
    """Return each key's replacements, from a mapping or from a file with a key first on each line."""
    if isinstance(table, Mapping):
        rows = [[key, value] if isinstance(value, str) else [key, *value] for key, value in table.items()]
    else:
        rows = read_rows(table, columns=2)
    found: dict[str, list[str]] = {}
    for key, *replacements in rows:
        if not key or not replacements:
            raise FinpudsError(f'the table has "{key}" -> {replacements}; give a key and its replacements')
        found.setdefault(key, []).extend(replacements)
    if not found:
        raise FinpudsError(f"the table {table!r} is empty; give a key and its replacements")
    return found


@cache
def shipped_names(lang: str) -> dict[str, Any]:
    """Return the contents of the language's file of names, if one is shipped."""
    path = DATA / f"names_{lang}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


def split_names(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]
