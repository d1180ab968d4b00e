"""The audited sentences, each with its place in the user's files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from spacy.tokens import Doc

from finpuds import formats
from finpuds.audit.findings import Mention, Sentence
from finpuds.crossval.units import Units
from finpuds.tasks.tags import spans_in


def mentions_in(tags: np.ndarray, labels: Sequence[str]) -> tuple[Mention, ...]:
    if tags.max() <= 0:
        return ()
    return tuple(Mention(start, end, labels[kind]) for start, end, kind in spans_in(tags))


def file_names(files: dict[Path, list[Doc]]) -> dict[Path, str]:
    """A DocBin that was converted from one file goes by that file's name, since the lines are that file's."""
    origins = {path: {formats.source(doc).file for doc in docs} for path, docs in files.items()}
    uses = Counter(name for names in origins.values() for name in names)
    return {
        path: name if len(names) == 1 and uses[name := min(names)] == 1 else str(path)
        for path, names in origins.items()
    }


def describe(units: Units) -> list[Sentence]:
    names, labels = file_names(units.data.files), units.data.task.labels
    places = {
        id(doc): (names[path], i) for path, docs in units.data.files.items() for i, doc in enumerate(docs)
    }
    given = iter(units.per_unit(units.given))
    words = iter(units.words)
    sentences = []
    for doc in units.docs:
        text, offsets = doc.text, doc.to_array("IDX").tolist()
        for start, end in units.bounds_in(doc):
            own, rows = next(words), next(given)
            if units.has_entities:
                first, last = offsets[start], offsets[end - 1] + len(own[-1])
                mentions = mentions_in(rows, labels)
            else:
                first, last = 0, len(text)
                mentions = tuple(Mention(0, end, labels[i]) for i in np.flatnonzero(rows[0]))
            starts = tuple(offset - first for offset in offsets[start:end])
            line = formats.line_of(doc, start)
            sentences.append(Sentence(*places[id(doc)], first, line, text[first:last], own, starts, mentions))
    return sentences
