"""Probabilities from a user's own model, checked against the data sentence by sentence."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from finpuds import formats
from finpuds.audit.detect import neighbours
from finpuds.audit.export.arrays import load_arrays, probs_file
from finpuds.crossval.units import Units
from finpuds.errors import input_error
from finpuds.tasks.tags import merge_tags, tag_names, type_of


def read_probabilities(path: Path, units: Units, classes: Sequence[str] | None) -> np.ndarray:
    """Return `(rows, tags or labels)` from a file, or a folder with one. `classes` names its columns."""
    path = probs_file(path) if path.is_dir() else path
    formats.limits.check_file(path)
    probs = _rows(path, load_arrays(path), units)
    if classes is None and (named := path.with_name("classes.json")).is_file():
        try:
            classes = [str(name) for name in json.loads(named.read_bytes())]
        except (ValueError, TypeError):
            raise input_error(named, None, "this must be a JSON list of the classes' names") from None
    labels = units.data.task.labels
    orders = [["O", *labels], tag_names(labels)] if units.has_entities else [list(labels)]
    names = list(classes or next((order for order in orders if len(order) == probs.shape[1]), orders[0]))
    keys = [formats.label_key(name) for name in names]
    order = next((o for o in orders if sorted(map(formats.label_key, o)) == sorted(keys)), None)
    if order is None or len(names) != probs.shape[1]:
        expected = "; or ".join(", ".join(order) for order in orders)
        message = f"it has {probs.shape[1]} columns, for {', '.join(names)}; the data needs, in any order: {expected}"
        raise input_error(path, None, message)
    probs = probs[:, [keys.index(formats.label_key(name)) for name in order]]
    if units.has_entities and order is orders[0]:
        probs = _split_types(probs, units)
    if classes is None:
        _check_order(path, probs, units, names)
    return probs


def read_neighbours(path: Path, units: Units) -> np.ndarray | None:
    """Return the neighbours' votes that the workflow's training step leaves beside its probabilities."""
    if not (path / neighbours.FILE).is_file():
        return None
    votes = np.asarray(load_arrays(path / neighbours.FILE))
    if votes.shape != (len(units.given), 1 + len(units.data.task.labels)):
        raise input_error(path / neighbours.FILE, None, "this was made for other data")
    return votes


def _rows(path: Path, stored: list[np.ndarray] | np.ndarray, units: Units) -> np.ndarray:
    what = "sentences" if units.has_entities else "labelled texts"
    if isinstance(stored, np.ndarray) == units.has_entities:
        form = (
            "an .npz file with an array per sentence"
            if units.has_entities
            else "an .npy file with a row per text"
        )
        raise input_error(path, None, f"for {units.data.task.name}, give {form}")
    arrays = stored if isinstance(stored, list) else list(np.atleast_1d(stored)[:, None])
    if len(arrays) != len(units):
        raise input_error(
            path, None, f"it has probabilities for {len(arrays):,} {what}, and the data has {len(units):,}"
        )
    for number, (array, (doc, start, _)) in enumerate(zip(arrays, units, strict=True)):
        shape = (units.lengths[number].item(), *arrays[0].shape[-1:])
        if array.shape != shape or array.dtype.kind not in "fiub":
            problem = f"has the shape {array.shape}, and must be numbers of the shape {shape}"
        elif not ((array >= 0) & (array <= 1 + 1e-3)).all():
            problem = "has values that are not from 0 to 1; give probabilities, not logits"
        elif not units.data.task.multilabel and np.abs(array.sum(axis=1) - 1).max() > 0.02:
            problem = "has a row that does not add up to 1"
        else:
            continue
        where = f"{formats.source(doc).file}, line {formats.line_of(doc, start)}"
        raise input_error(path, None, f"number {number} ({where}) {problem}")
    return np.concatenate(arrays).astype("float32")


def _split_types(probs: np.ndarray, units: Units) -> np.ndarray:
    """Share each type's probability between B and I, so that like words join unless the data parts them."""
    parted = (units.given % 2 == 1) & (units.given > 0) & (np.roll(units.given, 1) > 0)
    begins = np.where(parted, 0.51, 0.49).astype("float32")[:, None]
    tags = np.repeat(probs, 2, axis=1)[:, 1:]
    tags[:, 1::2] *= begins
    tags[:, 2::2] *= 1 - begins
    return tags


def _check_order(path: Path, probs: np.ndarray, units: Units, names: Sequence[str]) -> None:
    """Columns with no names are only taken in the default order if no other order fits the labels better."""
    if units.has_entities:
        probs = merge_tags(probs)
    given = type_of(units.given)[:, None] == np.arange(probs.shape[1]) if units.has_entities else units.given
    fit = (given.T @ (probs - probs.mean(axis=0))) / np.maximum(given.sum(axis=0), 1)[:, None]
    if fit[linear_sum_assignment(fit, maximize=True)].sum() > np.trace(fit) + 1e-6:
        message = f"the columns do not seem to be {', '.join(names)}; name them in their order with --classes"
        raise input_error(path, None, message)
