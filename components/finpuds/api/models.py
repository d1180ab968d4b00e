"""Training and running a pipeline."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from finpuds import formats
from finpuds.api.inputs import File, Reading, compute_on, counted, name_of
from finpuds.formats import BareLanguage, ReadOptions
from finpuds.runs.outputs import output_file

# Each function imports its own layers, so that `convert` does not wait for cleanlab or transformers.
if TYPE_CHECKING:
    from finpuds.tasks import Scores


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
    gpu_id: int = -1,
    workers: int | None = None,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> "Scores":
    """Write the checkpoint that is best on dev to `out/model-best`, and return its scores there.

    With no `dev` file, a fifth of `source` is set aside.
    """
    from finpuds.training.config import Recipe
    from finpuds.training.model_folder import train_model

    recipe = Recipe(lang, name_of(config), encoder, name_of(policy), seed, clean, overrides or {})
    paths = [Path(path) for path in (source, dev) if path is not None]
    return train_model(
        paths, ReadOptions(**reading), recipe, Path(out), compute_on(workers, gpu_id, code=code)
    )


def evaluate(
    model: File,
    source: File,
    *,
    json_path: File | None = None,
    overwrite: bool = False,
    gpu_id: int = -1,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> "Scores":
    """Return a pipeline's scores on a labelled file: overall, and under "per_class"."""
    from finpuds.training.datasets import task_in
    from finpuds.training.evaluating import evaluate_pipeline
    from finpuds.training.predicting import load_pipeline

    compute_on(gpu_id=gpu_id, code=code).activate()
    nlp = load_pipeline(Path(model))
    dataset = formats.read(source, BareLanguage(nlp.lang, nlp.vocab), ReadOptions(**reading))
    scores = evaluate_pipeline(nlp, counted(dataset, "Evaluating"), task_in(dataset))
    if json_path is not None:
        with output_file(Path(json_path), inputs=[Path(source)], overwrite=overwrite) as scratch:
            scratch.write_text(json.dumps(scores, indent=1, ensure_ascii=False), encoding="utf-8")
    return scores


def predict(
    model: File,
    source: File,
    out: File,
    *,
    overwrite: bool = False,
    gpu_id: int = -1,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> None:
    """Write a table with a row per text or sentence: prediction, probabilities, and any given label."""
    from finpuds.training.predicting import load_pipeline, write_predictions

    compute_on(gpu_id=gpu_id, code=code).activate()
    with output_file(Path(out), inputs=[Path(source)], overwrite=overwrite) as scratch:
        nlp = load_pipeline(Path(model))
        dataset = formats.read(source, BareLanguage(nlp.lang, nlp.vocab), ReadOptions(**reading))
        write_predictions(nlp, counted(dataset, "Predicting"), dataset.task, scratch)
