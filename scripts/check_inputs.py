"""Stop a workflow whose input is missing, or is a public dataset with the wrong checksum.

`spacy project assets` reports such a failure, but exits as if all were well.
"""

import hashlib
from pathlib import Path

import srsly
import typer
from steps import run_step

from finpuds.errors import FinpudsError

SAMPLE = Path("corpus/sample").resolve()

app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def check(paths: list[Path], resource: Path | None = None) -> None:
    """PATHS are the data. A resource, unlike them, may be the sample's while they are not."""
    assets = srsly.read_yaml("project.yml")["assets"]
    for path in [*paths, *filter(None, [resource])]:
        for asset in assets:
            if Path(asset["dest"]).resolve().is_relative_to(path.resolve()):
                check_asset(asset)
        if not path.exists():
            raise FinpudsError(f"there is no {path}; give your own data with --vars, as project.yml shows")
    if len({path.resolve().is_relative_to(SAMPLE) for path in paths}) > 1:
        raise FinpudsError(
            "your own data would be mixed with the sample; give both --vars.train and --vars.test "
            "(the same file for both sets a fifth of it aside for testing)"
        )


def check_asset(asset: dict[str, str]) -> None:
    path = Path(asset["dest"])
    fetch = "run `spacy project assets --extra`" if "url" in asset else "it has no download, so copy it there"
    if not path.is_file():
        raise FinpudsError(f"{path} is missing; {fetch}")
    if hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest() != asset["checksum"]:
        raise FinpudsError(
            f"{path} is damaged, or another version: its checksum is wrong. Delete it; then {fetch}"
        )


if __name__ == "__main__":
    run_step(app)
