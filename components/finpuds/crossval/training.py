"""Training a model per fold, and putting their out-of-sample probabilities in input order."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Config

from finpuds import formats
from finpuds.crossval.configs import for_folds
from finpuds.crossval.folds import Folds
from finpuds.crossval.units import Units
from finpuds.errors import FinpudsError
from finpuds.runs.hashing import file_hash, fingerprint
from finpuds.runs.jobs import Compute, run_jobs
from finpuds.runs.results import load_result, save_result
from finpuds.tasks import Task
from finpuds.tasks.docs import bare
from finpuds.tasks.protocol import BATCH
from finpuds.tasks.tags import MISSING
from finpuds.training.encoding import blank_pipeline, encode_ahead
from finpuds.training.fingerprints import config_fingerprint
from finpuds.training.loop import fit, remove_checkpoints, sharing

SUFFIX = ".fold.npz"


@dataclass(frozen=True)
class FoldJob:
    """All that a fold's model is given. `texts` has no labels, and `labels` none that are hidden."""

    config: Config
    task: Task
    texts: Path
    labels: np.ndarray  # a row each, with MISSING throughout the hidden ones
    scored: np.ndarray  # whether each row is this fold's to score
    compute: Compute
    result: Path


def out_of_sample(
    units: Units, labels: np.ndarray, folds: Folds, config: Config, work: Path, compute: Compute
) -> np.ndarray:
    """Return `(rows, task.columns)` probabilities, from models that learn `labels`, which are as `units.given`.

    Finished folds are kept in `work`, and reused while their data and config stay the same.
    """
    task, words = units.task, sum(map(len, units.docs))
    config = for_folds(config, task, words)
    nlp = blank_pipeline(config, compute)
    texts = work / "texts.spacy"
    formats.write_docbin(map(bare, units.docs), texts)
    shared = [config_fingerprint(config), [file_hash(path) for path in (texts, *compute.code)]]
    jobs = []
    for fold in range(folds.count):
        shown = labels.copy()
        shown[units.per_row(folds.hidden(fold))] = MISSING
        scored = units.per_row(folds.fold == fold)
        name = fingerprint(shared, shown.tobytes().hex(), np.packbits(scored).tobytes().hex())
        jobs.append(FoldJob(config, task, texts, shown, scored, compute, work / f"{name}{SUFFIX}"))
    if waiting := [job for job in jobs if not load_result(job.result)]:
        encode_ahead(nlp, (task.model_input(nlp, doc) for doc in units.docs), compute)
        run_jobs(train_fold, waiting, "Training folds", compute, sharing(config), words)
    probs = np.zeros((len(labels), len(task.columns)), dtype="float32")
    for job in jobs:
        probs[job.scored] = load_result(job.result)["probs"]
    for stale in set(work.glob(f"*{SUFFIX}")) - {job.result for job in jobs}:
        stale.unlink()
    remove_checkpoints(work)
    texts.unlink()
    # A config for several labels per text may have been given data with one.
    return probs if task.multilabel else probs / probs.sum(axis=1, keepdims=True).clip(1e-30)


def train_fold(job: FoldJob) -> None:
    """Train with no dev data, since a checkpoint chosen on the held-out fold would leak its labels."""
    if (job.labels == MISSING).all():
        raise FinpudsError("a fold has no labelled data left to train on; add more, or pass fewer --folds")
    here = replace(job.compute, scheduler=None)
    with tempfile.TemporaryDirectory(prefix="finpuds-") as scratch:
        train = Path(scratch, "train.spacy")
        formats.write_docbin(training_docs(job), train)
        nlp = fit(job.config, train, None, here, encoded=True, checkpoints=job.result.parent)
    read = nlp.pipe(_held_out(nlp, job), as_tuples=True, batch_size=BATCH)
    probs = [np.asarray(job.task.probabilities(doc))[scored] for doc, scored in read]
    save_result(job.result, {"probs": np.concatenate(probs)})


def training_docs(job: FoldJob) -> Iterator[Doc]:
    """Yield what the fold's model trains on. Hidden sentences stay as context, with their tags missing."""
    row = 0
    for doc in formats.read_docbin(job.texts, Language().vocab):
        size = job.task.rows(len(doc))
        labels, row = job.labels[row : row + size], row + size
        if (labels == MISSING).all():
            continue
        job.task.set_array(doc, labels)
        yield doc


def _held_out(nlp: Language, job: FoldJob) -> Iterator[tuple[Doc, np.ndarray]]:
    """Yield the pieces that have rows to score, cut as in training, and which of their rows those are."""
    window = job.config.interpolate()["corpora"]["train"].get("window", 128)
    row = 0
    for doc in formats.read_docbin(job.texts, nlp.vocab):
        for piece in job.task.pieces(doc, window):
            scored = job.scored[row : row + job.task.rows(len(piece))]
            row += len(scored)
            if scored.any():
                yield job.task.model_input(nlp, piece), scored
