import shutil
from pathlib import Path

import pytest

from finpuds import api, formats
from finpuds.audit.decisions.decisions import parse_id


@pytest.mark.parametrize("decisions", ["decided.csv", "audit/issues.csv"])
def test_decisions_correct_the_data_as_they_did(expected, decisions):
    api.apply("data.conll", decisions, "out.conll")
    assert Path("out.conll").read_bytes() == Path("corrected.conll").read_bytes()


def test_a_new_audit_in_the_folder_keeps_its_history(expected):
    Path("audit/issues.csv").unlink()
    api.audit("data.conll", lang="da", out="audit", probs=shutil.copytree("audit", "earlier"))

    def place(issue):
        site = parse_id(issue, Path(), None)
        return site.document, site.offset, site.start

    decided = {place(row["id"]): row["decision"] for _, row in formats.read_rows("audit/issues.csv")}
    assert [decided[place(issue)] for issue in expected["accepted"]] == ["accept", "accept"]
    assert decided.keys().isdisjoint(map(place, expected["rejected"]))
