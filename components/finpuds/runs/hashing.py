"""Fingerprints of files and settings, which decide whether finished work can be reused."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path

from finpuds import __version__

PACKAGES = ("spacy", "thinc", "spacy-transformers", "transformers", "torch", "numpy", "cleanlab", "wordfreq")


def file_hash(path: Path) -> str:
    """Hash a file's bytes, or the names and bytes of all the files in a folder, at any depth."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        return fingerprint([(file.relative_to(path).as_posix(), file_hash(file)) for file in files])
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(*parts: object) -> str:
    """Return a short hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


@cache
def package_versions() -> dict[str, str]:
    return {"finpuds": __version__} | {name: version(name) for name in PACKAGES}
