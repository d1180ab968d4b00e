"""The review page in real browsers, through to the corrected file."""

import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from tests.audit.reviewed import (
    NEWS,
    NEWS_ISSUES,
    audit,
    conll,
    findings_of,
    publish,
    read_csv,
    write_conll,
    write_csv,
)
from tests.report.reviewer import Reviewer, eventually

from finpuds import api
from finpuds.audit.findings import Kind
from finpuds.errors import FinpudsError

CURRENT = ".card[aria-current]"


@pytest.fixture
def page(browser, downloads, resize):
    yield (reviewer := Reviewer(browser, downloads))
    reviewer.check()


@pytest.fixture
def news(tmp_path):
    return write_conll(tmp_path / "news.conll", NEWS)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "audit"


@pytest.fixture
def table(tmp_path):
    return lambda *rows: write_csv(tmp_path / "data.csv", [["text", "labels"], *rows])


@pytest.fixture
def show(page, folder):
    def show(data, planted=NEWS_ISSUES):
        audit(folder, data, planted=planted)
        page.open(folder)

    return show


def applied(data, decisions):
    api.apply(data, decisions, out := data.with_stem("out"))
    return [row["labels"] for row in read_csv(out)] if out.suffix == ".csv" else out.read_text("utf-8")


def corrected(page, data):
    return applied(data, page.export(data.with_name("exported.json")))


def news_with(*changes):
    text = "\n".join(NEWS)
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return conll(text.split("\n"))


def test_a_review_by_keyboard_keeps_its_place_and_undo_through_a_reload(page, show, news):
    show(news)
    page.press("a r → j j a k")
    page.browser.refresh()
    assert page.text(f"{CURRENT} strong") == "4. Missed entity"
    assert page.sees(f"{CURRENT} .own")
    page.press("u k 2 ⇧←")
    assert page.counts() == (3, 1, 1)
    assert corrected(page, news) == news_with(
        *("Holm bor i Ravnsø/B-ORG", "Holm/I-PER bor/I-PER i Ravnsø/B-LOC"),
        *("til Grenaa", "til/B-ORG Grenaa/I-ORG"),
    )


def test_a_chosen_label_is_what_accept_writes_even_if_it_is_the_given_one(page, show, news):
    show(news)
    page.press("2 m ← a")
    assert page.counts() == (0, 3, 2)
    assert corrected(page, news) == conll(NEWS)
    page.press("u u u 3 m")
    assert corrected(page, news) == news_with("Ravnsø/B-ORG", "Ravnsø/B-PER")
    page.press("u u ⇧m")
    assert page.counts() == (0, 2, 3)
    page.press("k k a")  # after Reject, Accept is a change of mind
    assert corrected(page, news) == news_with("i Ravnsø/B-ORG", "i Ravnsø/B-LOC")


def test_several_categories_are_switched_on_and_off(page, show, table):
    show(
        data := table(["en", "a|b"], ["to", "c"], ["tre", "b"]),
        [("en", ["a"]), ("to", ["a", "c"]), ("tre", ["b", "c"])],
    )
    page.press("3 a 2 3 a 3 a")
    assert corrected(page, data) == ["a|c", "a|b", "b"]


def test_one_label_on_a_name_in_two_parts_is_one_entity(page, show, news):
    show(news, [("Egelund Avis", Kind.BOUNDARY, [(0, 1, "LOC"), (1, 2, "ORG")])])
    page.press("3")
    assert corrected(page, news) == news_with("Egelund/B-ORG Avis/I-ORG", "Egelund/B-PER Avis/I-PER")


def test_all_alike_decides_as_many_as_it_says_after_a_span_is_widened(page, show, news):
    write_conll(news, ["Ravnsø/B-ORG Havn åbner", "i Ravnsø/B-ORG Havn", "Ravnsø/B-ORG vandt", "Fyn/B-LOC"])
    show(news)
    page.press("→")
    page.click(f"{CURRENT} button", "My choice for all 2 alike")
    assert page.counts() == (2, 0, 1)
    assert corrected(page, news).count("Ravnsø B-LOC\nHavn I-LOC") == 2


