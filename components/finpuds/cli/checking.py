"""The command that looks at a dataset with no training."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from finpuds.cli import options as o
from finpuds.cli.display import print_paragraph, print_table, printable

if TYPE_CHECKING:
    from finpuds.checks.findings import DatasetCheck

SHOWN_LABELS = 20


@o.reads_data
def check(
    source: o.Source,
    lang: o.Lang,
    test: Annotated[Path | None, Option(metavar="F", help="Test data, to look for in IN.")] = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if a finding is serious.")] = False,
    json_path: Annotated[
        Path | None, Option("--json", metavar="F", help="Write all findings and places here.")
    ] = None,
    overwrite: o.Overwrite = False,
    **reading: Any,
) -> None:
    """Find leaks, duplicates, rare labels and other faults of a dataset in seconds, with no training."""
    arguments = o.for_api(locals())
    del arguments["strict"]
    from finpuds import api

    result = api.check(**arguments)
    _print_labels(result)
    _print_findings(result)
    if strict and result.serious:
        raise Exit(1)


def _print_labels(result: "DatasetCheck") -> None:
    print(f"{printable(result.file)}: {result.size:,} {result.unit}")
    labels, total = list(result.labels.items()), max(sum(result.labels.values()), 1)
    if rest := labels[SHOWN_LABELS:]:
        labels[SHOWN_LABELS:] = [(f"{len(rest):,} more", sum(count for _, count in rest))]
    if labels:
        print_table(["label", "count", "share"], [[name, f"{n:,}", f"{n / total:.1%}"] for name, n in labels])


def _print_findings(result: "DatasetCheck") -> None:
    from finpuds.checks.findings import SHOWN_PLACES

    for finding in result.findings:
        print()
        print_paragraph(f"{'SERIOUS: ' if finding.serious else ''}{finding.message}: {finding.count:,}")
        for place in finding.places[:SHOWN_PLACES]:
            print(f"  {printable(str(place))}")
        if rest := len(finding.places[SHOWN_PLACES:]):
            print(f"  and {rest:,} more, which --json lists")
        print_paragraph(finding.advice, indent="  ")
    print(f"\n{result.conclusion}")
