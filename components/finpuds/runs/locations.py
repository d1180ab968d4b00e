"""Where finpuds keeps downloads and cached vectors, and where its shipped configs are."""

import os
from importlib.resources import files
from pathlib import Path

from platformdirs import user_cache_path

from finpuds.errors import FinpudsError


def cache_folder(name: str) -> Path:
    """Return a subfolder of `FINPUDS_CACHE`, or of the user's cache folder. It may not exist yet."""
    return Path(os.environ.get("FINPUDS_CACHE") or user_cache_path("finpuds")) / name


def find_config(name_or_path: str | Path, *, kind: str, folder: str = "") -> Path:
    """Return the shipped `.cfg` of that name in `configs/<folder>`, or else the user's own file."""
    shipped = {path.stem: path for path in Path(str(files("finpuds.configs")), folder).glob("*.cfg")}
    path = shipped.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise FinpudsError(
            f'there is no {kind} "{name_or_path}"; give a file or one of: {", ".join(sorted(shipped))}'
        )
    return path
