"""The `finpuds` command: parse, call the API, print. Nothing heavy is imported until a command runs."""

import io
import logging
import sys

import typer

from finpuds.cli import auditing, augmenting, comparing, converting, models, reviewing
from finpuds.cli.display import show_progress
from finpuds.errors import FinpudsError
from finpuds.runs.process import collect_seldom, do_without_torch
from finpuds.runs.progress import display

app = typer.Typer(
    help="Augment training data, audit its labels, and prove whether either helped.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    converting.convert,
    augmenting.augment,
    models.train,
    models.evaluate,
    models.predict,
    auditing.audit,
    reviewing.apply,
    comparing.compare,
):
    app.command()(command)


def run(program: typer.Typer) -> None:
    """Run a Typer program with progress bars, and one line for each error that the user can fix."""
    logger = logging.getLogger("finpuds")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    display.set(show_progress)
    collect_seldom()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no emoji, and that is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        program()
    except FinpudsError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")


def main() -> None:
    if sys.argv[1:2] in (["convert"], ["apply"]):
        do_without_torch()
    run(app)
