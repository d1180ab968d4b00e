import csv
import random
from itertools import product

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from finpuds import api, formats
from finpuds.augment import ORIGIN_COLUMN
from finpuds.checks.duplicates import near_duplicate_docs, near_duplicate_groups, text_key
from finpuds.tasks import Entities

NLP = spacy.blank("da")
TEXT = "Mødet på rådhuset blev aflyst i går"


@pytest.fixture(scope="module")
def others(sample):
    with (sample / "sentiment_train.csv").open(encoding="utf-8") as file:
        return [row["text"] for row in csv.DictReader(file)]


def largest(groups):
    return np.bincount(groups).max()


@pytest.mark.parametrize(
    ("text", "copy"),
    [
        (TEXT, f"RT @bo: {TEXT}"),
        (TEXT, f"rt {TEXT}!!! https://example.org/a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8s9 @ane"),
        (TEXT, TEXT.upper()),
        (TEXT, "Moedet paa raadhuset blev aflyst i gaar"),
        (TEXT, "modet pa radhuset blev aflyst i gar"),
        (TEXT, "Mødte på rådhsuet blv aflyst igår"),
        (TEXT, "Mødet på rådhuset blev aflyst"),
        (TEXT, "Mødet på Christiansborg blev aflyst i går"),
        ("Øv", "RT @bo: øv!"),
        ("Så god", "saa gooood"),
        ("God film", "Gid film"),
        ("👍", "RT @bo: 👍"),
        (TEXT * 2000, f"Se: {TEXT * 2000} Slut."),
    ],
    ids=lambda text: text[:30],
)
def test_a_copy_joins_its_original(others, text, copy):
    groups = near_duplicate_groups([text, *others, copy])
    assert np.flatnonzero(groups == 0).tolist() == [0, len(others) + 1]


@pytest.mark.parametrize(
    "texts", [[], [""], ["ja", "nej"], ["👍", "👎"], ["@bo", "@ane"], ["Vare 12 er fin", "Vare 120 er fin"]]
)
def test_different_short_texts_stay_apart(texts):
    assert near_duplicate_groups(texts).tolist() == list(range(len(texts)))


def test_many_copies_with_typos_join_their_originals_and_no_other_text(others):
    draw, originals = random.Random(0), others[:40]
    copies = [
        "".join(draw.choice("aeinrst") if draw.random() < 0.05 else letter for letter in text)
        for text in originals * 8
    ]
    assert near_duplicate_groups(originals + copies).tolist() == list(range(40)) * 9


@pytest.mark.parametrize("size", [20, 500])
def test_templates_and_tables_are_not_chained_but_their_retweets_are_found(size):
    towns = ["Ribe", "Odense", "Aalborg", "Vejle", "Skagen", "Herning", "Køge", "Nakskov", "Thisted", "Faxe"]
    days = ["i dag", "på fredag", "til jul", "i weekenden", "snarest"]
    orders = [
        f"Jeg vil gerne bestille en billet fra {a} til {b} {c}" for a, b, c in product(towns, towns, days)
    ]
    results = [f"{a} {n % 5} {b} {n // 5 % 5}" for n, (a, b, _) in enumerate(product(towns, towns, days))]
    for texts in (orders[:size], results[:size]):
        groups = near_duplicate_groups([*texts, f"RT @bo: {texts[7]}!"])
        assert largest(groups) <= max(3, size // 50)
        assert groups[-1] == groups[7]


@pytest.mark.parametrize(("name", "policy"), [("sentiment_train.csv", "light"), ("ner.conll", "names")])
def test_unmarked_copies_of_our_own_policies_are_found(sample, tmp_path, name, policy):
    originals = list(formats.read(sample / name, NLP))
    api.augment(sample / name, out := tmp_path / "copies.spacy", lang="da", policy=policy)
    docs = [*originals, *formats.read(out, NLP)]
    for doc in docs:
        doc.user_data.clear()
    task = Entities() if name == "ner.conll" else None
    groups, count = near_duplicate_docs(docs, task), len(near_duplicate_docs(originals, task))
    assert np.mean(groups[count:] < count) > 0.97
    assert len(set(groups[:count])) > 0.9 * count


def test_other_names_are_seen_through_by_their_labels():
    docs = [
        Doc(NLP.vocab, words=[name, "bor", "i", town], ents=["B-PER", "O", "O", "B-LOC"])
        for name, town in [("Bo", "Ribe"), ("Marie-Louise", "Frederikshavn")]
    ]
    assert near_duplicate_groups([doc.text for doc in docs]).tolist() == [0, 1]
    assert near_duplicate_docs(docs).tolist() == [0, 0]
    assert near_duplicate_docs(docs, reworded=False).tolist() == [0, 1]


def test_a_marked_copy_joins_its_original_however_it_differs(tmp_path):
    rows = [("Fin film", "a1"), ("Toget holder stille", ""), ("Herlig rulle", "a1"), ("Regn", "")]
    with (path := tmp_path / "copies.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", ORIGIN_COLUMN), *rows])
    assert near_duplicate_docs(formats.read(path, NLP)).tolist() == [0, 1, 0, 3]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Filmen er god", 'RT @bo: "filmen  er GOD!"', True),
        ("på", "pa\u030a.", True),
        ("Filmen er god", "Filmen er ikke god", False),
        ("Filmen er god", "Filmen er gid", False),
        ("Filmen er god", "Filmen er god?", False),
        ("Sikke en film :)", "Sikke en film :(", False),
        ("Sikke en film 👍", "Sikke en film 👎", False),
        ("Op 1,5 procent", "Op 15 procent", False),
        ("Det gav 5", "Det gav -5", False),
        ("!", "...", False),
    ],
)
def test_duplicates_differ_in_nothing_that_could_change_a_label(one, other, same):
    assert (text_key(one) == text_key(other)) == same
