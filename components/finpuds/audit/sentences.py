"""The audited sentences, each with its place in the user's files."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from spacy.tokens import Doc

from finpuds import formats
from finpuds.audit.findings import Mention, Sentence
from finpuds.crossval.units import Units
from finpuds.tasks import Task

ToMentions = Callable[[Task, np.ndarray, int], tuple[Mention, ...]]  # from a unit's labels and its length


def file_names(files: dict[Path, list[Doc]]) -> dict[Path, str]:
    """A DocBin that was converted from one file goes by that file's name, since the lines are that file's."""
    origins = {path: {formats.source(doc).file for doc in docs} for path, docs in files.items()}
    uses = Counter(name for names in origins.values() for name in names)
    return {
        path: name if len(names) == 1 and uses[name := min(names)] == 1 else str(path)
        for path, names in origins.items()
    }


def describe(units: Units, to_mentions: ToMentions) -> list[Sentence]:
    names = file_names(units.data.files)
    places = {
        id(doc): (names[path], i) for path, docs in units.data.files.items() for i, doc in enumerate(docs)
    }
    units_own = zip(units.words, units.row_texts, units.per_unit(units.given), strict=True)
    sentences = []
    for doc in units.docs:
        text, offsets, source = doc.text, doc.to_array("IDX").tolist() or [0], formats.source(doc)
        for start, end in units.task.unit_bounds(doc):
            words, rows, labels = next(units_own)
            first, last = offsets[start], offsets[start + len(rows) - 1] + len(rows[-1])
            sentences.append(
                Sentence(
                    *places[id(doc)],
                    offset=first,
                    line=formats.line_of(doc, start),
                    text=text[first:last],
                    words=words,
                    starts=tuple(offset - first for offset in offsets[start:end]),
                    given=to_mentions(units.task, labels, len(words)),
                    row=source.row,
                    annotator=source.annotator,
                    columns=source.columns,
                )
            )
    return sentences
