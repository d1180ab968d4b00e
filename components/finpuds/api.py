"""The public functions, one per command. They take the commands' options, and return what is printed.

`text_column` and `label_column` name a table's columns. `overrides` sets dotted keys of a config, as in
`{"settings.epochs": 5}`. `workers`, `gpu_id`, `scheduler` and `code` are described in `runs.jobs.Compute`.
Bad input raises `FinpudsError`.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from finpuds import formats
from finpuds.encoders.cache import trimmed_afterwards
from finpuds.errors import FinpudsError
from finpuds.formats import Columns
from finpuds.formats.languages import BareLanguage, blank
from finpuds.runs.folder import run_folder
from finpuds.runs.jobs import Compute
from finpuds.runs.outputs import output_file
from finpuds.runs.progress import progress

# Each function imports its own layers, so that `convert` does not wait for cleanlab or transformers.
if TYPE_CHECKING:
    from finpuds.audit.apply import Applied
    from finpuds.audit.arrays import AuditArrays
    from finpuds.audit.results import Audit
    from finpuds.augment import Augmenter, Change
    from finpuds.experiment.results import Comparison
    from finpuds.training.scores import Scores

File = str | PathLike[str]


def convert(
    source: File,
    out: File,
    *,
    lang: str,
    text_column: str | None = None,
    label_column: str | None = None,
    overwrite: bool = False,
) -> int:
    """Write a dataset in the format that `out`'s extension names, and return its number of Docs."""
    with output_file(Path(out), inputs=[Path(source)], overwrite=overwrite) as scratch:
        dataset = formats.read(source, BareLanguage(lang), Columns(text_column, label_column))
        return formats.write(_counted(dataset, "Converting"), scratch)


def augment(
    source: File,
    out: File,
    *,
    lang: str,
    policy: File | None = None,
    copies: int | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    overwrite: bool = False,
    code: Sequence[File] = (),
) -> int:
    """Write each original followed by its copies, and return how many Docs that makes."""
    from finpuds.augment import augment_docs

    _compute(code=code).activate()
    with output_file(Path(out), inputs=[Path(source)], overwrite=overwrite) as scratch:
        nlp = blank(lang)
        dataset = formats.read(source, nlp, Columns(text_column, label_column))
        augmenter = _augmenter(dataset, lang, policy, copies, seed, overrides)
        augmenter.prepare(nlp, dataset)
        return formats.write(augment_docs(_counted(dataset, "Augmenting"), nlp, augmenter), scratch)


def preview(
    source: File,
    *,
    lang: str,
    policy: File | None = None,
    copies: int | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    code: Sequence[File] = (),
) -> "list[Change]":
    """Return some texts before and after `augment`, and write nothing."""
    from finpuds.augment import preview as changes
    from finpuds.training.docs import pieces

    _compute(code=code).activate()
    nlp = blank(lang)
    dataset = formats.read(source, nlp, Columns(text_column, label_column))
    short = (piece for doc in dataset for piece in ([doc] if doc.cats else pieces(doc, 1)))
    return changes(short, nlp, _augmenter(dataset, lang, policy, copies, seed, overrides))


def train(
    source: File,
    *,
    lang: str,
    out: File,
    dev: File | None = None,
    config: File | None = None,
    policy: File | None = None,
    encoder: str | None = None,
    seed: int = 0,
    clean: bool = False,
    overrides: Mapping[str, Any] | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    gpu_id: int = -1,
    workers: int | None = None,
    code: Sequence[File] = (),
) -> "Scores":
    """Write the checkpoint that is best on dev to `out/model-best`, and return its scores there.

    With no `dev` file, a fifth of `source` is set aside.
    """
    from finpuds.training.config import Recipe
    from finpuds.training.model_folder import train_model

    recipe = Recipe(lang, _name(config), encoder, _name(policy), seed, clean, overrides or {})
    paths = [Path(path) for path in (source, dev) if path is not None]
    return train_model(
        paths, Columns(text_column, label_column), recipe, Path(out), _compute(workers, gpu_id, code=code)
    )


