"""A hash of all that decides what a config learns, by which finished work is reused."""

import os
from pathlib import Path
from typing import Any

from thinc.api import Config

from finpuds import formats
from finpuds.runs.hashing import file_hash, fingerprint, package_versions
from finpuds.training.config import blocks
from finpuds.training.encoding import pretrained_in


def config_fingerprint(config: Config) -> str:
    """Hash all that decides what a config learns: its text, its encoders, the files it names, the code."""
    resolved = config.interpolate()
    revisions = [pretrained.revision for pretrained in pretrained_in(config)]
    return fingerprint(resolved, revisions, sorted(_named_files(resolved)), package_versions())


def _named_files(config: dict[str, Any]) -> set[str]:
    """Return the hashes of the files and folders that a config names, and of those that a named policy does."""
    hashes = set()
    for value in (value for block in blocks(config) for value in block.values()):
        if not isinstance(value, str) or not value or not os.path.exists(value):  # noqa: PTH110 (never raises)
            continue
        for path in filter(Path.is_file, [Path(value), *Path(value).glob("*")]):
            hashes.add(file_hash(path))
        if value.endswith(".cfg"):
            hashes |= _named_files(Config().from_str(formats.read_text(value)))
    return hashes
