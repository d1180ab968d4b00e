"""Sentences that augmenters add to a corpus."""

import re
import tomllib
from collections import Counter

import pandas
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from finpuds.augment import Tokens, augment_docs, augment_frame, load_policy, negation_docs, preview
from finpuds.augment.engine.tables import DATA
from finpuds.augment.entities.gazetteers import gazetteer_of
from finpuds.augment.entities.mixing import name_mix
from finpuds.augment.entities.people import people_of
from finpuds.augment.entities.templates import templates_of
from finpuds.augment.sentiment.mixing import negation_mix, sentiment_mix
from finpuds.errors import FinpudsError
from finpuds.lexicon import repeat_by_frequency

NLP = spacy.blank("da")


def labelled(count, labels, nlp=NLP):
    docs = [nlp(f"Tekst nummer {n} handler om noget helt almindeligt") for n in range(count)]
    for doc in docs:
        doc.cats = {label: float(label == labels[0]) for label in labels}
    return docs


def tagged(names, nlp=NLP):
    """Return a sentence of 40 words for each `(name, label)`."""
    docs = []
    for name, label in names:
        words = name.split()
        tags = [f"B-{label}"] + [f"I-{label}"] * (len(words) - 1)
        docs.append(Doc(nlp.vocab, words + ["ord"] * 39, ents=tags + ["O"] * 39))
    return docs


def stream(augmenter, docs, nlp=NLP):
    """Return what spaCy's own corpus reader would train on: it shows the augmenter nothing in advance."""
    return [copy.reference for doc in docs for copy in augmenter(nlp, Example(nlp(doc.text), doc))]


def added(augmenter, docs, nlp=NLP):
    return [doc for doc in stream(augmenter, docs, nlp) if doc not in docs]


def test_the_sentiment_policy_mixes_training_negations_in_with_their_own_labels():
    docs = stream(load_policy("sentiment"), labelled(60, ["Positiv", "Negativ"]))
    made = negation_docs(NLP, "train", labels={"positive": "Positiv", "negative": "Negativ"})
    found = {doc.text: doc.cats for doc in docs if "negated" in doc.user_data.get("finpuds.source", {})}
    assert len(found) >= 20
    assert found == {doc.text: doc.cats for doc in made[: len(found)]}


@pytest.mark.parametrize(
    ("lang", "labels"), [("da", ["sport", "kultur"]), ("en", ["positive", "negative"]), ("da", ["positiv"])]
)
@pytest.mark.parametrize("mix", [negation_mix, sentiment_mix])
def test_nothing_is_added_for_other_labels_or_languages(mix, lang, labels):
    nlp = spacy.blank(lang)
    assert not added(mix(level=1), labelled(5, labels, nlp), nlp)


def test_a_written_dataset_is_what_training_sees():
    docs = labelled(30, ["positiv", "negativ"])
    (trained := load_policy("sentiment")).prepare(NLP, docs)
    written = [doc.text for doc in augment_docs(docs, NLP, load_policy("sentiment"))]
    assert written == [doc.text for doc in stream(trained, docs)]
    assert sum("ekst nummer" not in text for text in written) >= 60


@pytest.mark.parametrize("prepared", [False, True])
def test_each_epoch_over_a_large_corpus_gets_no_more_than_size(prepared):
    docs, mix = labelled(300, ["positiv", "negativ"]), negation_mix(level=1, size=20)
    if prepared:
        mix.prepare(NLP, docs)
    assert 30 <= len(added(mix, docs * 3)) <= 60


def test_sentences_are_added_after_a_step_that_edits(make):
    chain = make("chain", steps=[make("case", level=1), negation_mix(level=1)])
    assert len(stream(chain, labelled(1, ["positiv", "negativ"]))) == 4


@pytest.mark.parametrize("labels", [["positiv", "negativ"], ["Pos", "Neg", "Neu"]])
def test_shipped_opinions_come_once_with_the_datasets_labels_and_no_others(labels):
    docs = added(sentiment_mix(level=1), labelled(500, labels))
    found = {doc.text: doc.cats for doc in docs}
    assert len(docs) == len(found) > 200 * len(labels)
    assert {tuple(cats) for cats in found.values()} == {tuple(labels)}
    assert {max(cats, key=cats.get) for cats in found.values()} == set(labels)
    assert found["Sikke noget pjat."][labels[1]] == found["Mega godt nyt!"][labels[0]] == 1


def test_shipped_opinions_teach_no_adjective_of_the_negation_test():
    test = tomllib.loads((DATA / "negation_da.toml").read_text("utf-8"))["test"]["adjectives"]
    adjectives = {w for topic in test.values() for forms in topic.values() for w in " ".join(forms).split()}
    assert not adjectives & set(re.findall(r"\w+", (DATA / "sentiment_da.tsv").read_text("utf-8").lower()))


def test_labels_with_other_names_can_be_mapped():
    docs = labelled(1, ["glad", "sur", "andet"])
    plain, negated = added(negation_mix(level=1, labels={"positive": "glad", "negative": "sur"}), docs)
    assert [list(plain.cats.values()), list(negated.cats.values())] == [[1, 0, 0], [0, 1, 0]]
    assert len(stream(load_policy("sentiment", label_map="glad=positive,sur=negative"), docs)) >= 3
    with pytest.raises(FinpudsError, match='"vred" is not among'):
        stream(negation_mix(level=1, labels={"positive": "glad", "negative": "vred"}), docs)


