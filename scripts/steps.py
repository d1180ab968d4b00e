"""Running a workflow's step. By itself, this is the `finpuds` command."""

import sys
from pathlib import Path

import typer

from finpuds import cli
from finpuds.errors import FinpudsError


def run_step(program: typer.Typer) -> None:
    """project.yml quotes its paths. On Windows, spaCy leaves the quote marks in the arguments."""
    sys.argv[1:] = [argument.removeprefix('"').removesuffix('"') for argument in sys.argv[1:]]
    cli.run(program)


def data_paths(data: Path) -> list[Path]:
    """Return a folder's data files in the order of their names, unless the folder is one dataset, as brat's is."""
    from finpuds.formats import SUFFIXES

    if not data.is_dir() or any(data.rglob("*.ann")):
        return [data]
    files = [path for path in sorted(data.iterdir()) if path.suffix.lower() in SUFFIXES]
    files = [path for path in files if not path.stem.upper().startswith(("LICENSE", "README", "."))]
    if not files and not any(path.is_dir() for path in data.iterdir()):
        raise FinpudsError(f"{data} has no data files")
    return files or [data]


if __name__ == "__main__":
    run_step(cli.app)
