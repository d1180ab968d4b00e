import os
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.audit.reviewed import (
    NEWS,
    NEWS_ISSUES,
    NLP,
    audit,
    conll,
    fill,
    findings_of,
    publish,
    read_csv,
    write_conll,
    write_csv,
)

from finpuds import api, formats
from finpuds.audit.decisions.apply import Applied
from finpuds.audit.findings import Kind
from finpuds.errors import FinpudsError

# The rows of issues.csv for NEWS: what accepting each does to the file.
EDITS = [
    ("i O\nRavnsø B-ORG", "i O\nRavnsø B-LOC"),
    ("Ravnsø B-ORG\nfår", "Ravnsø B-LOC\nfår"),
    ("Holm O", "Holm I-PER"),
    ("Grenaa O", "Grenaa B-LOC"),
    ("Færgen B-PER", "Færgen O"),
]


def reviewed(paths, planted, cells):
    audit(folder := paths[0].parent / "audit", *paths, planted=planted)
    return fill(folder / "issues.csv", cells)


def edited(*rows):
    text = conll(NEWS)
    for row in rows:
        text = text.replace(*EDITS[row])
    return text


@pytest.fixture
def news(tmp_path):
    return write_conll(tmp_path / "news.conll", NEWS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.conll"


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.sampled_from(["accept", "reject", ""]), min_size=5, max_size=5))
def test_exactly_the_accepted_changes_are_made(tmp_path_factory, cells):
    news = write_conll(tmp_path_factory.mktemp("apply") / "news.conll", NEWS)
    out = news.with_stem("out")
    applied = api.apply(news, reviewed([news], NEWS_ISSUES, dict(enumerate(cells))), out)
    assert out.read_text("utf-8") == edited(*(row for row, cell in enumerate(cells) if cell == "accept"))
    assert applied == Applied(cells.count("accept"), 0, cells.count("reject"), 0)


def test_a_cell_can_choose_another_label_or_none(news, out):
    api.apply(news, reviewed([news], NEWS_ISSUES, {0: " per ", 1: "O", 3: "ORG", 4: "LOC"}), out)
    assert out.read_text("utf-8") == conll(
        [
            "Mette/B-PER Holm bor i Ravnsø/B-PER .",
            "Færgen/B-LOC sejler til Grenaa/B-ORG .",
            "Ravnsø får ny skole .",
            NEWS[3],
        ]
    )


def test_accepting_an_invalid_sequence_rewrites_its_tags(tmp_path, out):
    data = write_conll(tmp_path / "data.conll", [*NEWS, "Ud til Læsø/I-LOC ."])
    api.apply(data, reviewed([data], [("Læsø", Kind.INVALID, [(0, 1, "LOC")])], {0: "ja"}), out)
    assert out.read_text("utf-8") == conll([*NEWS, "Ud til Læsø/B-LOC ."])


def test_a_table_resaved_by_danish_excel_still_applies(tmp_path):
    rows = [["text", "label"], ["=1+1 er skønt 😍", "1"], ["uden mærkat", ""], ["-øv 😡", "2"], ["@nå", "3"]]
    data = write_csv(tmp_path / "data.csv", rows)
    table = reviewed([data], [("skønt", ["3"]), ("øv", ["1"]), ("nå", ["1"])], {0: "x", 1: "3,0"})
    issues = read_csv(table)
    assert [row["text"] for row in issues] == ["'=1+1 er skønt 😍", "'-øv 😡", "'@nå"]
    assert all(row["id"].isascii() and row["id"].startswith("fp") for row in issues)
    kept = [(row | {"score": "0,9"}).values() for row in issues[1::-1]]
    write_csv(table, [[name.title() for name in issues[0]], *kept], "cp1252", ";")
    api.apply(data, table, tmp_path / "out.csv")
    rows[1][1] = rows[3][1] = "3"
    assert (tmp_path / "out.csv").read_bytes() == write_csv(tmp_path / "right.csv", rows).read_bytes()


def test_several_labels_per_text(tmp_path):
    rows = [
        ["text", "labels"],
        ["bold", "sport|vejr"],
        ["regn", "sport"],
        ["valg", "vejr"],
        ["skat", "politik"],
    ]
    data = write_csv(tmp_path / "data.csv", rows)
    planted = [("bold", ["sport"]), ("regn", ["sport", "vejr"]), ("valg", ["politik"])]
    api.apply(data, reviewed([data], planted, {0: "ja", 1: "ja", 2: "Politik, sport"}), tmp_path / "out.csv")
    labels = [row["labels"] for row in read_csv(tmp_path / "out.csv")]
    assert labels == ["sport", "sport|vejr", "politik|sport", "politik"]


