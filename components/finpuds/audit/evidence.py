"""What an audit ranks labels by, and how it is kept beside `pred_probs` so that `--probs` ranks the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from finpuds.crossval.units import Units
from finpuds.runs.hashing import file_hash
from finpuds.runs.results import load_result, save_result

FILE = "evidence.npz"
_VIEW = "view "


@dataclass(frozen=True)
class Evidence:
    """Probabilities for each row, none of which come from that row's own label."""

    probs: np.ndarray  # (rows, task.columns), from the folds' models or from the user's
    views: Mapping[str, np.ndarray] = field(default_factory=dict)  # from simpler models, by name
    vectors: np.ndarray | None = None  # (rows, any), close for rows that are alike
    outliers: tuple[int, ...] = ()
    # Other labellings, in the layout of `probs`, with MISSING where one has nothing to say.
    opinions: Mapping[str, np.ndarray] = field(default_factory=dict)
    trained: bool = True  # False if `probs` is only the opinions' average


def compact(values: np.ndarray) -> np.ndarray:
    """Round a view as the file holds it, so that it gives the same ranking before and after it is stored."""
    return values.astype("float16")


def save_evidence(evidence: Evidence, units: Units, probs_file: Path) -> None:
    """Write all but the opinions beside the exported probabilities."""
    arrays = {
        "of": np.array([file_hash(probs_file), *units.task.columns]),
        "probs": evidence.probs,
        "outliers": np.array(evidence.outliers, dtype=int),
        "trained": np.array(evidence.trained),
        **{_VIEW + name: view for name, view in evidence.views.items()},
    }
    if evidence.vectors is not None:
        arrays["vectors"] = evidence.vectors
    save_result(probs_file.with_name(FILE), arrays)


def load_evidence(units: Units, probs_file: Path) -> Evidence | None:
    """Return what was saved with exactly these probabilities, if anything was."""
    stored = load_result(probs_file.with_name(FILE))
    if list(stored.get("of", ())) != [file_hash(probs_file), *units.task.columns]:
        return None
    views = {name.removeprefix(_VIEW): view for name, view in stored.items() if name.startswith(_VIEW)}
    outliers = tuple(stored["outliers"].tolist())
    return Evidence(stored["probs"], views, stored.get("vectors"), outliers, trained=bool(stored["trained"]))
