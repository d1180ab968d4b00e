import pytest
import spacy

from finpuds.augment import augment_docs, load_policy
from finpuds.errors import FinpudsError
from finpuds.experiment.data import ComparedData, Files
from finpuds.experiment.search import knobs, policy_text
from finpuds.experiment.stress import stressed, stresses, trains_on
from finpuds.formats import ReadOptions, read
from finpuds.training.config import Recipe

NLP = spacy.blank("da")


def load(*paths, clean=False, choosing=False, **others):
    return ComparedData(Files(*paths, **others), NLP, ReadOptions(), Recipe("da", clean=clean), choosing)


def texts(docs):
    return {doc.text for doc in docs}


def test_no_variant_trains_on_a_test_or_dev_text(table, reviews):
    shouted = [(text.upper(), label) for text, label in reviews(50, 53)]
    train, fixed = table("train", reviews(0, 50) + shouted), table("fixed", reviews(0, 55))
    data = load(train, table("test", reviews(50, 70)), corrected=[fixed])
    assert data.left_out == {str(train): 3, str(fixed): 5}
    assert (len(data.train), len(data.dev), len(data.test)) == (40, 10, 20)
    assert texts(data.corrected[fixed]) == texts(data.train)


def test_near_duplicates_of_test_and_dev_texts_are_left_out_and_counted(sample, table):
    rows = [(doc.text, max(doc.cats, key=doc.cats.get)) for doc in read(sample / "sentiment_train.csv", NLP)]
    retweets = [(f"RT @bo: {text}!", label) for text, label in rows[:20]]
    mistyped = [(text[:3] + text[4:], label) for text, label in rows[40:47]]
    train, dev = table("train", rows[:40]), table("dev", mistyped + rows[70:80])
    test, more = table("test", retweets + rows[50:70]), table("more", rows[40:60])
    data = load(train, test, dev, extra=[more])
    assert texts(data.train) == {text for text, _ in rows[20:40]}
    assert texts(data.extra[more]) == {text for text, _ in rows[47:50]}
    assert (data.left_out, data.left_out_for_dev) == ({str(train): 20, str(more): 10}, {str(more): 7})


def test_corrections_are_judged_only_by_texts_that_their_audit_cannot_have_seen(table, reviews):
    train, test, fixed = (
        table("train", reviews(0, 50)),
        table("test", reviews(50, 110)),
        table("fixed", reviews(0, 50)),
    )
    apart, cut = table("apart", reviews(200, 220)), table("cut", reviews(0, 10))
    assert load(train, test, choosing=True).dev_source == "training file"
    assert load(train, test, apart, corrected=[fixed], choosing=True).dev_source == "dev file"
    for dev in (None, cut):
        reported = load(train, test, dev, corrected=[fixed])
        assert (reported.dev_judges_corrections, len(reported.test)) == (False, 60)
        chosen = load(train, test, dev, corrected=[fixed], choosing=True)
        assert (chosen.dev_judges_corrections, len(chosen.dev), len(chosen.train)) == (True, 20, 50)
        assert texts(chosen.dev) == texts(reported.test) - texts(chosen.test)


def test_texts_that_cleaning_makes_equal_count_as_recurring(table, reviews):
    train = table("train", [*reviews(0, 20), ("Vare 50 er herlig! #fedt #weekend #indkøb", "god")])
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


@pytest.mark.parametrize(
    ("task", "name"), [("entities", "ner_test.conll"), ("categories", "sentiment_test.csv")]
)
def test_the_searchs_knobs_give_a_policy_that_changes_nothing_at_zero(sample, tmp_path, task, name):
    space, count = knobs(task, "da", task == "categories"), len(read(sample / name, NLP))
    written = []
    for share in (0, 1):
        levels = {"copies": 2} | {key: share * knob.highest for key, knob in space.items()}
        (policy := tmp_path / "policy.cfg").write_text(policy_text(space, levels))
        written.append(len(list(augment_docs(read(sample / name, NLP), NLP, load_policy(policy)))))
    assert written[0] == count
    assert written[1] > 2.5 * count


def test_noise_that_changes_nothing_makes_no_test():
    assert stressed([NLP("no such letters")], NLP, stresses("entities", None)["aeoeaa"].make()) is None


def test_the_shipped_policies_leave_some_noise_unseen_and_a_strangers_is_unknown():
    kinds = stresses("entities", None)
    policy = {"@augmenters": "finpuds.policy.v1", "name": "ner"}
    taught = {name for name, kind in kinds.items() if trains_on(policy, kind)}
    assert {"lowercase", "phone", "names"} <= taught
    assert "ocr" not in taught
    assert trains_on({"@augmenters": "spacy.lower_case.v1", "level": 0.1}, kinds["lowercase"])
    assert not trains_on({"@augmenters": "finpuds.case.v1", "level": 0.1}, kinds["phone"])
    assert trains_on({"@augmenters": "mine.v1"}, kinds["ocr"]) is None
