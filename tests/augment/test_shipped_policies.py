"""What the shipped policies promise, whatever the labels are called."""

import logging
import re

import pandas
import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from finpuds import api, formats
from finpuds.augment import ORIGIN_COLUMN, augment_docs, augment_texts, describe_policy, load_policy
from finpuds.augment.entities.people import people_of
from finpuds.errors import FinpudsError

NLP = spacy.blank("da")
DANISH_LABELS = {"PER": "NAVN", "LOC": "STED", "ORG": "FIRMA", "MISC": "ANDET"}


@pytest.fixture(scope="module")
def sentences(sample):
    return [sentence.as_doc() for doc in formats.read(sample / "ner.conll", NLP) for sentence in doc.sents]


def renamed(docs, labels):
    copies = [doc.copy() for doc in docs]
    for doc in copies:
        doc.set_ents([Span(doc, ent.start, ent.end, labels[ent.label_]) for ent in doc.ents])
    return copies


def stream(augmenter, docs, nlp=NLP):
    return [copy.reference for doc in docs for copy in augmenter(nlp, Example(doc, doc))]


def new_names(copies, docs, label):
    return {ent.text for doc in copies for ent in doc.ents if ent.label_ == label} - {
        ent.text for doc in docs for ent in doc.ents
    }


@pytest.mark.parametrize("name", ["light", "sentiment", "typing", "ner"])
def test_negations_are_neither_mistyped_nor_made(name):
    text = "Det er ikke godt igen, og jeg kommer næppe eller aldrig igen uden en ven."
    overrides = {"vars.noisy": 1.0} if name == "ner" else {}
    _, *copies = augment_texts([text], NLP, load_policy(name, copies=1500, overrides=overrides))
    assert len(copies) > 50
    for copy in copies:
        assert re.findall(r"\b(ikke|næppe|aldrig|uden|ingen)\b", copy.lower()) == [
            "ikke",
            "næppe",
            "aldrig",
            "uden",
        ]


@pytest.mark.parametrize(
    ("lang", "negation"), [("en", "don't"), ("de", "nicht"), ("sv", "inte"), ("xx", "nie")]
)
@pytest.mark.parametrize(
    "name", ["char_delete", "char_insert", "char_replace", "char_swap", "keyboard", "word_split"]
)
def test_typos_spare_the_negations_of_any_language_unless_asked(make, name, lang, negation):
    assert make(name, level=1).sample(negation, lang) == [negation]
    assert make(name, level=1, negations=True).sample("ikke") != ["ikke"]


def test_labels_with_other_names_get_as_many_new_names(sentences):
    danish = renamed(sentences, DANISH_LABELS)
    usual, other = stream(load_policy("names"), sentences), stream(load_policy("names"), danish)
    for label in ("PER", "LOC", "ORG"):
        count = len(new_names(usual, sentences, label))
        assert len(new_names(other, danish, DANISH_LABELS[label])) > 0.6 * count > 10


def test_organisations_are_recognised_though_few_of_them_are_listed():
    names = [f"Xq{n}" for n in range(16)] + ["Lego", "Venstre", "Folketinget", "Odense"]
    docs = [Doc(NLP.vocab, [name, "kom"], ents=["B-FIRMA", "O"]) for name in names]
    assert len(new_names(augment_docs(docs, NLP, load_policy("names")), docs, "FIRMA")) > 20


def test_a_label_that_gets_no_new_names_is_named_and_can_be_mapped(caplog):
    docs = [Doc(NLP.vocab, [name, "kom"], ents=["B-KUNDE", "O"]) for name in ("Xolo", "Qwe", "Zyx")]
    with caplog.at_level(logging.WARNING, "finpuds"):
        assert list(augment_docs(docs, NLP, load_policy("names"))) == docs
        assert "No new names for KUNDE" in caplog.text
        caplog.clear()
        mapped = augment_docs(docs, NLP, load_policy("names", label_map={"KUNDE": "PER"}))
        assert len(new_names(mapped, docs, "KUNDE")) > 3 and not caplog.text
    with pytest.raises(FinpudsError, match="put the data's label first"):
        load_policy("names", label_map="PER=KUNDE")


def test_a_stream_with_no_end_also_names_such_a_label(caplog):
    docs = [Doc(NLP.vocab, [f"Q{n}x", "virker"], ents=["B-STOF", "O"]) for n in range(80)]
    with caplog.at_level(logging.WARNING, "finpuds"):
        stream(load_policy("names"), docs)
    assert caplog.text.count("No new names for STOF") == 1


