"""The command that finds label errors."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from finpuds.cli import options as o
from finpuds.cli.display import print_scores, print_table, printable

if TYPE_CHECKING:
    from finpuds.audit.annotators.tables import AnnotatorTables
    from finpuds.audit.findings import Findings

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
    opinion: Annotated[
        list[str] | None,
        Option(
            metavar="PIPELINE_OR_FILE",
            help="Another labelling of these texts. Alone it trains nothing; with --config it joins the models.",
        ),
    ] = None,
    label_map: o.LabelMap = None,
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
    print(result.summary)
    _print_issues(result.findings)
    if result.by_annotator:
        _print_annotators(result.by_annotator, out)
    print(f"\n{'Out-of-sample predictions' if result.trained else 'The opinion'} against the given labels:")
    print_scores(result.scores)
    print()
    if rare := result.findings.rare:
        named = ", ".join(f"{label} ({count})" for label, count in rare.items())
        print(printable(f"Too few examples to judge, so left as they are: {named}."))
    for note in result.findings.notes:
        print(printable(note))
    print(printable(f"To review them, run: finpuds review {out}   (or open {out / 'report.html'})"))


def _print_issues(findings: "Findings") -> None:
    rows = []
    for issue in findings.issues[:SHOWN]:
        sentence = findings.sentences[issue.sentence]
        words = " ".join(sentence.words[issue.start : issue.end])
        rows.append([f"{Path(sentence.file).name}:{issue.line}", words[:40], issue.reason])
    if rows:
        print()
        print_table(["where", "words", "why"], rows)


def _print_annotators(tables: "AnnotatorTables", out: Path) -> None:
    print()
    if agreement := tables.agreement:
        print(f"Two annotators agree on {agreement['observed']:.1%} of the labels ", end="")
        print(f"(Krippendorff's alpha {agreement['alpha']:.2f}).")
        print_table(["where one has", "another has it too"], agreement["by_label"].items())
        print()
    columns = ["annotator", "texts", "suspected", "quality", "confusions"]
    most = sorted(tables.annotators, key=lambda row: -row["suspected"])[:SHOWN]
    print_table(columns, ([row[name] for name in columns] for row in most))
    print(printable(f"All {len(tables.annotators):,} are in {out / 'annotators.csv'}, "), end="")
    print(printable(f"and the best label for each text in {out / 'consensus.csv'}."))
