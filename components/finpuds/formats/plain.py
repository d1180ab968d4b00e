"""Plain text, with a text per line."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from finpuds.formats.records import Record
from finpuds.formats.text import content, raw_lines


@dataclass(frozen=True)
class PlainFile:
    path: Path

    def __iter__(self) -> Iterator[Record]:
        lines = enumerate(map(content, raw_lines(self.path)), 1)
        return (Record(number, text) for number, text in lines if text.strip())
