import json
import subprocess
import sys

import pandas as pd
import pytest
import spacy

from finpuds import api, formats
from finpuds.errors import FinpudsError
from finpuds.training import distilling

SMALL = {"training.max_steps": 40, "settings.batch": 64, "settings.use_vectors": False}
PEOPLE = "Lone Ib Sara Omar Gitte Aksel Freja Noah Signe Malik".split()  # noqa: SIM905
PLACES = "Vejle Ribe Skagen Odder Nakskov Thisted".split()  # noqa: SIM905
FRAMES = [
    "{} bor stadig i {}",
    "I morgen tager {} toget til {}",
    "Hvorfor kommer {} aldrig hjem fra {}",
    "Ifølge {} er der marked i {} på lørdag",
]


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    """A pipeline that is none of ours, with other names for the labels than the gold data has."""
    nlp = spacy.blank("da")
    nlp.add_pipe("ner").add_label("PER")
    nlp.get_pipe("ner").add_label("LOC")
    nlp.initialize()
    patterns = [{"label": "PER" if name in PEOPLE else "LOC", "pattern": name} for name in PEOPLE + PLACES]
    nlp.add_pipe("entity_ruler", config={"overwrite_ents": True}).add_patterns(patterns)
    examples = []
    for number, frame in enumerate(FRAMES * 5):
        doc = nlp.get_pipe("entity_ruler")(
            nlp.make_doc(frame.format(PEOPLE[number % 10], PLACES[number % 6]))
        )
        examples.append(spacy.training.Example(nlp.make_doc(doc.text), doc))
    optimizer = nlp.resume_training()
    for _ in range(25):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(folder := tmp_path_factory.mktemp("teacher"))
    return folder


def labelled(sentences):
    kinds = dict.fromkeys(PEOPLE, "B-NAVN") | dict.fromkeys(PLACES, "B-STED")
    words = [sentence.split() for sentence in sentences]
    return pd.DataFrame({"tokens": words, "tags": [[kinds.get(word, "O") for word in own] for own in words]})


@pytest.fixture(scope="module")
def distilled(teacher, tmp_path_factory):
    out, seen = tmp_path_factory.mktemp("student"), {}
    gold = labelled(["Lone kender slet ikke nogen i Ribe", "Hunden hedder også Ib"])
    gold.loc[1, "tags"][-1] = "O"  # against the teacher
    dev = labelled(["Sara fløj direkte fra Odder", "Brevet til Omar endte i Vejle"])
    texts = [frame.format(person, place) for frame in FRAMES for person in PEOPLE for place in PLACES[:2]]
    texts += ["Hunden hedder også Ib", "RT @bo: Sara fløj direkte fra Odder!"]
    texts += ["Det regnede hele ugen. Brevet til Omar endte i Vejle."]

    def fit(config, train, *rest, **more):
        seen["docs"] = list(formats.read_docbin(train, spacy.blank("da").vocab))
        return real(config, train, *rest, **more)

    real = distilling.fit
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distilling, "fit", fit)
        result = api.distill(
            teacher,
            pd.DataFrame({"text": texts}),
            gold=gold,
            dev=dev,
            out=out,
            label_map="NAVN=PER,STED=LOC",
            export=out / "labelled.jsonl",
            overrides=SMALL,
        )
    return out, result, seen["docs"]


def test_a_student_learns_the_gold_datas_labels_from_the_teacher(distilled):
    out, result, _ = distilled
    doc = spacy.load(out / "model-best")("I morgen tager Freja toget til Ribe")
    assert [(ent.text, ent.label_) for ent in doc.ents] == [("Freja", "NAVN"), ("Ribe", "STED")]
    assert result.dev_is_gold
    assert result.student.megabytes < 10
    assert json.loads((out / "distillation.json").read_bytes())["counts"] == result.counts


def test_dev_texts_are_left_out_and_gold_labels_outrank_the_teachers(distilled):
    _, result, docs = distilled
    assert result.counts["left out"] == 2
    assert not [doc for doc in docs if "fløj" in doc.text or "Brevet" in doc.text]
    assert [doc.ents for doc in docs if doc.text.strip() == "Hunden hedder også Ib"] == [()]
    assert result.counts["copies"] > 10


def test_exported_labels_are_marked_as_a_models(distilled):
    rows = pd.read_json(distilled[0] / "labelled.jsonl", lines=True)
    assert len(rows) == distilled[1].counts["labelled by the teacher"]
    assert rows["labelled_by"].str.startswith("model: ").all()


def test_the_student_loads_with_spacy_alone(distilled):
    code = """
import catalogue, sys
catalogue.AVAILABLE_ENTRY_POINTS = type(points := catalogue.AVAILABLE_ENTRY_POINTS)()
sys.modules.update(finpuds=None, torch=None)
import spacy
print(spacy.load(sys.argv[1])("Lone bor stadig i Vejle").ents)
"""
    output = subprocess.check_output([sys.executable, "-c", code, distilled[0] / "model-best"], text=True)
    assert output.strip() == "(Lone, Vejle)"


def test_unlabelled_rows_of_the_gold_data_go_to_the_teacher_when_dev_is_split_off(teacher, tmp_path):
    gold = labelled([frame.format(*names) for frame, *names in zip(FRAMES, PEOPLE, PLACES, strict=False)])
    gold.loc[len(gold)] = ["Brevet til Omar endte aldrig hos nogen".split(), None]  # noqa: SIM905
    options = {"label_map": "NAVN=PER,STED=LOC", "copies": 0, "overrides": SMALL | {"training.max_steps": 10}}
    assert api.distill(teacher, gold=gold, out=tmp_path, **options).counts["labelled by the teacher"] == 1


def test_a_gold_label_that_the_teacher_never_gives_is_refused(teacher, tmp_path):
    with pytest.raises(FinpudsError, match=r'"NAVN".*--label-map'):
        api.distill(teacher, gold=labelled(["Lone bor i Ribe"]), out=tmp_path)


def test_categories_are_distilled_from_soft_labels_with_no_gold_data(sample, tmp_path):
    steps = SMALL | {"settings.batch": 16, "training.max_steps": 80}
    texts = sample / "sentiment_train.csv"
    api.train(texts, lang="da", out=tmp_path / "teacher", config="student", overrides=steps)
    result = api.distill(
        tmp_path / "teacher",
        texts,
        out=tmp_path / "out",
        copies=0,
        export=tmp_path / "a.jsonl",
        overrides=steps,
    )
    assert not result.dev_is_gold
    assert result.student.scores["macro_f1"] > 0.4
    cats = [doc.cats for doc in formats.read(tmp_path / "a.jsonl", spacy.blank("da"))]
    assert any(0.05 < value < 0.95 for own in cats for value in own.values())
