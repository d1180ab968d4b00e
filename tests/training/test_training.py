import json
import os
import shutil
import subprocess
import sys

import pytest
import spacy

from finpuds import api, formats
from finpuds.errors import FinpudsError


@pytest.fixture(scope="module")
def classifier(sample, encoder, tmp_path_factory):
    """Trained from a copy of the encoder, which is then deleted."""
    folder = tmp_path_factory.mktemp("classifier")
    copy = shutil.copytree(encoder, folder / "encoder")
    api.train(
        sample / "sentiment_train.csv", lang="da", out=folder, encoder=str(copy), clean=True, policy="light"
    )
    shutil.rmtree(copy)
    return folder / "model-best"


def test_a_classifier_learns_and_its_scores_are_written(classifier, sample, tmp_path):
    scores = api.evaluate(classifier, sample / "sentiment_test.csv", json_path=tmp_path / "scores.json")
    assert scores["macro_f1"] > 0.4
    assert json.loads((tmp_path / "scores.json").read_text()) == scores


def test_predictions_have_a_row_per_text_and_agree_with_the_scores(classifier, sample, tmp_path):
    api.predict(classifier, sample / "sentiment_test.csv", tmp_path / "out.csv")
    rows = [row for _, row in formats.read_rows(tmp_path / "out.csv", from_spreadsheet=True)]
    assert [row["text"] for row in rows] == [
        row["text"] for _, row in formats.read_rows(sample / "sentiment_test.csv")
    ]
    assert list(rows[0]) == ["text", "label", "prediction", "prob_negativ", "prob_neutral", "prob_positiv"]
    right = sum(row["label"] == row["prediction"] for row in rows) / len(rows)
    assert right == api.evaluate(classifier, sample / "sentiment_test.csv")["accuracy"]


def test_a_text_that_cleaning_empties_still_gets_probabilities(classifier, tmp_path):
    (tmp_path / "in.txt").write_text("#kun\n")
    api.predict(classifier, tmp_path / "in.txt", tmp_path / "out.jsonl")
    row = json.loads((tmp_path / "out.jsonl").read_text())
    assert sum(value for key, value in row.items() if key.startswith("prob_")) == pytest.approx(1, abs=1e-4)


def test_a_new_process_loads_the_pipeline_alone_and_cleans_as_training_did(classifier, tmp_path):
    code = "import json, spacy, sys; print(json.dumps(spacy.load(sys.argv[1])('GOD mad!! #mums').cats))"
    env = os.environ | {"FINPUDS_CACHE": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    output = subprocess.check_output([sys.executable, "-c", code, classifier], env=env)
    assert json.loads(output) == pytest.approx(spacy.load(classifier)("god mad").cats)
    assert not (tmp_path / "cache").exists()


def test_several_labels_per_text_are_learnt(encoder, tmp_path):
    topics = {"food": "pizza", "sport": "football", "music": "guitar"}
    chosen = [[name for bit, name in enumerate(topics) if number >> bit & 1] for number in range(80)]
    rows = [{"text": f"{i} " + " ".join(map(topics.get, own)), "labels": own} for i, own in enumerate(chosen)]
    (data := tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert api.train(data, lang="en", out=tmp_path / "out", encoder=encoder)["macro_f1"] > 0.9
    cats = spacy.load(tmp_path / "out" / "model-best")("7 pizza guitar").cats
    assert [label for label, score in cats.items() if score > 0.5] == ["food", "music"]


def test_a_very_long_document_is_predicted_in_pieces_with_every_sentence(sample, tmp_path):
    overrides = {"training.max_steps": 20}
    api.train(sample / "ner_test.conll", lang="da", out=tmp_path, config="cnn", overrides=overrides)
    (data := tmp_path / "long.conll").write_text("-DOCSTART- O\n\n" + "Lone B-PER\nbor O\nher O\n\n" * 1500)
    api.predict(tmp_path, data, tmp_path / "out.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(row["ner_tags"], len(row["prediction"]), len(row["prob_PER"])) for row in rows] == [
        (["B-PER", "O", "O"], 3, 3)
    ] * 1500


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,label\n", {}, "no "),
        ("text\ngod\n", {}, "no labels"),
        ("text,label\ngod,a\nfin,a\n", {}, "at least two"),
        ("text,label\ngod,a\nfin,b\n", {}, "too few"),
        ("text,label\ngod,a\nfin,b\n", {"config": "cnn2"}, "one of: frozen"),
        ("text,label\ngod,a\nfin,b\n", {"lang": "dansk"}, "no language"),
        ("text,label\ngod,a\nfin,b\n", {"overrides": {"settings.epoch": 1}}, "settings.epoch"),
        ("text,label\n" + "".join(f"god {i},{i % 2}\n" for i in range(20)), {"gpu_id": 99}, "--gpu-id 99"),
    ],
)
def test_what_cannot_be_trained_is_explained(tmp_path, content, options, message):
    (data := tmp_path / "data.csv").write_text(content)
    with pytest.raises(FinpudsError, match=message):
        api.train(data, out=tmp_path / "out", **{"lang": "da"} | options)


def test_data_past_the_limit_is_refused_before_any_work(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(formats.limits, "TRAINING_WORDS", 100)
    with pytest.raises(FinpudsError, match="more than 100 words"):
        api.train(sample / "ner.conll", lang="da", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
