"""fastText: a text on each line, with labels such as `__label__sport` before or after it."""

import re
from collections.abc import Iterator

from finpuds.formats.layout import FileLayout, Label, Record, Relabelling

_LABEL = re.compile(r"(?<![^\s,])__label__([^\s,]+)[\s,]*", re.IGNORECASE)


class FastText(FileLayout):
    title = "fastText"

    def recognises(self) -> bool:
        return 2 * sum(bool(_LABEL.search(line)) for line in self.file.sample) > len(self.file.sample)

    def records(self) -> Iterator[Record]:
        for number, line in self.file.text.filled_lines():
            text, _, comment = _LABEL.sub("", line).partition("__comment__")  # which doccano adds
            labels = [Label(name) for name in _LABEL.findall(line)] or None
            if text.strip():
                yield Record(
                    number, text.strip(), categories=labels, columns={"comment": comment} if comment else {}
                )
            else:
                self.file.note("no text", number, "left out a line with no text")

    def new_lines(self, edit: Relabelling) -> Iterator[tuple[int, str]]:
        labels = [str(edit.spelled(label)) for label in sorted(edit.categories())]
        if not labels or any(re.search(r"[\s,]", label) for label in labels):
            raise edit.error("fastText needs a label for each text, with no space or comma in it")
        old = list(_LABEL.finditer(line := self.file.text.line(edit.record.line)))
        start, gap = (old[0].start(), line[old[-1].end(1) : old[-1].end()]) if old else (0, " ")
        new = " ".join(f"__label__{label}" for label in labels)
        yield edit.record.line, line[:start] + new + gap + _LABEL.sub("", line[start:])
