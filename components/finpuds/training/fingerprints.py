"""A hash of all that decides what a config learns, by which finished work is reused."""

import os
import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spacy.util import is_package
from thinc.api import Config

from finpuds.augment.policy import read_policy
from finpuds.runs.hashing import file_hash, fingerprint, package_versions
from finpuds.training.config import blocks
from finpuds.training.encoding import pretrained_in

# Under these keys a bare name, such as "vectors", is a folder's or a package's. Under others it is a word.
_RESOURCE_KEYS = {"path", "source", "vectors", "init_tok2vec", "vocab_data", "synonyms", "tagger"}
_LIKE_A_PATH = re.compile(r"[\\/].*\w|\w[\\/]|\w\.\w+$")


def config_fingerprint(config: Config) -> str:
    """Hash all that decides what a config learns: its text, its encoders, the files it names, the code."""
    config = config.copy()
    config.setdefault("paths", {}).update(train=None, dev=None)  # each job is given data of its own
    resolved = config.interpolate()
    encoders = pretrained_in(config)
    hashed = {encoder.folder for encoder in encoders}
    resources = sorted({resource_hash(name) for name in _resources(resolved) if Path(name) not in hashed})
    revisions = [encoder.revision for encoder in encoders]
    return fingerprint(resolved, revisions, list(_policies(resolved)), resources, package_versions())


def resource_hash(name: str) -> str:
    """Return the hash of a file or a whole folder, the version of an installed package, or else nothing."""
    if name.isidentifier() and is_package(name):
        return f"{name} {version(name)}"
    if not os.path.exists(name):  # noqa: PTH110 (unlike pathlib's, this takes any string)
        return ""
    path = Path(name).resolve()
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return _hash(path, tuple((file, file.stat().st_mtime_ns) for file in files if file.is_file()))


@cache
def _hash(path: Path, times: tuple[tuple[Path, int], ...]) -> str:
    """Word vectors take seconds to read, and every seed of every variant asks for their hash."""
    return file_hash(path)


def _policies(config: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the content of each policy that a config names, and of those that they name."""
    for block in blocks(config):
        if block.get("@augmenters") == "finpuds.policy.v1":
            variables = {f"vars.{key}": value for key, value in (block.get("vars") or {}).items()}
            yield (policy := read_policy(block["name"], variables))
            yield from _policies(policy)


def _resources(config: dict[str, Any]) -> Iterator[str]:
    for own in (config, *_policies(config)):
        for block in blocks(own):
            for key, value in block.items():
                named = key in _RESOURCE_KEYS or block is own.get("paths")
                if (
                    value
                    and isinstance(value, str)
                    and key[0] != "@"
                    and (named or _LIKE_A_PATH.search(value))
                ):
                    yield value
