"""Spans as offsets into a text: their spellings, and the ways in which tools count."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any

from finpuds.errors import FinpudsError
from finpuds.formats.input_file import InputFile
from finpuds.formats.labels import tidy
from finpuds.formats.records import GivenSpan, Record

_START, _END = (f"(char|offset)?_?{edge}_?(offset|char|index|idx|pos)?" for edge in ("(start|begin)", "end"))
_LABEL = "labels?|type|tag|entity(_type|_group)?|category"
_LETTERS = re.compile(r"[^\W_\u2e80-\U0003ffff]{2}")  # Chinese and Japanese put no spaces between words


@lru_cache(maxsize=256)
def span_keys(keys: tuple[str, ...]) -> list[str]:
    """Return an object's keys for start, end and label, with "" for one that it lacks."""
    roles = _START, _END, "labels?" if {"label", "labels"} & set(keys) else _LABEL
    return [next((key for key in keys if re.fullmatch(role, key, re.IGNORECASE)), "") for role in roles]


def is_span(item: Any) -> bool:
    if isinstance(item, dict):
        return all(span_keys(tuple(item))[:2]) or is_span(item.get("value"))
    return isinstance(item, list) and len(item) >= 3


def parse_span(item: Any) -> GivenSpan:
    """Read `[start, end, label]`, an object with such keys, or one that has that as its "value"."""
    value = item.get("value") if isinstance(item, dict) and isinstance(item.get("value"), dict) else item
    fields = value if isinstance(value, dict) else {}
    listed = isinstance(value, list) and is_span(value)
    start, end, label = item[:3] if listed else map(fields.get, span_keys((*fields,)))
    label = label[0] if isinstance(label, list) and len(label) == 1 else label
    whole = all(re.fullmatch("[0-9]{1,12}", tidy(offset)) for offset in (start, end))
    if not whole or not isinstance(label, str | int | float) or not tidy(label):
        raise FinpudsError(f"the span {str(item)[:100]} needs a whole start and end, and one label")
    quoted = fields["text"] if isinstance(fields.get("text"), str) else None
    return GivenSpan(
        int(tidy(start)), int(tidy(end)), tidy(label), quoted, str(fields.get("kb_id") or ""), item
    )


@dataclass(frozen=True)
class Counting:
    """A way to count offsets. `widths` has the first code point of each range, and its characters' width."""

    description: str
    widths: tuple[tuple[int, int], ...] = ()
    shifts: tuple[int, int] = (0, 0)  # what to add to start and end
    is_read: bool = False  # browsers count so, and so annotation tools do; else it is a mistake

    def offsets(self, text: str) -> Sequence[int]:
        """Return the offset of each character, and of the end."""
        width = {c: n for c in set(text) for first, n in self.widths if ord(c) >= first}
        if set(width.values()) <= {1}:
            return range(len(text) + 1)
        return [0, *accumulate(width.get(character, 1) for character in text)]

    def in_characters(self, spans: list[GivenSpan], text: str) -> list[GivenSpan]:
        offsets, (before, after) = self.offsets(text), self.shifts
        return [
            x._replace(start=bisect_left(offsets, x.start + before), end=bisect_left(offsets, x.end + after))
            for x in spans
        ]


_CHARACTERS = Counting("characters", is_read=True)
_OTHER_COUNTINGS = (
    Counting("an emoji as two characters (UTF-16)", ((0x10000, 2),), is_read=True),
    Counting("a line break as two characters", ((10, 2), (11, 1)), is_read=True),
    Counting("CR LF as one character", ((13, 0), (14, 1)), is_read=True),
    Counting("bytes of UTF-8", ((0x80, 2), (0x800, 3), (0x10000, 4))),
    Counting("the last character as the end", shifts=(0, 1)),
    Counting("from 1", shifts=(-1, -1)),
    Counting("from 1, with the last character as the end", shifts=(-1, 0)),
)


def _cuts_a_word(span: GivenSpan, text: str) -> bool:
    return any(edge and _LETTERS.match(text, edge - 1) for edge in span[:2])


