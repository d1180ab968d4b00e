"""Typos, spelling, casing and spacing."""

import re
import unicodedata
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Span

from finpuds.augment import augment_texts
from finpuds.errors import FinpudsError

LINES = (Path(__file__).parents[2] / "corpus/sample/sentiment_train.csv").read_text("utf-8").splitlines()
TEXT = " ".join(line.rpartition(",")[0].strip('"') for line in LINES[1:])


def changed(old, new):
    return sum(a != b for a, b in zip(old, new, strict=True))


@pytest.mark.parametrize("on_strings", [False, True])
@pytest.mark.parametrize("level", [0.02, 0.2])
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("char_delete", lambda old, new: len(old) - len(new)),
        ("char_insert", lambda old, new: len(new) - len(old)),
        ("char_replace", changed),
        ("keyboard", changed),
        ("char_swap", lambda old, new: changed(old, new) / 2),
    ],
)
def test_level_is_the_rate_that_comes_out(danish, make, run, name, count, level, on_strings):
    augmenter = make(name, negations=True, level=level)
    copies = [
        list(augment_texts([TEXT], danish, augmenter))[1] if on_strings else run(augmenter, TEXT)[0].text
        for _ in range(8 if level < 0.1 else 1)
    ]
    letters = sum(map(str.isalpha, re.sub(r"[#@]\w+|\S+://\S+", "", TEXT))) * len(copies)
    assert sum(count(TEXT, copy) for copy in copies) / letters == pytest.approx(level, rel=0.1)


def test_deleting_characters_never_deletes_a_word(make, run):
    assert [len(token) for token in run(make("char_delete", level=1), "Søren bor i Ry")[0]] == [1, 1, 1, 1]


def test_new_letters_come_from_the_languages_alphabet_in_the_old_ones_case(make, run):
    text = "Aaaa " * 200
    (danish,) = run(make("char_replace", level=1), text)
    (english,) = run(make("char_replace", level=1), text, spacy.blank("en"))
    assert set(danish.text.lower()) - set(english.text.lower()) == set("æøå")
    assert all(token.is_title for token in danish)


@pytest.mark.parametrize(
    ("layout", "letter", "near"),
    [("da", "æ", "lpåø"), ("nb", "ø", "lpåæ"), ("sv", "ö", "lpåä"), ("de", "z", "tugh"), ("en", "z", "asx")],
)
def test_keyboard_slips_hit_the_keys_around(make, run, layout, letter, near):
    (copy,) = run(make("keyboard", level=1, layout=layout), letter * 200)
    assert set(copy.text) == set(near)


def test_typos_can_spare_entities(annotate, make, run):
    doc = annotate("Søren bor", ("Søren", "PER"))
    (copy,) = run(make("char_replace", level=1, entities=False), doc)
    assert copy[0].text == "Søren"
    assert copy[1].text != "bor"


@pytest.mark.parametrize(
    "name", ["char_delete", "char_insert", "char_replace", "char_swap", "keyboard", "word_split"]
)
def test_a_combining_accent_stays_on_its_letter(danish, make, run, name):
    text = unicodedata.normalize("NFD", "på gården står én ål " * 20)
    augmenter = make(name, level=0.4)
    for copy in (run(augmenter, text)[0].text, *augment_texts([text], danish, augmenter)):
        assert not any(map(unicodedata.combining, unicodedata.normalize("NFC", copy)))
        assert set(unicodedata.normalize("NFC", copy)) <= set("abcdefghijklmnopqrstuvwxyzæøåé ")


def test_replacing_aeoeaa_keeps_span_groups_and_kb_ids(annotate, make, run):
    doc = annotate("Søren Møller bor på Ærø i dag", ("Søren Møller", "PER"), ("Ærø", "LOC"))
    doc.spans["sc"] = [Span(doc, 3, 5, "WHERE", kb_id="K", span_id="id"), Span(doc, 1, 2, "SURNAME")]
    (copy,) = run(make("char_table", level=1), doc)
    assert copy.text == "Soeren Moeller bor paa Aeroe i dag"
    assert [(e.text, e.kb_id_) for e in copy.ents] == [
        ("Soeren Moeller", "Q-Søren Møller"),
        ("Aeroe", "Q-Ærø"),
    ]
    assert [(s.text, s.label_, s.kb_id_, s.id_) for s in copy.spans["sc"]] == [
        ("paa Aeroe", "WHERE", "K", "id"),
        ("Moeller", "SURNAME", "", ""),
    ]


@pytest.mark.parametrize(
    ("table", "text", "expected"),
    [
        ("aeoeaa", "PÅ ÆRØ", "PAA AEROE"),
        ("aeoeaa", "pa\u030a", "paa"),
        ("ocr", "rnd", "mcl"),
        ({"hv": "v"}, "Hvem hvor", "Vem vor"),
    ],
)
def test_character_tables(make, run, table, text, expected):
    assert run(make("char_table", level=1, table=table), text)[0].text == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hun kører", "Hun køre"),
        ("vi kan køre flere", "vi kan kører flere"),
        ("Løbende hundene", "Løbene hundende"),
        ("den ligger, jeg lægger", "den lægger, jeg ligger"),
    ],
)
def test_danish_misspellings(make, run, text, expected):
    assert run(make("misspell", level=1), text)[0].text == expected


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"style": "lower"}, "manden så tv2 og en bil"),
        ({"style": "upper"}, "MANDEN SÅ TV2 OG EN BIL"),
        ({"style": "title"}, "Manden Så Tv2 Og En Bil"),
        ({"style": "title", "pos": ["NOUN"]}, "Manden så TV2 og en Bil"),
    ],
)
def test_case(make, run, settings, expected):
    assert run(make("case", level=1, **settings), "Manden så TV2 og en bil")[0].text == expected


def test_a_docs_own_tags_are_used_before_any_tagger(danish, make, run):
    doc = danish("manden så bilen")
    doc[1].pos_ = "NOUN"
    assert (
        run(make("case", level=1, style="title", pos=["NOUN"], tagger="none"), doc)[0].text
        == "manden Så bilen"
    )


def test_split_and_joined_words_stay_in_their_entity(annotate, make, run):
    doc = annotate("Bo Ry bor her", ("Bo Ry", "PER"))
    assert [e.text for e in run(make("word_split", level=1), doc)[0].ents] == ["B o R y"]
    assert run(make("spaced_letters", level=1, entities=False), doc)[0].text == "Bo Ry b o r h e r"
    (joined,) = run(make("word_join", level=1), doc)
    assert (joined.text, [e.text for e in joined.ents]) == ("BoRy borher", ["BoRy"])


def test_dropping_punctuation_spares_entities_numbers_and_emoticons(annotate, make, run):
    doc = annotate('Ja, "Hus, Have" (3-4 år) er godt! :)', ("Hus, Have", "ORG"))
    assert run(make("punct_delete", level=1), doc)[0].text == "Ja Hus, Have 3-4 år er godt :)"


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("char_delete", {"level": 5}, "from 0 to 1"),
        ("keyboard", {"layout": "dvorak"}, "no keyboard layout 'dvorak'"),
        ("char_table", {"table": "absent.tsv"}, "absent.tsv: cannot read"),
        ("case", {"style": "small"}, "one of: lower"),
        ("case", {"pos": ["noun"]}, "NOUN"),
    ],
)
def test_bad_settings_are_named(make, name, settings, message):
    with pytest.raises(FinpudsError, match=message):
        make(name, **settings)
