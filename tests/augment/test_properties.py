"""What holds for every registered augmenter, and for any chain of them."""

import os
import random
import subprocess
import sys

import pytest
import spacy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

from finpuds.augment import Tokens, augment_texts

NLP = spacy.blank("da")
REGISTERED = sorted(
    name.split(".")[1] for name in spacy.registry.augmenters.get_all() if name.startswith("finpuds.")
)
COMBINATORS = {"chain", "each", "one_of", "sometimes", "balance", "policy"}
LARGE_DOWNLOAD = {"masked_swap"}  # it shares all but its candidates with the other swaps
NEW_TEXTS = {"negation_mix", "sentiment_mix", "name_mix"}  # they add texts of their own, and edit none
RENAMERS = {"entity_replace", "known_names"}
EDITORS = [name for name in REGISTERED if name not in COMBINATORS | LARGE_DOWNLOAD | NEW_TEXTS]
SETTINGS = {
    "case": [{"style": style} for style in ("lower", "upper", "title", "random", "sentence")],
    "char_table": [{"table": "aeoeaa"}, {"table": "ocr"}, {"table": "dropped"}],
    "entity_replace": [
        {},
        {"names": "generated"},
        {"names": {"PER": ["Bo", "Anne Marie Berg", "A/S Nord (DK)"]}},
    ],
    "known_names": [{"people": True}],
    "word_insert": [{}, {"words": ["altså", "jo, vel"]}],
    "word_replace": [
        {"table": {"god": ["fin", "ikke så ringe"], "på": "i", "Møller": "Berg"}, "entities": True}
    ],
    "word_swap": [{}, {"distance": 4}],
}
VARIANTS = [(name, options) for name in EDITORS for options in SETTINGS.get(name, [{}])]
PHRASES = [
    *"Søren Møller bor på Ærø i dag god kører de ikke bilerne Jan EU Danmarks e-mail".split(),  # noqa: SIM905
    *[
        "Maden er god.",
        "Søren Møller",
        "d'accord ?",
        "192.168.1.1",
        "bl.a.",
        "dag.",
        "(hej)",
        "så,",
        "3-4",
        "!",
    ],
    *["a\u030aben", "👨‍👩‍👧", "#dkpol", "@bruger", "https://dr.dk/Nyt", ":-)", '"nej"', "", "\n", "a\nb"],
]
EXAMPLES = int(os.environ.get("FINPUDS_EXAMPLES", 25))  # raise it for a longer search
texts = st.lists(st.sampled_from(PHRASES), max_size=10).map(" ".join)
quick = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))


def annotated(text, seed):
    """Return a Doc with random annotation of every kind, in which each token's tag is its index."""
    chance = random.Random(seed)
    bare = NLP.make_doc(text)
    n = len(bare)
    starts = [i == 0 or chance.random() < 0.15 for i in range(n)]
    structure = chance.choice([{}, {"sent_starts": starts}, random_parse(starts, chance)])
    doc = Doc(
        NLP.vocab,
        [token.text for token in bare],
        [bool(token.whitespace_) for token in bare],
        tags=[str(i) for i in range(n)],
        lemmas=[token.lower_ for token in bare],
        morphs=[f"Index={i}" for i in range(n)] if chance.random() < 0.3 else None,
        **(structure if n else {}),
    )
    entities, missing, i = [], [], 0
    while i < n:
        end = min(i + chance.randint(1, 3), n)
        fits = not any(starts[i + 1 : end]) and not doc[i].is_space and not doc[end - 1].is_space
        draw = chance.random()
        if draw < 0.25 and fits:
            entities.append(Span(doc, i, end, chance.choice(["PER", "PER", "LOC"]), kb_id=f"Q{i}"))
        elif draw > 0.85:
            missing.append(doc[i:end])
        i = end
    if chance.random() < 0.8:
        doc.set_ents(entities, missing=missing)
    if n and chance.random() < 0.4:
        firsts = [chance.randrange(n) for _ in range(2)]
        doc.spans["sc"] = [
            Span(doc, i, min(i + chance.randint(1, 3), n), f"S{k}", kb_id="K") for k, i in enumerate(firsts)
        ]
    doc.cats = chance.choice([{}, {"positiv": 1.0, "negativ": 0.0}])
    doc.user_data = {
        "finpuds.source": {"line": 3, "columns": {"id": [1]}},
        "finpuds.tokens": {"lines": [0] * n},
    }
    return doc


