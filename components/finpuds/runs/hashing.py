"""Fingerprints of files and settings, which decide whether finished work can be reused."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path

from finpuds import __version__

PACKAGES = ("spacy", "thinc", "spacy-transformers", "transformers", "torch", "numpy", "cleanlab", "wordfreq")


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(*parts: object) -> str:
    """Return a short hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


@cache
def package_versions() -> dict[str, str]:
    return {"finpuds": __version__} | {name: version(name) for name in PACKAGES}
