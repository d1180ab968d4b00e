import json
import os
import time

import openpyxl
import pytest
from tests.planted import NEWS, NEWS_ISSUES, audit, conll, fill, read_csv, write_conll, write_csv

from finpuds.audit.decisions.apply import apply_decisions
from finpuds.audit.decisions.review_files import earlier_decisions, read_decisions, write_review_files
from finpuds.audit.findings import Kind
from finpuds.errors import FinpudsError


def audit_into(folder, *paths, planted=NEWS_ISSUES, extra=()):
    """Run a round, and return the mention and decision of each row."""
    folder.mkdir(exist_ok=True)
    findings = write_review_files(audit(paths, planted), earlier_decisions(folder, extra), folder)
    rows = read_csv(folder / "issues.csv")
    assert len(rows) == len(findings.issues)
    return [f"{row.get('mention', row['text'])} {row['decision']}".strip() for row in rows]


@pytest.fixture
def news(tmp_path):
    return write_conll(tmp_path / "news.conll", NEWS)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "audit"


@pytest.fixture
def table(news, folder):
    audit_into(folder, news)
    return folder / "issues.csv"


def test_the_table_says_where_and_what(news, table):
    rows = read_csv(table)
    assert (rows[0]["file"], rows[0]["text"]) == (str(news), "Mette Holm bor i Ravnsø .")
    assert [(row["line"], row["given"], row["suggested"], row["kind"]) for row in rows[1:]] == [
        ("16", "ORG", "LOC", "wrong type"),
        ("3", "PER (Mette)", "PER", "wrong boundary"),
        ("13", "O", "LOC", "missed entity"),
        ("10", "PER", "O", "spurious entity"),
    ]


def test_natural_spellings(table):
    decisions = read_decisions(fill(table, {0: " Ja", 1: "NEJ", 2: "X", 3: " ", 4: "per"}))
    assert [decision.verdict for decision in decisions] == ["accept", "reject", "accept", "reject"]


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("decision", "måske", 'line 3: "måske" is not a decision.*LOC, ORG, PER, O'),
        ("id", "1,2E+15", "line 3: the id .* is damaged"),
        ("id", "", "line 3: the id .* is damaged"),
        ("suggested", "PER", 'line 3: "suggested" has been edited'),
    ],
)
def test_a_bad_cell_is_reported_with_its_line(table, column, cell, message):
    with pytest.raises(FinpudsError, match=message):
        read_decisions(fill(fill(table, {1: "accept"}), {1: cell}, column))


def test_a_label_that_is_also_a_decision_is_never_guessed(tmp_path, folder):
    data = write_csv(tmp_path / "data.csv", [["text", "label"], ["jo", "nej"], ["jep", "ja"], ["næ", "ja"]])
    audit_into(folder, data, planted=[("jo", ["ja"]), ("næ", ["nej"])])
    table = folder / "issues.csv"
    with pytest.raises(FinpudsError, match='line 3: "nej" is both a decision and a label'):
        read_decisions(fill(table, {0: "ja", 1: "nej"}))
    assert [d.chosen[0].label for d in read_decisions(fill(table, {1: "label: nej"}))] == ["ja", "nej"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": "finpuds-dec', "not valid JSON"),
        ("[]", "not decisions"),
        ('{"format": "finpuds-decisions", "version": 2}', "needs a newer finpuds"),
        ('{"format": "finpuds-decisions", "version": 1, "decisions": [{}]}', "decisions.0.id"),
    ],
)
def test_a_bad_export_is_named(tmp_path, content, message):
    (path := tmp_path / "decisions.json").write_text(content)
    with pytest.raises(FinpudsError, match=message):
        read_decisions(path)


def test_ids_of_format_version_1_keep_their_meaning(news, tmp_path):
    stored = (
        "fp1_lmrgk3tunf2gszlteiwcenrxhbtdaztdgeztqnryeiwdalbsgywcezbxmjrgiyzwgntdkmrreiwdalbrhawdenbmejww"
        "s43tmvscazlooruxi6jcfrnv2lc3lmytqlbsgqwcetcpimrf2xjmgboq"
    )
    apply_decisions(
        news,
        write_csv(tmp_path / "old.csv", [["id", "decision"], [stored, "ja"]]),
        out := tmp_path / "out.conll",
    )
    assert out.read_text("utf-8") == conll(NEWS).replace("Grenaa O", "Grenaa B-LOC")


def test_decisions_last_through_any_number_of_audits(news, folder, table):
    fill(table, {0: "reject", 2: "accept", 3: "ORG"})
    for _ in range(3):
        assert audit_into(folder, news) == ["Ravnsø", "Mette Holm accept", "Grenaa accept", "Færgen"]
    assert read_csv(table)[2]["suggested"] == "ORG"


