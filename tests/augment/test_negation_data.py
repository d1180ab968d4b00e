import tomllib
from collections import Counter

import pytest
import spacy

from finpuds.augment.negation_data import infer_labels, negation_docs, negation_file
from finpuds.errors import FinpudsError

LABELS = {"positive": "positiv", "negative": "negativ", "neutral": "neutral"}
SMALL = """
format = 1
articles = ["en", "et"]
nouns.food = ["et brød brødet"]
train.adjectives.food = { positive = ["god godt"], negative = ["tør tørt"] }
train.templates.either = ["{the} er [|ikke] {adj}."]
test.adjectives.food = { positive = ["frisk"], negative = ["muggen muggent"] }
test.templates.either = ["det er [|ikke] {a} {adj} {noun}."]
"""


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("da")


def label(doc):
    return max(doc.cats, key=doc.cats.get)


def cells(docs):
    return Counter((label(doc), doc.user_data["finpuds.source"]["negated"]) for doc in docs)


def test_the_test_split_is_balanced_and_has_no_repeats(nlp):
    docs = negation_docs(nlp, "test", labels=LABELS)
    assert cells(docs) == {
        (name, negated): 100 for name in ("positiv", "negativ") for negated in (True, False)
    }
    assert len({doc.text for doc in docs}) == 400
    assert all(set(doc.cats) == set(LABELS.values()) and sum(doc.cats.values()) == 1 for doc in docs)


def test_negation_alone_says_nothing_about_the_training_label(nlp):
    counts = cells(negation_docs(nlp, "train", labels=LABELS))
    assert len(counts) == 6
    assert set(counts.values()) == {100}


def test_no_neutral_sentence_is_made_without_a_neutral_label(nlp):
    assert {label(doc) for doc in negation_docs(nlp, "train", size=40)} == {"positive", "negative"}


def test_no_test_adjective_occurs_anywhere_in_training(nlp):
    topics = tomllib.loads(negation_file("da").read_text("utf-8"))["test"]["adjectives"].values()
    held_out = {
        form for topic in topics for words in topic.values() for word in words for form in word.split()
    }
    trained = {token.lower_ for doc in negation_docs(nlp, "train", labels=LABELS, size=3000) for token in doc}
    assert len(held_out) > 50
    assert not held_out & trained


def test_the_seed_decides_the_sentences(nlp):
    first, again, other = ([d.text for d in negation_docs(nlp, "train", size=9, seed=s)] for s in (1, 1, 2))
    assert first == again != other
    assert len(first) == 9


def test_a_users_file_gives_agreeing_sentences_with_flipped_labels(nlp, tmp_path):
    (path := tmp_path / "mine.toml").write_text(SMALL, encoding="utf-8-sig", newline="\r\n")
    assert [(doc.text, label(doc)) for doc in negation_docs(nlp, "train", path=path, size=4)] == [
        ("Brødet er godt.", "positive"),
        ("Brødet er ikke godt.", "negative"),
        ("Brødet er tørt.", "negative"),
        ("Brødet er ikke tørt.", "positive"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"frisk"', '"god godt"', '"god" stands under both train and test'),
        ("{the} er", "{thing} er", "unknown slot {thing}"),
        ("er [|ikke] {adj}.", "er {adj}.", "needs a choice"),
        ("et brød brødet", "brød", "must be an article"),
        ("nouns.food", "nouns.mad", 'topic "food" has adjectives but no nouns'),
        ("format = 1", "format = 2", "format"),
        ("format = 1", "format = ", "line 2"),
        (', negative = ["tør tørt"]', "", "needs negative templates and negative adjectives"),
        ("", "", "gives about 4 different sentences, not 600"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(nlp, tmp_path, old, new, message):
    (path := tmp_path / "mine.toml").write_text(SMALL.replace(old, new), encoding="utf-8")
    with pytest.raises(FinpudsError, match=r"mine\.toml") as raised:
        negation_docs(nlp, "train", path=path)
    assert message in str(raised.value)


def test_a_language_without_templates_is_refused():
    with pytest.raises(FinpudsError, match='no negation templates for the language "xx"'):
        negation_docs(spacy.blank("xx"), "train")


def test_obvious_labels_are_inferred():
    assert infer_labels(["neutral", "negativ", "positiv"]) == LABELS
    assert infer_labels({"POS": 1.0, "NEG": 0.0}) == {"positive": "POS", "negative": "NEG"}


@pytest.mark.parametrize(
    "names", [["0", "1"], ["pos", "neutral"], ["pos", "neg", "mixed"], ["pos", "Pos", "neg"]]
)
def test_other_labels_need_a_mapping(names):
    with pytest.raises(FinpudsError, match="give a mapping"):
        infer_labels(names)
