"""What every layout can do. `finpuds.formats.layouts` has the table of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from spacy.language import Language
from spacy.tokens import Doc

from finpuds.formats.docs import to_doc
from finpuds.formats.input_file import InputFile
from finpuds.formats.inventory import Inventory
from finpuds.formats.languages import BareLanguage
from finpuds.formats.records import Record
from finpuds.formats.writeback.corrections import Relabelling


class FileLayout(ABC):
    title: ClassVar[str]  # completes "read as ..."
    why_no_writeback: str | None = None

    def __init__(self, file: InputFile) -> None:
        self.file, self.path, self.options = file, file.path, file.options

    @classmethod
    @abstractmethod
    def recognises(cls, file: InputFile) -> bool:
        """Say whether the file has this layout, given that no layout above it in the table claimed it."""

    @abstractmethod
    def records(self) -> Iterable[Record]:
        """Read the file, with its labels as it spells them."""

    def docs(self, inventory: Inventory, nlp: Language | BareLanguage) -> Iterator[Doc]:
        return (to_doc(record, index, inventory, nlp) for index, record in enumerate(inventory.records))

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        """Copy the file with these records' labels changed. Only layouts that have no labels leave it out."""
        raise NotImplementedError