@pytest.mark.parametrize("other", [["Ny/B-LOC linje ."], [NEWS[2], "Ny/B-LOC linje ."]])
def test_decisions_for_other_data_are_refused(news, out, other):
    table = reviewed([news], NEWS_ISSUES, {0: "accept", 1: "accept", 3: "reject"})
    with pytest.raises(FinpudsError, match="made for other data"):
        api.apply(write_conll(news, other), table, out)
    assert not out.exists()


def test_a_file_edited_by_hand_gets_the_decisions_that_still_fit(news, out):
    table = reviewed([news], NEWS_ISSUES, dict.fromkeys([0, 1, 3], "accept"))
    write_conll(news, ["Ny linje .", NEWS[2], NEWS[1].replace("Grenaa", "Grenaa/B-ORG"), NEWS[0]])
    assert api.apply(news, table, out) == Applied(2, 0, 0, 0, edited_since=1)
    assert out.read_text("utf-8") == news.read_text("utf-8").replace("Ravnsø B-ORG", "Ravnsø B-LOC")


def test_new_line_ends_do_not_make_it_other_data(news, out):
    table = reviewed([news], NEWS_ISSUES, {0: "accept"})
    news.write_text(conll(NEWS), "utf-8", newline="\r\n")
    api.apply(news, table, out)
    assert out.read_bytes() == edited(0).replace("\n", "\r\n").encode()


def test_more_decisions_apply_to_the_corrected_file(news, out):
    table = reviewed([news], NEWS_ISSUES, {0: "accept", 4: "accept"})
    api.apply(news, table, out)
    applied = api.apply(out, fill(table, {2: "accept"}), again := out.with_stem("again"))
    assert (applied.changed, applied.already_changed) == (1, 2)
    assert again.read_text("utf-8") == edited(0, 2, 4)


def test_only_this_files_decisions_apply_under_any_name(news, out):
    other = write_conll(news.with_stem("other"), NEWS[:2])
    table = reviewed([news, other], NEWS_ISSUES[2:], {0: "accept", 3: "accept"})
    assert api.apply(news.rename(news.with_stem("moved")), table, out) == Applied(1, 0, 0, 1)
    assert out.read_text("utf-8") == edited(3)


def test_identical_files_are_told_apart_by_name(news, out):
    twin = write_conll(news.with_stem("twin"), NEWS)
    api.apply(twin, reviewed([news, twin], NEWS_ISSUES[2:], {0: "accept", 3: "accept"}), out)
    assert out.read_text("utf-8") == edited(4)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_inputs_are_never_overwritten(news, out, link):
    table = reviewed([news], NEWS_ISSUES, {0: "accept"})
    link(news, out)
    for target in (news, out, table):
        before = target.read_bytes()
        with pytest.raises(FinpudsError, match="is also the input"):
            api.apply(news, table, target, overwrite=True)
        assert target.read_bytes() == before


def test_copied_rows_that_disagree_are_refused(news, out):
    table = reviewed([news], NEWS_ISSUES, {0: "accept"})
    row = read_csv(table)[0]
    write_csv(table, [row, row.values(), (row | {"decision": "reject"}).values()])
    with pytest.raises(FinpudsError, match="line 7: two decisions disagree"):
        api.apply(news, table, out)


def test_an_audit_without_issues_gives_a_copy(news, out):
    audit(folder := news.parent / "audit", news, planted=[])
    for decisions in (folder, folder / "issues.csv"):
        assert api.apply(news, decisions, out) == Applied(0, 0, 0, 0)
        assert out.read_bytes() == news.read_bytes()


def test_one_label_on_a_name_suggested_in_two_parts_is_one_entity(news, out):
    planted = [("Egelund Avis", Kind.BOUNDARY, [(0, 1, "LOC"), (1, 2, "ORG")])]
    api.apply(news, reviewed([news], planted, {0: "PER"}), out)
    assert "Egelund B-PER\nAvis I-PER" in out.read_text("utf-8")