def test_an_accepted_change_stays_when_it_is_not_raised_again(news, folder, table):
    fill(table, {3: "accept"})
    assert audit_into(folder, news, planted=[]) == ["Grenaa accept"]
    assert apply_decisions(news, table, news.with_stem("out")).changed == 1


def test_clearing_an_earlier_accept_withdraws_it(news, folder, table):
    fill(table, {3: "accept"})
    audit_into(folder, news)
    fill(table, {3: ""})
    for _ in range(2):
        assert "Grenaa" in audit_into(folder, news)


def test_decisions_follow_a_corrected_file_with_rows_added_above(news, folder, table):
    fill(table, {0: "reject", 1: "PER", 2: "accept", 4: "reject"})
    apply_decisions(news, table, fixed := news.with_stem("fixed"))
    fixed.write_text(conll(["Ravnsø/B-ORG er ny ."]) + "\n" + fixed.read_text("utf-8"), "utf-8")
    assert audit_into(folder, fixed) == ["Ravnsø", "Grenaa"]
    assert read_csv(table)[0]["text"] == "Ravnsø er ny ."


def test_auditing_other_data_in_between_loses_nothing(news, folder, table):
    fill(table, {0: "reject", 1: "reject", 3: "accept"})
    other = write_conll(news.with_stem("other"), ["Ravnsø/B-ORG ved Fyn/B-LOC", "Bo/B-PER ser Grenaa"])
    assert audit_into(folder, other) == ["Ravnsø", "Grenaa"]
    assert audit_into(folder, news) == ["Mette Holm", "Grenaa accept", "Færgen"]


def test_a_decision_stays_with_its_own_copy_of_a_sentence(news, folder):
    other = write_conll(news.with_stem("other"), [NEWS[1], NEWS[1]])
    audit_into(folder, news, other, planted=NEWS_ISSUES[2:3])
    fill(folder / "issues.csv", {2: "accept"})
    assert audit_into(folder, news, other, planted=NEWS_ISSUES[2:3]) == ["Grenaa", "Grenaa", "Grenaa accept"]


def test_a_rejection_survives_a_differently_labelled_copy_above(news, folder, table):
    fill(table, {4: "reject"})
    assert "Færgen" not in audit_into(folder, write_conll(news, ["Færgen sejler til Grenaa .", *NEWS]))


def test_a_label_edited_by_hand_voids_the_decision(news, folder, table):
    fill(table, {3: "accept"})
    write_conll(news, [sentence.replace("Grenaa", "Grenaa/B-ORG") for sentence in NEWS])
    assert "Grenaa" in audit_into(folder, news)


def test_a_repaired_sequence_is_not_listed_again(news, folder):
    write_conll(news, [*NEWS, "Ud til Læsø/I-LOC ."])
    planted = [("Læsø", Kind.INVALID, [(0, 1, "LOC")])]
    audit_into(folder, news, planted=planted)
    fill(folder / "issues.csv", {0: "accept"})
    assert audit_into(folder, news, planted=planted) == ["Læsø accept"]
    apply_decisions(news, folder / "issues.csv", fixed := news.with_stem("fixed"))
    assert audit_into(folder, fixed, planted=[]) == []


def test_the_later_decision_holds_against_an_export_left_in_the_folder(news, folder, table):
    entry = {"id": read_csv(table)[3]["id"], "decision": "accept", "time": int(time.time() - 60) * 1000}
    export = {"format": "finpuds-decisions", "version": 1, "decisions": [entry]}
    (folder / "decisions (1).json").write_text(json.dumps(export))
    assert "Grenaa accept" in audit_into(folder, news)
    os.utime(fill(table, {3: "reject"}), (0, 0))  # even by a clock that is behind
    for _ in range(2):
        assert audit_into(folder, news) == ["Ravnsø", "Ravnsø", "Mette Holm", "Færgen"]


def test_decisions_come_from_a_workbook_or_another_folder(news, folder, table):
    rows = read_csv(fill(table, {0: "nej", 1: "nej"}))
    table.unlink()
    book = openpyxl.Workbook()
    for row in [rows[0], *(row.values() for row in rows)]:
        book.active.append(list(row))
    book.save(folder / "issues.xlsx")
    assert audit_into(folder.with_name("new"), news, extra=[folder]) == ["Mette Holm", "Grenaa", "Færgen"]


def test_categories_carry_over_when_rows_are_shuffled(tmp_path, folder):
    rows = [["god", "neg"], ["fin", "neg"], ["øv", "pos"]]
    planted = [("god", ["pos"]), ("fin", ["pos"]), ("øv", ["neg"])]
    data = write_csv(tmp_path / "data.csv", [["text", "label"], *rows])
    audit_into(folder, data, planted=planted)
    fill(folder / "issues.csv", {0: "accept", 1: "reject"})
    write_csv(data, [["text", "label"], *rows[::-1]])
    assert audit_into(folder, data, planted=planted) == ["god accept", "øv"]
