"""A comparison's folder from each release, with the part of the sample and the config that it was made from."""

import json
import shutil
from pathlib import Path

import pytest

from finpuds import api


@pytest.fixture(params=sorted(Path(__file__).parent.glob("comparisons/*.zip")), ids=lambda path: path.stem)
def stored(request, tmp_path, monkeypatch):
    shutil.unpack_archive(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("comparison/comparison.json").read_bytes())


def test_the_saved_model_scores_what_the_comparison_said(stored):
    first_seed = stored["variants"][stored["best_on_dev"]]["tests"]["clean"]["by_seed"][0]
    assert api.evaluate("comparison", "test.csv")["macro_f1"] == pytest.approx(first_seed)


def test_a_new_comparison_takes_the_folder_over_and_has_the_figures_under_the_same_keys(stored):
    options = {"config": "bag.cfg", "seeds": 1, "stress": ["typos"], "save": True, "workers": 1}
    api.compare("train.csv", test="test.csv", lang="da", out="comparison", extra=["more.csv"], **options)
    new = json.loads(Path("comparison/comparison.json").read_bytes())
    assert stored.keys() <= new.keys()
    assert new["left_out"] == stored["left_out"]
    before, after = (own["variants"]["+ more"]["tests"]["clean"] for own in (stored, new))
    assert before.keys() <= after.keys()
    assert before["difference"].keys() <= after["difference"].keys()
    assert not list(Path("comparison").rglob("*.edited-*"))