@pytest.mark.parametrize("names", ["corpus", "generated", "known"])
def test_a_new_name_keeps_its_gender_and_word_class(make, annotate, names):
    people = ["Christine Holm", "Mette Berg", "Jens Lund", "Peter Dahl"]
    docs = [annotate(f"{name} vandt", (name, "PER")) for name in people]
    docs += [annotate(f"mod {word} hold", (word, "MISC")) for word in ("irske", "tyske", "dansk", "EU-lande")]
    augmenter = (
        make("known_names", level=1, people=True)
        if names == "known"
        else make("entity_replace", level=1, names=names)
    )
    augmenter.prepare(NLP, docs)
    women, plurals = stream(augmenter, docs[:1] * 40), stream(augmenter, docs[4:5] * 40)
    assert docs[0].text not in {doc.text for doc in women}
    assert "man" not in {people_of("da").gender(doc.text) for doc in women}
    assert all(doc[1].text.endswith("ske") for doc in plurals)


def test_a_place_suits_its_preposition_and_a_team_is_not_taught_as_any_town(make, annotate):
    doc = annotate("Horsens spiller på Xø", ("Horsens", "ORG"), ("Xø", "LOC"))
    copies = {copy.text for copy in stream(make("known_names", level=1), [doc] * 200)}
    assert all(text.startswith("Horsens") for text in copies)
    assert "Horsens spiller på Fyn" in copies or len(copies) > 50
    assert not any(text.endswith(("Norge", "Odense", "Paris")) for text in copies)


@pytest.mark.parametrize("lang", ["da", "en", "fi", "xx"])
def test_the_ner_policy_brings_new_names_in_any_language(lang):
    nlp = spacy.blank(lang)
    doc = Doc(nlp.vocab, ["Anna", "Berg", "til", "Oslo"], ents=["B-PER", "I-PER", "O", "B-LOC"])
    copies = stream(load_policy("ner", overrides={"vars.sentences": 0}), [doc] * 20, nlp)
    assert {tuple(ent.label_ for ent in copy.ents) for copy in copies} == {("PER", "LOC")}
    assert len({copy.ents[0].text for copy in copies}) > 15


def test_typing_has_every_degree_of_lower_case():
    copies = load_policy("typing", copies=100).sample("Vi ses i Odense. Anna kommer med DSB")
    assert {"vi ses i odense. anna kommer med dsb", "Vi ses i odense. Anna kommer med dsb"} < set(copies)


@pytest.mark.parametrize("name", ["sentiment", "danlp"])
def test_a_danish_policy_refuses_another_language(name):
    with pytest.raises(FinpudsError, match=f'"{name}" is for the language da, .* "en"'):
        load_policy(name, lang="en")
    with pytest.raises(FinpudsError, match="is for the language da"):
        load_policy(name).sample("Good food", "en")


def test_every_shipped_policy_says_what_it_does():
    for name in ("danlp", "light", "names", "ner", "sentiment", "typing"):
        assert describe_policy(name).startswith("adds ")


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".spacy"])
def test_a_written_file_names_each_copys_original_even_when_augmented_again(tmp_path, suffix):
    texts = ["Maden var rigtig god på Ærø", "Bussen kom aldrig til Næstved"]
    frame = pandas.DataFrame({"text": texts, "label": ["positiv", "negativ"], "id": ["a", "b"]})
    api.augment(frame, once := tmp_path / f"once{suffix}", lang="da", copies=5)
    table = api.augment(once, lang="da", policy="light")
    own = table[table["id"].isin(["a", "b"])]
    assert len(own) > 6 and own.groupby("id")[ORIGIN_COLUMN].nunique().tolist() == [1, 1]
    others = table.drop(own.index)[ORIGIN_COLUMN]
    assert others.nunique() >= 4 and not others.isin(own[ORIGIN_COLUMN]).any()


def test_soft_and_unknown_categories_stay_so(tmp_path):
    given = [{"positiv": 0.7, "negativ": 0.3}, {"positiv": 0.0}, {}]
    docs = [NLP(f"Tekst {n} handler om Ærø og Læsø") for n in range(3)]
    for doc, cats in zip(docs, given, strict=True):
        doc.cats = cats
    api.augment(docs, out := tmp_path / "out.spacy", lang="da", copies=9)
    for n, cats in enumerate(given):
        copies = [doc.cats for doc in formats.read_docbin(out, NLP.vocab) if f" {n} " in doc.text]
        assert len(copies) > 1 and copies == [cats] * len(copies)


def test_unknown_tags_stay_unknown(tmp_path):
    doc = Doc(NLP.vocab, ["Anna", "Holm", "så", "Qux", "Qax"], ents=["B-PER", "I-PER", "O", None, None])
    overrides = {"vars.noisy": 0.5, "vars.sentences": 0}
    api.augment([doc], out := tmp_path / "out.spacy", lang="da", copies=30, overrides=overrides)
    copies = list(formats.read_docbin(out, NLP.vocab))
    assert len(copies) > 10
    assert {tuple(token.ent_iob_ for token in copy[:5]) for copy in copies} == {("B", "I", "O", "", "")}
