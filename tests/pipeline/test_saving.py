"""A saved pipeline has all that it needs, and no more."""

import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import spacy
from spacy.training import Example

from finpuds.pipeline.encoder_blocks import frozen_encoders

TEXTS = ["Søren bor på Ærø", "vi skal paa ferie i aarhus", ""]


def run(program, *arguments):
    return json.loads(subprocess.check_output([sys.executable, "-c", program, *map(str, arguments)]))


def outputs(nlp):
    return [np.append(doc._.tag_probs, list(doc.cats.values())).tolist() for doc in nlp.pipe(TEXTS)]


@pytest.fixture(scope="module")
def saved(encoder, tmp_path_factory):
    """A trained pipeline with both kinds of head, and its folder. The encoder's own folder is gone."""
    folder = tmp_path_factory.mktemp("saved")
    name = str(shutil.copytree(encoder, folder / "encoder"))
    words = {"@architectures": "finpuds.FrozenWords.v2", "name": name, "bands": [[0, 0.5]], "proofread": True}
    text = {"@architectures": "finpuds.FrozenText.v1", "name": name, "bands": [[0, 1]], "int8": True}
    nlp = spacy.blank("da")
    head = {"@architectures": "finpuds.TagHead.v2", "encoder": words, "hidden": 16, "uncased_head": True}
    nlp.add_pipe("finpuds_ner", "ner", config={"model": head})
    head = {"@architectures": "finpuds.TextHead.v2", "encoder": text, "exclusive_classes": True}
    nlp.add_pipe("textcat", config={"model": head})
    labels = [
        {"entities": ["U-PER", "O", "O", "U-LOC"], "cats": {"home": 1, "away": 0}},
        {"entities": [*"OOOOO", "U-LOC"], "cats": {"home": 0, "away": 1}},
    ]
    examples = [Example.from_dict(nlp.make_doc(text), own) for text, own in zip(TEXTS, labels, strict=False)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(20):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(folder / "pipeline")
    expected = outputs(nlp)
    shutil.rmtree(name)
    return folder / "pipeline", expected


def test_a_loaded_pipeline_predicts_the_same_and_can_be_saved_and_pickled(saved):
    folder, expected = saved
    nlp = spacy.load(folder)
    again = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert outputs(nlp) == outputs(again) == outputs(pickle.loads(pickle.dumps(nlp))) == expected


def test_only_the_layers_that_are_read_are_saved_and_in_eight_bits(saved):
    for encoder, layers in zip(frozen_encoders(spacy.load(saved[0])), [{"0"}, {"0", "1"}], strict=True):
        tensors = encoder.weights.tensors
        assert {name.split(".")[2] for name in tensors if name.startswith("encoder.layer")} == layers
        assert {str(values.dtype) for values in tensors.values() if values.size > 200_000} <= {"int8"}


@pytest.mark.parametrize("component", ["ner", "textcat"])
def test_a_component_that_is_sourced_alone_keeps_its_encoder(saved, component, tmp_path):
    source, nlp = spacy.load(saved[0]), spacy.blank("da")
    nlp.add_pipe(component, source=source)
    nlp.to_disk(tmp_path)
    whole, alone = source(TEXTS[1]), spacy.load(tmp_path)(TEXTS[1])
    assert alone.cats == whole.cats or np.array_equal(alone._.tag_probs, whole._.tag_probs)


PREDICTING = """
import json, sys, spacy
import finpuds.lexicon
def lists(*_): raise SystemExit("the word lists are not the pipeline's own")
finpuds.lexicon.load_proofreader = lists
nlp = spacy.load(sys.argv[1])
before = set(sys.modules)
probs = nlp(sys.argv[2])._.tag_probs.ravel().tolist()
print(json.dumps([probs, "transformers.modeling_utils" in before, sorted(set(sys.modules) - before)]))
"""


def test_predicting_needs_no_transformers_no_cache_and_nothing_more_after_loading(
    saved, tmp_path, monkeypatch
):
    folder, expected = saved
    monkeypatch.setenv("FINPUDS_CACHE", str(tmp_path))
    probs, has_transformers, imported_late = run(PREDICTING, folder, TEXTS[1])
    np.testing.assert_allclose(probs, expected[1][:-2], atol=1e-5)
    assert (has_transformers, imported_late, list(tmp_path.iterdir())) == (False, [], [])


def test_building_any_pipeline_imports_only_a_handful_of_modules():
    program = "import json, sys, spacy; spacy.blank('da').add_pipe('sentencizer'); print(json.dumps([*sys.modules]))"
    assert len([name for name in run(program) if name.startswith("finpuds")]) <= 5
