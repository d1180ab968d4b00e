"""A short vector for each row, from the config's frozen encoders, whose output the folds have cached."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize
from spacy.util import minibatch
from thinc.api import Config

from finpuds import formats
from finpuds.crossval.configs import for_folds
from finpuds.crossval.units import Units
from finpuds.pipeline.encoder_blocks import frozen_encoders
from finpuds.runs.atomic import SCRATCH_PREFIX
from finpuds.runs.jobs import Compute, run_jobs
from finpuds.tasks import Task
from finpuds.tasks.docs import bare
from finpuds.training.encoding import blank_pipeline

DIMENSIONS = 128
FITTED_ROWS = 12_000
PIECE_WORDS = 2048


@dataclass(frozen=True)
class VectorJob:
    config: Config
    task: Task
    texts: Path


def encoder_vectors(units: Units, config: Config, work: Path, compute: Compute) -> np.ndarray | None:
    """Return `(rows, DIMENSIONS or fewer)` for each frozen encoder side by side, or None if there is none.

    This is a job like the folds, since on a cluster only the workers' own kind of processor finds the
    vectors that they have cached.
    """
    config = for_folds(config, units.task, 0)
    if not any(frozen_encoders(blank_pipeline(config, compute))):
        return None
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=work) as scratch:
        formats.write_docbin(map(bare, units.docs), texts := Path(scratch, "texts.spacy"))
        return run_jobs(_vectors, [VectorJob(config, units.task, texts)], "Finding neighbours", compute)[0]


def _vectors(job: VectorJob) -> np.ndarray:
    nlp = blank_pipeline(job.config)
    docs = list(formats.read_docbin(job.texts, nlp.vocab))
    joined = []
    for encoder in frozen_encoders(nlp):
        encoder.use_cache()
        window = encoder.settings.window or PIECE_WORDS
        pieces = [job.task.model_input(nlp, piece) for doc in docs for piece in job.task.pieces(doc, window)]
        # In a random order, so that the first rows are a fair sample even if the file is sorted by label.
        order = np.random.default_rng(0).permutation(len(pieces))
        batches = (encoder([pieces[number] for number in batch]) for batch in minibatch(order, 32))
        reduced = list(_reduced(chain.from_iterable(batches)))
        joined.append(np.concatenate([reduced[place] for place in np.argsort(order)]))
    return np.asarray(normalize(np.hstack(joined)))


def _reduced(parts: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    """Standardise, project and normalise. The projection is fitted to the first rows, to bound memory."""
    first, count = [], 0
    while count < FITTED_ROWS and (part := next(parts, None)) is not None:
        first.append(part)
        count += len(part)
    sample = np.concatenate(first)
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-6
    size = min(DIMENSIONS, *sample.shape)
    axes = PCA(size, svd_solver="randomized", random_state=0).fit((sample - mean) / spread).components_
    projection = (axes / spread).T
    for part in chain(first, parts):
        short = (part - mean) @ projection
        yield short / np.linalg.norm(short, axis=1, keepdims=True).clip(1e-12)
