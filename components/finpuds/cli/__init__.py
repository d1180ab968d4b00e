"""The `finpuds` command: parse, call the API, print. Nothing heavy is imported until a command runs."""

import io
import logging
import sys
import tempfile

import typer

from finpuds.cli import auditing, augmenting, checking, comparing, converting, distilling, models, reviewing
from finpuds.cli.display import EscapingFormatter, escaped, show_progress
from finpuds.errors import NO_ROOM, DiskFullError, FinpudsError
from finpuds.runs.locations import cache_folder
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
    checking.check,
    converting.convert,
    augmenting.augment,
    models.train,
    models.evaluate,
    models.predict,
    distilling.distill,
    auditing.audit,
    reviewing.review,
    reviewing.apply,
    comparing.compare,
):
    app.command()(command)


def run(program: typer.Typer) -> None:
    """Run a Typer program with progress bars, and one line for each error that the user can fix."""
    logger = logging.getLogger("finpuds")
    handler = logging.StreamHandler()
    handler.setFormatter(EscapingFormatter())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    display.set(show_progress)
    collect_seldom()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no emoji, and that is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        program()
    except FinpudsError as error:
        sys.exit(escaped(f"Error: {error}"))
    except OSError as error:
        sys.exit(escaped(f"Error: {_explain(error)}"))


def _explain(error: OSError) -> str:
    if isinstance(error, DiskFullError):
        return f"there is no room to write {error.filename} ({error.strerror}); free some, and run it again"
    if error.errno in NO_ROOM:
        return (
            f"there is no room left ({error.strerror}) for the output, in the cache {cache_folder('')} "
            f"or in {tempfile.gettempdir()}; free some, and run it again"
        )
    return f"{error.filename}: {error.strerror}" if error.filename else str(error)


def main() -> None:
    if sys.argv[1:2] in (["check"], ["convert"], ["review"], ["apply"]):
        do_without_torch()
    run(app)
