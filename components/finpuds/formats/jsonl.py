"""JSON objects: one per line, or all in one array."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from finpuds.errors import input_error
from finpuds.formats.records import Row
from finpuds.formats.text import raw_lines, write_like

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile("[\\s,:\ufeff\x1a]*")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])")


def _skip(text: str, position: int) -> int:
    match = _BETWEEN.match(text, position)
    return match.end() if match else position


def _patched(text: str, start: int, new: Any, style: dict[str, Any]) -> tuple[str, int]:
    """Return the value at `start` rewritten as `new`, keeping the text of equal parts, and its old end."""
    old, end = _DECODER.raw_decode(text, start)
    if json.dumps(old) == json.dumps(new):
        return text[start:end], end
    is_dict = isinstance(old, dict) and isinstance(new, dict) and bool(old) and old.keys() <= new.keys()
    if not is_dict and not (isinstance(old, list) and isinstance(new, list) and len(old) == len(new)):
        return json.dumps(new, **style), end
    pieces: list[str] = []
    copied, position = start, start + 1
    while text[position := _skip(text, position)] not in "]}":
        key: Any = len(pieces) // 2
        if is_dict:
            key, position = _DECODER.raw_decode(text, position)
            position = _skip(text, position)
        value, value_end = _patched(text, position, new[key], style)
        pieces += [text[copied:position], value]
        copied = position = value_end
    if is_dict and (added := {key: value for key, value in new.items() if key not in old}):
        pieces.append(style["separators"][0] + json.dumps(added, **style)[1:-1])
    return "".join(pieces) + text[copied:end], end


class JsonRows:
    flat = False

    def __init__(self, path: Path, expect: Collection[str]) -> None:
        self.path = path
        first = next((line[_skip(line, 0) :].strip() for line in raw_lines(path) if line.strip()), "")
        self._in_array = first.startswith("[")
        self._spans_lines = self._in_array or first == "{"

    def _pieces(self) -> Iterator[tuple[int, str, Row | None]]:
        """Yield line, text and object; the texts, also those between objects, add up to the file."""
        texts = raw_lines(self.path)
        blocks = [(1, "".join(texts))] if self._spans_lines else enumerate(texts, 1)
        for line, text in blocks:
            done, start = 0, _skip(text, _skip(text, 0) + self._in_array)
            while start < len(text) and not (self._in_array and text[start] == "]"):
                yield line, text[done:start], None
                line += text.count("\n", done, start)
                row, done = self._decode(text, start, line)
                yield line, text[start:done], row
                line += text.count("\n", start, done)
                start = _skip(text, done)
            if self._in_array and text[start:].strip() != "]":
                raise input_error(self.path, line, "the JSON array does not end where the file does")
            yield line, text[done:], None

    def _decode(self, text: str, start: int, line: int) -> tuple[Row, int]:
        try:
            row, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            line += text.count("\n", start, min(error.pos, len(text) - 1))
            raise input_error(self.path, line, f"this is not valid JSON: {error.msg}") from None
        except (ValueError, RecursionError):
            raise input_error(
                self.path, line, "this JSON is nested too deeply, or has an endless number"
            ) from None
        if not isinstance(row, dict):
            raise input_error(self.path, line, 'expected an object such as {"text": ..., "label": ...}')
        if "\\ud" in text[start:end].lower() and _HALF_CHARACTER.search(json.dumps(row, ensure_ascii=False)):
            raise input_error(
                self.path, line, "a text has half of a character (a lone \\ud... escape); remove it"
            )
        return row, end

    def __iter__(self) -> Iterator[tuple[int, int, Row]]:
        return ((i, line, row) for i, (line, _, row) in enumerate(self._pieces()) if row)

    def patch(self, changes: Mapping[int, Row], out: Path) -> None:
        escapes = any(_ESCAPED_LETTER.search(line) for line in raw_lines(self.path))

        def patched(text: str, row: Row) -> str:
            style = {"ensure_ascii": escapes, "separators": (", ", ": ") if '": ' in text else (",", ":")}
            return _patched(text, 0, row, style)[0]

        pieces = enumerate(self._pieces())
        texts = (
            patched(text, row | changes[i]) if row and i in changes else text for i, (_, text, row) in pieces
        )
        write_like(self.path, texts, out)


def write_json(rows: Iterable[Row], out: Path) -> None:
    lines = (json.dumps(row, ensure_ascii=False) for row in rows)
    with out.open("w", encoding="utf-8", newline="") as file:
        if out.suffix.lower() == ".json":
            file.write("[")
            file.writelines(f"{',' if i else ''}\n{line}" for i, line in enumerate(lines))
            file.write("\n]\n")
        else:
            file.writelines(f"{line}\n" for line in lines)
