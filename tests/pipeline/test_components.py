from itertools import product

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

from finpuds.pipeline.cleaning import clean_tweet
from finpuds.pipeline.factories import DEFAULT_TAGGER
from finpuds.tasks.tags import best_tags, set_tags, spans_in, tags_of


def is_valid(tags):
    return all(
        tag == 0 or tag % 2 or before in (tag, tag - 1) for before, tag in zip([0, *tags], tags, strict=False)
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 4), st.integers(0, 10_000))
def test_decoding_gives_the_most_probable_valid_sequence(length, seed):
    probs = np.random.default_rng(seed).dirichlet([0.5] * 5, size=length)
    best = max(
        filter(is_valid, product(range(5), repeat=length)), key=lambda t: probs[range(length), t].prod()
    )
    assert best_tags(probs).tolist() == list(best)


def test_tags_survive_a_doc_with_missing_ones_missing():
    tags, doc = np.array([1, 2, 1, -1, 0, 3]), Doc(spacy.blank("da").vocab, words=list("abcdef"))
    set_tags(doc, tags, ["LOC", "PER"])
    assert [(ent.text, ent.label_) for ent in doc.ents] == [("a b", "LOC"), ("c", "LOC"), ("f", "PER")]
    assert tags_of(doc, ["LOC", "PER"]).tolist() == tags.tolist()
    assert spans_in(tags) == [(0, 2, 0), (2, 3, 0), (5, 6, 1)]


@pytest.fixture(scope="module")
def tagger():
    nlp = spacy.blank("da")
    nlp.add_pipe("finpuds_ner")
    # The given tokens differ from the tokenizer's.
    gold = {"words": ["Søren Møller", "bor", "på", "Ærø"], "entities": ["U-PER", "O", "O", "U-LOC"]}
    examples = [Example.from_dict(nlp.make_doc("Søren Møller bor på Ærø"), gold)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    return nlp


def test_the_tagger_sets_entities_and_a_probability_per_tag(tagger):
    doc, empty = tagger.pipe(["Søren Møller bor på Ærø", ""])
    assert [(ent.text, ent.label_) for ent in doc.ents] == [("Søren Møller", "PER"), ("Ærø", "LOC")]
    assert tagger.get_pipe("finpuds_ner").tags == ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]
    np.testing.assert_allclose(doc._.tag_probs.sum(axis=1), np.ones(5), rtol=1e-5)
    assert empty._.tag_probs.shape == (0, 5)


def test_the_tagger_keeps_entities_that_are_there(tagger):
    doc = tagger.make_doc("Søren Møller bor på Ærø")
    doc.set_ents([doc.char_span(20, 23, "ISLAND")], default="missing")
    assert [ent.label_ for ent in tagger(doc).ents] == ["PER", "ISLAND"]


def test_words_with_no_tag_add_no_gradient(tagger):
    example = Example.from_dict(tagger.make_doc("Ærø er smuk"), {"entities": ["U-LOC", "-", "O"]})
    _, (gradient,) = tagger.get_pipe("finpuds_ner").get_loss([example], [np.full((3, 5), 0.2, "float32")])
    assert gradient.any(axis=1).tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("@Bruger_1 SÅ godt!!! #blåbærgrød https://example.com/a?b=1", "så godt"),
        ("»Øv« – se www.example.com… 😡", "øv se 😡"),
        ("#bla\u030abær er godt,tak", "er godt tak"),
        ("#kun", ""),
    ],
)
def test_cleaning_leaves_the_words_and_emoji(text, cleaned):
    assert clean_tweet(text) == cleaned


def test_an_ensemble_gives_each_member_its_own_gradient_and_averages_them():
    nlp = spacy.blank("da")
    model = {"@architectures": "finpuds.Ensemble.v1", "members": {"a": DEFAULT_TAGGER, "b": DEFAULT_TAGGER}}
    pipe = nlp.add_pipe("finpuds_ner", config={"model": model})
    example = Example.from_dict(nlp.make_doc("Ærø er"), {"entities": ["U-LOC", "-"]})
    optimizer = nlp.initialize(lambda: [example])
    _, (gradient,) = pipe.get_loss([example], [np.float32([[0, 1, 0, 0.5, 0.25, 0.25]] * 2)])
    assert gradient.tolist() == [[0, 0, 0, 0.5, -0.75, 0.25], [0] * 6]
    nlp.update([example], sgd=optimizer)
    doc, empty = nlp.pipe(["Ærø er", ""])
    members = [member.predict([doc])[0] for member in pipe.model.layers]
    np.testing.assert_allclose(doc._.tag_probs, np.mean(members, axis=0), rtol=1e-5)
    assert empty._.tag_probs.shape == (0, 3)
