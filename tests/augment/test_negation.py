import pytest
import spacy

from finpuds.errors import FinpudsError

LABELS = ("positiv", "negativ", "neutral")


@pytest.fixture
def negated(make, run, danish):
    def negated(text, label, names=LABELS, **settings):
        doc = danish(text)
        doc.cats = {name: float(name == label) for name in names}
        [copy] = run(make("negate", **{"level": 1} | settings), doc)
        assert doc.cats == {name: float(name == label) for name in names}
        return copy.text, max(copy.cats, key=copy.cats.get, default=None)

    return negated


@pytest.mark.parametrize(
    ("plain", "negation", "label", "opposite"),
    [
        ("Filmen er god", "Filmen er ikke god", "positiv", "negativ"),
        ("Maden på hotellet var dårlig.", "Maden på hotellet var ikke dårlig.", "negativ", "positiv"),
        ("Det er et godt forslag!", "Det er ikke et godt forslag!", "positiv", "negativ"),
        ("Søren Møller er dygtig.", "Søren Møller er ikke dygtig.", "positiv", "negativ"),
    ],
)
def test_negation_turns_the_label_round_both_ways(negated, plain, negation, label, opposite):
    assert negated(plain, label) == (negation, opposite)
    assert negated(negation, opposite) == (plain, label)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Filmen er god.", "neutral"),
        ("Filmen er god.", "negativ"),
        ("Filmen er lang.", "positiv"),
        ("Filmen er god?", "positiv"),
        ("Er filmen god", "positiv"),
        ("Filmen er meget dårlig.", "negativ"),
        ("Filmen er god og sjov.", "positiv"),
        ("Filmen er god. Jeg elsker den.", "positiv"),
        ("Den dejlige film er god.", "positiv"),
        ("Nogle film er gode.", "positiv"),
        ("Ingen film er gode.", "positiv"),
        ("Hvis filmen er god", "positiv"),
        ("Jeg tror filmen er god.", "positiv"),
        ("Filmen er slet ikke god.", "negativ"),
        ("Filmen er ikke", "negativ"),
        ("!", "positiv"),
    ],
)
def test_a_text_is_left_alone_unless_the_result_is_certain(negated, text, label):
    assert negated(text, label) == (text, label)


def test_an_unlabelled_text_and_level_zero_change_nothing(negated):
    assert negated("Filmen er god", None, names=()) == ("Filmen er god", None)
    assert negated("Filmen er god", "positiv", level=0) == ("Filmen er god", "positiv")


def test_other_label_names_need_a_mapping_that_fits(negated):
    names, mapping = ("ros", "ris"), {"positive": "ros", "negative": "ris"}
    assert negated("Filmen er god", "ros", names, labels=mapping) == ("Filmen er ikke god", "ris")
    with pytest.raises(FinpudsError, match="give a mapping"):
        negated("Filmen er god", "ros", names)
    with pytest.raises(FinpudsError, match="not among the data's"):
        negated("Filmen er god", "ros", names, labels={"positive": "ros", "negative": "riis"})
    with pytest.raises(FinpudsError, match='must map "positive", "negative"'):
        negated("Filmen er god", "ros", names, labels={"ros": "ris"})


def test_english_is_negated_from_its_own_tags(make, run):
    nlp = spacy.blank("en")
    doc = spacy.tokens.Doc(nlp.vocab, ["It", "is", "good"], [True, True, False], pos=["PRON", "AUX", "ADJ"])
    doc.cats = {"pos": 0.9, "neg": 0.1}
    [copy] = run(make("negate", level=1), doc, nlp=nlp)
    assert (copy.text, copy.cats) == ("It is not good", {"pos": 0.1, "neg": 0.9})
