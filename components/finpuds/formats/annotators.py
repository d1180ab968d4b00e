"""Several annotators' labels in a column or a file each. Every labelling of a text becomes a record."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from finpuds.formats.labels import label_key
from finpuds.formats.layout import FileLayout, Record, Relabelling
from finpuds.formats.tables.files import TABLES


def _part(whole: FileLayout, path: Path, **options: Any) -> FileLayout:
    from finpuds.formats.layouts import open_layout  # whose table has this module in it

    return open_layout(replace(whole.file, path=path, options=replace(whole.options, **options)))


class ColumnPerAnnotator(FileLayout):
    """Reads a file of any layout once for each of the columns that `--annotators` names."""

    title = "a column per annotator"

    def recognises(self) -> bool:
        return bool(self.options.annotators)

    def records(self) -> Iterator[Record]:
        names, records = self.options.annotators or (), []
        theirs = {label_key(form) for name in names for form in (name, f"column {name}")}
        for name in names:
            part = _part(self, self.path, annotators=None, label_column=name)
            records += [replace(record, annotator=name) for record in part.records()]
            self.why_no_writeback = self.why_no_writeback or part.why_no_writeback
        for columns in [x.columns for x in records] + [s.columns for x in records for s in x.sentences]:
            for key in [key for key in columns if label_key(key) in theirs]:
                del columns[key]
        for _, same_text in groupby(
            sorted(records, key=attrgetter("line", "row")), attrgetter("line", "row")
        ):
            first, *others = same_text
            done = [x for x in (first, *others) if x.is_labelled() or x.has_empty_list()]
            yield from done or [replace(first, annotator="")]

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        shutil.copyfile(self.path, out)
        names = self.options.annotators or ()
        for name in names:
            own = [edit for edit in edits if (edit.record.annotator or names[0]) == name]
            _part(self, out, annotators=None, label_column=name).write_back(own, out)


class FilePerAnnotator(FileLayout):
    """doccano's export, once it is unpacked: a table of the same texts for each user."""

    title = "a file per annotator"

    def recognises(self) -> bool:
        return {path.suffix.lower() in TABLES for path in self.file.members} == {True}

    def records(self) -> list[Record]:
        parts = [_part(self, path, format=None) for path in self.file.members]
        records = [
            replace(x, file=part.path, annotator=part.path.stem) for part in parts for x in part.records()
        ]
        texts = {(record.text, *record.words()) for record in records}
        if parts[1:] and len(texts) > 0.75 * len(records) and not self.options.format:
            raise self.file.error(
                "its files have different texts; name one, or pass --format annotator-files"
            )
        return records

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        shutil.copytree(self.path, out, copy_function=shutil.copyfile)
        for path in self.file.members:
            own = [edit for edit in edits if edit.record.file == path]
            _part(self, path, format=None).write_back(own, out / path.relative_to(self.path))
