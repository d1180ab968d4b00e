"""Running spaCy's own training loop on a config, with checkpoints to resume from."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import (
    create_before_to_disk_callback,
    create_evaluation_callback,
    create_train_batches,
    train_while_improving,
    update_meta,
)
from spacy.util import is_package, resolve_dot_names
from thinc.api import Config, fix_random_seed, get_torch_default_device

from finpuds.errors import FinpudsError
from finpuds.runs.hashing import file_hash, fingerprint
from finpuds.runs.jobs import Compute, Sharing
from finpuds.runs.progress import progress
from finpuds.training.checkpoints import Checkpoint, set_trained_weights, trained_weights
from finpuds.training.config import blocks, config_errors
from finpuds.training.encoding import HERE, encode_ahead, known_inputs, pretrained_in
from finpuds.training.fingerprints import config_fingerprint

CHECKPOINT_SUFFIX = ".checkpoint.npz"
CHECKPOINT_SECONDS = 30.0
# A large checkpoint is saved less often, so that saving takes at most this share of the time.
SAVING_SHARE = 0.03

logger = logging.getLogger("finpuds")


def fit(
    config: Config,
    train_path: Path,
    dev_path: Path | None,
    compute: Compute = HERE,
    *,
    encoded: bool = False,
    checkpoints: Path | None = None,
) -> Language:
    """Return the pipeline at the evaluation that was best on dev or, with no dev data, at the end.

    encoded: the feature cache is known to have the data, which saves a pass over it.
    checkpoints: a folder in which a long run keeps its state until it ends. A stopped run with the same
        config and data goes on from there. Any number of runs can share the folder.
    """
    compute.activate()
    with config_errors("the config"):
        config = _for_run(config)
        config["paths"].update(train=None, dev=None)
        checkpoint = None
        if checkpoints is not None:
            files = [path and file_hash(path) for path in (train_path, dev_path, *compute.code)]
            checkpoint = checkpoints / (fingerprint(config_fingerprint(config), files) + CHECKPOINT_SUFFIX)
        if dev_path is None:
            config["training"]["patience"] = 0
            config["corpora"]["dev"] = {"@readers": "finpuds.no_examples.v1"}
        config["paths"].update(train=str(train_path), dev=dev_path and str(dev_path))
        pretrained_in(config)  # spacy-transformers would take pickled weights, or fail with a traceback
        _check_vectors(config)
        nlp = init_nlp(config, use_gpu=compute.gpu_id)
        if not encoded:
            encode_ahead(nlp, known_inputs(nlp), compute)
        nlp = _train(nlp, checkpoint, keep_best=dev_path is not None)
    nlp.config["paths"].update(train=None, dev=None)  # a saved pipeline does not name the user's files
    return nlp


def remove_checkpoints(folder: Path) -> None:
    """Remove what stopped runs with other settings or data have left in the folder."""
    for path in folder.glob(f"*{CHECKPOINT_SUFFIX}"):
        path.unlink(missing_ok=True)


def _check_vectors(config: Config) -> None:
    name = config.interpolate().get("initialize", {}).get("vectors")
    if name and not (is_package(str(name)) or Path(name, "meta.json").is_file()):
        raise FinpudsError(
            f'the config takes its word vectors from "{name}", which is neither an installed spaCy pipeline '
            f"nor the folder of one. If it is one of spaCy's own, run: python -m spacy download {name}"
        )


def _train(nlp: Language, path: Path | None, keep_best: bool) -> Language:
    """Do what `spacy train` does, but keep the best weights in memory and a checkpoint at `path`."""
    config = nlp.config.interpolate()
    if config["training"]["seed"] is not None:
        fix_random_seed(config["training"]["seed"])
    settings = spacy.registry.resolve(config["training"], schema=ConfigSchemaTraining)
    optimizer = settings["optimizer"]
    run = Checkpoint.load(path) if path else Checkpoint()
    if run.steps:
        logger.info("Resuming a stopped training after %d updates", run.steps)
    due = time.monotonic() + CHECKPOINT_SECONDS
    with progress("Training", settings["max_steps"] + 1 if settings["max_steps"] else None) as advance:
        for _, info, is_best in _updates(nlp, config, settings, run):
            advance(1)
            if info["step"] < run.steps:
                continue
            run.steps += 1
            if is_best is not None:
                run.scores.append(info["score"])
            if is_best and keep_best:
                update_meta(settings, nlp, info)
                run.performance = nlp.meta["performance"]
                with nlp.use_params(optimizer.averages):
                    run.best = {name: values.copy() for name, values in trained_weights(nlp).items()}
            if path and (began := time.monotonic()) >= due:
                run.save(path, nlp, optimizer)
                due = time.monotonic() + max(CHECKPOINT_SECONDS, (time.monotonic() - began) / SAVING_SHARE)
    set_trained_weights(nlp, run.best)
    nlp.meta["performance"] = run.performance
    if path:
        path.unlink(missing_ok=True)
    return create_before_to_disk_callback(settings["before_to_disk"])(nlp)


def _updates(nlp: Language, config: Config, settings: dict[str, Any], run: Checkpoint) -> Iterator[Any]:
    """Return spaCy's loop, which passes quickly over the updates that `run` has done.

    It gets an empty batch and the recorded score for each of those. That brings the corpus, the schedules
    and the patience to where they were, so a resumed run ends as an unbroken one would.
    """
    train, dev = resolve_dot_names(config, [settings["train_corpus"], settings["dev_corpus"]])
    evaluate = create_evaluation_callback(nlp, dev, settings["score_weights"])
    done, recorded = run.steps, list(run.scores)

    def batches() -> Iterator[tuple[int, list[Example]]]:
        stream = create_train_batches(nlp, train, settings["batcher"], settings["max_epochs"])
        for step, (epoch, batch) in enumerate(stream):
            if step + 1 == done:
                run.resume(nlp, settings["optimizer"])
            yield epoch, batch if step >= done else []

    same = ("dropout", "accumulate_gradient", "patience", "max_steps", "eval_frequency", "before_update")
    steps: Iterator[Any] = train_while_improving(
        nlp,
        settings["optimizer"],
        batches(),
        lambda: (recorded.pop(0), {}) if recorded else evaluate(),
        exclude=settings["frozen_components"],
        annotating_components=settings["annotating_components"],
        **{name: settings[name] for name in same},
    )
    return steps


@spacy.registry.readers("finpuds.no_examples.v1")
def no_examples() -> Any:
    """An empty corpus, for training with no dev data.

    >>> no_examples()(spacy.blank("da"))
    []
    """
    return lambda nlp: []


def sharing(config: Config) -> Sharing:
    """Say how jobs that each train this config should share a machine.

    Fine-tuning takes gigabytes for each job, and its large matrices keep all the cores busy.
    """
    architectures = [str(block.get("@architectures")) for block in blocks(config)]
    tunes = any(name.startswith(("spacy-transformers.", "finpuds.TunedLayers.")) for name in architectures)
    return "in turn" if tunes else "processes"


def _for_run(config: Config) -> Config:
    config = config.copy()
    config["training"].pop("logger", None)  # progress is shown in its place
    if get_torch_default_device().type == "cuda":  # Thinc has mixed precision for no other device
        for block in blocks(config):
            if "mixed_precision" in block:
                block["mixed_precision"] = True
    return config
