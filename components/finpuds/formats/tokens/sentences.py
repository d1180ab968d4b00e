"""What all files with a word per line have in common: sentences, documents and comments."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from itertools import pairwise

from finpuds.formats.layout import FileLayout, Record, Relabelling, Row, TaggedSentence
from finpuds.formats.text import BOM

DOCUMENT_START = re.compile(r"\s*(-+DOC_?START-*|DOCSTART|#\s*newdoc)(\s|$)", re.IGNORECASE)
COMMENTED_VALUE = re.compile(r"#\s*([\w.][\w. ]*?)\s*=(.*)")
_MAY_NOT_BE_A_WORD = frozenset(["", *"-#Dd \t", BOM])


class WordLines(FileLayout):
    """A file that marks its documents has a record for each; any other, one for each sentence."""

    def is_comment(self, line: str, in_sentence: bool) -> bool:
        return True

    @abstractmethod
    def sentence(self, numbers: list[int], lines: list[str], values: Row) -> TaggedSentence:
        """Read the lines of those numbers; `values` are what the comments above them say."""

    @abstractmethod
    def with_tag(self, line: str, tag: str) -> str: ...

    def _sentences(self, first: int) -> Iterator[TaggedSentence | None]:
        """Yield None where a document starts."""
        numbers: list[int] = []
        lines: list[str] = []
        values: Row = {}
        for number, line in enumerate([*self.file.text.lines[first - 1 :], ""], first):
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
                    if value := COMMENTED_VALUE.match(line):
                        values[value[1]] = value[2].strip()
                    continue
            numbers.append(number)
            lines.append(line)

    def records(self, first_line: int = 1) -> list[Record]:
        sentences = [
            sentence for sentence in self._sentences(first_line) if sentence is None or sentence.words
        ]
        has_documents = any(sentence is None for sentence in sentences)
        records: list[Record] = []
        for previous, sentence in pairwise([None, *sentences]):
            if sentence and not (previous and has_documents):
                records.append(Record(sentence.lines[0], columns=sentence.values, is_document=has_documents))
            if sentence:
                records[-1].sentences.append(sentence)
        return records

    def new_lines(self, edit: Relabelling) -> Iterator[tuple[int, str]]:
        for sentence, i, tag in edit.own_tags():
            yield sentence.lines[i], self.with_tag(self.file.text.line(sentence.lines[i]), tag)
