"""Decisions of released versions still apply and carry over.

`decisions/0.1.0.zip` has a folder for each task. Each has three rounds of one audit, with the page's exports
from the first two (`decisions.json`, `decisions (1).json`), a table that was filled in, and what that release
made of each: `first`, `second`, `table_applied`, and `last` from the last round's `issues.csv`.

`decisions/0.1.0-annotators.zip` has a Label Studio export in which most tasks have two annotators and one text
occurs twice, its audit, a table with all issues accepted, and the file that the release corrected with it.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

from finpuds import api, formats
from finpuds.audit.decisions import earlier_decisions
from finpuds.audit.decisions.files import read_ledgers
from finpuds.audit.decisions.ledger import Ledger
from finpuds.audit.decisions.version1 import parse_site
from finpuds.report.review.folder import ReviewFolder


@pytest.fixture(params=["entities", "categories", "multilabel"])
def data(request, tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).parent / "decisions" / "0.1.0.zip", tmp_path)
    monkeypatch.chdir(tmp_path / request.param)
    return next(Path().glob("data.*"))


def corrects_as(data, decisions, name):
    api.apply(data, decisions, out := data.with_stem("out"))
    return out.read_bytes() == data.with_stem(name).read_bytes()


@pytest.mark.parametrize("decisions", ["decided.csv", "audit/issues.csv"])
def test_decisions_correct_the_data_as_they_did(expected, decisions):
    assert corrects_as(Path("data.conll"), decisions, "corrected")


def test_a_new_audit_in_the_folder_keeps_its_history(expected):
    Path("audit/issues.csv").unlink()
    api.audit("data.conll", lang="da", out="audit", probs=shutil.copytree("audit", "earlier"))
    decided = {
        (d.place.document, d.place.offset, d.place.start): d
        for d in earlier_decisions(Path("audit")).decisions
    }
    for verdict in ("accepted", "rejected"):
        for site in map(parse_site, expected[verdict]):
            assert decided[site.document, site.offset, site.start].changes == (verdict == "accepted")
    assert corrects_as(Path("data.conll"), "audit/issues.csv", "corrected")


def test_exports_and_tables_of_each_task_correct_the_data_as_they_did(data):
    assert corrects_as(data, "audit/decisions.json", "first")
    assert corrects_as(data, "audit/decisions (1).json", "second")
    assert corrects_as(data, "table.csv", "table_applied")
    assert corrects_as(data, "audit/issues.csv", "last")
    assert corrects_as(data, "audit", "last")


def test_what_a_later_round_overruled_stays_overruled(data):
    earlier = shutil.copytree("audit", "earlier")
    for _ in range(2):
        api.audit(data, lang="da", out="audit", probs=earlier)
        assert corrects_as(data, "audit", "last")
        assert corrects_as(data, "audit/issues.csv", "last")


@pytest.fixture
def tasks(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).parent / "decisions" / "0.1.0-annotators.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    return Path("data.json")


def test_a_decision_about_a_task_holds_for_each_of_its_annotators(tasks):
    assert corrects_as(tasks, "table.csv", "corrected")


def test_it_still_does_after_a_new_audit(tasks):
    docs = list(formats.read(tasks, formats.blank("da")))
    np.save("probs.npy", [[0.05 + 0.85 * doc.cats[label] for label in sorted(doc.cats)] for doc in docs])
    api.audit(tasks, lang="da", out="new", probs="probs.npy", decisions=["table.csv"])
    assert corrects_as(tasks, "new", "corrected")


def test_it_still_does_after_the_review_server_has_saved_it(tasks):
    ReviewFolder(Path("audit")).save(Ledger(decisions=read_ledgers([Path("table.csv")])[0].decisions))
    assert corrects_as(tasks, "audit/decisions.json", "corrected")
