"""What each release stored still opens. An archive here is never made again.

It has a part of the sample, its audit with decisions in both forms, and three pipelines. These lack their
encoder's files, which are put back from the hub.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy

from finpuds import api, formats
from finpuds.audit.decisions import parse_id
from finpuds.encoders.hub import find_pretrained


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.zip")), ids=lambda path: path.stem)
def expected(request, tmp_path, monkeypatch):
    shutil.unpack_archive(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_bytes())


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


def test_an_audits_arrays_fit_its_data(expected):
    audit = api.load_audit("audit")
    sentences = [sentence for doc in formats.read("data.conll", spacy.blank("da")) for sentence in doc.sents]
    assert audit.tokens == [[token.text for token in sentence] for sentence in sentences]
    assert [audit.classes[label] for own in audit.labels for label in own] == [
        token.ent_type_ or "O" for sentence in sentences for token in sentence
    ]
    assert [probs.shape for probs in audit.pred_probs] == [(len(s), len(audit.classes)) for s in sentences]


@pytest.mark.parametrize("decisions", ["decided.csv", "audit/issues.csv"])
def test_decisions_correct_the_data_as_they_did(expected, decisions):
    api.apply("data.conll", decisions, "out.conll")
    assert Path("out.conll").read_bytes() == Path("corrected.conll").read_bytes()


def test_a_new_audit_in_the_folder_keeps_its_history(expected):
    Path("audit/issues.csv").unlink()
    api.audit("data.conll", lang="da", out="audit", probs=shutil.copytree("audit", "earlier"))

    def place(issue):
        site = parse_id(issue, Path(), None)
        return site.document, site.offset, site.start

    decided = {place(row["id"]): row["decision"] for _, row in formats.read_rows("audit/issues.csv")}
    assert [decided[place(issue)] for issue in expected["accepted"]] == ["accept", "accept"]
    assert decided.keys().isdisjoint(map(place, expected["rejected"]))
