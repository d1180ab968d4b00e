"""Plain text, with a text on each line."""

import re
from collections.abc import Iterator
from pathlib import Path

from finpuds.errors import input_error
from finpuds.formats.input_file import InputFile
from finpuds.formats.layout import FileLayout
from finpuds.formats.records import Record
from finpuds.formats.text import content
from finpuds.formats.writeback.corrections import Relabelling

_MARKUP = re.compile(
    r"__label__|\[[^]]{1,99}\]\([A-Za-z_]+\)|<([A-Z]{3,})\b.{1,200}?</\1>|\[(PER|LOC|ORG)\b|\S[|/_]B-[A-Z]"
)


class PlainLines(FileLayout):
    title = "a text per line"

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        return file.suffix == ".txt"

    def records(self) -> Iterator[Record]:
        sample = [] if self.options.format else self.file.sample
        for edge in (0, -1):
            cells = [parts[edge] for line in sample if (parts := re.split("[\t;,|]", line))[1:]]
            if len(cells) == len(sample) >= 2 * len(set(cells)) > 2 or (
                sample and all("\t" in x for x in sample)
            ):
                advice = "pass --format table with --text-column and --label-column, or else --format lines"
                raise input_error(self.path, None, f"its lines seem to have columns; {advice}")
        for number, line in enumerate(map(content, self.file.text.lines), 1):
            if sample and (markup := _MARKUP.search(line)):
                message = f'"{markup[0]}" seems to be a label; to read it as text, pass --format lines'
                self.file.refuse("unused annotation", Record(number), message)
            if line.strip():
                yield Record(number, line)

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        self.file.text.write_with({}, out)
