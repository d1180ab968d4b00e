"""Pipelines that each release trained with the `transformer` and `cnn` configs, made tiny, still open."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy


@pytest.mark.parametrize("name", ["entities-transformer", "categories-transformer", "entities-cnn"])
@pytest.mark.parametrize("archive", sorted(Path(__file__).parent.glob("*.zip")), ids=lambda path: path.stem)
def test_the_pipeline_predicts_as_it_did(archive, name, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_bytes())
    doc = spacy.load(tmp_path / name)(expected["text"])
    np.testing.assert_allclose(list(doc.cats.values()) or doc._.tag_probs, expected[name], atol=1e-4)
