"""Probabilities from a user's own model, checked against the data sentence by sentence."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from finpuds import formats
from finpuds.audit.choices import as_choices, as_columns, column_labels
from finpuds.audit.evidence import Evidence, load_evidence
from finpuds.audit.export.arrays import ArrayLayout, load_arrays
from finpuds.crossval.units import Units
from finpuds.errors import input_error
from finpuds.tasks.tags import type_of


def read_probabilities(
    path: Path, units: Units, layout: ArrayLayout, classes: Sequence[str] | None
) -> Evidence:
    """Read a file whose columns `classes` names. If an audit wrote it, all that audit's evidence comes too."""
    if not path.is_file():
        raise input_error(path, None, "no such file")
    probs = _rows(path, load_arrays(path), units, layout)
    if classes is None and (named := path.with_name("classes.json")).is_file():
        try:
            classes = [str(name) for name in json.loads(named.read_bytes())]
        except (ValueError, TypeError):
            raise input_error(named, None, "this must be a JSON list of the classes' names") from None
    orders = layout.orders(units.task)
    names = list(classes or next((order for order in orders if len(order) == probs.shape[1]), orders[0]))
    keys = [formats.label_key(name) for name in names]
    order = next((o for o in orders if sorted(map(formats.label_key, o)) == sorted(keys)), None)
    if order is None or len(names) != probs.shape[1]:
        expected = "; or ".join(", ".join(order) for order in orders)
        message = f"it has {probs.shape[1]} columns, for {', '.join(names)}; the data needs, in any order: {expected}"
        raise input_error(path, None, message)
    probs = probs[:, [keys.index(formats.label_key(name)) for name in order]]
    if order != units.task.columns:
        probs = _split_types(probs, units.given)
    if classes is None:
        _check_order(path, probs, units, names)
    return load_evidence(units, path) or Evidence(probs)


def _rows(path: Path, stored: list[np.ndarray] | np.ndarray, units: Units, layout: ArrayLayout) -> np.ndarray:
    task = units.task
    if isinstance(stored, list) != (layout.suffix == ".npz"):
        raise input_error(path, None, f"for {task.name}, give {layout.form}")
    arrays = stored if isinstance(stored, list) else list(np.atleast_1d(stored)[:, None])
    if len(arrays) != len(units):
        message = f"it has probabilities for {len(arrays):,} {task.unit}, and the data has {len(units):,}"
        raise input_error(path, None, message)
    for number, (array, (doc, start, _)) in enumerate(zip(arrays, units, strict=True)):
        shape = (units.lengths[number].item(), *arrays[0].shape[-1:])
        if array.shape != shape or array.dtype.kind not in "fiub":
            problem = f"has the shape {array.shape}, and must be numbers of the shape {shape}"
        elif not ((array >= 0) & (array <= 1 + 1e-3)).all():
            problem = "has values that are not from 0 to 1; give probabilities, not logits"
        elif not task.multilabel and np.abs(array.sum(axis=1) - 1).max() > 0.02:
            problem = "has a row that does not add up to 1"
        else:
            continue
        where = f"{formats.source(doc).file}, line {formats.line_of(doc, start)}"
        raise input_error(path, None, f"number {number} ({where}) {problem}")
    return np.concatenate(arrays).astype("float32")


def _split_types(probs: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """Share each type's probability between B and I. Like words join, unless given as two names of one type."""
    parted = (tags % 2 == 1) & (tags > 0) & (type_of(np.roll(tags, 1)) == type_of(tags))
    begins = np.where(parted, 0.51, 0.49).astype("float32")[:, None]
    split = np.repeat(probs, 2, axis=1)[:, 1:]
    split[:, 1::2] *= begins
    split[:, 2::2] *= 1 - begins
    return split


def _check_order(path: Path, probs: np.ndarray, units: Units, names: Sequence[str]) -> None:
    """Columns with no names are only taken in the default order if no other order fits the labels better."""
    labels = np.array(column_labels(units.task))
    by_label = labels[:, None] == np.unique(labels)
    given = as_columns(units.task, as_choices(units.task, units.given)).clip(0) @ by_label
    fit = (given.T @ ((probs - probs.mean(axis=0)) @ by_label)) / given.sum(axis=0).clip(1)[:, None]
    if fit[linear_sum_assignment(fit, maximize=True)].sum() > np.trace(fit) + 1e-6:
        message = f"the columns do not seem to be {', '.join(names)}; name them in their order with --classes"
        raise input_error(path, None, message)
