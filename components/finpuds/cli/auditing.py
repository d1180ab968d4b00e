"""The command that finds label errors."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from finpuds.cli import options as o
from finpuds.cli.display import print_scores, print_table

SHOWN = 5


@o.reads_data
def audit(
    sources: Annotated[list[Path], Argument(metavar="IN...", help="One or more labelled files.")],
    lang: o.Lang,
    out: o.OutFolder,
    folds: Annotated[int, Option(min=2)] = 5,
    config: o.Config = None,
    encoder: o.Encoder = None,
    seed: o.Seed = 0,
    group_by: Annotated[
        str | None,
        Option(metavar="NAME", help='Keep each "document", or each value of a column, in one fold.'),
    ] = None,
    classes: Annotated[
        str | None,
        Option(metavar="A,B,...", help="The classes to export, in order; with --probs, that file's columns."),
    ] = None,
    keep_bio: Annotated[bool, Option("--keep-bio", help="Export B- and I- apart.")] = False,
    probs: Annotated[
        Path | None, Option(metavar="F", help="Your own out-of-sample probabilities; nothing is trained.")
    ] = None,
    decisions: Annotated[
        list[Path] | None, Option(metavar="F", help="Earlier decisions to keep, besides those in DIR.")
    ] = None,
    overrides: o.Overrides = None,
    gpu_id: o.GpuId = -1,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    code: o.Code = None,
    **reading: Any,
) -> None:
    """Rank suspected label errors, and write a page for reviewing them."""
    arguments = o.for_api(locals())
    if classes is not None:
        arguments["classes"] = [name.strip() for name in classes.split(",")]
    from finpuds import api

    result = api.audit(**arguments)
    findings = result.findings
    print("Out-of-sample predictions against the given labels:")
    print_scores(result.scores)
    units = "sentences" if findings.task == "entities" else "texts"
    print(f"\n{len(findings.issues):,} suspected errors in {len(findings.sentences):,} {units}.")
    rows = []
    for issue in findings.issues[:SHOWN]:
        sentence = findings.sentences[issue.sentence]
        words = " ".join(sentence.words[issue.start : issue.end])
        rows.append([f"{Path(sentence.file).name}:{issue.line}", words[:40], issue.reason])
    if rows:
        print_table(["where", "words", "why"], rows)
    print(f"Open {out / 'report.html'} to review them.")
