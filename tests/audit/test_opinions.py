import numpy as np
import pandas as pd
import pytest
import spacy
from spacy.training import Example

from finpuds import api
from finpuds.errors import FinpudsError

NAMES = [("Ole", "Vejle"), ("Mia", "Ribe"), ("Kaj", "Skive"), ("Eva", "Køge")]


def reviews():
    return pd.DataFrame(
        {
            "text": [f"{word} {i}" for i in range(12) for word in ("skøn", "trist")],
            "label": ["ros", "ris"] * 12,
        }
    )


def sentences(person="PER", place="LOC"):
    rows = [
        (f"{a} bor i {b} {i}", [[0, 3, person], [10, 10 + len(b), place]]) for i in range(3) for a, b in NAMES
    ]
    return pd.DataFrame(rows, columns=["text", "entities"])


def trained(factory, data, folder):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("da")
    bow = {
        "@architectures": "spacy.TextCatBOW.v3",
        "exclusive_classes": True,
        "ngram_size": 1,
        "no_output_layer": False,
        "length": 256,
    }
    nlp.add_pipe(factory, config={"model": bow} if factory == "textcat" else {})
    examples = [Example.from_dict(nlp.make_doc(text), labels) for text, labels in data]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.005
    for _ in range(25):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(folder)
    return folder


def changes(audit):
    return sorted(audit.issues[["text", "given", "suggested"]].values.tolist())


def test_a_file_in_another_order_with_other_names_lists_each_disagreement(tmp_path):
    theirs = reviews().replace({"ros": "POS", "ris": "NEG"})
    theirs.loc[2, "label"] = "NEG"
    audit = api.audit(reviews(), lang="da", out=tmp_path, opinion=theirs[20::-1], label_map="ros=POS,ris=NEG")
    assert changes(audit) == [["skøn 1", "ros", "ris"]]
    assert any("21 of the 24 texts" in note for note in audit.findings.notes)
    assert any("no independent opinion" in note for note in audit.findings.notes)


def test_labels_that_do_not_meet_are_explained(tmp_path):
    theirs = reviews().replace({"ros": "POS", "ris": "NEG"})
    for options, message in [
        ({"opinion": theirs}, "--label-map OURS=THEIRS"),
        ({"opinion": theirs, "label_map": "POS=ros"}, "left of"),
        ({"label_map": "ros=POS"}, "pass --opinion"),
        ({"opinion": reviews().assign(text="andet")}, "none of the audited texts"),
        ({"opinion": sentences()}, "this opinion has entities"),
        ({"opinion": "no_such_pipeline"}, "no trained pipeline"),
    ]:
        with pytest.raises(FinpudsError, match=message):
            api.audit(reviews(), lang="da", out=tmp_path, **options)


def test_a_pipeline_and_its_predictions_give_the_same_issues(tmp_path):
    data = reviews()
    examples = [(text, {"cats": {x: x == label for x in ("ros", "ris")}}) for text, label in data.values]
    model = trained("textcat", examples, tmp_path / "model")
    data.loc[4, "label"] = "ris"
    data.to_csv(tmp_path / "data.csv", index=False)
    api.predict(model, tmp_path / "data.csv", tmp_path / "predicted.csv")
    direct, stored = (
        api.audit(data, lang="da", out=tmp_path / "out", opinion=opinion)
        for opinion in (model, tmp_path / "predicted.csv")
    )
    assert changes(stored) == [["skøn 2", "ris", "ros"]]
    np.testing.assert_allclose(direct.sentence_scores, stored.sentence_scores, atol=1e-4)


def test_spacys_own_ner_has_no_say_on_a_type_that_it_lacks(tmp_path):
    model = trained(
        "ner", [(text, {"entities": spans}) for text, spans in sentences().values], tmp_path / "model"
    )
    data = sentences("NAVN", "LOC")
    data.at[0, "entities"] = data.entities[0][1:]
    data.at[1, "entities"] = [*data.entities[1], [4, 7, "VERBUM"]]
    data.to_json(path := tmp_path / "data.jsonl", orient="records", lines=True)
    api.predict(model, path, tmp_path / "predicted.csv")
    for opinion in (model, tmp_path / "predicted.csv"):
        audit = api.audit(path, lang="da", out=tmp_path / "out", opinion=opinion, label_map={"NAVN": "PER"})
        assert changes(audit) == [["Ole bor i Vejle 0", "O", "NAVN"]]
        assert any("no say on VERBUM" in note for note in audit.findings.notes)


def test_one_label_of_theirs_may_stand_for_several_of_ours(tmp_path):
    data = pd.concat([sentences(place="BY")[:6], sentences(place="LAND")[6:]])
    audit = api.audit(data, lang="da", out=tmp_path, opinion=sentences(), label_map="BY=LOC,LAND=LOC")
    assert audit.findings.issues == []


def test_an_opinion_may_split_words_and_sentences_otherwise(tmp_path):
    (ours := tmp_path / "ours.conll").write_text("Anne B-PER\n- I-PER\nMie I-PER\nbor O\n\ni O\nVejle O\n")
    (theirs := tmp_path / "theirs.conll").write_text("Anne-Mie B-PER\nbor O\ni O\nVejle B-PER\n")
    assert changes(api.audit(ours, lang="da", out=tmp_path / "out", opinion=theirs)) == [
        ["i Vejle", "O", "PER"]
    ]


def test_a_good_opinion_sharpens_the_models_evidence_and_a_random_one_does_little(tmp_path):
    data, draw = (
        pd.concat(
            [reviews().assign(text=lambda x, n=n: x.text + f" {n}") for n in range(5)], ignore_index=True
        ),
        np.random.default_rng(0),
    )
    probs = np.array([[0.25, 0.75], [0.75, 0.25]] * 60)
    probs[[0, 2]] = 0.6, 0.4
    np.save(tmp_path / "probs.npy", probs)
    good = data.copy()
    good.loc[2, "label"] = "ris"

    def scores(opinion):
        return api.audit(
            data, lang="da", out=tmp_path / "out", probs=tmp_path / "probs.npy", opinion=opinion
        ).sentence_scores

    plain, sharpened, noisy = map(scores, (None, good, data.assign(label=draw.choice(["ros", "ris"], 120))))
    assert sharpened[0] + 0.15 < plain[0] == plain[2] < sharpened[2] - 0.15
    np.testing.assert_allclose(noisy, plain, atol=0.1)
