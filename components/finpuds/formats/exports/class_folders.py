"""A folder for each class, with a file for each text. A text's "line" is its number from 1."""

import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from finpuds.errors import input_error
from finpuds.formats.input_file import InputFile
from finpuds.formats.layout import FileLayout
from finpuds.formats.records import Label, Record
from finpuds.formats.text import read_text
from finpuds.formats.writeback.corrections import Relabelling


class ClassFolders(FileLayout):
    """With no folders in it, the folder has texts with no labels."""

    title = "a folder per class"

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        return file.path.is_dir()

    def records(self) -> Iterator[Record]:
        # In the order of their own names, which stays the same when a correction moves one.
        files = sorted((path.relative_to(self.path) for path in self.file.members), key=lambda x: (x.name, x))
        depth = 2 if any(file.parts[1:] for file in files) else 1
        for number, file in enumerate(files, 1):
            is_split = (
                file.parent.name.lower() in ("train", "test", "dev", "valid") and not self.options.format
            )
            if len(file.parts) < depth or (depth > 1 and file.name.lower() in ("thumbs.db", "desktop.ini")):
                self.file.note("no text", number, f"left out {file}, which is no text in a class's folder")
            elif (
                len(file.parts) > depth or is_split or file.suffix.lower() not in ("", ".txt", ".md", ".eml")
            ):
                message = "name one file, or a folder with a folder of .txt files for each class"
                raise input_error(self.path, None, f"it has {file}; {message}")
            elif text := read_text(self.path / file).strip("\n\x1a"):
                labels = [Label(file.parent.name)] if depth > 1 else None
                yield Record(
                    number, text, categories=labels, columns={"file": file.name}, file=self.path / file
                )
            else:
                self.file.note("no text", number, f"left out {file}, which is empty")

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        shutil.copytree(self.path, out, copy_function=shutil.copyfile)
        for edit in edits:
            label, *more = [str(edit.inventory.spellings.written.get(x, x)) for x in edit.categories()] or [
                ""
            ]
            if more or not label or Path(label).name != label or label[0] == "." or not edit.record.file:
                raise edit.error("a text must have one label, which can be the name of a folder")
            old = out / edit.record.file.relative_to(self.path)
            names = (old.stem + (f"_{n}" if n > 1 else "") + old.suffix for n in count(1))
            (out / label).mkdir(exist_ok=True)
            old.rename(next(new for name in names if (new := out / label / name) == old or not new.exists()))
