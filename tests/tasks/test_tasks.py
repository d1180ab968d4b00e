import random
from collections import Counter

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from spacy.tokens import Doc

from finpuds.errors import FinpudsError
from finpuds.tasks import Categories, Entities, task_of
from finpuds.tasks.label_maps import check_label_map, parse_label_map
from finpuds.tasks.tags import MISSING, best_tags

NLP = spacy.blank("xx")
NAMES = Entities(("LOC", "PER"))


def text(**cats):
    doc = NLP("en tekst")
    doc.cats = cats
    return doc


def test_entity_and_token_scores_go_by_their_own_names():
    scores = NAMES.scores(np.array([1, 2, 0, 3, 0, -1]), np.array([1, 0, 0, 3, 0, 1]))
    assert scores["entity_f1"] == 0.5
    assert (scores["token_precision"], scores["token_recall"]) == (1, pytest.approx(2 / 3))
    assert (scores["token_f1"], scores["token_accuracy"]) == (0.8, 0.8)
    assert scores["token_balanced_accuracy"] == pytest.approx(2.5 / 3)


def test_category_scores_agree_with_scikit_learn():
    truth, guess = np.random.default_rng(0).integers(3, size=(2, 50))
    scores = Categories(tuple("abcd")).scores(*np.eye(4)[[truth, guess]])
    assert scores["macro_f1"] == pytest.approx(f1_score(truth, guess, average="macro"))
    assert scores["accuracy"] == (truth == guess).mean()
    assert list(scores.to_frame()["support"]) == np.bincount(truth).tolist()


def test_a_category_that_is_unknown_is_neither_right_nor_wrong():
    task = Categories(("a", "b"), multilabel=True)
    labels = np.concatenate([task.to_array(text(a=1.0)), task.to_array(text(a=0.0, b=1.0))])
    assert labels.tolist() == [[1, MISSING], [0, 1]]
    scores = task.scores(labels, np.array([[1, 1], [0, 1]]))
    assert scores["macro_f1"] == scores["accuracy"] == 1


def test_where_a_text_has_one_category_naming_it_rules_out_the_others():
    task = Categories(("a", "b", "c"))
    assert task.to_array(text(b=1.0)).tolist() == [[0, 1, 0]]
    assert task.to_array(text(b=0.0)).tolist() == [[MISSING, 0, MISSING]]
    assert task.labels_in(text(a=0.3, b=0.4, c=0.3)) == ["b"]


@pytest.mark.parametrize("multilabel", [False, True])
def test_soft_labels_are_drawn_by_their_chances(multilabel):
    task, draw, drawn = Categories(multilabel=multilabel), random.Random(0), Counter()
    example = task.example(NLP, text(a=0.7, b=0.3))
    for _ in range(1000):
        drawn.update(task.hardened(example, draw).reference.cats)
    assert drawn == pytest.approx({"a": 700, "b": 300}, abs=50)
    assert task.hardened(example).reference.cats == {"a": 1, "b": 0}
    assert example.reference.cats == {"a": 0.7, "b": 0.3}


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 12))
def test_entities_survive_the_way_to_an_array_and_back(seed, length):
    tags = best_tags(np.random.default_rng(seed).random((length, 5)))
    NAMES.set_array(doc := Doc(NLP.vocab, words=["ord"] * length), tags)
    assert NAMES.to_array(doc).tolist() == tags.tolist()
    assert NAMES.counts(tags, tags).sum(axis=0).tolist() == [len(doc.ents)] * 3
    assert task_of(doc).name == "entities"


def test_renaming_joins_labels_and_leaves_unknown_words_unknown():
    doc = Doc(NLP.vocab, words=list("abcde"), ents=["B-BY", "B-LAND", None, "B-DATO", "O"])
    NAMES.rename(doc, {"BY": "LOC", "LAND": "LOC", "DATO": "O"})
    assert NAMES.to_array(doc).tolist() == [1, 1, MISSING, 0, 0]
    assert Categories().rename(text(a=0.25, b=0.5, c=0.25), {"b": "a"}).cats == {"a": 0.75, "c": 0.25}


def test_an_entity_with_a_doubtful_word_is_left_unknown_whole():
    Doc.set_extension("tag_probs", default=None, force=True)
    doc = Doc(NLP.vocab, words=list("abcde"), ents=["B-LOC", "I-LOC", "O", "O", "B-PER"])
    doc._.tag_probs = np.array(
        [[0, 1, 0, 0, 0], [0.45, 0, 0.55, 0, 0], [1, 0, 0, 0, 0], [0.51, 0, 0, 0.49, 0], [0, 0, 0, 0.5, 0.5]]
    )
    assert NAMES.pseudo_labels(doc).tolist() == [MISSING, MISSING, 0, MISSING, 3]


def test_a_label_map_is_read_as_typed_and_checked_against_both_sides():
    assert parse_label_map(" NAVN = PER,FIRMA=ORG, ") == {"NAVN": "PER", "FIRMA": "ORG"}
    for wrong, message in (("NAVN", "OURS=THEIRS"), ("A=B,A=C", "two names")):
        with pytest.raises(FinpudsError, match=message):
            parse_label_map(wrong)
    with pytest.raises(FinpudsError, match='"PER" left of'):
        check_label_map({"PER": "NAVN"}, ["NAVN"], ["PER"])
