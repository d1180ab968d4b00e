"""Training one pipeline from a user's files into a run folder."""

import json
from collections.abc import Sequence
from pathlib import Path

from finpuds import formats
from finpuds.encoders.cache import trimmed_afterwards
from finpuds.formats.languages import BareLanguage
from finpuds.runs.folder import run_folder
from finpuds.runs.jobs import Compute
from finpuds.training.config import Recipe, load_config
from finpuds.training.fitting import fit, save
from finpuds.training.preparing import read_labelled, split_train_dev
from finpuds.training.scores import Scores, evaluate_pipeline

MODEL = "model-best"
DEV_SCORES = "dev_scores.json"


def train_model(
    paths: Sequence[Path], columns: formats.Columns, recipe: Recipe, out: Path, compute: Compute
) -> Scores:
    """`paths` is the training file, and then the dev file if there is one."""
    data = read_labelled(paths, BareLanguage(recipe.lang), columns)
    config = load_config(recipe, data.task, data.multilabel)
    if len(paths) == 1:
        train, dev = split_train_dev(data.docs, recipe.seed, recipe.clean)
    else:
        train, dev = data.files.values()
    with run_folder(out, "model", results=[MODEL, DEV_SCORES]) as folder, trimmed_afterwards():
        train_path, dev_path = folder.work / "train.spacy", folder.work / "dev.spacy"
        formats.write(train, train_path)
        formats.write(dev, dev_path)
        nlp = fit(config, train_path, dev_path, compute)
        scores = evaluate_pipeline(
            nlp, formats.read(dev_path, BareLanguage(recipe.lang, nlp.vocab)), data.task, data.labels
        )
        with folder.publish(inputs=paths, lang=recipe.lang, seed=recipe.seed, config=config) as staging:
            save(nlp, config, staging / MODEL)
            (staging / DEV_SCORES).write_text(json.dumps(scores, indent=1, ensure_ascii=False), "utf-8")
        train_path.unlink()
        dev_path.unlink()
    return scores
