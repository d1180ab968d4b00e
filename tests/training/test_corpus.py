from collections import Counter

import numpy as np
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from finpuds import formats
from finpuds.augment import load_policy
from finpuds.training.corpus import AS_IT_IS, create_corpus
from finpuds.training.corpus_summary import read_labels
from finpuds.training.schedules import count_steps
from finpuds.training.splits import assign_folds, dev_split


def epochs(path, count, **settings):
    nlp, corpus = spacy.blank("da"), create_corpus(path, augmenter=load_policy("light"), **settings)
    return [[example.reference.text for example in corpus(nlp)] for _ in range(count)]


def test_each_epoch_has_fresh_copies_and_a_seed_repeats_them(sample):
    first, second = epochs(sample / "sentiment_test.csv", 2, seed=1)
    assert set(first) != set(second)
    assert epochs(sample / "sentiment_test.csv", 2, seed=1) == [first, second]


def test_a_pool_is_used_in_turn_and_shared_by_seeds(sample):
    first, second, third = epochs(sample / "sentiment_test.csv", 3, pool=2, seed=1)
    (other,) = epochs(sample / "sentiment_test.csv", 1, pool=2, seed=2)
    assert sorted(first) == sorted(third) == sorted(other) != sorted(second)
    assert first != third != other


def test_given_tokens_are_kept_and_the_model_sees_no_label(tmp_path):
    (path := tmp_path / "a.conll").write_text("-DOCSTART- O\n\nU.S.-made B-MISC\ncar O\n\nHi O\n")
    examples = sorted(create_corpus(path, window=2)(spacy.blank("en")), key=len)
    assert [[token.text for token in example.predicted] for example in examples] == [
        ["Hi"],
        ["U.S.-made", "car"],
    ]
    assert [len(example.reference.ents) for example in examples] == [0, 1]
    assert not any(example.predicted.has_annotation("ENT_IOB") for example in examples)


def test_labels_and_steps_come_from_the_whole_file(tmp_path):
    (path := tmp_path / "a.conll").write_text("Ole B-PER\n\n" * 499 + "Ærø B-LOC\n")
    assert read_labels(path) == ["LOC", "PER"]
    assert count_steps(path, epochs=4, batch=10, unit="sentences") == 200


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 40), st.sampled_from("abc")), min_size=1, max_size=80),
    st.integers(0, 9),
)
def test_a_dev_split_keeps_equal_texts_together_and_every_class_in_training(items, seed):
    keys, labels = map(np.array, zip(*items, strict=True))
    dev = dev_split(keys.tolist(), seed, labels.tolist())
    assert not set(keys[dev]) & set(keys[~dev])
    assert set(labels[~dev]) == set(labels)


def test_a_dev_split_is_a_seeded_fifth_of_each_class():
    labels = ["a"] * 100 + ["b"] * 20
    dev = dev_split(range(120), 0, labels)
    assert Counter(np.array(labels)[dev].tolist()) == {"a": 20, "b": 4}
    assert (
        dev.tolist() == dev_split(range(120), 0, labels).tolist() != dev_split(range(120), 1, labels).tolist()
    )


def test_groups_stay_whole_and_are_joined_by_equal_texts():
    keys = [*range(59), 0]
    folds = assign_folds(keys, 5, 0, groups=[i // 3 for i in range(60)]).reshape(20, 3)
    assert (folds == folds[:, :1]).all()
    assert folds[0, 0] == folds[-1, -1]


def test_a_line_in_every_document_does_not_put_them_all_in_one_fold():
    keys = [key for document in range(20) for key in ("dateline", document)]
    assert np.bincount(assign_folds(keys, 5, 0, groups=[i // 2 for i in range(40)])).tolist() == [8] * 5


def test_a_pool_has_no_more_epochs_than_its_copies_need_and_spares_marked_texts(tmp_path):
    nlp = spacy.blank("da")
    docs = list(nlp.pipe(f"Maden på restaurant nummer {number} var virkelig god" for number in range(20)))
    for doc in docs:
        doc.cats = {"a": 1.0, "b": 0.0}
    docs[0].user_data[AS_IT_IS] = True
    formats.write_docbin(docs, path := tmp_path / "train.spacy")

    def two_copies(nlp, example):
        return [example] * 3

    (epoch,) = create_corpus(path, augmenter=two_copies, pool=2).fixed_epochs(nlp)
    assert len(epoch) == 1 + 19 * 3