def test_an_added_row_of_a_frame_has_only_its_text_and_label():
    frame = pandas.DataFrame({"text": ["God", "Sur"], "label": ["positiv", "negativ"], "id": ["a", "b"]})
    result = augment_frame(frame, NLP, negation_mix(level=1), label="label")
    assert result["id"].notna().tolist() == result["source_row"].notna().tolist() == [True, False, False] * 2
    assert result["label"].tolist()[:3] == ["positiv", "positiv", "negativ"]


def test_a_preview_shows_added_sentences_as_such():
    changes = preview(labelled(30, ["positiv", "negativ"]), NLP, load_policy("sentiment"), limit=2)
    assert [bool(change.before) for change in changes][:3] == [True, True, False]


@pytest.mark.parametrize("lang", ["da", "en"])
def test_new_sentences_have_the_datas_labels_on_listed_names(lang):
    nlp = spacy.blank(lang)
    names = [("Anna Berg", "NAVN"), ("Peter Hansen", "NAVN"), ("Paris", "BY"), ("Oslo", "BY")] * 10
    docs = added(name_mix(level=1), tagged(names, nlp), nlp)
    cities = set(gazetteer_of(lang).groups["cities"].names)
    by_label = {"NAVN": set(), "BY": set()}
    for entity in (entity for doc in docs for entity in doc.ents if not entity.text.isupper()):
        by_label[entity.label_].add(entity.text)
    assert len(by_label["NAVN"]) > 100 and len(by_label["BY"]) > 5
    assert all(
        name in cities or re.sub("'?s?$", "", name) in cities or name[:-1] in cities
        for name in by_label["BY"]
    )
    assert all(token.ent_iob for doc in docs for token in doc)
    assert not any("{" in doc.text for doc in docs)


@pytest.mark.parametrize(
    "names",
    [
        [("læge", "FAG"), ("Anna Berg", "PER")],  # "lægen" would be taught as no profession
        [("BRCA1", "GEN"), ("EGFR", "GEN"), ("KRAS", "GEN"), ("TNF", "GEN")],
    ],
)
def test_no_sentences_are_added_where_their_labels_could_be_wrong(names):
    assert not added(name_mix(level=1), tagged(names))


PEOPLE = [("Anna Berg", "PER"), ("Peter Hansen", "PER")]
NATIONALITIES = [("dansk", "MISC"), ("svensk", "MISC")]


@pytest.mark.parametrize("lang", ["da", "en"])
def test_every_shipped_slot_is_known_and_its_name_can_be_a_span_of_tokens(lang, monkeypatch):
    nlp, templates = spacy.blank(lang), templates_of(lang)
    groups = gazetteer_of(lang).groups.values()
    labels = {"place": "LOC", "organisation": "ORG", None: "MISC"}
    names = PEOPLE + [(name, labels[group.kind]) for group in groups for name in group.names[:2]]
    (mix := name_mix(level=1)).prepare(nlp, docs := tagged(names, nlp))
    like = Tokens.from_doc(nlp, docs[0])
    for template in [*templates.for_names, *templates.for_words, *templates.prose]:
        forms = {form for slot in template.slots for form in slot.forms}
        assert forms <= {"", "first", "last", "full", "genitive", "upper"}
        only = templates._replace(for_names=[template], for_words=[template], prose=[template])
        monkeypatch.setattr("finpuds.augment.entities.mixing.templates_of", lambda _, only=only: only)
        assert any(mix.draw(like, mix.rng) for _ in range(10)), template


def test_no_dates_or_amounts_are_added_if_the_data_labels_them():
    def with_digits(names):
        docs = added(name_mix(level=1), tagged(names * 10))
        return [doc for doc in docs if any(token.is_digit and not token.ent_type for token in doc)]

    assert with_digits(PEOPLE)
    assert not with_digits([("1991", "DATO"), ("17. Maj", "DATO"), *PEOPLE])


@pytest.mark.parametrize(
    ("names", "label"),
    [
        ([*NATIONALITIES, ("EF-landene", "MISC")], "MISC"),
        (NATIONALITIES, None),
        ([("BRCA-genet", "GEN"), ("KRAS-genet", "GEN")], None),
        ([("EU-landene", "ORG"), *NATIONALITIES], None),
    ],
)
def test_compounds_of_names_are_added_only_under_a_catch_all_label_that_has_some(names, label):
    compounds = set(gazetteer_of("da").groups["compounds"].names)
    docs = added(name_mix(level=1), tagged((PEOPLE + names) * 20))
    assert {entity.label_ for doc in docs for entity in doc.ents if entity.text in compounds} == {label} - {
        None
    }


def test_a_title_gets_a_name_of_its_gender():
    docs = added(name_mix(level=1, size=4000), tagged(PEOPLE * 50))
    genders = {"onkel": "woman", "tante": "man", "dronning": "man", "kong": "woman"}
    wrong = [
        people_of("da").gender(doc[1].text) == genders[doc[0].lower_]
        for doc in docs
        if doc[0].lower_ in genders
    ]
    assert wrong and not any(wrong)


def test_common_names_come_more_often_unless_they_are_ordinary_words():
    counts = Counter(repeat_by_frequency(["Danmark", "Eritrea", "Storm", "Hans", "Novo Nordisk"], "da"))
    assert counts["Danmark"] > 10 * counts["Novo Nordisk"] > counts["Eritrea"] > 0
    assert counts["Storm"] == counts["Hans"] == 1


def test_an_english_genitive_ending_is_no_part_of_a_new_name():
    nlp = spacy.blank("en")
    docs = added(name_mix(level=1), tagged(PEOPLE * 20, nlp), nlp)
    endings = [token for doc in docs for token in doc[1:] if token.text == "'s" and token.nbor(-1).ent_type]
    assert endings and not any(token.ent_type for token in endings)
