"""The page of a comparison. Its plots are SVG, with positions given as percentages of the plot."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from finpuds.experiment import wording
from finpuds.experiment.results import BASELINE, CLEAN, Comparison, Outcome
from finpuds.report.page import write_page

MARGIN = 4.0  # per cent of a plot's side, which keeps marks and labels inside it


@dataclass(frozen=True)
class Axis:
    """Round ticks, in points out of 100, that span some scores."""

    ticks: list[float]

    @classmethod
    def around(cls, scores: Iterable[float]) -> "Axis":
        values = [100 * score for score in scores]
        low, high = min(values), max(values)
        step = next(step for step in (0.5, 1, 2, 5, 10, 20, 50) if high - low <= 5 * step)
        first = math.floor(low / step)
        return cls([step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)])

    def at(self, score: float) -> float:
        share = (100 * score - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(MARGIN + share * (100 - 2 * MARGIN), 2)


def write_comparison_page(result: Comparison, path: Path) -> None:
    on_each = {
        test: {name: own.tests[test] for name, own in result.variants.items()} for test in result.tests
    }
    clean = on_each.pop(CLEAN)
    sizes = [math.log(point.size) for point in result.curve]
    scores = [score for point in result.curve for own in point.variants.values() for score in own.by_seed]
    write_page(
        "comparison.html",
        path,
        result=result,
        words=wording,
        clean=clean,
        stressed=on_each,
        curve_axis=Axis.around(scores) if scores else None,
        curve_x=[round(10 + 84 * (size - sizes[0]) / (sizes[-1] - sizes[0] or 1), 2) for size in sizes],
        axis_for=_axis_for,
        seed_changes=_seed_changes,
    )


def _axis_for(groups: Iterable[Mapping[str, Outcome]]) -> Axis:
    """Span zero, each seed's change, and the intervals that are drawn."""
    values = [0.0]
    for outcomes in groups:
        for outcome in outcomes.values():
            values += _seed_changes(outcome, outcomes[BASELINE])
            if (found := outcome.difference) and wording.has_interval(found):
                values += [found.low, found.high]
    return Axis.around(values)


def _seed_changes(outcome: Outcome, baseline: Outcome) -> list[float]:
    return [own - plain for own, plain in zip(outcome.by_seed, baseline.by_seed, strict=True)]
