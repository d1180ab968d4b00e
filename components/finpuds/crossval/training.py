"""Training a model per fold, and putting their out-of-sample probabilities in input order."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Config

from finpuds import formats
from finpuds.crossval.folds import Folds
from finpuds.crossval.units import Units
from finpuds.errors import FinpudsError
from finpuds.formats import read_docbin
from finpuds.runs.hashing import file_hash, fingerprint
from finpuds.runs.jobs import Compute, run_jobs
from finpuds.runs.results import load_result, save_result
from finpuds.tasks import Task
from finpuds.tasks.docs import bare, pieces
from finpuds.tasks.protocol import BATCH
from finpuds.tasks.tags import MISSING
from finpuds.training.encoding import blank_pipeline, encode_ahead
from finpuds.training.fingerprints import config_fingerprint
from finpuds.training.loop import fit, sharing
from finpuds.training.predicting import predicting_pipe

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


def out_of_sample(units: Units, folds: Folds, config: Config, work: Path, compute: Compute) -> np.ndarray:
    """Return `(rows, tags or labels)` probabilities.

    Finished folds are kept in `work`, and reused while their data and config stay the same.
    """
    nlp = blank_pipeline(config, compute)
    if units.has_entities and not hasattr(predicting_pipe(nlp, "entities")[1], "tags"):
        raise FinpudsError(
            'spaCy\'s "ner" gives no probabilities; use the factory "finpuds_ner" in the config'
        )
    texts = work / "texts.spacy"
    formats.write_docbin(map(bare, units.docs), texts)
    task, names = units.data.task, units.data.task.labels
    shared = [config_fingerprint(config), names, [file_hash(path) for path in (texts, *compute.code)]]
    jobs = []
    for fold in range(folds.count):
        labels = units.given.astype("int16")
        labels[np.repeat(folds.hidden(fold), units.lengths)] = MISSING
        scored = np.repeat(folds.fold == fold, units.lengths)
        name = fingerprint(shared, labels.tobytes().hex(), np.packbits(scored).tobytes().hex())
        jobs.append(FoldJob(config, task, texts, labels, scored, compute, work / f"{name}{SUFFIX}"))
    if waiting := [job for job in jobs if not load_result(job.result)]:
        encode_ahead(nlp, (task.model_input(nlp, doc) for doc in units.docs), compute)
        run_jobs(train_fold, waiting, "Training folds", compute, sharing(config), sum(map(len, units.docs)))
    width = len(task.columns)
    probs = np.zeros((len(units.given), width), dtype="float32")
    for job in jobs:
        probs[job.scored] = load_result(job.result)["probs"]
    for stale in set(work.glob(f"*{SUFFIX}")) - {job.result for job in jobs}:
        stale.unlink()
    texts.unlink()
    return probs


def train_fold(job: FoldJob) -> None:
    """Train with no dev data, since a checkpoint chosen on the held-out fold would leak its labels."""
    if (job.labels == MISSING).all():
        raise FinpudsError("a fold has no labelled data left to train on; add more, or pass fewer --folds")
    config = job.config.copy()
    # A class can be absent from the training part, and must keep its column all the same.
    for name, block in config["components"].items():
        if block.get("factory") in ("finpuds_ner", "textcat", "textcat_multilabel"):
            settings = config.setdefault("initialize", {}).setdefault("components", {}).setdefault(name, {})
            settings["labels"] = list(job.task.labels)
    with tempfile.TemporaryDirectory(prefix="finpuds-") as scratch:
        train = Path(scratch, "train.spacy")
        formats.write_docbin(training_docs(job), train)
        nlp = fit(config, train, None, replace(job.compute, scheduler=None), encoded=True)
    window = config.interpolate()["corpora"]["train"].get("window", 128)
    save_result(job.result, {"probs": np.concatenate(list(_held_out(nlp, job, window)))})


def training_docs(job: FoldJob) -> Iterator[Doc]:
    """Yield what the fold's model trains on. Hidden sentences stay as context, with their tags missing."""
    row = 0
    for doc in read_docbin(job.texts, Language().vocab):
        size = job.task.rows(len(doc))
        labels, row = job.labels[row : row + size], row + size
        if (labels == MISSING).all():
            continue
        job.task.set_array(doc, labels)
        yield doc


def _held_out(nlp: Language, job: FoldJob, window: int) -> Iterator[np.ndarray]:
    docs = read_docbin(job.texts, nlp.vocab)
    if job.task.name == "categories":
        inputs = (
            job.task.model_input(nlp, doc) for doc, scored in zip(docs, job.scored, strict=True) if scored
        )
        for doc in nlp.pipe(inputs, batch_size=BATCH):
            yield np.array([[doc.cats[name] for name in job.task.labels]], dtype="float32")
    else:
        for doc, scored in nlp.pipe(
            _scored_pieces(docs, job.scored, window), as_tuples=True, batch_size=BATCH
        ):
            yield doc._.tag_probs[scored]


def _scored_pieces(docs: Iterable[Doc], scored: np.ndarray, window: int) -> Iterator[tuple[Doc, np.ndarray]]:
    row = 0
    for piece in (piece for doc in docs for piece in pieces(doc, window)):
        wanted, row = scored[row : row + len(piece)], row + len(piece)
        if wanted.any():
            yield piece, wanted