def _problem_with(span: GivenSpan, text: str) -> str | None:
    start, end, covered = span.start, span.end, text[span.start : span.end]
    if end > len(text) or not covered.strip():
        return f"the span {start}:{end} covers no word of the text, which has {len(text)} characters"
    if span.quoted is not None and span.quoted.replace("\\n", " ").split() != covered.split():
        return f'the span {start}:{end} should be "{span.quoted}", but the text has "{covered}" there'
    return None


def _fits(span: GivenSpan, text: str) -> bool:
    covered = text[span.start : span.end]
    is_whole = covered == covered.strip() and not _cuts_a_word(span, text)
    return not _problem_with(span, text) and (is_whole or span.quoted is not None)


def _find_counting(records: list[Record]) -> tuple[Counting, Record | None]:
    """Return the counting under which the spans best fit their words, and the first record that shows it."""
    spanned = [record for record in records if record.spans]
    given = [(record, span, _fits(span, record.text)) for record in spanned for span in record.spans or ()]
    cutting = [record for record, span, fits in given if not fits and _cuts_a_word(span, record.text)]
    best: tuple[int, Counting, Record | None] = 0, _CHARACTERS, None
    if len(cutting) > max(len(given) / 2, 1):
        best = 0, Counting("something else than characters, such as tokens"), cutting[0]
    for counting in () if all(fits for *_, fits in given) else _OTHER_COUNTINGS:
        placed = (x for record in spanned for x in counting.in_characters(record.spans or [], record.text))
        pairs = zip(given, placed, strict=True)
        moved = [(record, fits, _fits(new, record.text)) for (record, old, fits), new in pairs if new != old]
        mended = [record for record, before, after in moved if after and not before]
        broken = sum(before and not after for _, before, after in moved)
        by_chance = 1 if any(counting.shifts) else 0  # as with "Køge" in "Køges"
        if len(mended) <= max(best[0], by_chance) or 2 * len(mended) < sum(not x for _, x, _ in moved):
            continue
        if len(mended) > 4 * broken:
            best = len(mended), counting, mended[0]
        elif counting is _OTHER_COUNTINGS[0]:  # exports of two versions of a tool, joined
            best = (
                len(mended),
                Counting(f"{counting.description} in some texts, and not in others"),
                mended[0],
            )
    return best[1:]


def place_spans(file: InputFile, records: list[Record], numbers: Mapping[str, str]) -> Counting:
    """Make the records' spans count characters, in order, once each and with no spaces at their edges."""
    counting, shown_by = _find_counting(records)
    if shown_by and counting.is_read:
        file.note("offsets", shown_by.line, f"offsets count {counting.description}, and are read so")
    elif shown_by:
        advice = "count characters from 0, with the end after the last"
        file.refuse(
            "offsets", shown_by, f"spans miss their words, as they count {counting.description}; {advice}"
        )
    for record in (record for record in records if record.spans):
        text, given, record.spans = record.text, record.spans or [], []
        for span in sorted(counting.in_characters(given, text) if shown_by else given, key=lambda x: x[:3]):
            problem, covered = _problem_with(span, text), text[span.start : span.end]
            span = span._replace(
                start=span.end - len(covered.lstrip()), end=span.start + len(covered.rstrip())
            )
            if not problem and record.spans and span.start < (previous := record.spans[-1]).end:
                if previous[:3] == span[:3]:
                    continue
                both = " and ".join(f'"{text[x.start : x.end]}" ({x.label})' for x in (previous, span))
                problem = f"the entities {both} overlap; a word can be in only one, so remove the other"
            if span.label.isdecimal() and span.label not in numbers:
                problem = f"the label {span.label} is a number; name it, as in --tag-names {span.label}=PER"
            if problem:
                file.refuse("bad span", record, problem)
                continue
            if _cuts_a_word(span, text):
                file.note("split word", record.line, f'words are split at the edges of "{covered[:80]}"')
            record.spans.append(span)
    return counting
