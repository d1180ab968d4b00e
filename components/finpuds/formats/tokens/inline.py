"""A sentence per line, with each word's tag joined to it: `Ib|B-PER`, `Ib|NNP|B-PER` or `Ib/B-PER`."""

import re
from collections.abc import Iterator
from functools import cached_property

from finpuds.formats.layout import FileLayout, Record, Relabelling, TaggedSentence
from finpuds.formats.tag_styles import are_tags, given_tag

_PIECE = re.compile(r"([^ \t]+)")


class InlineTags(FileLayout):
    title = "words with their tags joined on"

    @cached_property
    def _sign(self) -> str:
        pieces = _PIECE.findall(" ".join(self.file.sample[:200]))
        ends = {sign: [x.rpartition(sign)[2] if sign in x else "no tag" for x in pieces] for sign in "|/\\"}
        return next((sign for sign in ends if are_tags(ends[sign])), "")

    def recognises(self) -> bool:
        return bool(self._sign) and any(len(line.split()) > 1 for line in self.file.sample)

    def records(self) -> Iterator[Record]:
        for number, line in self.file.text.filled_lines():
            pieces, sign = _PIECE.findall(line), self._sign or "|"
            cuts = min(piece[1:].count(sign) for piece in pieces)  # a word may have the sign in it
            if not cuts:
                raise self.file.error(f"a word has no tag, as Ib{sign}B-PER has", number)
            words, *others, tags = map(list, zip(*(x.rsplit(sign, cuts) for x in pieces), strict=True))
            sentence = TaggedSentence(words, [number] * len(words), list(map(given_tag, tags)))
            sentence.columns = {f"column {i}": column for i, column in enumerate(others, 2)}
            yield Record(number, sentences=[sentence], label_column=f"column {cuts + 1}")

    def new_lines(self, edit: Relabelling) -> Iterator[tuple[int, str]]:
        parts = _PIECE.split(self.file.text.line(edit.record.line))  # the pieces are at the odd places
        for _, i, tag in edit.own_tags():
            if " " in tag:
                raise edit.error(f'the tag "{tag}" has a space, which this layout cannot hold')
            parts[2 * i + 1] = "".join(parts[2 * i + 1].rpartition(self._sign)[:2]) + tag
        yield edit.record.line, "".join(parts)
