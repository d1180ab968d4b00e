import os

import openpyxl
import pytest
from tests.audit.reviewed import (
    NEWS,
    NEWS_ISSUES,
    audit,
    conll,
    fill,
    findings_of,
    read_csv,
    write_conll,
    write_csv,
)

from finpuds import api
from finpuds.audit.decisions import decided_labels, earlier_decisions
from finpuds.audit.findings import Decided, Kind, Mention
from finpuds.errors import FinpudsError


def read_decisions(path):
    return earlier_decisions(path.parent / "elsewhere", [path]).decisions


@pytest.fixture
def news(tmp_path):
    return write_conll(tmp_path / "news.conll", NEWS)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "audit"


@pytest.fixture
def table(news, folder):
    audit(folder, news)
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
    assert [decision.changes for decision in decisions] == [True, False, True, False]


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
    audit(folder, data, planted=[("jo", ["ja"]), ("næ", ["nej"])])
    table = folder / "issues.csv"
    with pytest.raises(FinpudsError, match='line 3: "nej" is both a decision and a label'):
        read_decisions(fill(table, {0: "ja", 1: "nej"}))
    assert [d.labels[0].label for d in read_decisions(fill(table, {1: "label: nej"}))] == ["ja", "nej"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": "finpuds-dec', "not valid JSON"),
        ("[]", "not decisions"),
        ('{"format": "finpuds-decisions", "version": 3}', "needs a newer finpuds"),
        ('{"format": "finpuds-decisions", "version": 1, "decisions": [{}]}', "decisions.0.id"),
        ('{"format": "finpuds-decisions", "version": 2, "decisions": [{"id": "a"}]}', "decisions.0.file"),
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
    api.apply(
        news,
        write_csv(tmp_path / "old.csv", [["id", "decision"], [stored, "ja"]]),
        out := tmp_path / "out.conll",
    )
    assert out.read_text("utf-8") == conll(NEWS).replace("Grenaa O", "Grenaa B-LOC")


def test_decisions_last_through_any_number_of_audits(news, folder, table):
    fill(table, {0: "reject", 2: "accept", 3: "ORG"})
    for _ in range(3):
        assert audit(folder, news) == ["Ravnsø", "Mette Holm accept", "Grenaa accept", "Færgen"]
    assert read_csv(table)[2]["suggested"] == "ORG"


def test_an_accepted_change_stays_when_it_is_not_raised_again(news, folder, table):
    fill(table, {3: "accept"})
    assert audit(folder, news, planted=[]) == ["Grenaa accept"]
    assert api.apply(news, table, news.with_stem("out")).changed == 1


def test_clearing_an_earlier_accept_withdraws_it(news, folder, table):
    fill(table, {3: "accept"})
    audit(folder, news)
    fill(table, {3: ""})
    for _ in range(2):
        assert "Grenaa" in audit(folder, news)
    fill(table, {3: "accept"})
    assert "Grenaa accept" in audit(folder, news)


def test_decisions_follow_a_corrected_file_with_rows_added_above(news, folder, table):
    fill(table, {0: "reject", 1: "PER", 2: "accept", 4: "reject"})
    api.apply(news, table, fixed := news.with_stem("fixed"))
    fixed.write_text(conll(["Ravnsø/B-ORG er ny ."]) + "\n" + fixed.read_text("utf-8"), "utf-8")
    assert audit(folder, fixed) == ["Ravnsø", "Grenaa"]
    assert read_csv(table)[0]["text"] == "Ravnsø er ny ."


def test_auditing_other_data_in_between_loses_nothing(news, folder, table):
    fill(table, {0: "reject", 1: "reject", 3: "accept"})
    other = write_conll(news.with_stem("other"), ["Ravnsø/B-ORG ved Fyn/B-LOC", "Bo/B-PER ser Grenaa"])
    assert audit(folder, other) == ["Ravnsø", "Grenaa"]
    assert audit(folder, news) == ["Mette Holm", "Grenaa accept", "Færgen"]


def test_a_decision_stays_with_its_own_copy_of_a_sentence(news, folder):
    other = write_conll(news.with_stem("other"), [NEWS[1], NEWS[1]])
    audit(folder, news, other, planted=NEWS_ISSUES[2:3])
    fill(folder / "issues.csv", {2: "accept"})
    assert audit(folder, news, other, planted=NEWS_ISSUES[2:3]) == ["Grenaa", "Grenaa", "Grenaa accept"]


def test_a_rejection_survives_a_differently_labelled_copy_above(news, folder, table):
    fill(table, {4: "reject"})
    assert "Færgen" not in audit(folder, write_conll(news, ["Færgen sejler til Grenaa .", *NEWS]))


def test_a_label_edited_by_hand_voids_the_decision(news, folder, table):
    fill(table, {3: "accept"})
    write_conll(news, [sentence.replace("Grenaa", "Grenaa/B-ORG") for sentence in NEWS])
    assert "Grenaa" in audit(folder, news)


def test_a_repaired_sequence_is_not_listed_again(news, folder):
    write_conll(news, [*NEWS, "Ud til Læsø/I-LOC ."])
    planted = [("Læsø", Kind.INVALID, [(0, 1, "LOC")])]
    audit(folder, news, planted=planted)
    fill(folder / "issues.csv", {0: "accept"})
    assert audit(folder, news, planted=planted) == ["Læsø accept"]
    api.apply(news, folder / "issues.csv", fixed := news.with_stem("fixed"))
    assert audit(folder, fixed, planted=[]) == []


def test_a_conflict_outlasts_audits_and_is_decided_by_no_clock(news, folder, table):
    other = fill(table, {3: "reject"}, copy=news.with_name("other.csv"))
    os.utime(fill(table, {3: "accept"}), (0, 0))
    for extra in ([other], []):
        assert "Grenaa" in audit(folder, news, extra=extra)
        with pytest.raises(FinpudsError, match=r"(?=.*other\.csv)(?=.*issues\.csv)"):
            api.apply(news, folder, news.with_stem("out"))


def test_decisions_come_from_a_workbook_or_another_folder(news, folder, table):
    rows = read_csv(fill(table, {0: "nej", 1: "nej"}))
    table.unlink()
    book = openpyxl.Workbook()
    for row in [rows[0], *(row.values() for row in rows)]:
        book.active.append(list(row))
    book.save(folder / "issues.xlsx")
    assert audit(folder.with_name("new"), news, extra=[folder]) == ["Mette Holm", "Grenaa", "Færgen"]


def test_categories_carry_over_when_rows_are_shuffled(tmp_path, folder):
    rows = [["god", "neg"], ["fin", "neg"], ["øv", "pos"]]
    planted = [("god", ["pos"]), ("fin", ["pos"]), ("øv", ["neg"])]
    data = write_csv(tmp_path / "data.csv", [["text", "label"], *rows])
    audit(folder, data, planted=planted)
    fill(folder / "issues.csv", {0: "accept", 1: "reject"})
    write_csv(data, [["text", "label"], *rows[::-1]])
    assert audit(folder, data, planted=planted) == ["god accept", "øv"]


def test_the_table_has_the_users_columns_and_rows_with_the_id_last(tmp_path, folder):
    rows = [["id", "text", "label", "dato"], ["a1", "to\nlinjer", "pos", "1/2"], ["=a2", "god", "neg", "3/4"]]
    audit(folder, write_csv(tmp_path / "data.csv", rows), planted=[("god", ["pos"])])
    (row,) = read_csv(folder / "issues.csv")
    assert list(row.items())[-3:-1] == [("original id", "'=a2"), ("dato", "3/4")]
    assert (row["line"], row["row"], list(row)[-1]) == ("4", "3", "id")


def test_kept_words_do_not_return_inside_a_wider_suggestion(news, folder):
    write_conll(news, ["American/B-MISC Chanda/B-PER Rubin/I-PER vandt ."])
    audit(folder, news, planted=[("American", Kind.WRONG_TYPE, [(0, 1, "PER")])])
    fill(folder / "issues.csv", {0: "reject"})
    assert audit(folder, news, planted=[("American Chanda Rubin", Kind.BOUNDARY, [(0, 3, "PER")])]) == []


@pytest.mark.parametrize(("rows", "in_place"), [([3], False), ([3, 4], False), ([0, 3, 4], True)])
@pytest.mark.parametrize("again", [True, False])
def test_a_change_undone_by_hand_stays_undone(news, folder, table, rows, in_place, again):
    api.apply(news, fill(table, dict.fromkeys(rows, "accept")), fixed := news.with_stem("fixed"))
    fixed = fixed.replace(news) if in_place else fixed
    fixed.write_text(fixed.read_text("utf-8").replace("Grenaa B-LOC", "Grenaa O"), "utf-8")
    if again:
        assert "Grenaa" in audit(folder, fixed)
    api.apply(fixed, folder, out := news.with_stem("out"))
    assert out.read_bytes() == fixed.read_bytes()


def test_a_change_that_was_undone_by_hand_can_be_accepted_again(news, folder, table, caplog):
    api.apply(news, fill(table, {3: "accept", 4: "reject"}), fixed := news.with_stem("fixed"))
    fixed.write_bytes(news.read_bytes())
    audit(folder, fixed)
    assert api.apply(fixed, fill(table, {3: "accept"}), news.with_stem("out")).changed == 1
    assert "not used" not in caplog.text


def test_a_change_decided_after_applying_is_still_to_be_made(news, folder, table):
    api.apply(news, fill(table, {0: "accept", 4: "accept"}), fixed := news.with_stem("fixed"))
    fill(table, {3: "accept"})
    assert "Grenaa accept" in audit(folder, fixed)
    for data, changed in ((fixed, 1), (news, 3)):
        assert api.apply(data, folder, news.with_stem("out")).changed == changed


def test_with_no_record_of_applying_a_missing_change_is_asked_again(news, folder, table):
    copy = fill(table, {0: "accept", 3: "ORG", 4: "accept"}, copy=news.with_name("copy.csv"))
    api.apply(news, copy, fixed := news.with_stem("fixed"))
    fixed.write_text(fixed.read_text("utf-8").replace("Grenaa B-ORG", "Grenaa O"), "utf-8")
    assert audit(folder, fixed, planted=[], extra=[copy]) == ["Grenaa"]
    assert read_csv(table)[0]["suggested"] == "ORG"
    assert api.apply(fixed, folder, news.with_stem("out")).changed == 0


def test_the_ranking_is_told_what_was_decided_and_what_was_there_before(news, folder, table):
    api.apply(news, fill(table, {2: "accept", 4: "reject"}), fixed := news.with_stem("fixed"))
    for data in (news, fixed):
        assert decided_labels(findings_of([data], []), earlier_decisions(folder)) == [
            Decided(0, 0, 2, (Mention(0, 2, "PER"),), (Mention(0, 1, "PER"),)),
            Decided(1, 0, 1, (Mention(0, 1, "PER"),), (Mention(0, 1, "PER"),)),
        ]
