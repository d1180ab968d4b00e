"""What a comparison found. `comparison.json` is these dataclasses, field for field."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from finpuds.experiment.statistics import Difference

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT = 2
BASELINE = "baseline"
CLEAN = "clean"

DevSource = Literal["training file", "dev file", "test file"]


@dataclass(frozen=True)
class TestSet:
    title: str  # completes "helps with": "typos"
    description: str
    measure: str
    size: int


@dataclass(frozen=True)
class Outcome:
    """One variant on one test set. `score` is the mean of `by_seed`."""

    score: float
    by_seed: list[float]
    per_class: dict[str, dict[str, float]]
    difference: Difference | None = None  # None for the baseline
    trained_on: bool | None = False  # whether it trained on this kind of noise; None if we cannot know
    won_back: float | None = None  # the share of the baseline's loss to this noise, if the variant helps


@dataclass(frozen=True)
class VariantResult:
    title: str  # what it does, as the subject of a sentence: "adding more.csv"
    description: str
    dev: float | None  # None if the dev data cannot judge it
    tests: dict[str, Outcome]


@dataclass(frozen=True)
class CurvePoint:
    """Each variant on the clean test set, when trained on `size` of the training texts."""

    size: int
    variants: dict[str, Outcome]


@dataclass(frozen=True)
class Search:
    """`levels` are the best trial's, and `on_dev` is how that policy did with the comparison's own seeds."""

    trials: int
    levels: dict[str, float]
    on_dev: Difference | None = None  # None if no trial beat the baseline
    recommended: bool = False


@dataclass(frozen=True)
class Comparison:
    """Scores are fractions. `variants["baseline"].tests["clean"]` is the baseline on the test set as it is."""

    name: str  # of the training file
    unit: str  # what the sizes count: "texts" or "sentences"
    train_size: int
    dev_size: int
    dev_source: DevSource
    left_out: dict[str, int]  # by file, what was not used since the test set has it, or nearly so
    left_out_for_dev: dict[str, int]
    seeds: list[int]
    steps: int  # the most updates that a model gets; 0 for no limit
    tests: dict[str, TestSet]
    variants: dict[str, VariantResult]  # the baseline first
    best_on_dev: str  # of those that the dev data can judge
    curve: list[CurvePoint] = field(default_factory=list)
    search: Search | None = None

    @property
    def conclusion(self) -> str:
        """What helped on the test set, in a sentence."""
        from finpuds.experiment.wording import conclusion

        return conclusion(self)

    def write(self, path: Path) -> None:
        record = {"format": FORMAT, "conclusion": self.conclusion, **asdict(self)}
        path.write_text(json.dumps(record, indent=1, ensure_ascii=False), "utf-8", errors="replace")

    def to_frame(self) -> "DataFrame":
        """Return a row for each variant on each test set, and for each smaller size of a learning curve."""
        import pandas as pd

        whole = [
            (name, test, self.train_size, own.tests[test])
            for test in self.tests
            for name, own in self.variants.items()
        ]
        smaller = [(name, CLEAN, p.size, own) for p in self.curve[:-1] for name, own in p.variants.items()]
        rows = []
        for name, test, size, outcome in whole + smaller:
            found = asdict(outcome.difference) if outcome.difference else {}
            rows.append(
                {"variant": name, "test": test, "train_size": size, "measure": self.tests[test].measure}
                | {"score": outcome.score, "difference": found.get("mean")}
                | {key: found.get(key) for key in ("low", "high", "verdict")}
                | {"trained_on": outcome.trained_on, "won_back": outcome.won_back}
            )
        return pd.DataFrame(rows)

    def _repr_html_(self) -> str:
        from finpuds.experiment.wording import notebook_html

        return notebook_html(self)
