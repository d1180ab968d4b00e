"""Which fold scores each sentence or text."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from finpuds import formats
from finpuds.crossval.units import Units
from finpuds.errors import FinpudsError, input_error
from finpuds.training.splits import assign_folds

DOCUMENT = "document"


@dataclass(frozen=True)
class Folds:
    """`fold` is each unit's fold, and `alike` its group of near-duplicates."""

    fold: np.ndarray
    alike: np.ndarray

    @property
    def count(self) -> int:
        return int(self.fold.max()) + 1

    def hidden(self, fold: int) -> np.ndarray:
        """Return the units whose labels this fold's model may not see: its own, and their near-duplicates."""
        return np.isin(self.alike, self.alike[self.fold == fold])


def make_folds(units: Units, count: int = 5, seed: int = 0, group_by: str | None = None) -> Folds:
    """Make seeded, stratified folds: by unit, or else by "document" or by a column."""
    if count < 2:
        raise FinpudsError(f"--folds is {count}; it takes at least 2")
    alike = units.near_duplicates
    groups = None if group_by is None else _groups(units, group_by)
    fold = assign_folds(alike.tolist(), count, seed, strata=_strata(units), groups=groups)
    if (filled := len(np.unique(fold))) < count:
        what = f'groups by "{group_by}"' if group_by else "different labelled sentences or texts"
        advice = f"pass --folds {filled}" if filled > 1 else "add more data"
        raise FinpudsError(f"{count} folds need as many {what}, and there are {filled}; {advice}")
    return Folds(fold, alike)


def _strata(units: Units) -> list[str]:
    """Return the rarest label of each unit's Doc."""
    labels = {id(doc): units.task.labels_in(doc) for doc in units.docs}
    counts = Counter(label for own in labels.values() for label in own)
    rarest = {key: min(own, key=counts.__getitem__, default="") for key, own in labels.items()}
    return [rarest[id(doc)] for doc, _, _ in units]


def _groups(units: Units, name: str) -> list[Hashable]:
    groups: list[Hashable] = []
    for doc, _, _ in units:
        source = formats.source(doc)
        cells = {formats.label_key(key): value for key, value in source.columns.items()}
        if formats.label_key(name) in cells:
            value = str(cells[formats.label_key(name)] or "").strip()
            groups.append(value or id(doc))
        elif name == DOCUMENT:
            groups.append(id(doc))
        else:
            message = f'there is no column "{name}" to group by; give one of: {", ".join([DOCUMENT, *cells])}'
            raise input_error(source.file, source.line, message)
    return groups
