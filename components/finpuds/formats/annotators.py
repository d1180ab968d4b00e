"""Several annotators' labels in a column or a file each. Every labelling of a text becomes a record."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from finpuds.errors import input_error
from finpuds.formats.input_file import InputFile
from finpuds.formats.labels import label_key
from finpuds.formats.layout import FileLayout
from finpuds.formats.records import Record
from finpuds.formats.tables.files import TABLES
from finpuds.formats.tables.texts import TextTable
from finpuds.formats.writeback.corrections import Relabelling


class ColumnPerAnnotator(FileLayout):
    """Reads a file of any layout once for each of the columns that `--annotators` names."""

    title = "a column per annotator"

    def __init__(self, file: InputFile, open_layout: Callable[[InputFile], FileLayout]) -> None:
        super().__init__(file)
        self._open_layout, self._names = open_layout, [name.strip() for name in self.options.annotators or ()]

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        return bool(file.options.annotators)

    def _column(self, name: str, path: Path) -> FileLayout:
        options = replace(self.options, annotators=None, label_column=name)
        notices = self.file.notices if name == self._names[0] else []
        return self._open_layout(replace(self.file, path=path, options=options, notices=notices))

    def records(self) -> Iterator[Record]:
        records, theirs = [], {label_key(form) for x in self._names for form in (x, f"column {x}")}
        for name in self._names:
            for record in (layout := self._column(name, self.path)).records():
                record.annotator = name
                for columns in (record.columns, *(sentence.columns for sentence in record.sentences)):
                    for key in [key for key in columns if label_key(key) in theirs]:
                        del columns[key]
                records.append(record)
            self.why_no_writeback = self.why_no_writeback or layout.why_no_writeback
        for _, same in groupby(sorted(records, key=lambda r: (r.line, r.row)), key=lambda r: (r.line, r.row)):
            labellings = list(same)
            done = [r for r in labellings if r.is_labelled() or [] in (r.spans, r.categories)]
            yield from done or [replace(labellings[0], annotator="")]

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        shutil.copyfile(self.path, out)
        for name in self._names:
            if own := [edit for edit in edits if (edit.record.annotator or self._names[0]) == name]:
                self._column(name, out).write_back(own, out)


class FilePerAnnotator(FileLayout):
    """doccano's export, once it is unpacked: a table of the same texts for each user."""

    title = "a file per annotator"

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        return file.path.is_dir() and {path.suffix.lower() in TABLES for path in file.members} == {True}

    def _table(self, path: Path) -> TextTable:
        return TextTable(replace(self.file, path=path))

    def records(self) -> list[Record]:
        records = [
            replace(record, file=path, annotator=path.stem)
            for path in self.file.members
            for record in self._table(path).records()
        ]
        if (
            self.file.members[1:]
            and 4 * len({r.text for r in records}) > 3 * len(records)
            and not self.options.format
        ):
            message = "its files have different texts; name one file, or pass --format annotator-files"
            raise input_error(self.path, None, message)
        return records

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        shutil.copytree(self.path, out, copy_function=shutil.copyfile)
        for path in self.file.members:
            if own := [edit for edit in edits if edit.record.file == path]:
                self._table(path).write_back(own, out / path.relative_to(self.path))
