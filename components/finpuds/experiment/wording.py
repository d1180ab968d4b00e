"""A comparison in plain words, for the page, the terminal and notebooks alike. Scores are points out of 100."""

import html
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finpuds.experiment.results import BASELINE, CLEAN, Comparison, Outcome
from finpuds.experiment.statistics import Difference

MEASURES = {"macro_f1": "macro-F1", "entity_f1": "entity F1", "accuracy": "accuracy"}
WIDEST = 0.4  # an interval that includes zero and is wider than this says nothing

TOO_FEW = {"seeds": "too few seeds", "test data": "too little test data"}
TRAINED_ON = {True: "trained on such text", False: "not trained on such text", None: ""}
DEV_SOURCES = {
    "training file": "set aside from the training file",
    "dev file": "from the dev file",
    "test file": "set aside from the test file, and not among the test {unit}",
}
INTERVALS = (
    "The 95% interval is where the change would lie with other seeds and other test data; those of one table hold "
    "together. A variant helps or "
    "hurts only if its whole interval is on one side of zero. “Can't tell” does not mean that there is no effect."
)


class Cells(NamedTuple):
    """An outcome as a table shows it. The baseline has only a score."""

    verdict: str
    score: str
    change: str
    interval: str


def points(score: float, sign: str = "") -> str:
    return f"{100 * score:{sign}z.1f}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def has_interval(found: Difference) -> bool:
    return found.verdict != "can't tell" or found.high - found.low <= WIDEST


def cells(outcome: Outcome) -> Cells:
    if (found := outcome.difference) is None:
        return Cells("", points(outcome.score), "", "")
    interval = f"{points(found.low, '+')} to {points(found.high, '+')}"
    shown = interval if has_interval(found) else TOO_FEW[found.needs_more]
    return Cells(found.verdict, points(outcome.score), points(found.mean, "+"), shown)


def remark(outcome: Outcome) -> str:
    """Return what else to know of a variant in a stress test."""
    if outcome.difference is None:
        return ""
    said = [TRAINED_ON[outcome.trained_on]]
    if (share := outcome.won_back) is not None:
        said.insert(0, f"wins back {'all' if share >= 1 else format(share, '.0%')} of the baseline's loss")
    return "; ".join(filter(None, said))


def conclusion(result: Comparison) -> str:
    """Say in a sentence what helps on the test set as it is."""
    measure, before = MEASURES[result.tests[CLEAN].measure], _clean(result, BASELINE).score
    clear = [
        f"{result.variants[name].title} {found.verdict} ({measure} {'rises' if found.mean > 0 else 'falls'} "
        f"from {points(before)} to {points(_clean(result, name).score)})"
        for name, found in sorted(_differences(result).items(), key=lambda item: -item[1].mean)
        if found.verdict != "can't tell"
    ]
    if unclear := [result.variants[name].title for name in _unclear(result)]:
        others = f", nor whether {_listed(unclear[1:], 'or')} does" if unclear[1:] else ""
        clear.append(f"we can't tell whether {unclear[0]} helps{others}")
    if not clear:
        return f"Nothing was found to compare with the baseline, whose {measure} is {points(before)}."
    return capitalised(f"{'; '.join(clear)}.")


def next_steps(result: Comparison) -> list[str]:
    """Return what follows the conclusion: why there is no verdict, and what the stress tests add."""
    shortages, seeds, said = {found.needs_more for found in _unclear(result).values()}, len(result.seeds), []
    if "seeds" in shortages:
        cause = "One seed is too few for a verdict" if seeds == 1 else f"{seeds} seeds are too few to tell"
        said.append(f"{cause}: run the same command with --seeds {max(5, 2 * seeds)}.")
    if "test data" in shortages:
        size = f"{result.tests[CLEAN].size:,} test {result.unit}"
        said.append(f"To settle a change this small takes more than {size}; more seeds would do little.")
    for own in result.variants.values():
        verdicts = {
            test: outcome.difference.verdict
            for test, outcome in own.tests.items()
            if outcome.difference and test != CLEAN
        }
        effects = [
            f"{verdict} with {_listed(tests, 'and')}"
            for verdict in ("helps", "hurts")
            if (tests := [result.tests[test].title for test in verdicts if verdicts[test] == verdict])
        ]
        if effects:
            said.append(f"In the stress tests, {own.title} {', and '.join(effects)}.")
    return said


def method(result: Comparison) -> list[str]:
    """Return how the comparison was made, and what was left out of it."""
    seeds, unit = len(result.seeds), result.unit
    times = (
        "once" if seeds == 1 else f"{seeds} times, with the same {seeds} random seeds; scores are their means"
    )
    length = f" Each training takes at most {result.steps:,} batches, whatever is added to the data."
    on_dev = [f"{own.title} {points(own.dev)}" for own in result.variants.values() if own.dev is not None]
    return [
        f"Every model was trained {times}. The baseline has {result.train_size:,} training {unit}, and all "
        f"are scored on {result.tests[CLEAN].size:,} test {unit}.{length if result.steps else ''}",
        f"Each training keeps the state that does best on {result.dev_size:,} development {unit}, "
        f"{DEV_SOURCES[result.dev_source].format(unit=unit)}. Scores on those: {', '.join(on_dev)}.",
        *_notes(result),
    ]


def _notes(result: Comparison) -> Iterator[str]:
    for left_out, scored in ((result.left_out, "test"), (result.left_out_for_dev, "development")):
        for file, count in left_out.items():
            yield (
                f"Left out of {file}, as duplicates or near-duplicates of {scored} {result.unit}: {count:,}."
            )
    if not (result.left_out or result.left_out_for_dev):
        yield f"The training data has no duplicate or near-duplicate of the test or development {result.unit}."
    leak = (
        "an audit that suggested them had learnt the labels of the whole training file, so any part of that "
        "file would favour its suggestions, right or wrong."
    )
    if any(own.dev is None for own in result.variants.values()):
        yield f"Corrected labels get no development score: {leak}"
    if result.dev_source == "test file":
        yield f"The training file cannot judge corrected labels: {leak} Pass --dev to keep the test file whole."
    if result.search is not None:
        tried = f"Policies tried by the search: {result.search.trials}."
        if result.search.recommended:
            yield f"{tried} The best beats the baseline on the development data, and is written to policy.cfg."
        else:
            yield f"{tried} None clearly beats the baseline on the development data, so none is recommended."


def notebook_html(result: Comparison) -> str:
    import pandas as pd

    rows = {
        (capitalised(test_set.title), capitalised(own.title)): cells(own.tests[test])
        for test, test_set in result.tests.items()
        for own in result.variants.values()
    }
    table = pd.DataFrame(
        list(rows.values()),
        index=pd.MultiIndex.from_tuples(list(rows)),
        columns=["Verdict", "Score", "Change", "95% interval"],
    )
    above, below = (
        "".join(f"<p>{html.escape(line)}</p>" for line in lines)
        for lines in (next_steps(result), method(result))
    )
    # These classes keep a notebook from reading dollar signs as formulas.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><h4>{html.escape(conclusion(result))}</h4>'
        f"{above}{table.to_html()}{below}</div>"
    )


def _clean(result: Comparison, name: str) -> Outcome:
    return result.variants[name].tests[CLEAN]


def _differences(result: Comparison) -> dict[str, Difference]:
    return {name: found for name in result.variants if (found := _clean(result, name).difference)}


def _unclear(result: Comparison) -> dict[str, Difference]:
    return {name: found for name, found in _differences(result).items() if found.verdict == "can't tell"}


def _listed(items: Sequence[str], last: str) -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else items[0]
