"""Data that is unlike the sample, through spaCy's small models."""

import json
import random

import pandas as pd
import pytest
import spacy
from spacy.cli.init_config import init_config
from spacy.tokens import Doc

from finpuds import api
from finpuds.errors import FinpudsError


def train(data, out, steps=40, **options):
    overrides = {"training.max_steps": steps, "training.eval_frequency": steps}
    return api.train(data, lang="da", out=out, overrides=overrides, **{"config": "student"} | options)


def made_up(count, seed=0):
    draw = random.Random(seed)
    return [" ".join("".join(draw.choices("aeiobdgklmnrst", k=6)) for _ in range(8)) for _ in range(count)]


@pytest.fixture(scope="module")
def news():
    labels = ["politik"] * 60 + ["sport"] * 60 + ["politi"] * 5
    return pd.DataFrame(
        {"text": [f"{a} {b}" for a, b in zip(labels, made_up(125), strict=True)], "label": labels}
    )


@pytest.fixture(scope="module")
def model(news, tmp_path_factory):
    train(news, out := tmp_path_factory.mktemp("news"))
    return out


def test_near_duplicates_with_random_labels_score_as_chance(tmp_path):
    labels = random.Random(1).choices("abc", k=120)
    forms = ("{}", "RT @bo: {}", "{}!")
    rows = [
        (form.format(text), label) for text, label in zip(made_up(120), labels, strict=True) for form in forms
    ]
    assert train(pd.DataFrame(rows, columns=["text", "label"]), tmp_path, 80)["accuracy"] < 0.55


def test_a_rare_label_that_resembles_a_common_one_is_trained_and_scored(model, news):
    assert set(spacy.load(model / "model-best").get_pipe("textcat").labels) == {"politi", "politik", "sport"}
    assert api.evaluate(model, news[:121])["per_class"]["politi"]["support"] == 1


def test_labels_are_joined_to_a_pipelines_by_a_map(model, news):
    renamed = news[:120].replace({"label": {"politik": "POL", "sport": "SPO"}})
    with pytest.raises(FinpudsError, match="--label-map"):
        api.evaluate(model, renamed)
    assert api.evaluate(model, renamed, label_map="POL=politik,SPO=sport") == api.evaluate(model, news[:120])


def test_docs_are_taken_as_a_file_is(model, news):
    nlp = spacy.blank("da")
    docs = list(nlp.pipe(news["text"]))
    for doc, label in zip(docs, news["label"], strict=True):
        doc.cats = {name: float(name == label) for name in set(news["label"])}
    assert api.evaluate(model, iter(docs)) == api.evaluate(model, news)
    with pytest.raises(FinpudsError, match="a file, a DataFrame or Docs"):
        api.evaluate(model, ["bare en tekst"])


def test_a_text_of_over_a_million_characters_is_scored(model, tmp_path):
    (data := tmp_path / "long.jsonl").write_text(
        json.dumps({"text": ("x" * 400 + " ") * 2600, "label": "sport"})
    )
    assert api.evaluate(model, data)["texts"] == 1


@pytest.mark.parametrize("stock", [False, True])
def test_a_model_learns_soft_labels_as_chances(tmp_path, stock):
    vocab = spacy.blank("da").vocab
    docs = [Doc(vocab, words=[word] * 4 + text.split()[:1]) for word in ("sol", "sky") for text in made_up(9)]
    docs = [doc.copy() for doc in docs * 4]
    for doc in docs:
        doc.cats = {"godt": 0.7, "skidt": 0.3} if doc[0].text == "sol" else {"godt": 0.0, "skidt": 1.0}
    init_config(lang="da", pipeline=["textcat"], silent=True).to_disk(tmp_path / "stock.cfg")
    config = tmp_path / "stock.cfg" if stock else "student"
    train(docs, tmp_path / "out", 400 if stock else 60, dev=docs[:1] + docs[-1:], config=config)
    nlp = spacy.load(tmp_path / "out" / "model-best")
    assert nlp(docs[0].text).cats["godt"] == pytest.approx(0.7, abs=0.15)
    assert nlp(docs[-1].text).cats["godt"] < 0.3


@pytest.fixture(scope="module")
def polarity(tmp_path_factory):
    texts = [f"{word} {word} {rest}" for word in ("øv", "hurra") for rest in made_up(20)]
    train(
        pd.DataFrame({"text": texts, "label": [-1] * 20 + [1] * 20}),
        out := tmp_path_factory.mktemp("polarity"),
    )
    return out


def test_predicting_keeps_the_table_as_it_was_and_it_reads_back_alike(polarity, tmp_path):
    (data := tmp_path / "in.csv").write_text(
        "Id,Karakter,Tekst\n007,-1,øv øv da\n008,1,\n009,1,hurra hurra da\n010,-1,=øv øv øv\n", "utf-8"
    )
    api.predict(polarity, data, out := tmp_path / "out.csv", label_column="Karakter")
    table = pd.read_csv(out, dtype=str, keep_default_na=False)
    assert list(table) == ["Id", "Karakter", "Tekst", "prediction", "prob_-1", "prob_1"]
    assert table[["Id", "Karakter", "prediction"]].to_numpy().tolist() == [
        ["007", "-1", "-1"],
        ["008", "1", ""],
        ["009", "1", "1"],
        ["010", "-1", "-1"],
    ]
    assert api.evaluate(polarity, out, label_column="Karakter")["accuracy"] == 1


def test_a_dataframe_comes_back_with_its_index_and_types(polarity):
    given = pd.DataFrame(
        {"day": pd.to_datetime(["2024-02-01", None, None]), "text": ["øv øv", None, "hurra hurra"]},
        index=[7, 5, 3],
    )
    found = api.predict(polarity, given)
    pd.testing.assert_frame_equal(found[["day", "text"]], given)
    assert found["prob_1"].dtype == float
    assert found["prediction"][[7, 3]].tolist() == ["-1", "1"]


def test_entities_predicted_for_a_table_of_spans_can_still_be_scored(tmp_path):
    given = pd.DataFrame(
        {"text": ["Hun bor i Aarhus"], "spans": [[{"start": 10, "end": 16, "label": "LOC"}]]}
    )
    api.predict("da_core_news_md", given, out := tmp_path / "out.csv")
    assert json.loads(pd.read_csv(out)["prediction_words"][0]) == ["Hun", "bor", "i", "Aarhus"]
    assert api.evaluate("da_core_news_md", out)["entity_f1"] == 1
