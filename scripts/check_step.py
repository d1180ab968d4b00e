"""The first step of each workflow: are the files there and undamaged, and what does `finpuds check` find?"""

import hashlib
from pathlib import Path

import srsly
import typer
from steps import data_paths, run_step

from finpuds.cli import checking
from finpuds.errors import FinpudsError

SAMPLE = Path("corpus/sample").resolve()

app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def check(
    data: Path,
    lang: str,
    test: Path | None = None,
    texts: Path | None = None,
    resource: Path | None = None,
    text_column: str = "",
    label_column: str = "",
) -> None:
    """A resource, unlike the test data and the unlabelled texts, may be the sample's while DATA is not."""
    own = [data, *filter(None, [test, texts])]
    assets = srsly.read_yaml("project.yml")["assets"]
    for path in [*own, *filter(None, [resource])]:
        for asset in assets:
            if Path(asset["dest"]).resolve().is_relative_to(path.resolve()):
                check_asset(asset)
        if not path.exists():
            raise FinpudsError(f"there is no {path}; give your own data with --vars, as project.yml shows")
    if len({path.resolve().is_relative_to(SAMPLE) for path in own}) > 1:
        both = "train and --vars.test (the same file for both sets a fifth of it aside for testing)"
        both = both if test else "gold and --vars.texts"
        raise FinpudsError(f"your own data would be mixed with the sample; give both --vars.{both}")
    test = None if test and test.samefile(data) else test
    for path in data_paths(data):
        checking.check(path, lang, test, text_column=text_column, label_column=label_column)


def check_asset(asset: dict[str, str]) -> None:
    """`spacy project assets` reports a failed download, but exits as if all were well."""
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
