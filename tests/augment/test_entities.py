import pytest
import spacy
from spacy.tokens import Doc

from finpuds.errors import FinpudsError


def names(doc):
    return [entity.text for entity in doc.ents]


def test_a_name_is_replaced_alike_throughout_the_document(annotate, make, run):
    mentions = ["Møller", "Søren Møller", "Søren Møllers", "Søren"]
    doc = annotate(
        "Møller, altså Søren Møller, så Søren Møllers hund, sagde Søren.", *((m, "PER") for m in mentions)
    )
    augmenter = make("entity_replace", level=0.5, names={"PER": ["Anne Marie Berg"]})
    assert {run(augmenter, doc)[0].text for _ in range(20)} == {
        doc.text,
        "Berg, altså Anne Marie Berg, så Anne Marie Bergs hund, sagde Anne.",
    }


def test_a_replaced_entity_keeps_its_label_and_span_and_loses_its_kb_id(annotate, make, run):
    doc = annotate("Bo bor på Ærø", ("Bo", "PER"), ("Ærø", "LOC"))
    doc.spans["sc"] = list(doc.ents)
    (copy,) = run(make("entity_replace", level=1, names={"LOC": ["Store Okseø"]}), doc)
    for spans in (copy.ents, copy.spans["sc"]):
        assert [(s.text, s.label_, s.kb_id_) for s in spans] == [
            ("Bo", "PER", "Q-Bo"),
            ("Store Okseø", "LOC", ""),
        ]


@pytest.mark.parametrize(
    ("text", "mention", "name", "expected"),
    [
        ("Det er Danmarks største by", "Danmarks", "Norge", "Norges"),
        ("Det er Danmarks største by", "Danmarks", "Paris", "Paris'"),
        ("Det er Danmarks største by", "Danmarks", "USA", "USA's"),
        ("Det er USA's største by", "USA's", "Norge", "Norges"),
        ("Det er Jens' hund", "Jens'", "Anne", "Annes"),
        ("I går kom Anders hjem", "Anders", "Anne", "Anne"),
        ("Det siger Kim Harris i dag", "Kim Harris", "Anne", "Anne"),
        ("vi bor i danmark", "danmark", "Norge", "norge"),
        ("SEJR TIL DANMARK", "DANMARK", "Norge", "NORGE"),
        ("Sejr til EU", "EU", "Norge", "Norge"),
    ],
)
def test_a_name_keeps_its_case_in_both_senses(annotate, make, run, text, mention, name, expected):
    (copy,) = run(make("entity_replace", level=1, names={"X": [name]}), annotate(text, (mention, "X")))
    assert names(copy) == [expected]


def test_an_english_name_may_end_in_s(annotate, make, run):
    english = spacy.blank("en")
    doc = annotate("James's dog saw Paris", ("James", "PERSON"), ("Paris", "GPE"), nlp=english)
    (copy,) = run(make("entity_replace", level=1, names={"PERSON": ["Ann"], "GPE": ["Rome"]}), doc, english)
    assert copy.text == "Ann's dog saw Rome"


def test_names_come_from_the_corpus_with_the_same_label_and_in_plain_form(annotate, danish, make, run):
    docs = [annotate("Bo er her", ("Bo", "PER")), annotate("Ib er i Ry", ("Ib", "PER"), ("Ry", "LOC"))]
    docs.append(annotate("Det er Jens' hund", ("Jens'", "PER")))
    prepared, unprepared = make("entity_replace", level=1), make("entity_replace", level=1)
    prepared.prepare(danish, docs)
    assert {run(prepared, docs[0])[0].text for _ in range(10)} == {"Ib er her"}
    assert [run(unprepared, doc)[0].text for doc in docs[:2]] == ["Bo er her", "Bo er i Ry"]


def test_generated_names_fit_the_label_and_the_locale(annotate, make, run):
    doc = annotate("Xa Xu så Xy på dansk", ("Xa Xu", "PER"), ("Xy", "LOC"), ("dansk", "MISC"))
    augmenter = make("entity_replace", level=1, names="generated")
    people, places, others = zip(*(names(run(augmenter, doc)[0]) for _ in range(40)), strict=True)
    assert len(set(people)) > 30
    assert sum(person.endswith("sen") for person in people) > 5
    assert "Xy" not in places
    assert set(others) == {"dansk"}


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("first", ["Søren", "Sørens"]),
        ("last", ["Møller", "Møllers"]),
        ("initials", ["S. Møller", "S. Møllers"]),
        ("last_first", ["Møller, Søren", "Søren Møllers"]),
    ],
)
def test_names_are_shortened_and_reordered(annotate, make, run, style, expected):
    mentions = ("Søren Møller", "PER"), ("Søren Møllers", "PER"), ("Store Okseø", "LOC")
    doc = annotate("Søren Møller så Søren Møllers hund på Store Okseø", *mentions)
    (copy,) = run(make("name_format", level=1, formats=[style]), doc)
    assert names(copy) == [*expected, "Store Okseø"]
    assert copy.ents[0].kb_id_ == "Q-Søren Møller"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"names": "faker"}, "corpus, generated"),
        ({"names": {"PER": []}}, "names.PER"),
        ({"locale": "dansk"}, "da_DK"),
    ],
)
def test_bad_settings_are_named(make, settings, message):
    with pytest.raises(FinpudsError, match=message):
        make("entity_replace", **settings)


@pytest.mark.parametrize(
    ("words", "label"),
    [("Han flyver med SAS", "ORG"), ("Hun var ude på Storebælt", "LOC"), ("Bo bor ved Odense", "LOC")],
)
def test_a_name_with_no_fitting_group_is_replaced_only_with_unlisted(make, words, label):
    words = words.split()
    doc = Doc(spacy.blank("da").vocab, words, ents=["O"] * (len(words) - 1) + [f"B-{label}"])
    assert make("known_names", level=1, unlisted=False).sample(doc) == [" ".join(words)]
    assert make("known_names", level=1, unlisted=True).sample(doc) != [" ".join(words)]
