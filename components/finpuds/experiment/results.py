"""What a comparison found. `comparison.json` is these dataclasses, field for field."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from finpuds.experiment.statistics import Difference, Measure

BASELINE = "baseline"
CLEAN = "clean"
MEASURES = {"macro_f1": "macro-F1", "entity_f1": "entity F1", "accuracy": "accuracy"}
TRAINED_ON = {True: "yes", False: "no", None: "unknown"}


@dataclass(frozen=True)
class TestSet:
    description: str
    measure: Measure
    size: int


@dataclass(frozen=True)
class Outcome:
    """One variant on one test set. `score` is the mean of `by_seed`."""

    score: float
    by_seed: list[float]
    per_class: dict[str, dict[str, float]]
    difference: Difference | None = None  # None for the baseline
    trained_on: bool | None = False  # whether it trained on this kind of noise; None if we cannot know
    won_back: float | None = None  # the share of the baseline's loss to this noise


@dataclass(frozen=True)
class VariantResult:
    dev: float
    tests: dict[str, Outcome]
    settings: dict[str, bool] = field(default_factory=dict)  # where its policy departs from the config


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
    unit: str  # what the sizes count: "texts" or "sentences"
    train_size: int
    dev_size: int
    left_out: dict[str, int]  # by file, what was not used since the test set has it
    seeds: list[int]
    steps: int
    tests: dict[str, TestSet]
    variants: dict[str, VariantResult]  # the baseline first
    best_on_dev: str
    curve: list[CurvePoint] = field(default_factory=list)
    search: Search | None = None

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({"format": 1, **asdict(self)}, indent=1, ensure_ascii=False), "utf-8")

    @property
    def method(self) -> str:
        return (
            f"{self.train_size:,} training, {self.dev_size:,} dev and {self.tests[CLEAN].size:,} test "
            f"{self.unit}. Seeds: {len(self.seeds)}. Updates for each model: {self.steps or 'no limit'}."
        )

    @property
    def notes(self) -> list[str]:
        """What the tables don't say."""
        notes = [
            f"{path}: left out {self.unit} that are in the test set too: {count:,}."
            for path, count in self.left_out.items()
        ]
        for name, own in self.variants.items():
            if changed := ", ".join(f"{key} = {json.dumps(value)}" for key, value in own.settings.items()):
                notes.append(
                    f"{name} differs from the baseline in its copies, and in its settings: {changed}."
                )
        if len(self.seeds) < 2:
            notes.append("One seed gives no interval and no verdict; use at least two.")
        if self.search is not None:
            tried = f"Policies tried by the search: {self.search.trials}."
            if self.search.recommended:
                notes.append(f"{tried} The best beats the baseline on dev, and is written to policy.cfg.")
            else:
                notes.append(f"{tried} None clearly beats the baseline on dev, so none is recommended.")
        return notes


def points(score: float, sign: str = "") -> str:
    return f"{100 * score:{sign}z.1f}"


def cells(outcome: Outcome) -> list[str]:
    """Return the score, difference, interval and verdict as a table shows them, in points out of 100."""
    if (found := outcome.difference) is None:
        return [points(outcome.score), "", "", ""]
    interval = f"{points(found.low, '+')} to {points(found.high, '+')}"
    return [points(outcome.score), points(found.mean, "+"), interval, found.verdict]
