"""An opinion on the audited rows, in its own labels, from a pipeline or from a file."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from finpuds import formats
from finpuds.audit.choices import as_choices, as_columns
from finpuds.crossval.units import Units
from finpuds.errors import FinpudsError, input_error
from finpuds.runs.progress import progress
from finpuds.tasks import Task
from finpuds.tasks.tags import MISSING
from finpuds.training.datasets import Labelled, task_in
from finpuds.training.predicting import load_pipeline, pipeline_task

# The columns that `finpuds predict` adds.
PREDICTION, PREDICTED_WORDS, PROBABILITY = "prediction", "prediction_words", "prob_"


@dataclass(frozen=True)
class Opinion:
    task: Task  # with the opinion's own labels
    probs: np.ndarray  # (audited rows, task.columns); MISSING where it has nothing to say


def is_pipeline(name: str) -> bool:
    """A name that is no path is that of an installed pipeline, unless it is spelt as a data file."""
    path = Path(name)
    if path.is_dir():
        return (path / "config.cfg").is_file() or (path / "model-best").is_dir()
    return not path.exists() and path.suffix.lower() not in formats.SUFFIXES


def ask_pipeline(name: str, units: Units) -> Opinion:
    nlp = load_pipeline(name)
    try:
        task = pipeline_task(nlp, units.task.name)
    except FinpudsError as error:
        raise FinpudsError(f"--opinion {name}: {error}") from None
    # A pipeline finds its word vectors and norms in the Doc's vocabulary, so it must be its own.
    docs = (_in_vocab(doc, nlp.vocab) for doc in units.docs)
    parts = []
    with progress(f"Asking {name}", len(units.docs)) as advance:
        for _, read in task.annotate(nlp, docs):
            probs = task.probabilities(read)
            parts.append(_as_probs(task, task.predictions(read)) if probs is None else probs)
            advance(1)
    return Opinion(task, np.concatenate(parts))


def _in_vocab(doc: Doc, vocab: Vocab) -> Doc:
    words, spaces = [token.text for token in doc], [bool(token.whitespace_) for token in doc]
    return Doc(vocab, words, spaces, sent_starts=[token.is_sent_start for token in doc])


def _as_probs(task: Task, labels: np.ndarray) -> np.ndarray:
    return as_columns(task, as_choices(task, labels))


def read_opinion(path: Path, units: Units, lang: str, options: formats.ReadOptions) -> Opinion:
    """Read a file of labels for some or all of the audited texts, in any order and with any tokens."""
    dataset = _dataset(path, lang, options)
    task = task_in(dataset)
    if task.name != units.task.name:
        raise input_error(path, None, f"this opinion has {task.name}, and the data has {units.task.name}")
    docs = [_with_probabilities(doc) for doc in dataset]
    task = type(task)(
        tuple(sorted({*task.labels, *chain.from_iterable(doc.cats for doc in docs)})), task.multilabel
    )
    theirs = Units(Labelled(task, {path: docs}, {}))
    rows, is_start = _matching_rows(units, theirs)
    if (rows == MISSING).all():
        raise input_error(path, None, "this opinion has none of the audited texts")
    probs = _as_probs(task, theirs.given)[rows]
    # Where we have split their word, only its first part can begin an entity.
    for begins, column in enumerate(task.columns):
        if column.startswith("B-") and column not in task.labels:
            probs[~is_start, begins + 1] += probs[~is_start, begins].clip(0)
            probs[~is_start, begins] = probs[~is_start, begins].clip(None, 0)
    probs[rows == MISSING] = MISSING
    return Opinion(task, probs)


def _dataset(path: Path, lang: str, options: formats.ReadOptions) -> formats.Dataset:
    """The opinion's columns may be named as the data's are, or in any way that needs no option."""
    columns: Sequence[str] = ()
    if path.suffix.lower() in formats.TABLES:
        columns = list(next(iter(formats.read_rows(path)), (0, {}))[1])
    text, label = (
        next((name for name in names if name in columns), None)
        for names in ((PREDICTED_WORDS, options.text_column), (PREDICTION, options.label_column))
    )
    own = formats.ReadOptions(text, label)
    return formats.read(path, formats.BareLanguage(lang), own, lenient=True)


def _with_probabilities(doc: Doc) -> Doc:
    """Give a predicted text the probabilities that stand beside its categories."""
    cells = formats.source(doc).columns.items()
    with suppress(TypeError, ValueError):  # those of entities are lists, and say no more than the tags
        probs = {
            name.removeprefix(PROBABILITY): float(x) for name, x in cells if name.startswith(PROBABILITY)
        }
        if probs and all(0 <= chance <= 1 for chance in probs.values()):
            doc.cats = probs
    return doc


def _matching_rows(ours: Units, theirs: Units) -> tuple[np.ndarray, np.ndarray]:
    """Return their row for each of ours, or MISSING, and whether the two start at the same letter.

    Texts are compared without their spaces, so the two sides may split words and sentences differently.
    """
    key = cache(lambda text: "".join(text.split()).casefold())
    own, other = ([[key(text) for text in unit] for unit in side.row_texts] for side in (ours, theirs))
    (starts, stream), (their_starts, their_stream) = _stream(own), _stream(other)
    found = np.ones(len(ours), dtype=bool)
    if stream != their_stream:
        places: defaultdict[str, list[int]] = defaultdict(list)
        for unit, start in zip(reversed(other), their_starts[theirs.starts][::-1].tolist(), strict=True):
            places["".join(unit)].append(start)
        # The copies of a text are matched in their order, and the last serves for any that are left.
        moved = [
            (at.pop() if len(at) > 1 else at[0]) if (at := places["".join(unit)]) else MISSING for unit in own
        ]
        found = np.array(moved) != MISSING
        starts = starts + ours.per_row(np.array(moved) - starts[ours.starts])
    rows = (np.searchsorted(their_starts, starts, side="right") - 1).clip(0)
    return np.where(ours.per_row(found), rows, MISSING), their_starts[rows] == starts


def _stream(units: list[list[str]]) -> tuple[np.ndarray, str]:
    """Return where each row starts when all their texts are joined, and that text."""
    rows = list(chain.from_iterable(units))
    lengths = np.array([len(row) for row in rows])
    return np.cumsum(lengths) - lengths, "".join(rows)
