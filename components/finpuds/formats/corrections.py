"""What corrections make of one record's labels, whatever its format."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from pathlib import Path

from finpuds.errors import FinpudsError, input_error
from finpuds.formats.records import Correction, Record, Sentence, Span
from finpuds.formats.survey import Survey
from finpuds.tasks import schemes

Range = tuple[int, int]


@contextmanager
def blaming(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except FinpudsError as error:
        raise input_error(path, line, str(error)) from None


def corrected_categories(corrections: list[Correction], survey: Survey) -> set[str]:
    choices = {frozenset(map(survey.spellings.name, c.categories or ())) for c in corrections}
    if len(choices) > 1:
        raise FinpudsError("two corrections give this text different labels; keep one of them")
    return set(choices.pop())


def _overlapped(spans: Sequence[Span], ranges: Sequence[Range]) -> set[Span]:
    """Return those of the sorted, disjoint `spans` that share anything with a range."""
    starts, ends = [span[0] for span in spans], [span[1] for span in spans]
    return {
        span for start, end in ranges for span in spans[bisect_right(ends, start) : bisect_left(starts, end)]
    }


def _replaced(old: Sequence[Span], ranges: Sequence[Range], new: Sequence[Span]) -> list[Span]:
    spans = sorted(set(old) - _overlapped(old, ranges) | set(new))
    if any(second[0] < first[1] for first, second in pairwise(spans)):
        raise FinpudsError("two corrections give the same words different entities; keep one of them")
    return spans


def _asked(
    corrections: Sequence[Correction], length: int, name: Callable[[str], str]
) -> tuple[list[Range], list[Span]]:
    """Return the ranges to clear and the spans to put there, in characters."""
    spans = [
        (start, end, name(label)) for correction in corrections for start, end, label in correction.spans
    ]
    ranges = [(correction.start, correction.end) for correction in corrections] + [span[:2] for span in spans]
    for start, end in ranges:
        if not 0 <= start < end <= length:
            raise FinpudsError(
                f"the correction at {start}:{end} is outside the text; was it made for other data?"
            )
    for _, _, label in spans:
        if not label.strip() or not label.isprintable() or label == "O":
            raise FinpudsError(f"{label!r} cannot be the type of an entity")
    return ranges, spans


def corrected_spans(record: Record, corrections: Sequence[Correction], survey: Survey) -> list[Span]:
    return _replaced(record.spans or [], *_asked(corrections, len(record.text), survey.spellings.name))


def corrected_tags(
    record: Record, corrections: Sequence[Correction], survey: Survey
) -> list[tuple[Sentence, list[str | None]]]:
    """Return the sentences that corrections touch, each with all its new tags."""
    words = record.words()
    starts = [0, *accumulate(len(word) + space for word, space in zip(words, record.spaces(), strict=True))]
    ends = [start + len(word) for start, word in zip(starts, words, strict=False)]
    firsts = [0, *accumulate(len(sentence.words) for sentence in record.sentences)]
    ranges, spans = _asked(corrections, starts[-1], survey.spellings.name)
    edits: dict[int, tuple[list[Range], list[Span]]] = {}
    for start, end in ranges:
        first, last = bisect_right(ends, start), bisect_left(starts, end)
        for i in range(bisect_right(firsts, first) - 1, bisect_left(firsts, last)):
            edits.setdefault(i, ([], []))[0].append(
                (max(first - firsts[i], 0), min(last, firsts[i + 1]) - firsts[i])
            )
    for start, end, label in spans:
        first, last = bisect_right(ends, start), bisect_left(starts, end)
        i = bisect_right(firsts, first) - 1
        if first >= last or starts[first] != start or ends[last - 1] != end or last > firsts[i + 1]:
            raise FinpudsError(f"the new {label} at {start}:{end} is not whole words of one sentence")
        edits[i][1].append((first - firsts[i], last - firsts[i], label))
    return [
        (record.sentences[i], _retagged(record.sentences[i], *edit, survey.scheme))
        for i, edit in edits.items()
    ]


def _retagged(
    sentence: Sentence, ranges: list[Range], new: list[Span], scheme: schemes.Scheme
) -> list[str | None]:
    given = sentence.all_tags()
    old = schemes.decode(given)
    entities = _replaced(old, ranges, new)
    cleared = [*ranges, *(entity[:2] for entity in _overlapped(old, ranges))]
    touched = {i for start, end in cleared for i in range(start, end)}
    valid = schemes.encode(entities, ["O"] * len(given), scheme)
    result = [
        valid[i] if i in touched and schemes.split_tag(valid[i]) != schemes.split_tag(tag) else tag
        for i, tag in enumerate(given)
    ]
    # An entity just after a change may need another first tag to stay valid, or to stay apart from it.
    was_invalid, read = set(schemes.invalid(old, given, scheme)), set(schemes.decode(result))
    for entity in set(old) & set(entities):
        start = entity[0]
        if (
            start - 1 in touched
            and start not in touched
            and (entity not in was_invalid or entity not in read)
        ):
            prefix = schemes.split_tag(valid[start])[0]
            if prefix != schemes.split_tag(given[start])[0]:
                result[start] = valid[start]
    if [entity[:2] for entity in schemes.decode(result)] != [entity[:2] for entity in entities]:
        raise FinpudsError("tags without B- and I- cannot keep two neighbouring entities of one type apart")
    return result
