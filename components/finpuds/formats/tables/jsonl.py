"""JSON rows: one per line, or all in one array. A row is an object, or a list of cells with no names."""

import json
import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any

from finpuds.errors import input_error
from finpuds.formats.labels import label_key
from finpuds.formats.records import Row
from finpuds.formats.tables.table import Table, TableRow
from finpuds.formats.tables.values import plain
from finpuds.formats.text import TextFile

_DECODER = json.JSONDecoder(strict=False)
_VALUE_START = re.compile("[^\\s,:\ufeff\x1a]")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")

Located = tuple[int, int, Any]  # a value's start and end in the text, and the value


def _has_rows(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict | list | None) for item in value)


class JsonRows(Table):
    def __init__(self, path: Path, expect: Collection[str]) -> None:
        self.path, self._file = path, TextFile(path)
        self._text, self._line_ends = self._file.text, list(accumulate(map(len, self._file.lines)))
        found = list(self._values(0, len(self._text)))
        if len(found) == 1 and isinstance(whole := found[0][2], dict):  # as in {"classes": .., "data": [..]}
            arrays = [key for key, value in whole.items() if value and _has_rows(value)]
            if len(arrays) == 1 and {label_key(x) for x in whole if x not in arrays}.isdisjoint(expect):
                found = [x for x in self._inside(found[0]) if x[2] and _has_rows(x[2])]
        if len(found) == 1 and _has_rows(found[0][2]):
            found = self._inside(found[0])
        self._found = found
        self._keep(self._row(number, *located) for number, located in enumerate(found, 1) if located[2])

    def _line(self, position: int) -> int:
        return min(bisect_right(self._line_ends, position) + 1, len(self._line_ends))

    def _values(self, position: int, stop: int) -> Iterator[Located]:
        while match := _VALUE_START.search(self._text, position, stop):
            try:
                value, position = _DECODER.raw_decode(self._text, match.start())
            except json.JSONDecodeError as error:
                raise input_error(
                    self.path, self._line(error.pos), f"this is not valid JSON: {error.msg}"
                ) from None
            except (ValueError, RecursionError):
                message = "this JSON is nested too deeply, or has an endless number"
                raise input_error(self.path, self._line(match.start()), message) from None
            yield match.start(), position, value

    def _inside(self, container: Located) -> list[Located]:
        """Return an array's items, or an object's keys and values in turn."""
        return list(self._values(container[0] + 1, container[1] - 1))

    def _row(self, number: int, start: int, end: int, value: Any) -> TableRow:
        line = self._line(start)
        if not isinstance(value, dict | list):
            raise input_error(self.path, line, 'expected an object such as {"text": ..., "label": ...}')
        if "\\ud" in self._text[start:end].lower() and _HALF_CHARACTER.search(
            json.dumps(value, ensure_ascii=False)
        ):
            raise input_error(
                self.path, line, "a text has half of a character (a lone \\ud... escape); remove it"
            )
        cells = value if isinstance(value, dict) else {f"column {i}": x for i, x in enumerate(value, 1)}
        return TableRow(number, line, cells)

    def _patched(self, located: Located, new: Any, style: dict[str, Any]) -> str:
        """Return a value rewritten as `new`, keeping the text of the parts that are equal."""
        copied, end, old = located
        if json.dumps(old) == json.dumps(new):
            return self._text[copied:end]
        inside = self._inside(located) if isinstance(old, dict | list) else []
        if isinstance(old, dict) and isinstance(new, dict) and old and old.keys() <= new.keys():
            parts = [(part, new[key]) for (*_, key), part in zip(inside[::2], inside[1::2], strict=True)]
            added = json.dumps({key: value for key, value in new.items() if key not in old}, **style)[1:-1]
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            parts, added = list(zip(inside, new, strict=True)), ""
        else:
            return json.dumps(new, **style)
        pieces = []
        for part, value in parts:
            pieces += [self._text[copied : part[0]], self._patched(part, value, style)]
            copied = part[1]
        return "".join([*pieces, added and style["separators"][0] + added, self._text[copied:end]])

    def patch(self, changes: Mapping[int, Row], out: Path) -> None:
        escapes = bool(re.search(r"\\u(?!00[0-7])", self._text))
        style = {"ensure_ascii": escapes, "separators": (", ", ": ") if '": ' in self._text else (",", ":")}
        pieces, copied = [], 0
        for row in (row for row in self.rows if row.number in changes):
            start, end, old = located = self._found[row.number - 1]
            new = row.cells | changes[row.number]
            patched = self._patched(located, new if isinstance(old, dict) else [*new.values()], style)
            pieces += [self._text[copied:start], patched]
            copied = end
        self._file.write_like([*pieces, self._text[copied:]], out)


def write_json(rows: list[Row], out: Path) -> None:
    lines = [json.dumps(plain(row), ensure_ascii=False) for row in rows]
    text = "[\n" + ",\n".join(lines) + "\n]\n" if out.suffix.lower() == ".json" else "\n".join([*lines, ""])
    out.write_text(text, encoding="utf-8", newline="")
