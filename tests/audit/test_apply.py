import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.planted import NEWS, NEWS_ISSUES, audit, conll, fill, read_csv, write_conll, write_csv

from finpuds.audit.decisions.apply import Applied, apply_decisions
from finpuds.audit.decisions.review_files import write_review_files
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
    write_review_files(audit(paths, planted), [], paths[0].parent)
    return fill(paths[0].parent / "issues.csv", cells)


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
    applied = apply_decisions(news, reviewed([news], NEWS_ISSUES, dict(enumerate(cells))), out)
    assert out.read_text("utf-8") == edited(*(row for row, cell in enumerate(cells) if cell == "accept"))
    assert applied == Applied(cells.count("accept"), 0, cells.count("reject"), 0)


def test_a_cell_can_choose_another_label_or_none(news, out):
    apply_decisions(news, reviewed([news], NEWS_ISSUES, {0: " per ", 1: "O", 3: "ORG", 4: "LOC"}), out)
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
    apply_decisions(data, reviewed([data], [("Læsø", Kind.INVALID, [(0, 1, "LOC")])], {0: "ja"}), out)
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
    apply_decisions(data, table, tmp_path / "out.csv")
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
    apply_decisions(
        data, reviewed([data], planted, {0: "ja", 1: "ja", 2: "Politik, sport"}), tmp_path / "out.csv"
    )
    labels = [row["labels"] for row in read_csv(tmp_path / "out.csv")]
    assert labels == ["sport", "sport|vejr", "politik|sport", "politik"]


@pytest.mark.parametrize(
    "other", [NEWS[::-1], ["Ny linje .", *NEWS], NEWS[:2], [*NEWS[:3], NEWS[3].replace("B-LOC", "B-PER")]]
)
@pytest.mark.parametrize("cell", ["accept", ""])
def test_decisions_for_other_data_are_refused(news, out, other, cell):
    table = reviewed([news], NEWS_ISSUES, {0: cell})
    with pytest.raises(FinpudsError, match="made for other data"):
        apply_decisions(write_conll(news, other), table, out)
    assert not out.exists()


def test_new_line_ends_do_not_make_it_other_data(news, out):
    table = reviewed([news], NEWS_ISSUES, {0: "accept"})
    news.write_text(conll(NEWS), "utf-8", newline="\r\n")
    apply_decisions(news, table, out)
    assert out.read_bytes() == edited(0).replace("\n", "\r\n").encode()


def test_more_decisions_apply_to_the_corrected_file(news, out):
    table = reviewed([news], NEWS_ISSUES, {0: "accept", 4: "accept"})
    apply_decisions(news, table, out)
    applied = apply_decisions(out, fill(table, {2: "accept"}), again := out.with_stem("again"))
    assert (applied.changed, applied.already_changed) == (1, 2)
    assert again.read_text("utf-8") == edited(0, 2, 4)


def test_only_this_files_decisions_apply_under_any_name(news, out):
    other = write_conll(news.with_stem("other"), NEWS[:2])
    table = reviewed([news, other], NEWS_ISSUES[2:], {0: "accept", 3: "accept"})
    assert apply_decisions(news.rename(news.with_stem("moved")), table, out) == Applied(1, 0, 0, 1)
    assert out.read_text("utf-8") == edited(3)


def test_identical_files_are_told_apart_by_name(news, out):
    twin = write_conll(news.with_stem("twin"), NEWS)
    apply_decisions(twin, reviewed([news, twin], NEWS_ISSUES[2:], {0: "accept", 3: "accept"}), out)
    assert out.read_text("utf-8") == edited(4)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_inputs_are_never_overwritten(news, out, link):
    table = reviewed([news], NEWS_ISSUES, {0: "accept"})
    link(news, out)
    for target in (news, out, table):
        before = target.read_bytes()
        with pytest.raises(FinpudsError, match="never overwritten"):
            apply_decisions(news, table, target)
        assert target.read_bytes() == before


def test_a_span_adjusted_over_another_entity_is_refused(news, out):
    site = read_csv(reviewed([news], NEWS_ISSUES, {}))[0]["id"]
    entry = {"id": site, "decision": "accept", "labels": [[0, 23, "LOC"]]}
    export = news.with_name("decisions.json")
    export.write_text(json.dumps({"format": "finpuds-decisions", "version": 1, "decisions": [entry]}))
    with pytest.raises(FinpudsError, match=r'line 3: the entities "Mette" \(PER\) and .* would overlap'):
        apply_decisions(news, export, out)


def test_copied_rows_that_disagree_are_refused(news, out):
    table = reviewed([news], NEWS_ISSUES, {0: "accept"})
    row = read_csv(table)[0]
    write_csv(table, [row, row.values(), (row | {"decision": "reject"}).values()])
    with pytest.raises(FinpudsError, match="line 7: two decisions disagree"):
        apply_decisions(news, table, out)


def test_an_audit_without_issues_gives_a_copy(news, out):
    write_review_files(audit([news], []), [], news.parent)
    assert apply_decisions(news, news.with_name("issues.csv"), out) == Applied(0, 0, 0, 0)
    assert out.read_bytes() == news.read_bytes()
