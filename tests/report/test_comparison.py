"""The comparison's page in a real browser, and its tables in the terminal."""

import pytest
from tests.report.test_review import browser, page  # noqa: F401

from finpuds import api
from finpuds.cli import comparing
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
    typos = {
        "baseline": outcome(0.4),
        NAME: outcome(0.5, Difference(0.1, -0.03, 0.23, "can't tell"), trained_on=True, won_back=0.5),
    }
    return Comparison(
        unit="texts",
        train_size=1200,
        dev_size=300,
        left_out={"train.csv": 7},
        seeds=[0, 1],
        steps=500,
        tests={name: results.TestSet(name, "macro_f1", 8) for name in ("clean", "typos")},
        variants={name: VariantResult(0.7, {"clean": clean[name], "typos": typos[name]}) for name in clean},
        best_on_dev=NAME,
        curve=[CurvePoint(300, typos), CurvePoint(1200, clean)],
        search=Search(3, {}),
    )


def test_the_page_plots_each_interval_on_its_side_of_zero_and_shows_names_as_text(page, result, tmp_path):  # noqa: F811
    write_comparison_page(result, "train.csv", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())

    def interval_begins_right_of_zero(section):
        zero, mark = (
            page.locator(f"{section} line.{kind}").first.bounding_box() for kind in ("zero", "mark")
        )
        return mark["x"] > zero["x"]

    assert interval_begins_right_of_zero("#clean")
    assert not interval_begins_right_of_zero("#stress")
    assert page.locator(".cards h2").all_inner_texts() == ["baseline", NAME]
    assert "50%\tyes" in page.inner_text("#stress")
    assert "in the test set too: 7" in page.inner_text("#method")
    small, large = (dot.bounding_box() for dot in page.locator("#curve .series0 circle.mark").all())
    assert large["x"] > small["x"]
    assert large["y"] < small["y"]
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_the_terminal_gets_every_table_and_no_control_code(result, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(api, "compare", lambda **arguments: result)
    comparing.compare(tmp_path / "train.csv", tmp_path / "test.csv", "da", tmp_path)
    shown = " ".join(capsys.readouterr().out.split())
    assert "70.0 65.0 +5.0 +2.0 to +8.0 helps" in shown
    assert "-3.0 to +23.0 can't tell yes" in shown
    assert "8 50.0 / 25.0 / 33.3 50.0 / 25.0 / 33.3" in shown
    assert "none is recommended" in shown
    assert "\x1b" not in shown
