"""The command that trains a small pipeline on a larger one's labels."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from finpuds.cli import options as o
from finpuds.cli.display import MEASURE_NAMES, print_table, printable


@o.reads_data
def distill(
    teacher: Annotated[Path, Argument(metavar="TEACHER", help="A trained pipeline's folder or name.")],
    out: o.OutFolder,
    texts: Annotated[Path | None, Argument(metavar="TEXTS", help="Texts for the teacher to label.")] = None,
    gold: Annotated[
        Path | None, Option(metavar="F", help="Labelled data, whose labels outrank the teacher's.")
    ] = None,
    dev: Annotated[Path | None, Option(metavar="F", help="Dev data; by default a fifth of --gold.")] = None,
    config: Annotated[
        str | None,
        Option(metavar="C", help="The student's .cfg file, or a shipped name; by default student."),
    ] = None,
    policy: o.Policy = None,
    copies: Annotated[
        int | None,
        Option(min=0, metavar="N", help="Copies of each text for the teacher to label; by default up to 3."),
    ] = None,
    label_map: o.LabelMap = None,
    export: Annotated[
        Path | None, Option(metavar="F", help="Also write the texts here, with the teacher's labels.")
    ] = None,
    overwrite: o.Overwrite = False,
    seed: o.Seed = 0,
    overrides: o.Overrides = None,
    gpu_id: o.GpuId = -1,
    code: o.Code = None,
    **reading: Any,
) -> None:
    """Train a small, fast pipeline on texts that a larger one labels."""
    arguments = o.for_api(locals())
    from finpuds import api

    result = api.distill(**arguments)
    counts = ", ".join(f"{count:,} {kind}" for kind, count in result.counts.items() if count)
    print(f"{result.unit.capitalize()}: {counts}.")
    if result.counts["left out"]:
        print("Those left out are in the dev data, or nearly so.")
    if result.dev_is_gold:
        print("On the dev data, which chose the student's checkpoint and may have chosen the teacher's:")
    else:
        print("With no gold data, the score only says how well the student agrees with the teacher:")
    rows = [
        [name, own.scores[result.measure], f"{own.words_per_second:,.0f}", f"{own.megabytes:,.0f}"]
        for name, own in (("teacher", result.teacher), ("student", result.student))
    ]
    print_table(["", MEASURE_NAMES[result.measure], "words per CPU second", "MB"], rows)
    print(printable(f"Saved the student to {out / 'model-best'}"))
    if export:
        print(printable(f"Wrote the teacher's labels to {export}"))
