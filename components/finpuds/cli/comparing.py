"""The command that says whether a change to the training data helped."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from finpuds.cli import options as o
from finpuds.cli.display import print_paragraph, print_table, printable

if TYPE_CHECKING:
    from finpuds.experiment.results import Comparison, Outcome

Policies = Annotated[
    list[str] | None,
    Option("--policy", metavar="P", help="A variant: augmentation by a shipped policy or a .cfg file."),
]
Extra = Annotated[list[Path] | None, Option(metavar="F", help="A variant: IN together with this file.")]
Corrected = Annotated[list[Path] | None, Option(metavar="F", help="A variant: this file in place of IN.")]
Proofread = Annotated[
    bool, Option("--proofread", help="A variant: mend misspelt words before the model reads.")
]
Negation = Annotated[
    bool, Option("--negation", help="A variant: the best on dev, together with negation sentences.")
]
Stress = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help="Only this of typos, lowercase, phone, aeoeaa, ocr, spacing, names, negation; or none.",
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
    test: Annotated[
        Path, Option(metavar="F", help="The test data. What is scored of it plays no part in any choice.")
    ],
    lang: o.Lang,
    out: o.OutFolder,
    dev: Annotated[Path | None, Option(metavar="F", help="Dev data; by default a fifth of IN.")] = None,
    policies: Policies = None,
    extra: Extra = None,
    corrected: Corrected = None,
    proofread: Proofread = False,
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
    label_map: o.LabelMap = None,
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
    print_comparison(result)
    if save:
        title = result.variants[result.best_on_dev].title
        print_paragraph(
            f"Saved the model with the best development score, that of {title}, to {out / 'model-best'}"
        )
    print(f"Open {printable(str(out / 'report.html'))}")


def print_comparison(result: "Comparison") -> None:
    """The conclusion comes first, and again at the end, where it stays in view."""
    from finpuds.experiment import wording
    from finpuds.experiment.results import CLEAN

    print_paragraph(" ".join([result.conclusion, *wording.next_steps(result)]))
    print()
    for own in result.variants.values():
        print_paragraph(f"{wording.capitalised(own.title)}: {own.description}")
    on_each = {
        test: {name: own.tests[test] for name, own in result.variants.items()} for test in result.tests
    }
    measure = wording.MEASURES[result.tests[CLEAN].measure]
    _print_outcomes(result, f"On the test set: {measure}, out of 100", {"": on_each.pop(CLEAN)})
    headings = {
        test: f"{wording.capitalised(own.title)} ({wording.MEASURES[own.measure]})"
        for test, own in result.tests.items()
    }
    stressed = {headings[test]: outcomes for test, outcomes in on_each.items()}
    _print_outcomes(result, "Stress tests: the same models on harder text", stressed, marked=True)
    smaller = {f"{point.size:,} {result.unit}": point.variants for point in result.curve[:-1]}
    _print_outcomes(result, "With less training data", smaller)
    for test in (CLEAN, "negation"):
        if test in result.tests:
            _print_classes(result, test)
    print()
    for paragraph in [wording.INTERVALS, *wording.method(result)]:
        print_paragraph(paragraph)
    print()
    print_paragraph(result.conclusion)


def _print_outcomes(
    result: "Comparison", heading: str, groups: Mapping[str, Mapping[str, "Outcome"]], marked: bool = False
) -> None:
    """With `marked`, a star says that a variant was trained on the noise that it is scored on."""
    from finpuds.experiment.wording import capitalised, cells

    rows: list[list[str]] = []
    for group, outcomes in groups.items():
        rows += [[group, "", "", "", ""]] if group else []
        for name, outcome in outcomes.items():
            title = capitalised(result.variants[name].title)
            star = " *" if marked and outcome.difference and outcome.trained_on else ""
            rows.append([f"{'  ' if group else ''}{title}{star}", *cells(outcome)])
    if rows:
        print(f"\n{heading}")
        print_table(["", "verdict", "score", "change", "95% interval"], rows)
    if any(row[0].endswith(" *") for row in rows):
        print("* trained on such text")


def _print_classes(result: "Comparison", test: str) -> None:
    from finpuds.experiment.results import BASELINE
    from finpuds.experiment.wording import capitalised, points

    rows: list[list[str]] = []
    for label, given in result.variants[BASELINE].tests[test].per_class.items():
        rows.append([f"{label} ({given['support']:,} examples)", "", "", ""])
        for own in result.variants.values():
            scores = own.tests[test].per_class[label]
            rows.append(
                [
                    f"  {capitalised(own.title)}",
                    *(points(scores[key]) for key in ("precision", "recall", "f1")),
                ]
            )
    print(f"\nBy label, on {result.tests[test].title}")
    print_table(["", "precision", "recall", "F1"], rows)
