"""Ranking text categories."""

import json

import numpy as np
import pandas as pd
import pytest

from finpuds import api
from finpuds.audit.findings import Kind
from finpuds.errors import FinpudsError

WORDS = {
    "mad": "suppe kage brød ost smør æble pære sovs grød fisk",
    "sport": "mål kamp bold træner finale dommer hold sejr stadion løb",
    "vejr": "regn sol blæst sne tåge frost torden skyer byger storm",
}
# A bag of words, which trains in a moment and needs no download.
BOW = {
    "training.max_epochs": 3,
    "components.textcat.model.length": 1024,
    "training.optimizer.learn_rate": 0.02,
}


@pytest.fixture(scope="module")
def bow(tmp_path_factory):
    from spacy.cli.init_config import init_config

    path = tmp_path_factory.mktemp("config") / "textcat.cfg"
    init_config(lang="da", pipeline=["textcat"], silent=True).to_disk(path)
    return {"lang": "da", "config": path, "overrides": BOW, "folds": 3, "workers": 1}


def topics(count=150, seed=0):
    draw = np.random.default_rng(seed)
    labels = [list(WORDS)[i % 3] for i in range(count)]
    texts = [
        " ".join(draw.choice(WORDS[label].split(), 4)) + f" {i * 7919}" for i, label in enumerate(labels)
    ]
    return pd.DataFrame({"text": texts, "label": labels})


def with_probs(folder, rows, probs, **options):
    np.save(folder / "probs.npy", probs)
    return api.audit(pd.DataFrame(rows), lang="da", out=folder / "out", probs=folder / "probs.npy", **options)


@pytest.fixture(scope="module")
def audited(bow, tmp_path_factory):
    data = topics().assign(ticket=range(100, 250))
    data.loc[[3, 40, 77], "label"] = ["sport", "vejr", "mad"]
    data.loc[150] = "<b>Kongeparret besøgte Ærø</b> i $går$", "kongehus", 250
    return data, api.audit(data, out=tmp_path_factory.mktemp("audit"), **bow)


def test_a_stock_textcat_config_finds_the_wrong_labels_and_calls_them_likely(audited):
    _, audit = audited
    assert sorted(issue.sentence for issue in audit.findings.issues if issue.likely) == [3, 40, 77]
    assert audit.summary.startswith("3 likely label errors in 151 texts")
    assert set(np.argsort(-audit.sentence_scores)[:3]) == {3, 40, 77}


def test_one_example_of_a_new_class_is_named_and_disturbs_nothing(audited):
    _, audit = audited
    assert audit.findings.rare == {"kongehus": 1}
    assert len(audit.issues) == 3
    assert "kongehus" not in {*audit.issues.given, *audit.issues.suggested}


def test_a_text_unlike_all_others_is_an_outlier(audited):
    assert audited[1].findings.outliers[0] == 150


def test_issues_come_back_as_a_dataframe_with_the_users_own_values(audited):
    data, audit = audited
    joined = audit.issues.merge(data, on="ticket")
    assert (joined.given == joined.label).all()
    assert sorted(joined.ticket) == [103, 140, 177]
    assert audit.consensus is None


def test_the_json_has_the_counts_of_check_and_no_error_rate(audited):
    figures = json.loads((audited[1].folder / "scores.json").read_bytes())
    assert (figures["issues"], figures["checks"]["rare_labels"]) == ({"likely": 3, "possible": 0}, 1)
    assert sum(figures["view_weights"].values()) == pytest.approx(1)


@pytest.mark.parametrize("name", ["", "pred_probs.npy"])
def test_an_audits_own_probabilities_rank_as_it_did(audited, tmp_path, name):
    data, audit = audited
    again = api.audit(data, lang="da", out=tmp_path, probs=audit.folder / name)
    np.testing.assert_array_equal(again.sentence_scores, audit.sentence_scores)
    assert again.findings.issues == audit.findings.issues


def test_evidence_is_not_taken_for_other_probabilities(audited, tmp_path):
    data, audit = audited
    for name in ("evidence.npz", "classes.json"):
        (tmp_path / name).write_bytes((audit.folder / name).read_bytes())
    np.save(tmp_path / "pred_probs.npy", np.eye(4)[data.label.factorize(sort=True)[0]])
    assert api.audit(data, lang="da", out=tmp_path / "out", probs=tmp_path).findings.issues == []


def test_near_duplicates_cannot_vouch_for_each_other(bow, tmp_path):
    draw = np.random.default_rng(0)
    texts = [" ".join("".join(draw.choice(list("abdefgklmnorst"), 6)) for _ in range(6)) for _ in range(60)]
    labels = draw.choice(list("abc"), 60)
    rows = [
        (form.format(t), x)
        for t, x in zip(texts, labels, strict=True)
        for form in ("{}", "RT @bo: {}", "{} nu!")
    ]
    audit = api.audit(pd.DataFrame(rows, columns=["text", "label"]), out=tmp_path, **bow)
    assert audit.scores["accuracy"] < 0.5
    assert audit.likely <= 9


