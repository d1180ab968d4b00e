"""The steps of `finpuds audit` one at a time, so that the workflow reruns only what has changed."""

from pathlib import Path

import numpy as np
import typer
from steps import data_paths, run_step

from finpuds import formats
from finpuds.audit.detect import neighbours
from finpuds.audit.export import arrays
from finpuds.cli import auditing
from finpuds.crossval.folds import Folds, find_twins, make_folds
from finpuds.crossval.training import out_of_sample
from finpuds.crossval.units import Units, read_units
from finpuds.encoders.cache import trimmed_afterwards
from finpuds.errors import FinpudsError
from finpuds.formats import BareLanguage
from finpuds.runs.folder import finished_manifest, run_folder
from finpuds.runs.jobs import Compute
from finpuds.training.config import Recipe, load_config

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
    made = make_folds(_units(corpus, lang), count, seed, group_by or None)
    rows = ({"sentence": number, "fold": fold} for number, fold in enumerate(made.fold))
    with (
        run_folder(out, "set of folds") as folder,
        folder.publish(inputs=_docbins(corpus), seed=seed, group_by=group_by) as staging,
    ):
        formats.write_rows(rows, staging / "folds.csv", for_spreadsheet=False)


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
    units = _units(corpus, lang)
    fold = np.array([int(row["fold"]) for _, row in formats.read_rows(folds / "folds.csv")])
    if len(fold) != len(units):
        raise FinpudsError(f"{folds} was made for other data; run the whole workflow")
    resolved = load_config(Recipe(lang, config, encoder or None, seed=seed, audit=True), units.data.task)
    with (
        run_folder(out, "cross-validation", results=[*arrays.FILES, neighbours.FILE]) as folder,
        trimmed_afterwards(),
    ):
        probs = out_of_sample(
            units, Folds(fold, find_twins(units)), resolved, folder.work, Compute(gpu_id=gpu_id)
        )
        with folder.publish(
            inputs=[*_docbins(corpus), folds / "folds.csv"], seed=seed, config=resolved
        ) as staging:
            arrays.write_arrays(units, probs, arrays.Layout(keep_bio=True), staging)
            if (votes := neighbours.neighbour_votes(units, probs, resolved)) is not None:
                np.save(staging / neighbours.FILE, votes)


@app.command()
def export(corpus: Path, probs: Path, out: Path, lang: str) -> None:
    """Rank the issues, and write the audit folder."""
    finished_manifest(probs, "cross-validation")
    auditing.audit(_docbins(corpus), lang, out, probs=probs)


def _docbins(corpus: Path) -> list[Path]:
    return [corpus / name for name in finished_manifest(corpus, "corpus")["files"]]


def _units(corpus: Path, lang: str) -> Units:
    return read_units(_docbins(corpus), BareLanguage(lang), formats.ReadOptions())


if __name__ == "__main__":
    run_step(app)
