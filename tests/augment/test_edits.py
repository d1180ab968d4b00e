"""The edit core, as someone who writes an augmenter meets it."""

import pytest
from spacy.tokens import Doc, Span, Token
from spacy.training import Example

from finpuds.augment import Editor, RandomStream, Tokens
from finpuds.augment.engine.apply import apply_edits
from finpuds.augment.engine.edits import cut, delete, insert, relabel, replace, respell, swap, together


def editing(*edits, **settings):
    return Editor(lambda tokens, rng: edits, level=1, seed=0, **settings)


@pytest.fixture
def parsed(danish):
    words = ["Hun", "købte", "en", "rød", "bil", ".", "Den", "kører", "."]
    return Doc(
        danish.vocab,
        words,
        [True, True, True, True, False, True, True, False, False],
        heads=[1, 1, 4, 4, 1, 1, 7, 7, 7],
        deps=["nsubj", "ROOT", "det", "amod", "obj", "punct", "nsubj", "ROOT", "punct"],
        pos=["PRON", "VERB", "DET", "ADJ", "NOUN", "PUNCT", "PRON", "VERB", "PUNCT"],
        lemmas=["hun", "købe", "en", "rød", "bil", ".", "den", "køre", "."],
    )


def arcs(doc):
    return {token.text: (token.dep_, token.head.text) for token in doc}


@pytest.mark.parametrize(
    ("text", "edit", "expected"),
    [
        ("en rød, fin bil", delete(1), "en, fin bil"),
        ("en (rød bil)", delete(2), "en (bil)"),
        ("rød, fin", delete(1), "rød fin"),
        ("en rød bil", delete(2), "en rød"),
        ("en  rød\nbil ", delete(4), "en  rød\n"),
        ("en  rød\n\nbil ", respell(2, "RØD"), "en  RØD\n\nbil "),
        ("den er god.", insert(2, "ikke"), "den er ikke god."),
        ("den er god.", insert(3, "nok"), "den er god nok."),
        ("(god)", insert(1, "ret"), "(ret god)"),
        ("god", insert(1, "nok"), "god nok"),
        ("d'accord ? ja tak", swap(2, 3), "d'accord ? tak ja"),
    ],
)
def test_spacing_closes_up_alike_in_docs_and_strings(danish, run, text, edit, expected):
    assert run(editing(edit), text)[0].text == expected
    assert apply_edits(Tokens.from_text(danish, text), [edit]).text == expected


@pytest.mark.parametrize(
    "edit",
    [delete(0), insert(1, "den"), swap(1, 2), respell(1, "Møllerbor", end=3), cut(1, 3), replace(2, " ")],
)
def test_an_edit_that_would_damage_an_entity_or_lose_a_word_is_left_out(annotate, run, edit):
    doc = annotate("Søren Møller bor her", ("Søren Møller", "PER"))
    assert run(editing(edit), doc)[0] is doc


def test_the_children_of_a_deleted_word_take_its_head(run, parsed):
    (copy,) = run(editing(delete(4)), parsed)
    assert arcs(copy)["rød"] == ("amod", "købte")


def test_a_deleted_root_is_succeeded_within_its_sentence(run, parsed):
    (copy,) = run(editing(delete(1), delete(6)), parsed)
    assert [(sentence.text, sentence.root.text) for sentence in copy.sents] == [
        ("Hun en rød bil.", "Hun"),
        ("kører.", "kører"),
    ]


def test_moved_replaced_and_inserted_words_carry_the_right_annotation(run, parsed):
    edits = (
        swap(0, 1),
        replace(4, "vogn", lemma="vogn"),
        replace(3, "blå"),
        insert(8, "ikke", lemma="ikke", pos="ADV"),
    )
    (copy,) = run(editing(*edits), parsed)
    assert copy.text == "købte Hun en blå vogn. Den kører ikke."
    assert [token.lemma_ for token in copy] == [
        "købe",
        "hun",
        "en",
        "",
        "vogn",
        ".",
        "den",
        "køre",
        "ikke",
        ".",
    ]
    assert [token.pos_ for token in copy[:5]] + [copy[8].pos_] == [
        "VERB",
        "PRON",
        "DET",
        "ADJ",
        "NOUN",
        "ADV",
    ]
    assert [arcs(copy)[word] for word in ("Hun", "blå", "ikke")] == [
        ("nsubj", "købte"),
        ("amod", "vogn"),
        ("dep", "kører"),
    ]


