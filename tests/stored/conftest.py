"""What each release stored still opens. An archive here is never made again.

It has a part of the sample, its audit with decisions in both forms, and three pipelines. These lack their
encoder's files, which are put back from the hub.
"""

import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.zip")), ids=lambda path: path.stem)
def expected(request, tmp_path, monkeypatch):
    shutil.unpack_archive(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_bytes())
