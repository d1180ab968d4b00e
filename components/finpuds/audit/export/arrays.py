"""An audit folder's arrays, in the layout that cleanlab reads."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np

from finpuds.crossval.units import Units
from finpuds.errors import FinpudsError, input_error
from finpuds.runs.folder import finished_manifest
from finpuds.tasks import Task
from finpuds.tasks.tags import MISSING, merge_tags, type_of

FILES = (
    *("pred_probs.npz", "pred_probs.npy", "labels.npz", "labels.npy", "soft_labels.npy"),
    *("classes.json", "tokens.json"),
)


class ArrayLayout(Protocol):
    """How one task's labels and probabilities are laid out in files."""

    suffix: ClassVar[str]
    form: ClassVar[str]  # for messages

    def orders(self, task: Task) -> list[list[str]]:
        """Return the sets of columns that a file of probabilities may have, each in its default order."""

    def classes(self, task: Task, wanted: Sequence[str] | None, keep_bio: bool) -> list[str]:
        """Return the columns to write."""

    def write(self, units: Units, probs: np.ndarray, classes: Sequence[str], folder: Path) -> None:
        """Write `pred_probs` and `labels`."""


class TextArrays:
    suffix: ClassVar[str] = ".npy"
    form: ClassVar[str] = "an .npy file with a row per text"

    def orders(self, task: Task) -> list[list[str]]:
        return [task.columns]

    def classes(self, task: Task, wanted: Sequence[str] | None, keep_bio: bool) -> list[str]:
        if sorted(wanted or task.labels) != sorted(task.labels):
            raise FinpudsError(f"--classes must name each category once: {', '.join(task.labels)}")
        return list(wanted or task.labels)

    def write(self, units: Units, probs: np.ndarray, classes: Sequence[str], folder: Path) -> None:
        columns = [units.task.labels.index(name) for name in classes]
        soft, hard = units.given[:, columns], units.task.decode(units.given)[:, columns].astype(int)
        if not np.array_equal(soft, hard):
            np.save(folder / "soft_labels.npy", soft)
        if not units.task.multilabel:
            hard = np.where(hard.max(axis=1) > 0, hard.argmax(axis=1), MISSING)
        np.save(folder / "pred_probs.npy", probs[:, columns])
        np.save(folder / "labels.npy", hard)


class WordArrays:
    """Types that the classes leave out are dropped: their words become O, and the rest is renormalised."""

    suffix: ClassVar[str] = ".npz"
    form: ClassVar[str] = "an .npz file with an array per sentence"

    def orders(self, task: Task) -> list[list[str]]:
        return [["O", *task.labels], task.columns]

    def classes(self, task: Task, wanted: Sequence[str] | None, keep_bio: bool) -> list[str]:
        every, names = self.orders(task)[keep_bio], ["O"]
        for name in wanted or task.labels:
            names += [f"B-{name}", f"I-{name}"] if keep_bio and name in task.labels else [name]
        if unknown := [name for name in names if name not in every]:
            raise FinpudsError(f'--classes names "{unknown[0]}", and the data has: {", ".join(every)}')
        return list(dict.fromkeys(names))

    def write(self, units: Units, probs: np.ndarray, classes: Sequence[str], folder: Path) -> None:
        (types, tags), given = self.orders(units.task), units.given
        merged = set(classes) <= set(types)
        if merged:
            probs, given = merge_tags(probs), type_of(given)
        columns = [(types if merged else tags).index(name) for name in classes]
        numbers = np.zeros(probs.shape[1] + 1, dtype=int)
        numbers[columns], numbers[MISSING] = range(len(columns)), MISSING
        probs = probs[:, columns] + np.float32(1e-30)
        for name, rows in (
            ("pred_probs", probs / probs.sum(axis=1, keepdims=True)),
            ("labels", numbers[given]),
        ):
            named: dict[str, Any] = {str(number): own for number, own in enumerate(units.per_unit(rows))}
            np.savez(folder / f"{name}.npz", **named)


def write_arrays(
    layout: ArrayLayout, units: Units, probs: np.ndarray, classes: Sequence[str], folder: Path
) -> None:
    layout.write(units, probs, classes, folder)
    for name, content in (("classes.json", classes), ("tokens.json", units.words)):
        (folder / name).write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")


def load_arrays(path: Path) -> list[np.ndarray] | np.ndarray:
    """Return the one array of an `.npy` file, or those of an `.npz` file with the keys "0", "1", and so on."""
    try:
        stored = np.load(path, allow_pickle=False)
        if isinstance(stored, np.ndarray):
            return stored
        with stored:
            return [stored[str(number)] for number in range(len(stored))]
    except KeyError:
        raise input_error(path, None, 'the keys must be "0", "1", and so on: one per sentence') from None
    except (ValueError, EOFError, zipfile.BadZipFile):
        raise input_error(path, None, "this is not an .npy or .npz file of plain numbers") from None


def probs_file(folder: Path) -> Path:
    return folder / ("pred_probs.npz" if (folder / "pred_probs.npz").exists() else "pred_probs.npy")


@dataclass(frozen=True)
class AuditArrays:
    """The arguments of `cleanlab.token_classification`'s functions or, for categories, of `cleanlab.filter`'s."""

    labels: Any
    pred_probs: Any
    tokens: list[list[str]]
    classes: list[str]


def read_arrays(folder: Path) -> AuditArrays:
    """cleanlab has no place for an unknown label. With the model's own it is never an issue, and every
    sentence and word keeps its number."""
    finished_manifest(folder, "audit")
    path = probs_file(folder)
    probs, labels = load_arrays(path), load_arrays(path.with_stem("labels"))
    tokens, classes = (json.loads((folder / f"{name}.json").read_bytes()) for name in ("tokens", "classes"))
    filled: Any
    if isinstance(labels, list):
        filled = [_filled(own, p.argmax(axis=1)).tolist() for own, p in zip(labels, probs, strict=True)]
    elif labels.ndim == 1:
        filled = _filled(labels, np.argmax(probs, axis=1))
    else:
        filled = [np.flatnonzero(row).tolist() for row in _filled(labels, np.asarray(probs) >= 0.5)]
    return AuditArrays(filled, probs, tokens, classes)


def _filled(labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.where(labels == MISSING, predicted, labels)
