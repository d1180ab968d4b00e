"""An audit folder's arrays, in the layout that cleanlab reads, and users' own probabilities in the same."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from finpuds.crossval.units import Units
from finpuds.errors import FinpudsError, input_error
from finpuds.runs.folder import finished_manifest
from finpuds.tasks.tags import MISSING, merge_tags, tag_names, type_of

FILES = ("pred_probs.npz", "pred_probs.npy", "labels.npz", "labels.npy", "classes.json", "tokens.json")


@dataclass(frozen=True)
class Layout:
    """The columns to write. Classes that `classes` leaves out are dropped, and the rest renormalised."""

    classes: Sequence[str] | None = None
    keep_bio: bool = False

    def columns(self, units: Units) -> tuple[list[str], list[int]]:
        """Return the classes to write, and where each is among all of them."""
        labels = units.data.task.labels
        if not units.has_entities:
            every, wanted = list(labels), list(self.classes or labels)
            if sorted(wanted) != every:
                raise FinpudsError(f"--classes must name each category once: {', '.join(labels)}")
        else:
            every = tag_names(labels) if self.keep_bio else ["O", *labels]
            wanted = ["O"]
            for name in self.classes or labels:
                wanted += [f"B-{name}", f"I-{name}"] if self.keep_bio and name in labels else [name]
            wanted = list(dict.fromkeys(wanted))
            if unknown := [name for name in wanted if name not in every]:
                raise FinpudsError(f'--classes names "{unknown[0]}", and the data has: {", ".join(every)}')
        return wanted, [every.index(name) for name in wanted]


def write_arrays(units: Units, probs: np.ndarray, layout: Layout, folder: Path) -> None:
    classes, columns = layout.columns(units)
    given = units.given
    if units.has_entities:
        probs, given = (probs, given) if layout.keep_bio else (merge_tags(probs), type_of(given))
        numbers = np.zeros(probs.shape[1] + 1, dtype=int)  # the words of a dropped type become O
        numbers[columns], numbers[MISSING] = range(len(columns)), MISSING
        probs = probs[:, columns] + np.float32(1e-30)
        _save_per_sentence(
            folder / "pred_probs.npz", units.per_unit(probs / probs.sum(axis=1, keepdims=True))
        )
        _save_per_sentence(folder / "labels.npz", units.per_unit(numbers[given]))
    else:
        given = given[:, columns].astype(int)
        np.save(folder / "pred_probs.npy", probs[:, columns])
        np.save(folder / "labels.npy", given if units.data.task.multilabel else given.argmax(axis=1))
    for name, content in (("classes.json", classes), ("tokens.json", units.words)):
        (folder / name).write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")


def _save_per_sentence(path: Path, arrays: Sequence[np.ndarray]) -> None:
    named: dict[str, Any] = {str(number): array for number, array in enumerate(arrays)}
    np.savez(path, **named)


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
    finished_manifest(folder, "audit")
    path = probs_file(folder)
    probs, labels = load_arrays(path), load_arrays(path.with_stem("labels"))
    tokens, classes = (json.loads((folder / f"{name}.json").read_bytes()) for name in ("tokens", "classes"))
    if isinstance(labels, np.ndarray):
        given = labels if labels.ndim == 1 else [np.flatnonzero(row).tolist() for row in labels]
        return AuditArrays(given, probs, tokens, classes)
    # cleanlab has no place for an untagged word. With the model's own label it is never an issue,
    # and every sentence and word keeps its number.
    filled = [
        np.where(own == MISSING, p.argmax(axis=1), own).tolist() for own, p in zip(labels, probs, strict=True)
    ]
    return AuditArrays(filled, probs, tokens, classes)
