"""The docstrings' examples run in an empty folder that has the repository's `corpus/sample` and `configs`."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, tmp_path_factory, monkeypatch):
    (tmp_path / "corpus").mkdir()
    for name in ("corpus/sample", "configs"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FINPUDS_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
