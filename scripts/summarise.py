"""Say what the two workflows found, and which files to open."""

import json
from pathlib import Path

import typer
from steps import run_step

from finpuds import formats
from finpuds.cli.display import printable

app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def summarise(comparison: Path, audit: Path) -> None:
    print("Text categories, macro-F1 on the test set:")
    for name, variant in json.loads((comparison / "comparison.json").read_bytes())["variants"].items():
        outcome = variant["tests"]["clean"]
        verdict = f"; against the baseline: {found['verdict']}" if (found := outcome["difference"]) else ""
        print(f"  {printable(name)}: {outcome['score']:.3f}{verdict}")
    issues = [row for _, row in formats.read_rows(audit / "issues.csv", from_spreadsheet=True)]
    likely = sum(issue["likelihood"] == "likely" for issue in issues)
    found = f"{likely:,} likely label errors, and {len(issues) - likely:,} possible ones."
    print(f"\nEntities: {found}" + " The first:" * bool(issues))
    for issue in issues[:3]:
        print(printable(f"  line {issue['line']}, {issue['mention']}: {issue['reason']}"))
    print(f"\nOpen {comparison / 'report.html'} for the comparison.")
    print(f"Open {audit / 'report.html'} to review the labels.")


if __name__ == "__main__":
    run_step(app)
