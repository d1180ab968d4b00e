"""fastText: a text on each line, with labels such as `__label__sport` before or after it."""

import re
from collections.abc import Iterator
from pathlib import Path

from finpuds.formats.input_file import InputFile
from finpuds.formats.layout import FileLayout
from finpuds.formats.records import Label, Record
from finpuds.formats.text import content
from finpuds.formats.writeback.corrections import Relabelling

_LABEL = re.compile(r"(?<![^\s,])__label__([^\s,]+)[\s,]*", re.IGNORECASE)


class FastText(FileLayout):
    title = "fastText"

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        return 2 * sum(bool(_LABEL.search(line)) for line in file.sample) > len(file.sample)

    def records(self) -> Iterator[Record]:
        for number, line in enumerate(map(content, self.file.text.lines), 1):
            text, _, comments = _LABEL.sub("", line).partition(
                "__comment__"
            )  # doccano adds its users' comments
            if text.strip():
                labels = [Label(name) for name in _LABEL.findall(line)] or None
                yield Record(
                    number,
                    text.strip(),
                    categories=labels,
                    columns={"comments": comments} if comments else {},
                )
            elif line.strip():
                self.file.note("no text", number, "left out a line with no text")

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        lines = {}
        for edit in edits:
            labels = [str(edit.inventory.spellings.written.get(x, x)) for x in sorted(edit.categories())]
            if not labels or any(re.search(r"[\s,]", label) for label in labels):
                raise edit.error("fastText needs a label for each text, with no space or comma in it")
            line = content(self.file.text.lines[edit.record.line - 1])
            found = list(_LABEL.finditer(line))
            start, gap = (found[0].start(), line[found[-1].end(1) : found[-1].end()]) if found else (0, " ")
            new = " ".join(f"__label__{label}" for label in labels)
            lines[edit.record.line] = line[:start] + new + gap + _LABEL.sub("", line[start:])
        self.file.text.write_with(lines, out)
