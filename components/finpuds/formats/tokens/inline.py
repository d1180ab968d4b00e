"""A sentence per line, with each word's tag joined to it: `Ib|B-PER`, `Ib|NNP|B-PER` or `Ib/B-PER`."""

import re
from collections.abc import Iterator
from pathlib import Path

from finpuds.errors import input_error
from finpuds.formats.input_file import InputFile
from finpuds.formats.layout import FileLayout
from finpuds.formats.records import Record, TaggedSentence
from finpuds.formats.tag_styles import MISSING, are_tags
from finpuds.formats.text import content
from finpuds.formats.writeback.corrections import Relabelling

_PIECE = re.compile(r"[^ \t]+")


def _separator(file: InputFile) -> str:
    pieces = [piece for line in file.sample[:200] for piece in _PIECE.findall(line)]
    tagged = (
        sign for sign in "|/\\" if are_tags(x.rpartition(sign)[2] if sign in x[1:] else "x" for x in pieces)
    )
    return next(tagged, "") if 2 * len(pieces) > 3 * len(file.sample[:200]) else ""


class InlineTags(FileLayout):
    title = "words with their tags joined on"

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        return bool(_separator(file))

    def records(self) -> Iterator[Record]:
        sign = _separator(self.file) or "|"
        for number, line in enumerate(self.file.text.lines, 1):
            if pieces := _PIECE.findall(content(line)):
                if bare := [piece for piece in pieces if sign not in piece[1:]]:
                    raise input_error(self.path, number, f'"{bare[0][:40]}" has no tag, as Ib{sign}B-PER has')
                cuts = min(piece[1:].count(sign) for piece in pieces)  # a word may have the sign in it
                words, *others, tags = map(list, zip(*(x.rsplit(sign, cuts) for x in pieces), strict=True))
                sentence = TaggedSentence(
                    words, [number] * len(words), [None if x in MISSING else x for x in tags]
                )
                sentence.columns, sentence.place = {f"column {i}": x for i, x in enumerate(others, 2)}, sign
                yield Record(number, sentences=[sentence])

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        lines = {}
        for edit in edits:
            parts = re.split(f"({_PIECE.pattern})", content(self.file.text.lines[edit.record.line - 1]))
            for sentence, i, tag in edit.own_tags():
                if " " in tag:
                    raise edit.error(f'the tag "{tag}" has a space, which this layout cannot hold')
                parts[2 * i + 1] = "".join(parts[2 * i + 1].rpartition(sentence.place)[:2]) + tag
            lines[edit.record.line] = "".join(parts)
        self.file.text.write_with(lines, out)
