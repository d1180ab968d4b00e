"""What the checks look at: each text or, for entities, each sentence, with the place that it came from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from spacy.tokens import Doc

from finpuds import formats
from finpuds.checks.findings import Occurrence
from finpuds.tasks import Task

EXCERPT = 80  # characters


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    doc: Doc  # of this passage alone, with its labels
    text: str
    file: str
    line: int
    in_context: bool  # whether it is part of a longer document
    annotator: str

    @property
    def excerpt(self) -> str:
        words = " ".join(self.text[: 4 * EXCERPT].split())
        return words if len(words) <= EXCERPT else f"{words[:EXCERPT]}..."

    def place(self, detail: str = "") -> Occurrence:
        return Occurrence(self.file, self.line, self.excerpt, detail)

    def place_like(self, earlier: "Passage") -> Occurrence:
        """Return this passage's place, with that of the one that it repeats."""
        if self.text == earlier.text:
            return self.place(f"same as {earlier.seen_from(self)}")
        return self.place(f'like {earlier.seen_from(self)}: "{earlier.excerpt}"')

    def seen_from(self, other: "Passage") -> str:
        """Say where this passage is, to someone who is looking at the other."""
        return f"line {self.line}" if self.file == other.file else f"{self.file}, line {self.line}"


def passages(task: Task, docs: Iterable[Doc], file: str) -> Iterator[Passage]:
    """Yield a passage for each of the task's units."""
    for number, doc in enumerate(docs, 1):
        bounds, annotator = task.unit_bounds(doc), formats.source(doc).annotator
        for (start, _), piece in zip(
            bounds, task.pieces(doc, 1), strict=False
        ):  # an empty Doc has no sentence
            yield Passage(
                piece, piece.text, file, formats.line_of(doc, start) or number, len(bounds) > 1, annotator
            )
