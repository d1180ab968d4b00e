"""How each task's labels are put as spans of characters, which is all that the rest of a review knows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import Literal

from spacy.tokens import Doc

from finpuds import formats
from finpuds.audit.decisions.fingerprint import LabelSpan, Spans, category, overlapping
from finpuds.audit.findings import Mention, Sentence
from finpuds.tasks import Categories, Entities

ModeName = Literal["entities", "single", "multi"]
Range = tuple[int, int]


class Mode:
    """Labels on whole texts, of which each text has one."""

    name: ModeName = "single"
    unit = Categories.unit
    no_label: str | None = None  # what a table calls the lack of a label, where that is allowed
    context = 0  # how many sentences on each side help in judging one

    def characters(self, sentence: Sentence, start: int, end: int) -> Range:
        """Return the range that stands for the words `start:end`."""
        return category("")[:2]

    def words(self, sentence: Sentence, start: int, end: int) -> Range:
        """Return the words that a range touches."""
        return 0, len(sentence.words)

    def choices(self, sentence: Sentence) -> list[Range]:
        """Return the smallest parts of the sentence that can be given a label of their own."""
        return []

    def mention(self, text: str, start: int, end: int) -> str:
        """Return the words in a range, unless the range stands for the whole text."""
        return ""

    def sentences(self, doc: Doc) -> Iterator[tuple[int, str, Spans]]:
        """Yield where each sentence starts in the Doc's text, its own text, and its labels."""
        if doc.cats:
            labels = Categories(multilabel=self.name == "multi").labels_in(doc)
            yield 0, doc.text, tuple(sorted(map(category, labels)))

    def correction(self, document: int, offset: int, place: Range, labels: Spans) -> formats.Correction:
        return formats.Correction(document, 0, 0, categories=tuple(span.label for span in labels))

    def spans(self, sentence: Sentence, mentions: Iterable[Mention]) -> Spans:
        return tuple(sorted(LabelSpan(*self.characters(sentence, m.start, m.end), m.label) for m in mentions))

    def mentions(self, sentence: Sentence, spans: Spans) -> tuple[Mention, ...]:
        return tuple(Mention(*self.words(sentence, start, end), label) for start, end, label in spans)


class MultilabelMode(Mode):
    name = "multi"
    no_label = "none"


class EntityMode(Mode):
    name = "entities"
    unit = Entities.unit
    no_label = "O"
    context = 3

    def characters(self, sentence: Sentence, start: int, end: int) -> Range:
        return sentence.starts[start], sentence.starts[end - 1] + len(sentence.words[end - 1])

    def words(self, sentence: Sentence, start: int, end: int) -> Range:
        return max(bisect_right(sentence.starts, start) - 1, 0), bisect_left(sentence.starts, end)

    def choices(self, sentence: Sentence) -> list[Range]:
        pairs = zip(sentence.starts, sentence.words, strict=True)
        return [(start, start + len(word)) for start, word in pairs if not word.isspace()]

    def mention(self, text: str, start: int, end: int) -> str:
        return text[start:end]

    def sentences(self, doc: Doc) -> Iterator[tuple[int, str, Spans]]:
        text = doc.text
        spans = tuple(LabelSpan(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents)
        for start, end in Entities().unit_bounds(doc):
            first, last = doc[start].idx, doc[end - 1].idx + len(doc[end - 1])
            yield first, text[first:last], _shifted(overlapping(spans, first, last), -first)

    def correction(self, document: int, offset: int, place: Range, labels: Spans) -> formats.Correction:
        return formats.Correction(document, offset + place[0], offset + place[1], _shifted(labels, offset))


MODES: dict[str, Mode] = {mode.name: mode for mode in (Mode(), MultilabelMode(), EntityMode())}


def mode_of(task: str, multilabel: bool) -> Mode:
    return MODES.get(task) or MODES["multi" if multilabel else "single"]


def _shifted(spans: Spans, by: int) -> Spans:
    return tuple(LabelSpan(start + by, end + by, label) for start, end, label in spans)
