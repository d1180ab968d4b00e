"""The values in a table's cells."""

import ast
import json
import math
import re
import warnings
from contextlib import suppress
from typing import Any

_ITEM = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?[0-9]++"""
_NUMPY_ARRAY = re.compile(rf"\[\s*(?:(?:{_ITEM})\s*)++\]")  # a list with no commas


def is_empty(value: Any) -> bool:
    return value is None or (not value.strip() if isinstance(value, str) else value != value)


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


def cell_text(value: Any) -> str:
    """Return a value as a flat table holds it: lists and dicts as JSON."""
    value = plain(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def nested(value: Any) -> Any:
    """Return the list or dict that a cell spells as JSON, Python or NumPy does; else the value itself."""
    if isinstance(value, str) and (text := value.strip()).startswith(("[", "{")):
        if _NUMPY_ARRAY.fullmatch(text):
            text = f"[{','.join(re.findall(_ITEM, text))}]"
        for parse in (json.loads, ast.literal_eval):
            failures = ValueError, SyntaxError, TypeError, RecursionError, MemoryError
            with suppress(*failures), warnings.catch_warnings(action="ignore"):
                return plain(parse(text))
    return value
