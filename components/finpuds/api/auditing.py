"""Finding label errors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from finpuds.api.inputs import File, Reading, compute_on, name_of
from finpuds.encoders.cache import trimmed_afterwards
from finpuds.formats import BareLanguage, ReadOptions
from finpuds.runs.folder import run_folder

# Each function imports its own layers, so that `convert` does not wait for cleanlab or transformers.
if TYPE_CHECKING:
    from finpuds.audit.export.arrays import AuditArrays
    from finpuds.audit.results import Audit


def audit(
    sources: File | Sequence[File],
    *,
    lang: str,
    out: File,
    folds: int = 5,
    config: File | None = None,
    encoder: str | None = None,
    seed: int = 0,
    group_by: str | None = None,
    classes: Sequence[str] | None = None,
    keep_bio: bool = False,
    probs: File | None = None,
    decisions: Sequence[File] = (),
    overrides: Mapping[str, Any] | None = None,
    gpu_id: int = -1,
    workers: int | None = None,
    scheduler: str | None = None,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> "Audit":
    """Rank the suspected label errors of one or more files, and write the audit folder `out`.

    `classes` orders the exported columns and drops those left out. With `probs`, a file of your own
    out-of-sample probabilities, nothing is trained, and `classes` names that file's columns.
    `decisions` are earlier ones to keep, besides those that are in `out`.
    """
    from finpuds.audit import own_probs
    from finpuds.audit.decisions import earlier_decisions
    from finpuds.audit.detect import neighbours
    from finpuds.audit.export import arrays
    from finpuds.audit.results import find_issues
    from finpuds.crossval.folds import make_folds
    from finpuds.crossval.training import out_of_sample
    from finpuds.crossval.units import read_units
    from finpuds.report.review import FILES, write_review
    from finpuds.training.config import Recipe, load_config

    paths = [Path(sources)] if isinstance(sources, str | PathLike) else [Path(path) for path in sources]
    units = read_units(paths, BareLanguage(lang), ReadOptions(**reading))
    layout = arrays.Layout(None if probs else classes, keep_bio)
    layout.columns(units)
    results = [*arrays.FILES, *FILES, "sentences.csv", "scores.json"]
    earlier = (Path(out), [Path(path) for path in decisions], units.data.task.labels)
    settings: dict[str, object] = {"lang": lang, "seed": seed}
    with run_folder(Path(out), "audit", results=results) as folder, trimmed_afterwards():
        earlier_decisions(*earlier)  # a typo in one is reported before the long work
        if probs is None:
            recipe = Recipe(lang, name_of(config), encoder, seed=seed, overrides=overrides or {}, audit=True)
            resolved = load_config(recipe, units.data.task)
            settings |= {"folds": folds, "group_by": group_by, "config": resolved}
            compute = compute_on(workers, gpu_id, scheduler, code)
            found = out_of_sample(
                units, make_folds(units, folds, seed, group_by), resolved, folder.work, compute
            )
            votes = neighbours.neighbour_votes(units, found, resolved)
        else:
            found = own_probs.read_probabilities(Path(probs), units, classes)
            votes = own_probs.read_neighbours(Path(probs), units)
            paths.append(arrays.probs_file(Path(probs)) if Path(probs).is_dir() else Path(probs))
        result = find_issues(units, found, votes)
        with folder.publish(inputs=paths, **settings) as staging:
            arrays.write_arrays(units, found, layout, staging)
            result.write_tables(staging)
            findings = write_review(result.findings, earlier_decisions(*earlier), staging)
    return replace(result, findings=findings)


def load_audit(folder: File) -> "AuditArrays":
    """Return an audit folder's `labels`, `pred_probs`, `tokens` and `classes`, as cleanlab takes them."""
    from finpuds.audit.export.arrays import read_arrays

    return read_arrays(Path(folder))
