import pytest
import spacy

from finpuds.errors import FinpudsError
from finpuds.experiment.data import Data, Files
from finpuds.experiment.stress import stressed, stresses, trains_on
from finpuds.formats import ReadOptions, read
from finpuds.training.config import Recipe

NLP = spacy.blank("da")


def load(*paths, clean=False, **others):
    return Data(Files(*paths, **others), NLP, ReadOptions(), Recipe("da", clean=clean))


def texts(docs):
    return {doc.text for doc in docs}


def test_no_variant_trains_on_a_test_or_dev_text(table, reviews):
    shouted = [(text.upper(), label) for text, label in reviews(50, 53)]
    train, fixed = table("train", reviews(0, 50) + shouted), table("fixed", reviews(0, 55))
    data = load(train, table("test", reviews(50, 70)), corrected=[fixed])
    assert data.left_out == {str(train): 3, str(fixed): 5}
    assert (len(data.train), len(data.dev), len(data.test)) == (40, 10, 20)
    assert texts(data.corrected[fixed]) == texts(data.train)


def test_texts_that_cleaning_makes_equal_count_as_recurring(table, reviews):
    train = table("train", [*reviews(0, 20), ("@bo Vare 50 er herlig! #fedt", "god")])
    test = table("test", reviews(50, 60))
    assert not load(train, test).left_out
    assert load(train, test, clean=True).left_out == {str(train): 1}


def test_a_recurring_sentence_leaves_its_document_and_the_others_stay(tmp_path):
    paths = [tmp_path / f"{name}.conll" for name in ("train", "test", "dev")]
    contents = ["Bo B-PER\nsov O\n\nAne B-PER\nlo O\n\nI O\nRibe B-LOC\n", "Ane B-PER\nlo O\n", "Ib B-PER\n"]
    for path, content in zip(paths, contents, strict=True):
        path.write_text(f"-DOCSTART- O\n\n{content}")
    (doc,) = load(*paths).train
    assert [sentence.text for sentence in doc.sents] == ["Bo sov", "I Ribe"]
    assert [(ent.text, ent.label_) for ent in doc.ents] == [("Bo", "PER"), ("Ribe", "LOC")]


def test_a_copy_of_the_test_set_is_refused(table, reviews):
    with pytest.raises(FinpudsError, match="all its texts are in the test"):
        load(table("train", reviews(0, 20)), table("test", reviews(0, 20)))


def test_smaller_shares_are_part_of_larger_ones(table, reviews):
    data = load(table("train", reviews(0, 50)), table("test", reviews(50, 60)))
    quarter, half = (texts(data.part_of(data.train, share)) for share in (0.25, 0.5))
    assert len(quarter) == 10
    assert quarter < half < texts(data.train)


@pytest.mark.parametrize("name", list(stresses("entities", None)))
def test_a_stress_test_changes_texts_and_keeps_their_labels(sample, name):
    docs = list(read(sample / "ner_test.conll", NLP))
    copies = stressed(docs, NLP, stresses("entities", [name])[name].make())
    assert texts(copies) != texts(docs)
    assert [[e.label_ for e in doc.ents] for doc in copies] == [[e.label_ for e in doc.ents] for doc in docs]


def test_noise_that_changes_nothing_makes_no_test():
    assert stressed([NLP("no such letters")], NLP, stresses("entities", None)["aeoeaa"].make()) is None


def test_the_shipped_policies_leave_some_noise_unseen_and_a_strangers_is_unknown():
    kinds = stresses("entities", None)
    policy = {"@augmenters": "finpuds.policy.v1", "name": "ner"}
    assert {name for name, kind in kinds.items() if trains_on(policy, kind)} == {
        "typos",
        "lowercase",
        "names",
    }
    assert trains_on({"@augmenters": "spacy.lower_case.v1", "level": 0.1}, kinds["lowercase"])
    assert trains_on({"@augmenters": "mine.v1"}, kinds["ocr"]) is None
