"""The command that says whether a change to the training data helped."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from finpuds.cli import options as o
from finpuds.cli.display import print_table, printable

if TYPE_CHECKING:
    from finpuds.experiment.results import Comparison

Policies = Annotated[
    list[str] | None, Option("--policy", metavar="P", help="A variant: a shipped policy or a .cfg file.")
]
Extra = Annotated[list[Path] | None, Option(metavar="F", help="A variant: IN together with this file.")]
Corrected = Annotated[list[Path] | None, Option(metavar="F", help="A variant: this file in place of IN.")]
Negation = Annotated[
    bool, Option("--negation", help="A variant: the best on dev, together with negation sentences.")
]
Stress = Annotated[
    list[str] | None,
    Option(
        metavar="NAME", help="Only this of typos, lowercase, aeoeaa, ocr, spacing, names, negation; or none."
    ),
]
Curve = Annotated[
    list[float] | None, Option(metavar="SHARE", help="Also train on this share of IN, for a learning curve.")
]
Search = Annotated[float | None, Option(metavar="MINUTES", help="Search this long for a policy.")]
Save = Annotated[bool, Option("--save", help="Write the variant that is best on dev to DIR/model-best.")]


@o.reads_data
def compare(
    source: o.Source,
    test: Annotated[Path, Option(metavar="F", help="The test data, which plays no part in any choice.")],
    lang: o.Lang,
    out: o.OutFolder,
    dev: Annotated[Path | None, Option(metavar="F", help="Dev data; by default a fifth of IN.")] = None,
    policies: Policies = None,
    extra: Extra = None,
    corrected: Corrected = None,
    negation: Negation = False,
    negation_file: Annotated[Path | None, Option(metavar="F", help="Your own negation templates.")] = None,
    seeds: Annotated[int, Option(min=1, max=1000, metavar="N", help="Trainings of each variant.")] = 5,
    stress: Stress = None,
    curve: Curve = None,
    search: Search = None,
    save: Save = False,
    config: o.Config = None,
    encoder: o.Encoder = None,
    seed: o.Seed = 0,
    clean: o.Clean = False,
    overrides: o.Overrides = None,
    gpu_id: o.GpuId = -1,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    code: o.Code = None,
    **reading: Any,
) -> None:
    """Train a baseline and its variants with paired seeds, and say what helps."""
    arguments = o.for_api(locals())
    from finpuds import api

    result = api.compare(**arguments)
    print(result.method)
    for test_set in ("clean", "negation"):
        if test_set in result.tests:
            _print_classes(result, test_set)
    _print_stress(result)
    _print_curve(result)
    _print_verdicts(result)
    for note in result.notes:
        print(printable(note))
    if save:
        print(f"Saved {printable(result.best_on_dev)}, the best on dev, to {out / 'model-best'}")
    print(f"Open {out / 'report.html'}")


def _print_classes(result: "Comparison", test: str) -> None:
    from finpuds.experiment.results import points

    scores = [variant.tests[test].per_class for variant in result.variants.values()]
    rows = [
        [label, given["support"]]
        + [
            " /".join(f"{points(own[label][key]):>5}" for key in ("precision", "recall", "f1"))
            for own in scores
        ]
        for label, given in scores[0].items()
    ]
    print(f"\nPrecision / recall / F1 on the {'test' if test == 'clean' else test} set")
    print_table(["", "given", *result.variants], rows)


def _print_stress(result: "Comparison") -> None:
    from finpuds.experiment.results import TRAINED_ON, cells

    rows = [
        [test, name, *cells(outcome), TRAINED_ON[outcome.trained_on] if outcome.difference else ""]
        for test in list(result.tests)[1:]
        for name, variant in result.variants.items()
        for outcome in [variant.tests[test]]
    ]
    if rows:
        print("\nStress tests" + " (negation is scored by accuracy)" * ("negation" in result.tests))
        print_table(["", "", "score", "difference", "interval", "verdict", "trained on it"], rows)


def _print_curve(result: "Comparison") -> None:
    from finpuds.experiment.results import cells

    if result.curve:
        print("\nLearning curve")
        rows = [[p.size, name, *cells(outcome)] for p in result.curve for name, outcome in p.variants.items()]
        print_table([result.unit, "", "score", "difference", "interval", "verdict"], rows)


def _print_verdicts(result: "Comparison") -> None:
    from finpuds.experiment.results import CLEAN, MEASURES, cells, points

    print(f"\nClean test data, {MEASURES[result.tests[CLEAN].measure]}")
    rows = [[name, points(own.dev), *cells(own.tests[CLEAN])] for name, own in result.variants.items()]
    print_table(["", "dev", "test", "difference", "95% interval", "verdict"], rows)
    print()