def evaluate(
    model: File,
    source: File,
    *,
    json_path: File | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    overwrite: bool = False,
    gpu_id: int = -1,
    code: Sequence[File] = (),
) -> "Scores":
    """Return a pipeline's scores on a labelled file: overall, and under "per_class"."""
    from finpuds.training.predicting import load_pipeline
    from finpuds.training.preparing import require_labels
    from finpuds.training.scores import evaluate_pipeline

    _compute(gpu_id=gpu_id, code=code).activate()
    nlp = load_pipeline(Path(model))
    dataset = formats.read(source, BareLanguage(nlp.lang, nlp.vocab), Columns(text_column, label_column))
    require_labels(dataset)
    scores = evaluate_pipeline(nlp, _counted(dataset, "Evaluating"), dataset.task, dataset.labels)
    if json_path is not None:
        with output_file(Path(json_path), inputs=[Path(source)], overwrite=overwrite) as scratch:
            scratch.write_text(json.dumps(scores, indent=1, ensure_ascii=False), encoding="utf-8")
    return scores


def predict(
    model: File,
    source: File,
    out: File,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    overwrite: bool = False,
    gpu_id: int = -1,
    code: Sequence[File] = (),
) -> None:
    """Write a table with a row per text or sentence: prediction, probabilities, and any given label."""
    from finpuds.training.predicting import load_pipeline, write_predictions

    _compute(gpu_id=gpu_id, code=code).activate()
    with output_file(Path(out), inputs=[Path(source)], overwrite=overwrite) as scratch:
        nlp = load_pipeline(Path(model))
        dataset = formats.read(source, BareLanguage(nlp.lang, nlp.vocab), Columns(text_column, label_column))
        write_predictions(nlp, _counted(dataset, "Predicting"), dataset.task, scratch)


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
    text_column: str | None = None,
    label_column: str | None = None,
    gpu_id: int = -1,
    workers: int | None = None,
    scheduler: str | None = None,
    code: Sequence[File] = (),
) -> "Audit":
    """Rank the suspected label errors of one or more files, and write the audit folder `out`.

    `classes` orders the exported columns and drops those left out. With `probs`, a file of your own
    out-of-sample probabilities, nothing is trained, and `classes` names that file's columns.
    `decisions` are earlier ones to keep, besides those that are in `out`.
    """
    from finpuds.audit import arrays, neighbours, own_probs, rounds
    from finpuds.audit.results import find_issues
    from finpuds.crossval.folds import make_folds
    from finpuds.crossval.training import out_of_sample
    from finpuds.crossval.units import read_units
    from finpuds.report.review import write_review_page
    from finpuds.training.config import Recipe, load_config

    paths = [Path(sources)] if isinstance(sources, str | PathLike) else [Path(path) for path in sources]
    units = read_units(paths, BareLanguage(lang), Columns(text_column, label_column))
    layout = arrays.Layout(None if probs else classes, keep_bio)
    layout.columns(units)
    results = [*arrays.FILES, rounds.ISSUES, rounds.HISTORY, "sentences.csv", "scores.json", "report.html"]
    earlier = (Path(out), [Path(path) for path in decisions], units.data.labels)
    settings: dict[str, object] = {"lang": lang, "seed": seed}
    with run_folder(Path(out), "audit", results=results) as folder, trimmed_afterwards():
        rounds.earlier_decisions(*earlier)  # a typo in one is reported before the long work
        if probs is None:
            recipe = Recipe(lang, _name(config), encoder, seed=seed, overrides=overrides or {}, audit=True)
            resolved = load_config(recipe, units.data.task, units.data.multilabel)
            settings |= {"folds": folds, "group_by": group_by, "config": resolved}
            compute = _compute(workers, gpu_id, scheduler, code)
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
            decided = rounds.earlier_decisions(*earlier)
            findings = rounds.write_review_files(result.findings, decided, staging)
            write_review_page(findings, decided, staging / "report.html")
    return replace(result, findings=findings)


def load_audit(folder: File) -> "AuditArrays":
    """Return an audit folder's `labels`, `pred_probs`, `tokens` and `classes`, as cleanlab takes them."""
    from finpuds.audit.arrays import read_arrays

    return read_arrays(Path(folder))