def test_any_words_are_labelled_split_and_joined_by_mouse(page, show, news):
    show(news, NEWS_ISSUES[2:3])
    words = f"{CURRENT} [data-word]"
    page.drag(words, "Mette", "Holm")
    page.click(f"{CURRENT} button", "PER")
    page.click(words, "Færgen")
    page.click(f"{CURRENT} button", "no entity")
    page.click(f"{CURRENT} button", "Show more")
    page.click(words, "Avis")
    page.click(words, "Avis")
    page.press("1")
    page.drag(words, "får", "skole")
    page.press("2 ⇧← ⇧← ← ⇧→ 1")
    assert page.texts(f"{CURRENT} .entity.new") == ["Mette Holm", "Ravnsø får", "ny skole", "Egelund", "Avis"]
    assert page.text("#unflagged") == "+ 4 other edits"
    assert page.counts() == (0, 0, 1)
    assert corrected(page, news) == news_with(
        *("Holm", "Holm/I-PER", "Færgen/B-PER", "Færgen", "Avis/I-ORG", "Avis/B-LOC"),
        *("Ravnsø/B-ORG får ny skole", "Ravnsø/B-LOC får/I-LOC ny/B-ORG skole/I-ORG"),
    )


def test_words_are_selected_by_keyboard_and_no_span_is_moved_over_another(page, show, news):
    show(news)
    page.press("⇧← ⇧← ⇧← ⇧←")
    assert "overlap the entity “Mette”" in page.text("#message")
    page.press("c w ↓ → 2 Esc a")
    assert corrected(page, news) == news_with("i Ravnsø/B-ORG", "i Ravnsø/B-LOC", "sejler", "sejler/B-ORG")


def test_random_edits_apply_as_the_page_shows_them_and_undo_to_nothing(page, show, news):
    show(news)
    keys = random.Random(page.browser.name).choices(
        [
            "a",
            "r",
            "c",
            "m",
            "⇧m",
            "1",
            "2",
            "3",
            "0",
            "←",
            "→",
            "⇧←",
            "⇧→",
            "w",
            "w",
            "Esc",
            "j",
            "k",
            "k",
            "u",
        ],
        k=70,
    )
    page.press(" ".join(keys))
    api.apply(news, page.export(news.with_name("exported.json")), out := news.with_stem("out"))
    script = """const all = [...document.querySelectorAll('.own .entity')];
        return all.map((e) => `${e.closest('.sentence').dataset.sentence} ${e.textContent} ${e.dataset.label}`)"""
    sentences = findings_of([out], []).sentences[:3]
    written = {
        f"{n} {' '.join(s.words[m.start : m.end])} {m.label}"
        for n, s in enumerate(sentences)
        for m in s.given
    }
    assert set(page.run(script)) == written
    page.run("const undo = document.getElementById('undo'); while (!undo.disabled) undo.click()")
    assert page.counts() == (0, 0, 5)
    assert corrected(page, news) == conll(NEWS)


def test_any_copy_of_a_text_is_relabelled(page, folder, table):
    data = table(["bold", "a"], ["bold", "b"], ["regn", "c"], ["bold", "b"])
    publish(findings_of([data], [("bold", ["b"])]), folder)
    page.open(folder)
    page.click("[data-copy='3']")
    page.press("3")
    assert corrected(page, data) == ["a", "b", "c", "c"]
    page.press("Esc 1 s")
    assert corrected(page, data) == ["a", "a", "c", "a"]


def test_each_row_of_the_summary_lists_as_many_issues_as_it_says(page, show, news, table):
    several = table(["rød bold", "a|b"], ["rød regn", "c"], ["sol", "b"], ["sne", "a"])
    for data, planted in (
        (news, NEWS_ISSUES),
        (several, [("bold", ["b", "c"]), ("regn", ["a", "c"]), ("sol", [])]),
    ):
        show(data, planted)
        script = """return [...document.querySelectorAll('.ranking [data-row]')].map((row) => {
            row.click();
            const [name, count] = [...row.children].map((cell) => cell.textContent.trim());
            return [name, +count, document.querySelectorAll('.card').length] })"""
        rows = page.run(script)
        assert all(said == listed for _, said, listed in rows)
        assert [("ORG → LOC", 2), ("a → c", 1)][data == several] in [(name, said) for name, said, _ in rows]


