"""A folder for each class, with a file for each text. A text's "line" is its number from 1."""

import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from finpuds.formats.layout import FileLayout, Label, Record, Relabelling
from finpuds.formats.text import read_text

_SPLITS = ("train", "test", "dev", "valid")


class ClassFolders(FileLayout):
    """With no folders in it, the folder has texts with no labels."""

    title = "a folder per class"

    def recognises(self) -> bool:
        return self.path.is_dir()

    def records(self) -> Iterator[Record]:
        # In the order of their own names, which stays the same when a correction moves one.
        files = sorted((path.relative_to(self.path) for path in self.file.members), key=lambda x: (x.name, x))
        depth = 2 if any(file.parent.name for file in files) else 1
        for number, file in enumerate(files, 1):
            is_text = file.suffix.lower() in ("", ".txt", ".md", ".eml")
            is_split = file.parent.name.lower() in _SPLITS and not self.options.format
            if len(file.parts) > depth or (len(file.parts) == depth and (is_split or not is_text)):
                raise self.file.error(
                    f"it has {file}; name a file, or a folder with .txt files for each class"
                )
            if len(file.parts) == depth and (text := read_text(self.path / file).strip("\n\x1a")).strip():
                labels = [Label(file.parent.name)] if depth > 1 else None
                yield Record(
                    number, text, categories=labels, columns={"filename": file.name}, file=self.path / file
                )
            else:
                self.file.note("no text", number, f"left out {file}, which is empty or in no class's folder")

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        shutil.copytree(self.path, out, copy_function=shutil.copyfile)
        for edit in edits:
            label, *more = [str(edit.spelled(label)) for label in edit.categories()] or ["."]
            if more or Path(label).name != label or label[0] == "." or not edit.record.file:
                raise edit.error("a text must have one label, which can be the name of a folder")
            old = out / edit.record.file.relative_to(self.path)
            free = (out / label / (old.name if n == 1 else f"{old.stem}_{n}{old.suffix}") for n in count(1))
            (out / label).mkdir(exist_ok=True)
            old.rename(next(new for new in free if new == old or not new.exists()))