def apply(
    source: File,
    decisions: File,
    out: File,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    overwrite: bool = False,
) -> "Applied":
    """Write `source` to `out` with the accepted corrections, and nothing else changed."""
    from finpuds.audit.apply import apply_decisions

    with output_file(Path(out), inputs=[Path(source), Path(decisions)], overwrite=overwrite) as scratch:
        return apply_decisions(Path(source), Path(decisions), scratch, Columns(text_column, label_column))


def compare(
    source: File,
    *,
    test: File,
    lang: str,
    out: File,
    dev: File | None = None,
    policies: Sequence[File] = (),
    extra: Sequence[File] = (),
    corrected: Sequence[File] = (),
    negation: bool = False,
    negation_file: File | None = None,
    seeds: int = 5,
    stress: Sequence[str] | None = None,
    curve: Sequence[float] = (),
    search: float | None = None,
    save: bool = False,
    config: File | None = None,
    encoder: str | None = None,
    seed: int = 0,
    clean: bool = False,
    overrides: Mapping[str, Any] | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    gpu_id: int = -1,
    workers: int | None = None,
    scheduler: str | None = None,
    code: Sequence[File] = (),
) -> "Comparison":
    """Train a baseline and each variant with paired seeds, and write the differences to the folder `out`.

    Each of `policies`, `extra` and `corrected` is a variant; with none, the task's default policy is.
    `negation` adds negation sentences to what is best on dev. `curve` has shares of the training data,
    `search` is a number of minutes, and `save` writes the variant that is best on dev to `out/model-best`.
    """
    from finpuds.experiment.comparison import MODEL, POLICY, Experiment, Plan
    from finpuds.experiment.data import Data, Files
    from finpuds.report.comparison import write_comparison_page
    from finpuds.training.config import Recipe

    templates = Path(negation_file) if negation_file else None
    plan = Plan(list(map(str, policies)), seeds, negation, templates, stress, curve, search)
    files = Files(
        Path(source), Path(test), Path(dev) if dev else None, [*map(Path, extra)], [*map(Path, corrected)]
    )
    recipe = Recipe(lang, _name(config), encoder, None, seed, clean, overrides or {})
    nlp = blank(lang)
    data = Data(files, nlp, Columns(text_column, label_column), recipe)
    results = ["comparison.json", "report.html", *[POLICY] * bool(search), *[MODEL] * save]
    with run_folder(Path(out), "comparison", results=results) as folder, trimmed_afterwards():
        experiment = Experiment(
            data, nlp, recipe, plan, folder.work, _compute(workers, gpu_id, scheduler, code)
        )
        result = experiment.run()
        with folder.publish(inputs=files.paths, recipe=asdict(recipe), plan=asdict(plan)) as staging:
            result.write(staging / "comparison.json")
            write_comparison_page(result, files.train.name, staging / "report.html")
            experiment.write_choices(result, staging, model=save)
        experiment.trainer.tidy()
    return result


def _augmenter(
    dataset: formats.Dataset,
    lang: str,
    policy: File | None,
    copies: int | None,
    seed: int,
    overrides: Mapping[str, Any] | None,
) -> "Augmenter":
    from finpuds.augment import default_policy, load_policy

    name = _name(policy) or default_policy(dataset.task != "entities", lang)
    return load_policy(name, seed=seed, copies=copies, overrides=overrides)


def _compute(
    workers: int | None = None, gpu_id: int = -1, scheduler: str | None = None, code: Sequence[File] = ()
) -> Compute:
    if workers is not None and workers < 1:
        raise FinpudsError(f"--workers is {workers}; give 1 or more")
    return Compute(workers, gpu_id, scheduler, tuple(Path(path).resolve() for path in code))


def _name(name_or_path: File | None) -> str | None:
    return None if name_or_path is None else str(name_or_path)


def _counted(dataset: formats.Dataset, description: str) -> "Iterator[Any]":
    with progress(description, len(dataset)) as advance:
        for doc in dataset:
            yield doc
            advance(1)