def test_likely_issues_are_set_apart_and_outliers_listed(page, folder, news):
    findings = findings_of([news], NEWS_ISSUES)
    issues = [replace(issue, likely=rank < 2) for rank, issue in enumerate(findings.issues)]
    publish(replace(findings, issues=issues, outliers=(3,)), folder)
    page.open(folder)
    assert page.text("#headline") == "2 likely3 possible"
    assert page.text("[data-heading^='Possible'] strong") == "3. Wrong boundary"
    page.press("a r a")
    assert page.text("#latest") == "Real errors: 2 of the latest 3"
    page.click("[role=tab]", "Outliers")
    assert page.texts(".own") == ["Hun læser Egelund Avis på Fyn ."]


def test_keys_in_a_filter_change_nothing_unseen(page, show, news, resize):
    show(news)
    page.press("/ Esc r / FÆRGEN Enter")
    assert page.texts(".flagged") == ["Grenaa", "Færgen"]
    page.run("document.getElementById('status').focus()")
    page.press("k c")
    assert page.run("return document.getElementById('status').value") == ""
    resize(1200, 400)
    page.run("scrollTo(0, 0)")
    page.press("a")
    assert page.counts() == (0, 1, 4)
    assert page.sees(f"{CURRENT} .own")
    page.press("a")
    assert page.counts() == (1, 1, 3)


def test_on_a_phone_quick_taps_all_count_and_the_bar_stays_in_view(page, show, table, resize):
    resize(390, 760)
    show(
        table(*([f"bold {n} " + "ord " * (n % 3 * 9), "a"] for n in range(9)), ["regn", "b"]),
        [("bold", ["b"])],
    )
    page.tap(page.find("button.decide"), 4)
    eventually(lambda: page.counts() == (4, 0, 5))
    page.tap(page.find(f"{CURRENT} button.decide"), 2, "mouse")  # a double click is one decision
    assert page.counts() == (5, 0, 4)
    assert all(map(page.sees, ("#counts", "#undo", "#export")))
    assert page.run("return document.documentElement.scrollWidth <= innerWidth")


def test_a_long_text_is_shown_whole_and_stays_where_it_was_read(page, show, table):
    show(table(["bold " + "linje\n" * 90 + "slut", "a"], ["regn", "b"], ["sol", "c"]), [("bold", ["b"])])
    assert (
        page.run("const text = document.querySelector('.text'); return text.scrollHeight - text.clientHeight")
        == 0
    )
    page.run("scrollTo(0, 1200)")
    page.press("3")
    assert (page.counts(), page.run("return scrollY")) == ((1, 0, 0), 1200)
    assert page.sees(".actions button")


def test_numbers_are_in_order_and_are_their_own_keys(page, show, table):
    data = table(*([f"tekst {number}!", number] for number in range(30)))
    show(data, [(f" {number}!", ["7"]) for number in (20, 21, 22)])
    assert page.texts("#given option")[1:4] == ["Given: 0", "Given: 1", "Given: 2"]
    page.press("1 j 0 j l 12 Enter")
    assert corrected(page, data)[20:23] == ["1", "0", "12"]


def test_long_names_of_many_classes_are_written_out(page, show, table):
    names = [f"Betaling af regning nummer {letter}" for letter in "abcdefghijklmnopqrstuvwxyzæøå"]
    show(table(*([f"tekst {name[-1]}!", name] for name in names)), [("!", names[:1])])
    page.click("#confusions .link")
    assert f"{names[-1]} → {names[0]} 1" in page.texts("#confusions [data-row]")
    assert page.run(
        "return [...document.querySelectorAll('.ranking *')].every((e) => e.scrollWidth <= e.offsetWidth + 1)"
    )


def test_users_text_stays_text(page, show, tmp_path):
    markup = "</script><img/src=x><!--{{7*7}}&amp;"
    sentences = [f"😀𝔘 {markup}/B-<i>A 👩‍👩‍👧 slut", "Fyn/B-LOC"]
    show(
        data := write_conll(tmp_path / "<b>&'æ.conll", sentences),
        [(markup, Kind.WRONG_TYPE, [(0, 1, "LOC")])],
    )
    assert page.text(".flagged") == page.text("#words bdi") == markup
    assert data.name in page.text("h1")
    assert not page.texts("img, .card i, h1 b")
    page.press("→")
    assert corrected(page, data) == conll([f"😀𝔘 {markup}/B-LOC 👩‍👩‍👧/I-LOC slut", sentences[1]])


