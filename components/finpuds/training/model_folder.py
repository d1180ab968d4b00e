"""Training one pipeline from a user's files into a run folder."""

import json
from collections.abc import Sequence
from pathlib import Path

from finpuds import formats
from finpuds.encoders.cache import trimmed_afterwards
from finpuds.formats import BareLanguage
from finpuds.runs.folder import run_folder
from finpuds.runs.jobs import Compute
from finpuds.tasks import Scores
from finpuds.training.config import Recipe, load_config
from finpuds.training.datasets import read_labelled, split_train_dev
from finpuds.training.evaluating import evaluate_pipeline
from finpuds.training.loop import fit, remove_checkpoints

MODEL = "model-best"
DEV_SCORES = "dev_scores.json"


def train_model(
    paths: Sequence[Path], columns: formats.ReadOptions, recipe: Recipe, out: Path, compute: Compute
) -> Scores:
    """`paths` is the training file, and then the dev file if there is one."""
    data = read_labelled(paths, BareLanguage(recipe.lang), columns)
    config = load_config(recipe, data.task)
    if len(paths) == 1:
        train, dev = split_train_dev(data.task, data.docs, recipe.seed, recipe.clean)
    else:
        train, dev = data.files.values()
    with run_folder(out, "model", results=[MODEL, DEV_SCORES]) as folder, trimmed_afterwards():
        train_path, dev_path = folder.work / "train.spacy", folder.work / "dev.spacy"
        formats.write_docbin(train, train_path)
        formats.write_docbin(dev, dev_path)
        nlp = fit(config, train_path, dev_path, compute, checkpoints=folder.work)
        scores = evaluate_pipeline(nlp, formats.read_docbin(dev_path, nlp.vocab), data.task)
        with folder.publish(inputs=paths, lang=recipe.lang, seed=recipe.seed, config=config) as staging:
            nlp.to_disk(staging / MODEL)
            (staging / DEV_SCORES).write_text(json.dumps(scores, indent=1, ensure_ascii=False), "utf-8")
        train_path.unlink()
        dev_path.unlink()
        remove_checkpoints(folder.work)
    return scores
