"""The arrays that a job leaves behind, which are what a stopped run resumes from."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from finpuds.runs.atomic import atomic


def save_result(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with atomic(path) as out, out.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_result(path: Path) -> dict[str, np.ndarray]:
    """Return the arrays, or none if the job has not finished or its file is damaged."""
    try:
        with np.load(path) as stored:
            return dict(stored)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return {}