@pytest.mark.parametrize("seed", range(5))
def test_issues_on_equal_texts_never_suggest_different_labels(tmp_path, seed):
    draw = np.random.default_rng(seed)
    number, labels = draw.integers(25, size=90), draw.choice(list("abc"), 90)
    texts = [f"tekst {n}" + draw.choice(["", "!", " "]) for n in number]
    audit = with_probs(
        tmp_path, {"text": texts, "label": labels}, draw.dirichlet([0.3] * 3, 90), classes=list("abc")
    )
    for issue in audit.findings.issues:
        labels[issue.sentence] = issue.suggested[0].label
    assert all(len(set(labels[number == n])) <= 1 for n in range(25))


def test_texts_that_differ_in_a_word_that_matters_are_no_duplicates(tmp_path):
    texts = [f"Filmen nummer {i} er {word}god" for i in range(12) for word in ("", "ikke ")]
    rows = {"text": [*texts, texts[0].upper() + "!"], "label": [*["god", "ringe"] * 12, "ringe"]}
    probs = np.array([[0.9, 0.1], [0.1, 0.9]] * 13)[:25]
    (issue,) = with_probs(tmp_path, rows, probs).findings.issues
    assert (issue.sentence, issue.kind) == (24, Kind.DUPLICATES)


def test_unknown_labels_stay_unknown(tmp_path):
    cats = [{"a": i % 2, "b": i % 3 % 2} for i in range(36)]
    cats[1], cats[7]["b"] = {"a": 1}, 0
    probs = np.array([[i % 2, i % 3 % 2] for i in range(36)]) * 0.96 + 0.02
    audit = with_probs(tmp_path, {"text": [f"t {i}" for i in range(36)], "cats": cats}, probs)
    assert [issue.sentence for issue in audit.findings.issues] == [7]
    assert np.load(audit.folder / "labels.npy")[1].tolist() == [1, -1]
    assert api.load_audit(audit.folder).labels[1] == [0, 1]


def test_soft_labels_stay_soft_and_allow_either_of_two_likely_classes(bow, tmp_path):
    data = topics(90)
    cats = [{name: 0.8 if name == label else 0.1 for name in WORDS} for label in data.label]
    cats[0], cats[3] = {"mad": 0.45, "sport": 0.55, "vejr": 0}, {"mad": 0.05, "sport": 0.95, "vejr": 0}
    audit = api.audit(data[["text"]].assign(cats=cats), out=tmp_path, **bow)
    assert [issue.sentence for issue in audit.findings.issues] == [3]
    np.testing.assert_allclose(np.load(tmp_path / "soft_labels.npy")[0], [0.45, 0.55, 0])


def test_a_notebook_shows_the_users_text_as_text(tmp_path):
    rows = {"text": [f"<b>{i}</b>" for i in range(24)], "label": ["a", "b"] * 11 + ["b", "b"]}
    shown = with_probs(tmp_path, rows, [[0.95, 0.05], [0.05, 0.95]] * 12)._repr_html_()
    assert "1 likely label error in 24 texts" in shown
    assert "&lt;b&gt;22" in shown


def test_decisions_are_trusted_and_reorder_the_rest(tmp_path):
    """The model doubts two kinds of label alike. The reviewer finds that only one kind is wrong."""
    labels = [*"abc" * 20, *"ab" * 12]
    probs = np.array([*(np.eye(3) * 0.94 + 0.02).tolist() * 20, *[[0.15, 0.05, 0.8], [0.05, 0.1, 0.85]] * 12])
    rows = pd.DataFrame({"text": [f"tekst {i}" for i in range(84)], "label": labels})
    first = with_probs(tmp_path, rows, probs)
    assert first.issues.given[0] == "b"
    table = first.issues
    for label, verdict in (("a", "accept"), ("b", "reject")):
        table.loc[table.index[table.given == label][:6], "decision"] = verdict
    table.to_csv(tmp_path / "out" / "issues.csv", index=False)
    (tmp_path / "in.jsonl").write_text(rows.to_json(orient="records", lines=True))
    api.apply(tmp_path / "in.jsonl", tmp_path / "out" / "issues.csv", tmp_path / "fixed.jsonl")
    for data in (rows, pd.read_json(tmp_path / "fixed.jsonl", lines=True)):
        left = with_probs(tmp_path, data, probs).issues.query("decision == ''")
        assert left.given[:6].tolist() == ["a"] * 6
        assert "likely" not in set(left.likelihood[6:])


def test_a_file_with_only_span_groups_says_so(tmp_path):
    import spacy

    doc = spacy.blank("da")("Ole bor her")
    doc.spans["sc"] = [doc.char_span(0, 3, "PER")]
    with pytest.raises(FinpudsError, match="--span-group sc"):
        api.audit([doc], lang="da", out=tmp_path)
