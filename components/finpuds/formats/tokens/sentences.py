"""What all files with a word per line have in common: sentences, documents and comments."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from finpuds.formats.layout import FileLayout
from finpuds.formats.records import Record, Row, TaggedSentence
from finpuds.formats.text import BOM, content
from finpuds.formats.writeback.corrections import Relabelling

DOCUMENT_START = re.compile(r"\s*(-+DOC_?START-*|DOCSTART|#\s*newdoc)(\s|$)", re.IGNORECASE)
COMMENTED_VALUE = re.compile(r"#\s*([\w.][\w. ]*?)\s*=(.*)")
_MAY_NOT_BE_A_WORD = frozenset(["", *"-#Dd \t", BOM])


class WordLines(FileLayout):
    """A file that marks its documents has a record for each; any other, one for each sentence."""

    header_line = 0

    def is_comment(self, line: str, in_sentence: bool) -> bool:
        return True

    @abstractmethod
    def sentence(self, numbers: list[int], lines: list[str], values: Row) -> TaggedSentence:
        """Read the lines of those numbers; `values` are what the comments above them say."""

    @abstractmethod
    def with_tag(self, line: str, tag: str) -> str: ...

    def _sentences(self) -> Iterator[TaggedSentence | None]:
        """Yield None where a document starts."""
        numbers: list[int] = []
        lines: list[str] = []
        values: Row = {}
        for number, line in enumerate(
            chain(self.file.text.lines[self.header_line :], [""]), self.header_line + 1
        ):
            line = line.rstrip("\r\n\x1a")
            if line[:1] in _MAY_NOT_BE_A_WORD:
                line = line.lstrip(BOM)
                is_break = not line.strip(" \t") or DOCUMENT_START.match(line)
                if is_break and lines:
                    yield self.sentence(numbers, lines, values)
                    numbers, lines, values = [], [], {}
                if is_break and line.strip(" \t"):
                    yield None
                if is_break or (line[0] == "#" and self.is_comment(line, bool(lines))):
                    values.update((x[1], x[2].strip()) for x in [COMMENTED_VALUE.match(line)] if x)
                    continue
            numbers.append(number)
            lines.append(line)

    def records(self) -> list[Record]:
        sentences = list(self._sentences())
        has_documents = any(sentence is None for sentence in sentences)
        records: list[Record] = []
        starts = True
        for sentence in sentences:
            if sentence and sentence.words:
                if starts:
                    records.append(
                        Record(sentence.lines[0], columns=sentence.values, is_document=has_documents)
                    )
                records[-1].sentences.append(sentence)
            starts = sentence is None or not has_documents or (starts and not sentence.words)
        return records

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        tags = {sentence.lines[i]: tag for edit in edits for sentence, i, tag in edit.own_tags()}
        lines = self.file.text.lines
        self.file.text.write_with(
            {n: self.with_tag(content(lines[n - 1]), tag) for n, tag in tags.items()}, out
        )
