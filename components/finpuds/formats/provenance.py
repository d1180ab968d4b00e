"""Where a Doc and its tokens came from."""

from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc

SOURCE = "finpuds.source"
TOKENS = "finpuds.tokens"


@dataclass(frozen=True)
class Source:
    """`document` is the Doc's index in `file`. `row` is its number in a spreadsheet, with other `columns`."""

    file: str = ""
    document: int = 0
    line: int = 0
    columns: dict[str, Any] = field(default_factory=dict)
    row: int = 0
    annotator: str = ""
    names: dict[str, str] = field(default_factory=dict)  # what the file calls its "text" and its "label"
    is_document: bool = False  # the file marks where it begins


@dataclass(frozen=True)
class InvalidTags:
    """Tokens whose raw `tags` are not a valid sequence in their file's scheme."""

    start: int
    end: int
    tags: tuple[str, ...]


def source(doc: Doc) -> Source:
    """Return the Doc's origin; `file` is "" for a Doc that was not read from one."""
    stored = doc.user_data.get(SOURCE, {})
    return Source(**{key: stored[key] for key in Source.__dataclass_fields__ if key in stored})


def token_data(doc: Doc) -> dict[str, Any]:
    """Return what is stored by token, unless another tool has retokenised the Doc since."""
    stored = doc.user_data.get(TOKENS, {})
    return stored if stored.get("length") == len(doc) else {}


def line_of(doc: Doc, token_index: int) -> int:
    lines = token_data(doc).get("lines")
    return lines[token_index] if lines else doc.user_data.get(SOURCE, {}).get("line", 0)


def invalid_tags(doc: Doc) -> list[InvalidTags]:
    """Return the invalid sequences; `doc.ents` has what conlleval would make of them."""
    return [InvalidTags(start, end, tuple(tags)) for start, end, tags in token_data(doc).get("invalid", ())]


def set_column(doc: Doc, name: str, value: Any) -> None:
    """Add to the Doc's other columns, which tables and DocBins keep. Copies of the Doc are not affected."""
    doc.user_data[SOURCE] = {**doc.user_data.get(SOURCE, {}), "columns": source(doc).columns | {name: value}}