def random_parse(starts, chance):
    heads = list(range(len(starts)))
    firsts = [i for i, start in enumerate(starts) if start]
    for first, end in zip(firsts, [*firsts[1:], len(starts)], strict=False):
        order = chance.sample(range(first, end), end - first)
        for k in range(1, len(order)):
            heads[order[k]] = chance.choice(order[:k])
    return {"heads": heads, "deps": ["ROOT" if head == i else "obj" for i, head in enumerate(heads)]}


def build(name, options, level, seed=0):
    return spacy.registry.augmenters.get(f"finpuds.{name}.v1")(level=level, seed=seed, **options)


def indices(tokens):
    return {int(token.tag_) for token in tokens if token.tag_}


def check_spans(old_spans, new_spans, names):
    old_spans = list(old_spans)
    if "sentence_run" not in names:
        assert [span.label_ for span in new_spans] == [span.label_ for span in old_spans]
    for span in new_spans:
        assert all(token.tag_ for token in span), "a word was inserted into a span"
        same = [old for old in old_spans if old.label == span.label and indices(span) <= indices(old)]
        assert same
        assert not indices([*span.doc[: span.start], *span.doc[span.end :]]) & indices(span)
        assert span.kb_id in {old.kb_id for old in same} or (names & RENAMERS and not span.kb_id)


def check_tokens(old, new):
    for token in new:
        if token.tag_:
            origin = old[int(token.tag_)]
            assert (token.ent_iob_ == "") == (origin.ent_iob_ == "")
            assert (token.ent_type, token.morph.key) == (origin.ent_type, origin.morph.key)
            assert token.lemma_ == origin.lemma_ or token.text != origin.text or not token.lemma_
        else:
            assert token.ent_iob_ in ("O", "") if old.has_annotation("ENT_IOB") else not token.ent_iob_
        assert token.norm_ in (token.vocab[token.text].norm_, NLP.make_doc(token.text)[0].norm_)
    for attribute in ("DEP", "POS", "MORPH", "ENT_IOB"):
        assert old.has_annotation(attribute) or not new.has_annotation(attribute)


def check_sentences(old, new):
    if len(old) > 1 and not old.has_annotation("SENT_START"):
        assert all(token.is_sent_start is None for token in new[1:])
        return
    if len(old) > 1:
        homes = [{old[i].sent.start for i in indices(sentence)} for sentence in new.sents]
        assert all(len(home) <= 1 for home in homes)
        assert [min(home) for home in homes if home] == sorted(set().union(*homes))
    if old.has_annotation("DEP"):
        for sentence in new.sents:
            (root,) = [token for token in sentence if token.head == token]
            assert [token for token in sentence if token.dep_ == "ROOT"] == [root]
            assert sorted(root.subtree) == list(sentence)


def check(augmenter, names, doc):
    before = doc.to_bytes()
    example = Example(NLP.make_doc(doc.text), doc)
    results = list(augmenter(NLP, example))
    assert results
    for result in results:
        new = result.reference
        assert result.predicted.text == new.text
        if result is example:
            continue
        assert len(new) > 0
        check_spans(doc.ents, new.ents, names)
        check_spans(doc.spans.get("sc", []), new.spans.get("sc", []), names)
        check_tokens(doc, new)
        check_sentences(doc, new)
        assert new.cats == doc.cats or "negate" in names
        assert new.user_data == {"finpuds.source": doc.user_data["finpuds.source"]}
        visible = [token.text for token in new if not token.is_space]
        assert [token.text for token in NLP.make_doc(new.text) if not token.is_space] == visible
        (saved,) = DocBin().from_bytes(DocBin(docs=[new]).to_bytes()).get_docs(NLP.vocab)
        assert [entity.text for entity in saved.ents] == [entity.text for entity in new.ents]
        new.cats["other"] = 1.0
        new.user_data["finpuds.source"]["columns"]["id"].append(2)
    assert doc.to_bytes() == before