def test_decisions_that_were_not_exported_show_in_the_next_round_and_in_no_other_folder(
    page, show, news, folder
):
    show(news)
    page.press("a r")
    assert page.text("#saved") == "2 not exported"
    show(write_conll(news.with_stem("longer"), ["Ny linje .", *NEWS]))
    assert page.counts() == (1, 1, 3)
    shutil.rmtree(folder)
    show(news)
    assert page.counts() == (0, 0, 5)


def test_applied_edits_are_not_raised_again_and_one_undone_by_hand_is_open(page, show, news, folder):
    write_conll(news, [*NEWS, "Ud til Læsø/I-LOC ."])
    planted = [("Læsø", Kind.INVALID, [(0, 1, "LOC")]), *NEWS_ISSUES[2:], NEWS_ISSUES[0]]
    show(news, planted)
    page.press("a ⇧← ← a a r")
    api.apply(news, page.export(folder / "decisions.json"), fixed := news.with_stem("fixed"))
    assert page.text("#saved") == "All exported"
    text = fixed.read_text("utf-8")
    assert "til B-LOC\nGrenaa O" in text
    assert "Læsø B-LOC" in text
    fixed.write_text(text.replace("Færgen O", "Færgen B-PER"), "utf-8")
    show(fixed, [*planted[1:], ("Holm bor i Ravnsø", Kind.BOUNDARY, [(0, 4, "PER")])])
    assert page.texts(".flagged") == ["Færgen", "Ravnsø"]
    assert page.counts() == (0, 0, 2)
    assert corrected(page, fixed) == applied(fixed, folder) == fixed.read_text("utf-8")


def test_a_later_export_replaces_an_earlier_one_which_is_never_applied_in_silence(
    page, show, news, folder, caplog
):
    show(news)
    page.press("a")
    older = page.export(folder / "decisions.json")
    page.press("k 3")
    newer = page.export(folder / "decisions (1).json")
    assert (
        applied(news, [newer, older])
        == applied(news, folder)
        == news_with("i Ravnsø/B-ORG", "i Ravnsø/B-PER")
    )
    assert "not used" not in caplog.text
    applied(news, older)
    assert "decisions (1).json has 1 other or later decisions" in caplog.text


def test_reviewers_conflicts_are_shown_and_settled_and_undo_erases_nobody_elses(page, show, news):
    show(news)
    page.press("a a")
    first = page.export(news.with_name("first.json"))
    page.as_another()
    page.press("r u j 3")
    second = page.export(news.with_name("second.json"))
    with pytest.raises(
        FinpudsError,
        match=r'"Ravnsø får ny skole \.": .*first\.json has Ravnsø LOC|second\.json has Ravnsø PER',
    ):
        applied(news, [first, second])
    page.load(first)
    assert page.texts(".card .own") == ["Ravnsø får ny skole ."]
    page.click(".conflicts li:first-child button")
    settled = page.export(news.with_name("settled.json"))
    assert applied(news, [first, second, settled]) == news_with(
        "i Ravnsø/B-ORG", "i Ravnsø/B-LOC", "/B-ORG får", "/B-PER får"
    )
    page.load(news.with_name("audit") / "manifest.json")
    assert "was not imported" in page.text("#result")


def test_a_disputed_text_is_decided_and_settled_for_all_its_annotators_at_once(page, folder, table):
    data = table(*(["bold", label] for label in "abbc"))
    findings = findings_of([data], [("bold", ["b"])])
    publish(replace(findings, issues=[replace(findings.issues[0], copies=(1, 2, 3))]), folder)
    page.open(folder)
    page.press("1 a")
    first = page.export(data.with_name("first.json"))
    assert applied(data, first) == list("aaaa")
    page.as_another()
    page.press("a")
    page.load(first)
    page.click(".conflicts button")
    assert corrected(page, data) == list("bbbb")


def test_two_tabs_share_their_decisions(page, folder, news):
    audit(folder, news)
    with api.review(folder, browser=False) as server:
        page.open(server.url)
        first = page.browser.current_window_handle
        page.browser.switch_to.new_window("tab")
        page.open(server.url)
        page.click("button.decide")
        page.saved()
        page.browser.close()
        page.browser.switch_to.window(first)
        eventually(lambda: page.counts() == (1, 0, 4))


