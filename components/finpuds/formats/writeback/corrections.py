"""What corrections make of one record's labels, whatever its layout."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from finpuds.formats.inventory import Inventory
from finpuds.formats.labels import add_up_to_one, score_of
from finpuds.formats.records import Correction, GivenSpan, Record, TaggedSentence
from finpuds.tasks import schemes
from finpuds.tasks.schemes import Entity, split_tag

Range = tuple[int, int]


def _overlapped(spans: Sequence[Entity], ranges: Sequence[Range]) -> set[Entity]:
    """Return those of the sorted, disjoint `spans` that share anything with a range."""
    starts, ends = [span[0] for span in spans], [span[1] for span in spans]
    return {
        span for start, end in ranges for span in spans[bisect_right(ends, start) : bisect_left(starts, end)]
    }


@dataclass(frozen=True)
class Relabelling:
    record: Record
    corrections: list[Correction]
    inventory: Inventory

    @property
    def column(self) -> str:
        """The column that the new labels belong in."""
        return (self.record if self.record.is_labelled() else self.inventory.example).label_column or "label"

    def error(self, message: str) -> Exception:
        return self.inventory.file.error(message, self.record)

    def spelled(self, label: str) -> Any:
        """Return a label as the file most often writes it."""
        return self.inventory.spellings.written.get(label, label)

    def categories(self) -> set[str]:
        choices = {
            frozenset(map(self.inventory.spellings.name, c.categories or ())) for c in self.corrections
        }
        if len(choices) > 1:
            raise self.error("two corrections give this text different labels; keep one of them")
        return set(choices.pop())

    def scores(self, old: Mapping[str, Any]) -> dict[str, Any]:
        """Return `old` with the new categories. Where several are allowed, scores that agree with them stay."""
        wanted, name = self.categories(), self.inventory.spellings.name
        kind = next((type(x) for x in old.values() if isinstance(x, int | float)), float)
        new = {**old, **dict.fromkeys(sorted(wanted.difference(map(name, old))))}
        is_distribution = not self.inventory.multilabel and add_up_to_one(
            score_of(x) or 0 for x in old.values()
        )
        for key, score in new.items():
            agrees = (name(key) in wanted) == ((score_of(score) or 0) >= 0.5)
            if not agrees or (score and is_distribution):
                new[key] = kind(name(key) in wanted)
        return new

    def _asked(self, length: int) -> tuple[list[Range], list[Entity]]:
        """Return the ranges to clear and the spans to put there, in characters."""
        name = self.inventory.spellings.name
        spans = [(start, end, name(label)) for c in self.corrections for start, end, label in c.spans]
        ranges = [(c.start, c.end) for c in self.corrections] + [span[:2] for span in spans]
        for start, end in ranges:
            if not 0 <= start < end <= length:
                raise self.error(
                    f"the correction at {start}:{end} is outside the text; was it made for other data?"
                )
        for *_, label in spans:
            if not label.strip() or not label.isprintable() or label == "O":
                raise self.error(f"{label!r} cannot be the type of an entity")
        return ranges, spans

    def _replaced(
        self, old: Sequence[Entity], ranges: Sequence[Range], new: Sequence[Entity]
    ) -> list[Entity]:
        spans = sorted(set(old) - _overlapped(old, ranges) | set(new))
        if any(second[0] < first[1] for first, second in pairwise(spans)):
            raise self.error("two corrections give the same words different entities; keep one of them")
        return spans

    def spans(self) -> list[GivenSpan]:
        """Return all of a text's new spans. One that has the place of an old one has that one's `item`."""
        name, old = self.inventory.spellings.name, self.record.spans or []
        new = self._replaced(
            [(x.start, x.end, name(x.label)) for x in old], *self._asked(len(self.record.text))
        )
        items = {span[:2]: span.item for span in old}
        return [GivenSpan(*span, item=items.get(span[:2])) for span in new]

    def tags(self) -> Iterator[tuple[TaggedSentence, int, str]]:
        """Yield each word that gets another tag, as its sentence, its index there and the tag."""
        sentences, words = self.record.sentences, self.record.words()
        starts = [
            0,
            *accumulate(len(word) + space for word, space in zip(words, self.record.spaces(), strict=True)),
        ]
        ends = [start + len(word) for start, word in zip(starts, words, strict=False)]
        firsts = [0, *accumulate(len(sentence.words) for sentence in sentences)]
        ranges, spans = self._asked(starts[-1])
        edits: dict[int, tuple[list[Range], list[Entity]]] = {}
        for start, end in ranges:
            first, last = bisect_right(ends, start), bisect_left(starts, end)
            for i in range(bisect_right(firsts, first) - 1, bisect_left(firsts, last)):
                own = max(first - firsts[i], 0), min(last, firsts[i + 1]) - firsts[i]
                edits.setdefault(i, ([], []))[0].append(own)
        for start, end, label in spans:
            first, last = bisect_right(ends, start), bisect_left(starts, end)
            i = bisect_right(firsts, first) - 1
            if first >= last or starts[first] != start or ends[last - 1] != end or last > firsts[i + 1]:
                raise self.error(f"the new {label} at {start}:{end} is not whole words of one sentence")
            edits[i][1].append((first - firsts[i], last - firsts[i], label))
        for i, edit in edits.items():
            pairs = enumerate(zip(sentences[i].all_tags(), self._retagged(sentences[i], *edit), strict=True))
            yield from ((sentences[i], word, new) for word, (old, new) in pairs if new and new != old)

    def own_tags(self) -> Iterator[tuple[TaggedSentence, int, str]]:
        """As `tags`, in the file's own spelling."""
        for sentence, word, tag in self.tags():
            if (own := self.inventory.tag_style.own(tag)) is None:
                raise self.error(f"the tag {tag} has no number; add it to --tag-names")
            yield sentence, word, own

    def _retagged(self, sentence: TaggedSentence, ranges: list[Range], new: list[Entity]) -> list[str | None]:
        given, old, scheme = sentence.all_tags(), sentence.entities, self.inventory.scheme
        entities = self._replaced(old, ranges, new)
        cleared = [*ranges, *(entity[:2] for entity in _overlapped(old, ranges))]
        touched = {i for start, end in cleared for i in range(start, end)}
        valid = schemes.encode(entities, [tag and "O" for tag in given], scheme)
        result = [
            valid[i] if i in touched and split_tag(valid[i]) != split_tag(x) else x
            for i, x in enumerate(given)
        ]
        # An entity just after a change may need another first tag to stay valid, or to stay apart from it.
        stays_invalid = set(schemes.invalid(old, given, scheme)) & set(schemes.decode(result))
        for start, *_ in set(old) & set(entities) - stays_invalid:
            if start - 1 in touched and split_tag(valid[start])[0] != split_tag(given[start])[0]:
                result[start] = valid[start]
        if [entity[:2] for entity in schemes.decode(result)] != [entity[:2] for entity in entities]:
            raise self.error("tags without B- and I- cannot keep two neighbouring entities of one type apart")
        return result
