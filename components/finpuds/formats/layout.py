"""What every layout can do, and the types that it works with. `layouts.py` has the table of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from spacy.tokens import Doc

from finpuds.formats.docs import to_doc
from finpuds.formats.input_file import InputFile
from finpuds.formats.inventory import Inventory
from finpuds.formats.languages import AnyLanguage
from finpuds.formats.records import GivenSpan, Label, Record, Row, TaggedSentence
from finpuds.formats.writeback.corrections import Relabelling

__all__ = ["FileLayout", "GivenSpan", "Label", "Record", "Relabelling", "Row", "TaggedSentence"]


class FileLayout(ABC):
    title: ClassVar[str]  # completes "read as ..."
    why_no_writeback: str | None = None

    def __init__(self, file: InputFile) -> None:
        self.file, self.path, self.options = file, file.path, file.options

    @abstractmethod
    def recognises(self) -> bool:
        """Say whether the file has this layout, given that no layout above it in the table claimed it."""

    @abstractmethod
    def records(self) -> Iterable[Record]:
        """Read the file, with its labels as it spells them."""

    def docs(self, inventory: Inventory, nlp: AnyLanguage) -> Iterator[Doc]:
        return (to_doc(record, index, inventory, nlp) for index, record in enumerate(inventory.records))

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        """Copy the file with these records' labels changed. By default that is a matter of some lines."""
        self.file.text.write_with(dict(pair for edit in edits for pair in self.new_lines(edit)), out)

    def new_lines(self, edit: Relabelling) -> Iterable[tuple[int, str]]:
        """Return the number and new content of each line that changes."""
        return ()
