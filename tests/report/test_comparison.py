"""The comparison's page in a real browser, and its tables in the terminal."""

from dataclasses import replace

import pytest

from finpuds.cli.comparing import print_comparison
from finpuds.experiment import results
from finpuds.experiment.results import Comparison, CurvePoint, Outcome, Search, VariantResult
from finpuds.experiment.statistics import Difference
from finpuds.report.comparison import write_comparison_page

NAME, LABEL = "<img src=x onerror=alert(1)>", "<b>god</b>\x1b[31m"


def outcome(score, difference=None, **others):
    classes = {LABEL: {"precision": 0.5, "recall": 0.25, "f1": 1 / 3, "support": 8}}
    return Outcome(score, [score - 0.01, score + 0.01], classes, difference, **others)


@pytest.fixture
def result():
    clean = {"baseline": outcome(0.6), NAME: outcome(0.65, Difference(0.05, 0.02, 0.08, "helps"))}
    unclear = Difference(0.1, -0.03, 0.23, "can't tell")
    typos = {"baseline": outcome(0.4), NAME: outcome(0.5, unclear, trained_on=True)}
    titles = {"baseline": "the baseline", NAME: f"adding {NAME}"}
    return Comparison(
        name="train.csv",
        unit="texts",
        train_size=1200,
        dev_size=300,
        dev_source="training file",
        left_out={"train.csv": 7},
        left_out_for_dev={},
        seeds=[0, 1],
        steps=500,
        tests={name: results.TestSet(name, name, "macro_f1", 8) for name in ("clean", "typos")},
        variants={
            name: VariantResult(title, f"What {title} is.", 0.7, {"clean": clean[name], "typos": typos[name]})
            for name, title in titles.items()
        },
        best_on_dev=NAME,
        curve=[CurvePoint(300, typos), CurvePoint(1200, clean)],
        search=Search(3, {}),
    )


def test_the_page_opens_with_the_conclusion_and_keeps_each_verdict_in_view(browser, resize, result, tmp_path):
    write_comparison_page(result, tmp_path / "report.html")
    browser.get((tmp_path / "report.html").as_uri())

    def found(selector):
        return browser.find_elements("css selector", selector)

    def interval_begins_right_of_zero(section):
        zero, mark = (found(f"{section} line.{kind}")[0].rect for kind in ("zero", "mark"))
        return mark["x"] > zero["x"]

    (main,) = found("main")
    assert main.text.startswith(f"Adding {NAME} helps (macro-F1 rises from 60.0 to 65.0).")
    assert main.text.count("+2.0 to +8.0") == 1
    assert interval_begins_right_of_zero("#clean")
    assert not interval_begins_right_of_zero("#stress")
    assert "near-duplicates of test texts: 7" in found("#method")[0].text
    small, large = (dot.rect for dot in found("#curve .series0 circle.mark"))
    assert large["x"] > small["x"]
    assert large["y"] < small["y"]
    for width in (720, 360):  # an A4 page between its margins, and a phone
        resize(width, 700)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        verdicts = [cell for cell in found(".verdict") if cell.text]
        assert [cell.text for cell in verdicts] == ["helps", "can't tell", "can't tell"]
        assert all(cell.rect["x"] + cell.rect["width"] <= width for cell in verdicts)


def test_the_terminal_gets_every_table_and_no_control_code(result, capsys):
    print_comparison(result)
    shown = " ".join(capsys.readouterr().out.split())
    assert shown.startswith(result.conclusion)
    assert "helps 65.0 +5.0 +2.0 to +8.0" in shown
    assert "* can't tell 50.0 +10.0 -3.0 to +23.0" in shown
    assert "(8 examples) The baseline 50.0 25.0 33.3" in shown
    assert "none is recommended" in shown
    assert "\x1b" not in shown
    assert "<img" not in result._repr_html_()


@pytest.mark.parametrize(
    ("shortage", "cell", "advice"),
    [
        ("seeds", "too few seeds", "--seeds 5"),
        ("test data", "too little test data", "more than 8 test texts"),
    ],
)
def test_an_interval_that_says_nothing_gives_way_to_its_cause(result, capsys, shortage, cell, advice):
    tests = result.variants[NAME].tests
    tests["clean"] = replace(tests["clean"], difference=Difference(0.05, -1, 1, "can't tell", shortage))
    print_comparison(result)
    shown = " ".join(capsys.readouterr().out.split())
    assert f"can't tell 65.0 +5.0 {cell}" in shown
    assert advice in shown
    assert "100.0" not in shown
