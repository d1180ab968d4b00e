"""Running a workflow's step. By itself, this is the `finpuds` command."""

import sys

import typer

from finpuds import cli


def run_step(program: typer.Typer) -> None:
    """project.yml quotes its paths. On Windows, spaCy leaves the quote marks in the arguments."""
    sys.argv[1:] = [argument.removeprefix('"').removesuffix('"') for argument in sys.argv[1:]]
    cli.run(program)


if __name__ == "__main__":
    run_step(cli.app)