def test_a_parse_with_gaps_keeps_them(danish, run):
    doc = Doc(
        danish.vocab,
        ["en", "rød", "bil", "kører"],
        heads=[2, None, 3, 3],
        deps=["det", None, "nsubj", "ROOT"],
    )
    (copy,) = run(editing(delete(0)), doc)
    assert [token.has_head() for token in copy] == [False, True, True]


def test_words_do_not_move_or_join_across_sentences(run, parsed):
    assert run(editing(swap(4, 6)), parsed)[0] is parsed


def test_an_edit_that_the_tokenizer_would_read_as_an_abbreviation_is_left_out(run):
    assert run(editing(respell(0, "Sa"), respell(2, "kr")), "Så er kar.")[0].text == "Sa er kar."


def test_a_group_of_edits_is_made_whole_or_not_at_all(run):
    edits = together(respell(0, "kr"), "a"), respell(1, "ogg"), together(respell(2, "kr"), "a")
    assert run(editing(*edits), "kar og kar.")[0].text == "kar ogg kar."


def test_categories_change_only_if_the_edit_is_made(annotate, run):
    doc = annotate("Det Gule Hus er godt", ("Det Gule Hus", "ORG"))
    doc.cats = {"god": 1.0}
    assert run(editing(relabel(insert(4, "ikke"), {"god": 0.0})), doc)[0].cats == {"god": 0.0}
    assert run(editing(relabel(insert(1, "ikke"), {"god": 0.0})), doc)[0].cats == {"god": 1.0}


def test_extensions_follow_their_tokens_and_spans(danish, run):
    for kind in (Doc, Span, Token):
        kind.set_extension("mark", default=None, force=True)
    doc = danish("en stor rød bil")
    doc._.mark, doc[0]._.mark, doc[3]._.mark, doc[2:4]._.mark = "doc", "gone", "token", "span"
    (copy,) = run(editing(delete(0), respell(2, "røød")), doc)
    assert [copy._.mark, copy[1:3]._.mark, *(token._.mark for token in copy)] == [
        "doc",
        "span",
        None,
        None,
        "token",
    ]


def test_the_input_keeps_given_tokens_and_the_tokenizers_norms(danish):
    reference = Doc(danish.vocab, ["3-4", "Jan.", "biler"], [True, True, False], ents=["O", "O", "B-X"])
    predicted = Doc(danish.vocab, ["3-4", "Jan.", "biler"], [True, True, False])
    predicted[1].norm_, predicted[2].norm_ = "januar", "bil"
    (copy,) = editing(respell(2, "bi ler"))(danish, Example(predicted, reference))
    assert [token.norm_ for token in copy.predicted] == ["3-4", "januar", "bi", "ler"]
    assert copy.get_aligned_ner() == ["O", "O", "B-X", "L-X"]
    assert not copy.predicted.has_annotation("ENT_IOB")


def test_the_input_is_tokenised_anew_when_the_gold_tokens_are_not_the_tokenizers(danish):
    reference = Doc(danish.vocab, ["Ærø", "(DK)", "er", "smuk"], ents=["B-LOC", "O", "O", "O"])
    (copy,) = editing(respell(1, "(dk)"), delete(2))(
        danish, Example(danish.make_doc(reference.text), reference)
    )
    assert [token.text for token in copy.reference] == ["Ærø", "(dk)", "smuk"]
    assert [token.text for token in copy.predicted] == ["Ærø", "(", "dk", ")", "smuk"]
    assert copy.get_aligned_ner()[0] == "U-LOC"


def test_a_long_text_is_edited_as_its_parts_are(danish):
    tokens = Tokens.from_text(danish, "en rød, fin bil " * 1000)
    edits = [
        edit for i in range(0, 5000, 5) for edit in (respell(i, "et"), delete(i + 1), insert(i + 4, "ny"))
    ]
    assert apply_edits(tokens, edits).text == "et, fin ny bil " * 1000


def test_limit_caps_the_edits(run):
    assert run(editing(delete(0), delete(1), delete(2), limit=2), "en to tre fire")[0].text == "tre fire"


@pytest.mark.parametrize("level", [0.01, 0.3, 0.9])
def test_every_place_is_hit_at_the_level(level):
    rng = RandomStream(0)
    hits = [hit for _ in range(int(2000 / level)) for hit in rng.hits(3, level)]
    assert [hits.count(place) for place in range(3)] == pytest.approx([2000] * 3, rel=0.08)
