"""What a detector is given, and what it returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from finpuds.audit.findings import Issue, Sentence
from finpuds.crossval.units import Units


@dataclass(frozen=True)
class Labelling:
    """The audited labels, with what reviewers have decided so far. The arrays are as `units.given`."""

    units: Units
    sentences: Sequence[Sentence]
    best: np.ndarray  # with the reviewers' labels in place; what models learn from
    shown: np.ndarray  # with the labels that the reviewers were shown
    decided: np.ndarray  # whether each row has been decided


@dataclass(frozen=True)
class Ranking:
    scores: np.ndarray  # per unit, 0 to 1; higher is more suspicious
    issues: list[Issue]  # in no order, and with no lines yet
    belief: np.ndarray  # (rows, task.columns), from all evidence but the row's own label
    rare: Mapping[str, int]
    weights: Mapping[str, float] = field(default_factory=dict)  # each view's share in `belief`
