import pickle

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from finpuds import formats
from finpuds.augment import augment_texts
from finpuds.lexicon import Proofreader, load_proofreader


def proofread_text(text, lang):
    return load_proofreader(lang).text(text)


@pytest.mark.parametrize(
    ("lang", "typed", "meant"),
    [
        (
            "da",
            "Mdaen var virkleig  fantsatisk,\nog ikke DÅRLGI!",
            "Maden var virkelig  fantastisk,\nog ikke DÅRLIG!",
        ),
        ("da", "Hun bro i aDnmark, ikek i Købenahvn", "Hun bro i Danmark, ikke i København"),
        ("en", "Teh food was realy wodnerful", "The food was really wonderful"),
        (
            "en",
            "Teh food wasn't wodnerful, and I don’t liek it",
            "The food wasn't wonderful, and I don’t like it",
        ),
        ("da", "Mdaen var ik virkleig fantsatisk", "Maden var ik virkelig fantastisk"),
        ("da", "Paa aaen saa jeg poesi i en BLAA baad", "På åen så jeg poesi i en BLÅ båd"),
        ("de", "Das Fruehstueck war nicht teuer", "Das Frühstück war nicht teuer"),
        ("tr", "İstanbul çok güzel", "İstanbul çok güzel"),
    ],
)
def test_typos_are_mended_and_case_and_spacing_kept(lang, typed, meant):
    assert proofread_text(typed, lang) == meant


@pytest.mark.parametrize(
    "text",
    [
        "Se https://eksmepel.dk/virkleig, www.ikek.dk, ikek@mail.dk, @virkleig, #virkleig, [LINK] og 4ever",
        "I går mødte jeg Orbán og Hedy fra VFF",
        "Filmen var uinspirerende og umorsom",
        "Jeg tabte skoen i Aarhus",
        "Koen står ved Aabenraa",
        "Ga\u030ar det godt? 👩‍👩‍👧",
        "",
        "virkleig" * 2000,
    ],
)
def test_links_names_negated_words_and_oddities_stay(text):
    assert proofread_text(text, "da") == text


@pytest.mark.parametrize("lang", ["xx", "zh", "sq", ""])
def test_a_language_with_no_usable_list_is_left_alone(lang):
    assert proofread_text("teh 天气 realy", lang) == "teh 天气 realy"


def test_most_typos_are_mended_and_clean_text_is_spared(sample):
    nlp = spacy.blank("da")
    docs = list(formats.read(sample / "sentiment_test.csv", nlp))
    typos = spacy.registry.augmenters.get("finpuds.keyboard.v1")(level=0.07)
    noisy = [nlp([*augment_texts([doc.text], nlp, typos)][-1]) for doc in docs]

    def wrong(texts):
        pairs = (
            zip(doc.text.split(), text.split(), strict=True) for doc, text in zip(docs, texts, strict=True)
        )
        return sum(meant != word for pair in pairs for meant, word in pair)

    assert wrong(proofread_text(doc.text, "da") for doc in noisy) < wrong(doc.text for doc in noisy) / 2
    assert wrong(proofread_text(doc.text, "da") for doc in docs) < sum(map(len, docs)) / 100


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=8) | st.text("abdeiknrtæøåDKİß", max_size=35)))
def test_each_word_keeps_its_place_and_only_letters_change(words):
    for typed, meant in zip(words, load_proofreader("da").words(words), strict=True):
        assert meant == typed or (typed.isalpha() and meant.isalpha())


def test_a_saved_proofreader_reads_from_its_own_lists():
    own = Proofreader("en", {"malign": 0.3, "and": 0.3}, common=["and", "malign"])
    assert own.text("malgin adn") == "malign and"
    for loaded in (Proofreader.from_bytes(own.to_bytes()), pickle.loads(pickle.dumps(own))):
        assert loaded.text("malgin adn teh") == "malign and teh"