def test_several_reviewers_are_joined_and_an_empty_cell_erases_nothing(news, out):
    table = reviewed([news], NEWS_ISSUES, {})
    first = fill(table, {0: "accept", 1: "LOC"}, copy=news.with_name("first.csv"))
    second = fill(table, {1: "accept", 4: "accept", 3: "reject"}, copy=news.with_name("second.csv"))
    assert api.apply(news, [first, second], out) == Applied(3, 0, 1, 0)
    assert out.read_text("utf-8") == edited(0, 1, 4)


@pytest.mark.parametrize("cell", ["reject", "PER"])
def test_a_conflict_names_the_text_and_both_files_whatever_their_times(news, out, cell):
    table = reviewed([news], NEWS_ISSUES, {})
    files = [fill(table, {3: own}, copy=news.with_name(f"{own}.csv")) for own in ("accept", cell)]
    for order in (files, files[::-1]):
        os.utime(order[0], (0, 0))
        with pytest.raises(FinpudsError, match=r'line 13: .*"Færgen sejler til Grenaa \."') as error:
            api.apply(news, order, out)
        assert all(path.name in str(error.value) for path in files)
    assert not out.exists()


def test_a_file_with_more_decisions_beside_the_given_one_is_named(news, out, caplog):
    table = reviewed([news], NEWS_ISSUES, {0: "accept"})
    older = fill(table, {}, copy=table.with_name("older.csv"))
    api.apply(news, older, out)
    assert "not used" not in caplog.text
    fill(table, {1: "accept"})
    api.apply(news, older, out)
    assert "issues.csv has 1 other or later decisions" in caplog.text


@pytest.mark.parametrize("name", ["empty.csv", "empty.json", "empty.xlsx"])
def test_a_file_of_no_bytes_is_an_error(news, out, name):
    news.with_name(name).touch()
    with pytest.raises(FinpudsError, match="the file is empty"):
        api.apply(news, news.with_name(name), out)


def test_the_data_is_read_as_the_audit_read_it(tmp_path):
    rows = [
        ["text", "label", "emne"],
        ["bold", "god", "vejr"],
        ["regn", "slem", "vejr"],
        ["mål", "god", "sport"],
    ]
    data = write_csv(tmp_path / "data.csv", rows)
    audit(folder := tmp_path / "audit", data, planted=[("bold", ["sport"])], label_column="emne")
    moved = fill(fill(folder / "issues.csv", {0: "ja"}), {}, copy=tmp_path / "moved.csv")
    rows[1][2] = "sport"
    for decisions in (folder, moved):
        api.apply(data, decisions, out := tmp_path / "out.csv")
        assert [list(row.values()) for row in read_csv(out)] == rows[1:]


def test_a_decision_on_a_disputed_text_settles_every_labelling_of_it(tmp_path):
    data = write_csv(tmp_path / "data.csv", [["text", "label"], *(["bold", label] for label in "abbc")])
    findings = findings_of([data], [("bold", ["b"])])
    publish(
        replace(findings, issues=[replace(findings.issues[0], copies=(1, 2, 3))]),
        folder := tmp_path / "audit",
    )
    for cell, labels in (("accept", "bbbb"), ("a", "aaaa"), ("reject", "abbc")):
        api.apply(data, fill(folder / "issues.csv", {0: cell}), out := tmp_path / "out.csv")
        assert "".join(row["label"] for row in read_csv(out)) == labels


@pytest.mark.parametrize("labels", [["a", "b", "a"], pd.Categorical(["a", "b", "a"]), [3, 1, 3]])
def test_a_dataframe_comes_back_with_its_index_and_types(tmp_path, labels):
    days = pd.date_range("2020-01-01", periods=3)
    frame = pd.DataFrame({"text": ["bold", "regn", "sol"], "label": labels, "day": days}, index=[7, 3, 7])
    data = write_csv(tmp_path / "data.csv", [["text", "label"], *frame[["text", "label"]].to_numpy()])
    issues = pd.read_csv(reviewed([data], [("bold", [str(labels[1])])], {})).assign(decision="accept")
    right = frame.copy()
    right.iloc[0, 1] = labels[1]
    pd.testing.assert_frame_equal(api.apply(frame, issues), right)
    assert frame["label"].tolist() == list(labels)
    api.apply(frame, issues, out := tmp_path / "out.csv")
    assert [row["label"] for row in read_csv(out)] == list(map(str, right["label"]))


def test_docs_come_back_as_a_dataframe(news):
    corrected = api.apply(list(formats.read(news, NLP)), reviewed([news], NEWS_ISSUES, {3: "accept"}))
    assert corrected["ner_tags"][1] == ["B-PER", "O", "O", "B-LOC", "O"]
