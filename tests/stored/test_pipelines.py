import json
from pathlib import Path

import numpy as np
import pytest
import spacy

from finpuds.encoders.hub import find_pretrained


def pipeline(folder):
    files = Path(folder, "model-best", "encoder_files")
    for name, revision in json.loads((files / "revisions.json").read_bytes()).items():
        (files / revision).symlink_to(find_pretrained(name).folder)
    return spacy.load(files.parent)


def test_pipelines_predict_as_they_did(expected):
    """Eight-bit arithmetic differs a little between processors."""
    text = expected["text"]
    np.testing.assert_allclose(pipeline("entities")(text)._.tag_probs, expected["tag_probs"], atol=0.1)
    assert pipeline("categories")(text).cats == pytest.approx(expected["cats"], abs=0.1)


def test_a_pipeline_with_a_policys_settings_reads_careless_text_as_it_did(expected):
    careless = json.loads(Path("careless.json").read_bytes())
    doc = pipeline("careless")(careless["text"])
    np.testing.assert_allclose(doc._.tag_probs, careless["tag_probs"], atol=0.1)


def test_a_pipeline_that_is_saved_again_holds_its_encoder_in_the_new_form(expected):
    old = pipeline("careless")
    old.to_disk("new")
    assert not Path("new", "encoder_files").exists()
    text = json.loads(Path("careless.json").read_bytes())["text"]
    np.testing.assert_array_equal(spacy.load("new")(text)._.tag_probs, old(text)._.tag_probs)
