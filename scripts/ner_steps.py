"""The steps of `finpuds audit` one at a time, so that the workflow reruns only what has changed."""

from pathlib import Path

import typer
from steps import data_paths, run_step

from finpuds import formats
from finpuds.audit.steps import train_folds, write_folds
from finpuds.cli import auditing
from finpuds.formats import BareLanguage
from finpuds.runs.folder import finished_manifest, run_folder
from finpuds.runs.jobs import Compute
from finpuds.training.config import Recipe

app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def convert(data: Path, corpus: Path, lang: str, text_column: str = "", label_column: str = "") -> None:
    """Convert a file, or a folder's files in the order of their names, to a DocBin each."""
    paths = data_paths(data)
    columns = formats.ReadOptions(text_column or None, label_column or None)
    with run_folder(corpus, "corpus") as folder, folder.publish(inputs=paths, lang=lang) as staging:
        for number, path in enumerate(paths):
            formats.write_docbin(
                formats.read(path, BareLanguage(lang), columns), staging / f"{number:03}-{path.stem}.spacy"
            )


@app.command()
def folds(corpus: Path, out: Path, lang: str, count: int, seed: int = 0, group_by: str = "") -> None:
    """Write each sentence's fold."""
    write_folds(_docbins(corpus), out, lang, count, seed, group_by or None)


@app.command()
def train(
    corpus: Path,
    folds: Path,
    out: Path,
    lang: str,
    config: str,
    encoder: str = "",
    seed: int = 0,
    gpu_id: int = -1,
) -> None:
    """Train a model per fold, and write the out-of-sample probabilities."""
    recipe = Recipe(lang, config, encoder or None, seed=seed, audit=True)
    train_folds(_docbins(corpus), folds, out, recipe, Compute(gpu_id=gpu_id))


@app.command()
def export(corpus: Path, probs: Path, out: Path, lang: str) -> None:
    """Rank the issues, and write the audit folder."""
    finished_manifest(probs, "cross-validation")
    auditing.audit(_docbins(corpus), lang, out, probs=probs)


def _docbins(corpus: Path) -> list[Path]:
    return [corpus / name for name in finished_manifest(corpus, "corpus")["files"]]


if __name__ == "__main__":
    run_step(app)
