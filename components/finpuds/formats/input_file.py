"""A user's file or folder, in the views that layouts read it through."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from finpuds.errors import FinpudsError, input_error
from finpuds.formats import limits
from finpuds.formats.records import Notice, ReadOptions, Record
from finpuds.formats.tables.columns import expected_names
from finpuds.formats.tables.delimited import Delimited
from finpuds.formats.tables.files import TABLES
from finpuds.formats.tables.jsonl import JsonRows
from finpuds.formats.tables.table import Table
from finpuds.formats.text import TextFile

DOCBIN = ".spacy"
CONLL = (".conll", ".iob", ".iob2", ".bio", ".bmes", ".ner")
SUFFIXES = (*TABLES, *CONLL, ".conllu", DOCBIN, ".txt")
_SAMPLE_LINES = 5_000


@dataclass
class InputFile:
    """Each view is made when a layout first asks for it. One that does not apply is empty."""

    path: Path
    options: ReadOptions
    known_labels: Collection[str] = ()
    lenient: bool = False
    notices: list[Notice] = field(default_factory=list)

    @property
    def suffix(self) -> str:
        return "" if self.path.is_dir() else self.path.suffix.lower()

    @cached_property
    def text(self) -> TextFile:
        return TextFile(self.path)

    @property
    def has_rows(self) -> bool:
        return not self.path.is_dir() and self.suffix != DOCBIN

    @cached_property
    def sample(self) -> list[str]:
        """The first lines that are not blank, unless the extension says that this is a table."""
        is_text = self.has_rows and self.suffix not in TABLES.keys() - {".tsv"}
        return [line for _, line in islice(self.text.filled_lines(), _SAMPLE_LINES)] if is_text else []

    @cached_property
    def table(self) -> Table:
        kind = JsonRows if self.sample and self.sample[0].startswith(('{"', '[{"')) else Delimited
        return TABLES.get(self.suffix, kind)(self.path, expected_names(self.options))

    @cached_property
    def members(self) -> list[Path]:
        """A folder's files at any depth, less hidden ones."""
        found = (path.relative_to(self.path) for path in self.path.rglob("*") if path.is_file())
        members = sorted(self.path / x for x in found if not any(part[0] == "." for part in x.parts))
        limits.check(sum(x.stat().st_size for x in members), limits.FILE_BYTES, "bytes in all", self.path)
        return members

    def note(self, kind: str, line: int, message: str) -> None:
        self.notices.append(Notice(kind, message, line))

    def refuse(self, kind: str, record: Record, message: str, line: int | None = None) -> None:
        """Stop at a fault that a lenient reading can note and go on from."""
        if not self.lenient:
            raise self.error(message, line or record)
        self.notices.append(Notice(kind, message, line or record.line, refused=True))

    def error(self, message: str, where: Record | int | None = None) -> FinpudsError:
        """Return an error that points to a record, or to the line of that number."""
        if isinstance(where, Record) and where.file:
            return input_error(where.file, where.line if where.row else None, message)
        return input_error(self.path, where.line if isinstance(where, Record) else where, message)
