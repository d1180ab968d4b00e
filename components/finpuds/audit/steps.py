"""The first steps of an audit one at a time, so that a workflow reruns only what has changed.

The last step is an audit with `probs` set to the folder of `train_folds`, which ranks as a whole audit does.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from finpuds import formats
from finpuds.audit.methods import METHODS
from finpuds.audit.running import PROBABILITY_FILES, cross_validate, with_decisions, write_probabilities
from finpuds.audit.sentences import describe
from finpuds.crossval.folds import Folds, make_folds
from finpuds.crossval.units import Units, read_units
from finpuds.encoders.cache import trimmed_afterwards
from finpuds.errors import FinpudsError
from finpuds.runs.folder import run_folder
from finpuds.runs.jobs import Compute
from finpuds.training.config import Recipe, load_config

FOLDS = "folds.csv"


def write_folds(
    paths: Sequence[Path], out: Path, lang: str, count: int, seed: int = 0, group_by: str | None = None
) -> None:
    """Write each sentence's fold to `out/folds.csv`."""
    folds = make_folds(_units(paths, lang), count, seed, group_by)
    rows = ({"sentence": number, "fold": fold} for number, fold in enumerate(folds.fold.tolist()))
    with (
        run_folder(out, "set of folds") as folder,
        folder.publish(inputs=paths, seed=seed, group_by=group_by) as staging,
    ):
        formats.write_rows(rows, staging / FOLDS, for_spreadsheet=False)


def train_folds(paths: Sequence[Path], folds: Path, out: Path, recipe: Recipe, compute: Compute) -> None:
    """Train a model for each fold in the folder `folds`, and write the out-of-sample probabilities to `out`."""
    units = _units(paths, recipe.lang)
    fold = np.array([int(row["fold"]) for _, row in formats.read_rows(folds / FOLDS)])
    if len(fold) != len(units):
        raise FinpudsError(f"{folds} was made for other data; run the whole workflow")
    config, method = load_config(recipe, units.task), METHODS[units.task.name]
    labelling = with_decisions(units, describe(units, method.to_mentions), [])
    with run_folder(out, "cross-validation", results=PROBABILITY_FILES) as folder, trimmed_afterwards():
        evidence = cross_validate(labelling, Folds(fold, units.near_duplicates), config, folder.work, compute)
        with folder.publish(inputs=[*paths, folds / FOLDS], seed=recipe.seed, config=config) as staging:
            write_probabilities(units, evidence, method.layout.classes(units.task, None, True), staging)


def _units(paths: Sequence[Path], lang: str) -> Units:
    return read_units(paths, formats.BareLanguage(lang), formats.ReadOptions())
