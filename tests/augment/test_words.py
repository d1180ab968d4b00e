"""Words, and runs of sentences."""

import pytest

from finpuds.augment import augment_texts
from finpuds.errors import FinpudsError


@pytest.mark.parametrize("name", ["word_swap", "word_duplicate", "word_delete", "word_insert"])
@pytest.mark.parametrize("level", [0.5, 1.0])
def test_entities_without_a_parse_stay_whole(annotate, make, run, name, level):
    doc = annotate("Søren Møller bor på Ærø i dag", ("Søren Møller", "PER"), ("Ærø", "LOC"))
    augmenter = make(name, level=level)
    copies = [run(augmenter, doc)[0] for _ in range(20)]
    assert any(copy.text != doc.text for copy in copies)
    for copy in copies:
        assert [entity.text for entity in copy.ents] == ["Søren Møller", "Ærø"]
        assert copy.text.count("Møller") == 1


def test_the_last_word_is_never_deleted(make, run):
    assert run(make("word_delete", level=1), "god mad her!")[0].text in ("god!", "mad!", "her!")


def test_negations_are_deleted_only_when_asked(make, run):
    assert run(make("word_delete", level=1), "maden er ikke god")[0].text == "ikke"
    augmenter = make("word_delete", level=1, negations=True)
    assert len({run(augmenter, "maden er ikke god")[0].text for _ in range(20)}) == 4


def test_a_mistyped_negation_is_still_spared(make, run):
    steps = [make("char_table", level=1, table={"kk": "k"}), make("word_delete", level=1)]
    assert run(make("chain", steps=steps, keep_original=False), "er ikke god")[0].text == "ike"


@pytest.mark.parametrize(("name", "sign"), [("word_delete", -1), ("word_duplicate", 1), ("word_insert", 1)])
def test_level_is_the_rate_that_comes_out(make, run, name, sign):
    (copy,) = run(make(name, level=0.2), "god mad " * 2000)
    assert sign * (len(copy) - 4000) == pytest.approx(800, rel=0.1)


def test_a_table_ignores_case_and_keeps_it(make, run):
    augmenter = make("word_replace", level=1, table={"god": ["dejlig"]})
    assert run(augmenter, "God mad, GOD vin, god øl")[0].text == "Dejlig mad, DEJLIG vin, dejlig øl"


def test_a_table_file_as_a_spreadsheet_saves_it(make, run, tmp_path):
    path = tmp_path / "table.tsv"
    path.write_bytes("\ufeffGod\tret fin\t\r\n\r\n# a comment\r\nmad \t føde\r\n".encode())
    (copy,) = run(make("word_replace", level=1, table=str(path)), "god mad")
    assert [token.text for token in copy] == ["ret", "fin", "føde"]


def test_a_table_without_tabs_is_refused_with_its_line(make, tmp_path):
    (path := tmp_path / "table.tsv").write_text("god\tfin\nmad,føde\n", "utf-8")
    with pytest.raises(FinpudsError, match="line 2"):
        make("word_replace", table=str(path))


def test_a_function_replaces_up_to_the_limit_and_outside_entities(annotate, make, run):
    doc = annotate("Ry har god mad", ("Ry", "LOC"))
    assert (
        run(make("word_replace", level=1, function=lambda word: word[::-1]), doc)[0].text == "Ry rah dog dam"
    )
    limited = make("word_replace", level=1, function=lambda word: "x", limit=1)
    assert {run(limited, doc)[0].text for _ in range(30)} == {"Ry x god mad", "Ry har x mad", "Ry har god x"}


def test_a_run_of_sentences_keeps_its_own_entities(annotate, make, run):
    doc = annotate("Bo går. Ry er flot. Det regner.", ("Bo", "PER"), ("Ry", "LOC"))
    for token in doc:
        token.is_sent_start = token.i in (0, 3, 7)
    augmenter = make("sentence_run", level=1, shortest=2)
    copies = [run(augmenter, doc)[0] for _ in range(20)]
    assert {(copy.text, str(copy.ents), len(list(copy.sents))) for copy in copies} == {
        ("Bo går. Ry er flot.", "(Bo, Ry)", 2),
        ("Ry er flot. Det regner.", "(Ry,)", 2),
    }


def test_a_run_of_sentences_in_a_string(danish, make):
    text = "Bo går ca. tre km. Ry er flot!"
    assert set(augment_texts([text] * 20, danish, make("sentence_run", level=1))) == {
        text,
        "Bo går ca. tre km.",
        "Ry er flot!",
    }
