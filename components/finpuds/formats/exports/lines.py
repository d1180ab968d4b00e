"""Plain text, with a text on each line."""

import re
from collections.abc import Iterator

from finpuds.formats.layout import FileLayout, Record

# The labels of fastText, Rasa, inline XML and the like, where too few lines have them to be sure.
_MARKUP = re.compile(
    r"__label__|\[[^]]{1,99}\]\(\w+\)|<([A-Z]{3,})\b.{1,200}?</\1>|\[(PER|LOC|ORG)\b|[|/]B-[A-Z]"
)


class PlainLines(FileLayout):
    title = "a text per line"

    def recognises(self) -> bool:
        return self.file.suffix == ".txt"

    def records(self) -> Iterator[Record]:
        if not self.options.format and _has_columns(self.file.sample):
            advice = "pass --format table with --text-column and --label-column, or else --format lines"
            raise self.file.error(f"its lines seem to have columns; {advice}")
        for number, line in self.file.text.filled_lines():
            if not self.options.format and (markup := _MARKUP.search(line)):
                message = f'"{markup[0]}" seems to be a label; to read it as text, pass --format lines'
                self.file.refuse("unused annotation", Record(number), message)
            yield Record(number, line)


def _has_columns(lines: list[str]) -> bool:
    """Say whether all lines have a tab, or begin or end with a cell of which there are few different ones."""
    rows = [re.split("[\t;,|]|(?<=^[0-9]) ", line) for line in lines]
    repeats = any(len({row[edge] for row in rows}) <= len(rows) / 2 for edge in (0, -1))
    return bool(lines) and all("\t" in x or (repeats and row[1:]) for x, row in zip(lines, rows, strict=True))
