import pytest

from finpuds.lexicon import load_inflector, negation_words, polarity
from finpuds.lexicon.meaning import Meaning


@pytest.mark.parametrize(
    ("pos", "form", "other", "expected"),
    [
        ("NOUN", "bilerne", "vogn", ["vognene"]),
        ("NOUN", "bilens", "vogn", ["vognens"]),
        ("NOUN", "mænd", "lærer", ["lærere"]),
        ("NOUN", "huse", "barn", ["børn"]),
        ("NOUN", "huset", "råd", ["rådet"]),
        ("NOUN", "husene", "drømmeslot", ["drømmeslottene"]),
        ("NOUN", "bilen", "køretøj", []),  # another gender
        ("NOUN", "forslag", "problem", []),  # singular or plural
        ("NOUN", "forslag", "lovforslag", ["lovforslag"]),
        ("ADJ", "godt", "smuk", ["smukt"]),
        ("ADJ", "smuk", "gode", []),
        ("ADJ", "gode", "smuk", ["smukke"]),
        ("ADJ", "store", "gammel", ["gamle"]),
        ("ADJ", "smukkere", "sikker", ["sikrere"]),
        ("ADJ", "smukt", "fantastisk", ["fantastisk"]),
        ("ADJ", "fantastisk", "smuk", []),  # common or neuter
        ("ADV", "hårdt", "hårdere", []),
        ("ADV", "hurtigere", "lettere", ["lettere"]),
        ("VERB", "bruger", "anvende", ["anvender"]),
        ("VERB", "støttede", "vise", ["viste"]),
        ("VERB", "støttet", "stemme", ["stemt"]),
        ("VERB", "støttede", "lægge", []),  # a strong verb
    ],
)
def test_a_danish_word_is_inflected_like_another_or_not_at_all(pos, form, other, expected):
    inflector = load_inflector("da")
    assert inflector.like(form, inflector.lemma(form, pos), other, pos) == expected


def test_other_languages_offer_all_forms_for_the_tagger_to_choose_from():
    assert load_inflector("en").like("cars", "car", "woman", "NOUN") == ["women"]
    assert load_inflector("xx").like("cars", "car", "child", "NOUN") == []


def test_polarity_reaches_inflected_and_capitalised_words():
    assert polarity("Dårligere", "da") < polarity("bord", "da") == 0 < polarity("god", "da")
    assert polarity("good", "en") > 0 == polarity("good", "xx")


def test_negation_words_are_known_by_language():
    assert {"ikke", "aldrig"} < negation_words("da")
    assert "nicht" not in negation_words("da")
    assert {"ikke", "nicht", "don't"} < negation_words("xx")


@pytest.mark.parametrize(
    "pair",
    [
        "god dårlig",
        "god grøn",
        "synlig usynlig",
        "import eksport",
        "stigning fald",
        "lydig lydløs",
        "tidlig sen",
    ],
)
def test_opposites_and_lost_polarity_are_noticed_both_ways(pair):
    meaning, (first, second) = Meaning("da", None), pair.split()
    assert not meaning.keeps_polarity(first, second)
    assert not meaning.keeps_polarity(second, first)


def test_groups_are_found_in_compounds_and_not_in_ordinary_words():
    meaning = Meaning("da", None)
    assert all(
        map(meaning.is_group, ["muslim", "jøde", "antisemitisk", "somalier", "hollænder", "nydansker"])
    )
    assert not any(map(meaning.is_group, ["bil", "roman", "land", "samling", "sortere", "indre"]))
