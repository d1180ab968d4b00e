import random
from collections import Counter

import pytest
import spacy

from finpuds.augment import augment_docs
from finpuds.augment.engine import base, tagging
from finpuds.errors import FinpudsError

TEXT = "Søren Møller bor på Ærø i dag"


def texts(docs):
    return [doc.text for doc in docs]


def test_a_chain_gives_the_original_once_and_distinct_copies_of_it(make, run):
    found = texts(run(make("chain", steps=[make("word_delete", level=0.5)], copies=50), "en to"))
    assert found[0] == "en to"
    assert sorted(found[1:]) == ["en", "to"]


def test_a_chain_that_changes_nothing_loses_no_example(make, run):
    assert texts(run(make("chain", steps=[make("word_delete")], copies=3, keep_original=False), "en")) == [
        "en"
    ]


def test_calls_give_fresh_copies_and_a_seed_gives_the_same_stream(make, run):
    def stream(outer, inner):
        chain = make(
            "chain", steps=[make("keyboard", level=0.3, seed=inner)], keep_original=False, seed=outer
        )
        return [run(chain, TEXT)[0].text for _ in range(5)]

    assert stream(1, 1) == stream(1, 1)
    assert len({*stream(1, 1), *stream(1, 2), *stream(2, 1)}) == 15


def test_steps_with_the_same_seed_are_independent(make, run):
    steps = [make("case", level=0.5, style="upper", seed=1), make("case", level=0.5, style="lower", seed=1)]
    (copy,) = run(make("chain", steps=steps, keep_original=False), "hej " * 2000)
    assert copy.text.count("HEJ") == pytest.approx(500, rel=0.15)


def test_one_of_and_sometimes_keep_their_shares(make, run):
    upper, title = make("case", level=1, style="upper"), make("case", level=1, style="title")
    augmenter = make("sometimes", augmenter=make("one_of", steps=[upper, title], weights=[3, 1]), level=0.8)
    counts = Counter(run(augmenter, "hej")[0].text for _ in range(1000))
    assert counts == pytest.approx({"HEJ": 600, "Hej": 200, "hej": 200}, rel=0.2)


def test_spacys_augmenters_are_steps_too_and_follow_our_seed(annotate, make, run):
    doc = annotate(TEXT, ("Søren Møller", "PER"))
    doc.user_data["finpuds.source"] = {"line": 1}

    def stream():
        lower = spacy.registry.augmenters.get("spacy.lower_case.v1")(level=0.5)
        steps = [make("char_table", level=1), lower, make("word_join", level=1)]
        chain = make("chain", steps=steps, keep_original=False)
        random.seed()
        state = random.getstate()
        copies = [run(chain, doc)[0] for _ in range(20)]
        assert random.getstate() == state
        assert all(copy.user_data["finpuds.source"] == {"line": 1} for copy in copies)
        return [copy.ents[0].text for copy in copies]

    assert stream() == stream()
    assert set(stream()) == {"SoerenMoeller", "soerenmoeller"}


@pytest.fixture
def skewed(danish):
    docs = [danish(TEXT) for _ in range(500)]
    for n, doc in enumerate(docs):
        doc.cats = {"rare": float(n % 5 == 4), "common": float(n % 5 < 4)}
    return docs


def count(docs):
    return Counter(max(doc.cats, key=doc.cats.get) for doc in docs)


def test_balance_evens_out_the_classes(danish, make, run, skewed):
    typos = make("keyboard", level=0.2)
    assert count(augment_docs(skewed, danish, make("balance", augmenter=typos))) == {
        "common": 400,
        "rare": 400,
    }
    assert count(augment_docs(skewed, danish, make("balance", augmenter=typos, copies=1)))["rare"] == 200
    assert (
        count(augment_docs(skewed, danish, make("balance", augmenter=typos, copies={"rare": 2})))["rare"]
        == 300
    )
    unprepared = make("balance", augmenter=typos)
    assert count(copy for doc in skewed for copy in run(unprepared, doc)) == {"common": 400, "rare": 400}


def test_balance_prepared_on_a_sorted_stream_knows_the_whole_of_it(danish, make, skewed, monkeypatch):
    monkeypatch.setattr(base, "BATCH", 50)
    docs = sorted(skewed, key=lambda doc: doc.cats["common"])
    augmenter = make("balance", augmenter=make("keyboard", level=0.2))
    augmenter.prepare(danish, iter(docs))
    assert count(augment_docs(iter(docs), danish, augmenter)) == {"common": 400, "rare": 400}


def test_balance_names_an_unknown_label(make, run, skewed):
    with pytest.raises(FinpudsError, match='"rar"; the labels are: rare, common'):
        run(make("balance", augmenter=make("keyboard"), copies={"rar": 2}), skewed[0])


def test_texts_are_tagged_once_and_together(danish, make, run, monkeypatch):
    pipeline, batches = tagging.get_tagger("da")._nlp, []
    pipe = pipeline.pipe
    monkeypatch.setattr(
        pipeline, "pipe", lambda docs, **kw: batches.append(list(docs)) or pipe(batches[-1], **kw)
    )
    docs = [danish(f"manden købte {n} cykler") for n in (2, 3, 3)]
    steps = [make("keyboard", level=0.3), make("case", level=1, style="upper", pos=["NOUN"])]
    chain = make("chain", steps=steps, copies=3)
    chain.prepare(danish, docs)
    copies = [copy for _ in range(3) for doc in docs for copy in run(chain, doc)[1:]]
    assert all(copy[0].is_upper for copy in copies)
    assert list(map(len, batches)) == [2]
