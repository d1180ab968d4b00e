"""Which fold scores each sentence or text."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from finpuds import formats
from finpuds.checks.duplicates import text_key
from finpuds.crossval.units import Units
from finpuds.errors import FinpudsError, input_error
from finpuds.training.splits import assign_folds

DOCUMENT = "document"


@dataclass(frozen=True)
class Folds:
    """`fold` is each unit's fold, and `twin` the first unit with an equal text."""

    fold: np.ndarray
    twin: np.ndarray

    @property
    def count(self) -> int:
        return int(self.fold.max()) + 1

    def hidden(self, fold: int) -> np.ndarray:
        """Return the units whose labels this fold's model may not see: its own, and all equal to them."""
        return np.isin(self.twin, self.twin[self.fold == fold])


def find_twins(units: Units) -> np.ndarray:
    first: dict[str, int] = {}
    return np.array([first.setdefault(text_key("".join(words)), i) for i, words in enumerate(units.words)])


def make_folds(units: Units, count: int = 5, seed: int = 0, group_by: str | None = None) -> Folds:
    """Make seeded folds, by sentence or else by "document" or by a column. Categories are stratified."""
    if count < 2:
        raise FinpudsError(f"--folds is {count}; it takes at least 2")
    twin = find_twins(units)
    groups = None if group_by is None else _groups(units, group_by)
    strata = None if units.has_entities else [row.tobytes() for row in units.given]
    fold = assign_folds(twin.tolist(), count, seed, strata=strata, groups=groups)
    if (filled := len(np.unique(fold))) < count:
        what = f'groups by "{group_by}"' if group_by else "different labelled sentences or texts"
        advice = f"pass --folds {filled}" if filled > 1 else "add more data"
        raise FinpudsError(f"{count} folds need as many {what}, and there are {filled}; {advice}")
    return Folds(fold, twin)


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