def test_a_browser_that_stores_nothing_says_so_and_still_exports(page, show, news):
    show(news)
    page.run("Storage.prototype.setItem = () => { throw Error('full') }")
    page.press("a")
    assert "not storing" in page.text("#trouble")
    assert corrected(page, news) == news_with("i Ravnsø/B-ORG", "i Ravnsø/B-LOC")


def test_an_audit_without_issues(page, show, news):
    show(news, [])
    page.press("a j m n u 1 w")
    assert "no issues to raise" in page.text("#nothing")
    assert corrected(page, news) == conll(NEWS)


def test_a_served_page_saves_each_decision_and_keeps_those_that_it_cannot(page, folder, news):
    audit(folder, news)
    with api.review(folder, browser=False) as server:
        page.open(server.url)
        page.press("a")
        page.saved()
        assert applied(news, folder / "decisions.json") == news_with("i Ravnsø/B-ORG", "i Ravnsø/B-LOC")
        saved = (folder / "decisions.json").rename(folder / "aside")
        (folder / "decisions.json").mkdir()
        page.press("a")
        eventually(lambda: "Saving failed" in page.text("#trouble"))
        assert page.counts() == (2, 0, 3)
        (folder / "decisions.json").rmdir()
        saved.rename(folder / "decisions.json")
        page.saved()
    page.press("r a")
    eventually(lambda: "is not running" in page.text("#trouble"))
    with api.review(folder, browser=False) as server:
        page.open(server.url)
        page.saved()
        page.as_another()
        assert page.counts() == (3, 1, 1)
        page.click("#write")
        eventually(lambda: "with 3 corrections" in page.text("#result"))
    right = news_with("Ravnsø/B-ORG", "Ravnsø/B-LOC", "Grenaa", "Grenaa/B-LOC")
    assert (folder / "corrected" / "news.conll").read_text("utf-8") == right


def test_an_audit_folder_of_the_first_release_is_served(page, tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "decisions" / "0.1.0.zip", tmp_path)
    monkeypatch.chdir(tmp_path / "categories")
    with api.review("audit", browser=False) as server:
        page.open(server.url)
        assert page.counts()[0] == 3
        page.press("r")
        page.click("#write")
        eventually(lambda: "Wrote" in page.text("#result"))
        assert Path("audit/corrected/data.csv").read_bytes() == Path("last.csv").read_bytes()
        page.press("n a")
        page.saved()
    assert api.apply("data.csv", "audit", "out.csv").changed == 4


def test_a_decision_in_such_a_folder_holds_for_each_annotator_of_a_task(page, tmp_path, monkeypatch):
    stored = Path(__file__).parents[1] / "stored" / "decisions"
    shutil.unpack_archive(stored / "0.1.0-annotators.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    with api.review("audit", browser=False) as server:
        page.open(server.url)
        page.press("a a a")
        page.saved()
    api.apply("data.json", "audit", "out.json")
    assert Path("out.json").read_bytes() == Path("corrected.json").read_bytes()


def test_the_error_rate_is_measured_from_the_sample(page, show, table):
    show(table(*([f"tekst {number}", "ab"[number % 2]] for number in range(24))), [])
    page.click("#rate button")
    assert not page.texts(".reason")
    wrong = [3, 5, 17]
    labels = page.texts(".card .chip")
    page.press(
        " ".join(f"{'21'[label == 'b']} a" if n in wrong else "a" for n, label in enumerate(labels[:-1]))
    )
    assert "95% interval" in page.text("#rate")
    page.press("a")
    assert page.texts("#rate p")[:3] == [
        "13% of texts were wrong",
        "95% interval: 13% to 13%",
        "3 corrected; about 0 left (0 to 0)",
    ]


def test_thousands_of_issues_are_paged_and_all_stored(page, folder, news):
    findings = findings_of([news], NEWS_ISSUES)
    sentences = [replace(findings.sentences[0], document=number) for number in range(3000)]
    issues = [replace(findings.issues[0], sentence=number) for number in range(3000)]
    publish(replace(findings, sentences=sentences, issues=issues), folder)
    page.open(folder)
    page.click("#next")
    assert (page.text("#range"), len(page.texts(".card"))) == ("26–50 of 3,000", 25)
    page.press("r m")
    page.browser.refresh()
    assert page.counts() == (2999, 1, 0)