@pytest.mark.parametrize(("name", "options"), VARIANTS, ids=[name for name, _ in VARIANTS])
@settings(quick, max_examples=EXAMPLES)
@given(text=texts, seed=st.integers(0, 10**6), level=st.sampled_from([0.3, 1.0]))
def test_no_augmenter_corrupts_any_annotation(name, options, text, seed, level):
    check(build(name, options, level, seed), {name}, annotated(text, seed))


@settings(quick, max_examples=10 * EXAMPLES)
@given(
    text=texts, seed=st.integers(0, 10**6), steps=st.lists(st.sampled_from(VARIANTS), min_size=2, max_size=6)
)
def test_no_chain_corrupts_any_annotation(make, text, seed, steps):
    chain = make("chain", steps=[build(name, options, 0.5) for name, options in steps], copies=2, seed=seed)
    check(chain, {name for name, _ in steps}, annotated(text, seed))


@pytest.mark.parametrize(("name", "options"), VARIANTS, ids=[name for name, _ in VARIANTS])
def test_level_zero_is_the_identity(name, options):
    doc = annotated(" ".join(PHRASES), 1)
    example = Example(NLP.make_doc(doc.text), doc)
    (result,) = build(name, options, 0)(NLP, example)
    assert result is example


@pytest.mark.parametrize(("name", "options"), VARIANTS, ids=[name for name, _ in VARIANTS])
def test_links_mentions_numbers_emoji_and_whitespace_stay_as_they_are(run, name, options):
    whole = [
        "192.168.1.1",
        "https://dr.dk/Nyt",
        "@Bruger",
        "#dkPol",
        "👨‍👩‍👧",
        "3,5",
        ":-)",
        "bo@dr.dk",
        "1  2\n\n3",
    ]
    text = "Maden er god " + " kører på Ærø ".join(whole)
    augmenter = build(name, options, 1.0)
    for copy in [run(augmenter, text)[0].text, *augment_texts([text], NLP, augmenter)]:
        assert [part for part in whole if part not in copy] == []


@pytest.mark.parametrize(("name", "options"), VARIANTS, ids=[name for name, _ in VARIANTS])
@pytest.mark.parametrize("text", ["", " ", "god", "Æ", "."])
def test_one_word_and_no_words(run, name, options, text):
    (copy,) = run(build(name, options, 1.0), text)
    assert bool(copy.text.strip()) == bool(text.strip())


@quick
@given(st.text() | texts)
def test_the_view_of_a_string_loses_no_character(text):
    tokens = Tokens.from_text(NLP, text)
    assert tokens.text == text
    assert all(tokens.words)


STREAM = """
import random, sys, spacy
from spacy.training import Example
from finpuds.augment import load_policy
heavy = {"faker", "gensim", "pandas"} & set(sys.modules)
nlp = spacy.blank("da")
doc = nlp("Søren Møller kører på Ærø i dag, og maden er god.")
doc.ents = [spacy.tokens.Span(doc, 0, 2, "PER"), spacy.tokens.Span(doc, 4, 5, "LOC")]
stream = []
for name in ("light", "ner", "sentiment"):
    augmenter = load_policy(name, seed=7)
    for _ in range(10):
        random.seed()
        stream += [example.text for example in augmenter(nlp, Example(doc, doc))]
"""


def test_a_seed_gives_the_same_stream_in_another_process_that_imports_nothing_heavy():
    here = {}
    exec(STREAM, here)
    environment = {**os.environ, "PYTHONHASHSEED": "123"}
    command = [sys.executable, "-c", STREAM + "print(ascii((heavy, stream)))"]
    there = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
    assert there.strip() == ascii((set(), here["stream"]))
    assert len(set(here["stream"])) > 30
