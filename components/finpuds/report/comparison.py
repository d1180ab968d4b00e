"""The page of a comparison. Its plots are SVG, with positions given as percentages of the plot."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from finpuds.experiment.results import CLEAN, MEASURES, TRAINED_ON, Comparison, Outcome, cells, points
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


def write_comparison_page(result: Comparison, name: str, path: Path) -> None:
    """`name` is the training file's."""
    baseline, *others = result.variants.values()
    stress_tests = [test for test in result.tests if test != CLEAN]

    def axis_for(tests: list[str]) -> Axis:
        spans = [x for v in others for test in tests for x in _extent(v.tests[test], baseline.tests[test])]
        return Axis.around([0, *spans])

    sizes = [math.log(point.size) for point in result.curve]
    write_page(
        "comparison.html",
        path,
        result=result,
        name=name,
        baseline=baseline,
        stress_tests=stress_tests,
        clean_axis=axis_for([CLEAN]),
        stress_axis=axis_for(stress_tests),
        curve_axis=sizes
        and Axis.around(s for p in result.curve for o in p.variants.values() for s in o.by_seed),
        curve_x=[round(10 + 84 * (size - sizes[0]) / (sizes[-1] - sizes[0] or 1), 2) for size in sizes],
        seed_differences=_seed_differences,
        measures=MEASURES,
        trained_on=TRAINED_ON,
        cells=cells,
        points=points,
    )


def _seed_differences(outcome: Outcome, baseline: Outcome) -> list[float]:
    return [own - plain for own, plain in zip(outcome.by_seed, baseline.by_seed, strict=True)]


def _extent(outcome: Outcome, baseline: Outcome) -> list[float]:
    assert outcome.difference is not None
    return [outcome.difference.low, outcome.difference.high, *_seed_differences(outcome, baseline)]
