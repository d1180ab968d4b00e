"""The review page in a real browser, through to the corrected file."""

import os
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright
from tests.planted import NEWS, NEWS_ISSUES, audit, conll, read_csv, write_conll, write_csv

from finpuds.audit.decisions.apply import apply_decisions
from finpuds.audit.decisions.review_files import earlier_decisions, read_decisions, write_review_files
from finpuds.audit.findings import Kind
from finpuds.report.review import write_review_page


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    context = browser.new_context(offline=True)
    page = context.new_page()
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    context.close()
    assert not errors
    assert all(url.endswith("report.html") for url in requests)


@pytest.fixture
def news(tmp_path):
    return write_conll(tmp_path / "news.conll", NEWS)


def show(page, data, planted=NEWS_ISSUES, folder="audit"):
    (folder := data.parent / folder).mkdir(exist_ok=True)
    decisions = earlier_decisions(folder)
    findings = write_review_files(audit([data], planted), decisions, folder)
    write_review_page(findings, decisions, folder / "report.html")
    page.goto((folder / "report.html").as_uri())


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def export(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Export decisions").click()
    download.value.save_as(path)
    return path


def corrected(page, data):
    apply_decisions(data, export(page, data.with_name("decisions.json")), out := data.with_stem("out"))
    return out


def expect_counts(page, accepted, rejected):
    expect(page.locator("#counts")).to_contain_text(f"{accepted:,} accepted · {rejected:,} rejected")


def test_a_review_by_keyboard_survives_a_reload_and_applies(page, news):
    show(page, news)
    press(page, "a r")
    page.reload()
    press(page, "ArrowRight a 2 Shift+ArrowLeft j a u")
    expect_counts(page, 3, 1)
    assert corrected(page, news).read_text("utf-8") == conll(
        [
            "Mette/B-PER Holm/I-PER bor/I-PER i Ravnsø/B-LOC .",
            "Færgen/B-PER sejler til/B-ORG Grenaa/I-ORG .",
            *NEWS[2:],
        ]
    )


def test_a_review_by_mouse(page, news):
    show(page, news)
    cards = page.locator(".issue")
    cards.nth(0).get_by_role("button", name="Accept all 2 alike").click()
    expect_counts(page, 2, 0)
    page.get_by_role("button", name="Undo").click()
    expect_counts(page, 0, 0)
    cards.nth(1).get_by_role("button", name="PER").click()
    cards.nth(1).get_by_role("button", name="Accept all 2 alike").click()
    cards.nth(2).get_by_role("button", name="Move the end one word left").click()
    expect(cards.nth(2)).to_contain_text("Rejected")
    cards.nth(3).get_by_role("button", name="Reject").click()
    cards.nth(4).get_by_role("button", name="no entity").click()
    right = conll(NEWS).replace("Ravnsø B-ORG", "Ravnsø B-PER").replace("Færgen B-PER", "Færgen O")
    assert corrected(page, news).read_text("utf-8") == right


def test_a_span_cannot_be_moved_over_another_entity(page, news):
    show(page, news)
    press(page, "Shift+ArrowLeft " * 4)
    expect(page.locator("#message")).to_contain_text("overlap the entity “Mette”")
    press(page, "j j a")
    expect(page.locator("#message")).to_contain_text("overlap the entity “Holm bor i Ravnsø”")
    expect_counts(page, 1, 0)


def test_summary_filters_and_search(page, news):
    show(page, news)
    expect(page.locator(".figure")).to_have_text("5")
    marks = page.locator("mark")
    page.get_by_title("Given none, likely LOC").click()
    expect(marks).to_have_text(["Grenaa"])
    page.locator(".words button").first.click()
    expect(marks).to_have_text(["Ravnsø", "Ravnsø"])
    press(page, "/")
    page.keyboard.type("FÆRGEN sejler")
    expect(marks).to_have_text(["Grenaa", "Færgen"])
    expect_counts(page, 0, 0)
    press(page, "Enter r")
    page.get_by_label("Decision", exact=True).select_option("undecided")
    expect(marks).to_have_text(["Færgen"])
    page.get_by_label("Kind").select_option("wrong type")
    expect(marks).to_have_count(0)
    expect(page.get_by_text("No issue matches")).to_be_visible()


def test_users_text_stays_text(page, tmp_path):
    markup = "</script><img/src=x><!--{{7*7}}&amp;"
    sentences = [f"😀𝔘 {markup}/B-<i>A 👩‍👩‍👧 slut", "Fyn/B-LOC"]
    data = write_conll(tmp_path / "<b>&'æ.conll", sentences)
    show(page, data, [(markup, Kind.WRONG_TYPE, [(0, 1, "LOC")])])
    expect(page.locator("mark")).to_have_text(markup)
    expect(page.locator(".words button")).to_have_text(markup)
    expect(page.locator("h1")).to_contain_text(data.name)
    expect(page.locator("img, i, h1 b")).to_have_count(0)
    press(page, "ArrowRight")
    right = [f"😀𝔘 {markup}/B-LOC 👩‍👩‍👧/I-LOC slut", sentences[1]]
    assert corrected(page, data).read_text("utf-8") == conll(right)


def test_one_category_among_many(page, tmp_path):
    data = write_csv(
        tmp_path / "data.csv", [["text", "label"], *([f"tekst {x} 😀", x] for x in "ABCDEFGHIJK")]
    )
    show(page, data, [("A", ["B"]), ("B", ["A"]), ("C", ["A"])])
    press(page, "a 4 0")
    page.get_by_label("More labels").nth(2).select_option(label="K")
    assert "".join(row["label"] for row in read_csv(corrected(page, data))) == "BDKDEFGHIJK"


def test_several_categories_are_switched_on_and_off(page, tmp_path):
    data = write_csv(tmp_path / "data.csv", [["text", "labels"], ["en", "a|b"], ["to", "c"], ["tre", "b"]])
    show(page, data, [("en", ["a"]), ("to", ["a", "c"])])
    press(page, "3 j 2 3")
    assert [row["labels"] for row in read_csv(corrected(page, data))] == ["a|c", "a|b", "b"]


def test_stored_decisions_follow_their_dataset_and_no_other(page, news):
    show(page, news)
    press(page, "a r")
    other = write_conll(news.with_stem("other"), [NEWS[0], "Bo/B-PER ser Fyn/B-LOC", "Det regner"])
    show(page, other)
    expect_counts(page, 0, 0)
    show(page, write_conll(news.with_stem("longer"), ["Ny linje .", *NEWS]), folder="second")
    expect_counts(page, 1, 1)


def test_exported_decisions_reach_the_next_audit_and_its_export(page, news):
    show(page, news)
    press(page, "r j ArrowRight")
    export(page, news.parent / "audit" / "decisions.json")
    page.evaluate("localStorage.clear()")
    show(page, news)
    expect(page.locator("mark")).to_have_text(["Ravnsø", "Mette Holm bor", "Grenaa", "Færgen"])
    assert corrected(page, news).read_text("utf-8").count("I-PER") == 2
    press(page, "j c")
    (second := news.parent / "second").mkdir()
    export(page, second / "decisions.json")
    page.evaluate("localStorage.clear()")
    show(page, news, folder="second")
    expect(page.locator("#counts")).to_have_text("0 accepted · 0 rejected · 4 undecided")


def test_two_tabs_share_their_decisions(page, news):
    show(page, news)
    tab = page.context.new_page()
    tab.goto(page.url)
    press(tab, "a")
    expect_counts(page, 1, 0)


def test_a_browser_that_stores_nothing_says_so_and_still_exports(page, news):
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error('off') }})")
    show(page, news)
    press(page, "a")
    expect(page.get_by_role("alert")).to_be_visible()
    assert "Ravnsø B-LOC" in corrected(page, news).read_text("utf-8")


def test_an_audit_without_issues(page, news):
    show(page, news, [])
    press(page, "a j m n u 1")
    expect(page.get_by_text("no issues to raise")).to_be_visible()
    assert corrected(page, news).read_bytes() == news.read_bytes()


def test_20000_issues_are_paged_and_all_stored(page, news):
    findings = audit([news], NEWS_ISSUES)
    issue, sentence = findings.issues[0], findings.sentences[0]
    sentences = [
        replace(sentence, document=number, text=f"{sentence.text} {number}") for number in range(20_000)
    ]
    issues = [replace(issue, sentence=number) for number in range(20_000)]
    write_review_page(
        replace(findings, sentences=sentences, issues=issues), [], path := news.with_name("report.html")
    )
    page.goto(path.as_uri())
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#range")).to_have_text("26–50 of 20,000")
    expect(page.locator(".issue")).to_have_count(25)
    press(page, "r m")
    page.reload()
    expect_counts(page, 19_999, 1)
    assert len(read_decisions(export(page, news.with_name("decisions.json")))) == 20_000
