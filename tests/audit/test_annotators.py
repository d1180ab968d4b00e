import json

import numpy as np
import pandas as pd
import pytest

from finpuds import api, formats
from finpuds.audit.findings import Kind

TRUTH = np.array(["god", "ringe", "jævn"] * 20)


def answers():
    """Ane and Bo are careful. Carl calls half of what is "ringe" "god", and once Bo does too."""
    table = pd.DataFrame(
        {"text": [f"tekst {i}" for i in range(60)], "Ane": TRUTH, "Bo": TRUTH, "Carl": TRUTH}
    )
    table.loc[1::6, "Carl"] = "god"
    table.loc[0, "Bo"] = "jævn"
    return table


def audit(folder, data, copies=3, **options):
    """The model is right but for text 2, on which everybody agrees."""
    probs = np.eye(3)[pd.factorize(TRUTH, sort=True)[0]] * 0.85 + 0.05
    probs[2] = probs[0]
    np.save(folder / "probs.npy", np.repeat(probs, copies, axis=0))
    return api.audit(data, lang="da", out=folder / "out", probs=folder / "probs.npy", **options)


def rows():
    return (
        answers()
        .melt("text", var_name="who", value_name="label", ignore_index=False)
        .sort_index(kind="stable")
    )


@pytest.mark.parametrize("layout", ["columns", "rows"])
def test_each_disputed_text_is_one_issue_and_the_others_none(tmp_path, layout):
    if layout == "columns":
        found = audit(tmp_path, answers(), annotators=["Ane", "Bo", "Carl"])
    else:
        found = audit(tmp_path, rows(), annotator_column="who")
    assert sorted(found.issues.text) == sorted(f"tekst {i}" for i in [0, *range(1, 60, 6)])
    assert {issue.kind for issue in found.findings.issues} == {Kind.DISPUTED}
    assert "ringe by Ane, Bo; god by Carl" in set(found.issues.reason)

    written = pd.read_csv(tmp_path / "out" / "consensus.csv")
    assert list(written.columns[:3]) == ["text", "label", "agreement"]
    assert (written.text.tolist(), written.label.tolist()) == (answers().text.tolist(), TRUTH.tolist())
    assert written.agreement[:3].tolist() == pytest.approx([2 / 3, 2 / 3, 1], abs=1e-3)
    worst = found.annotators.iloc[0]
    assert (worst.annotator, worst.suspected, worst.confusions) == ("Carl", 10, "god for ringe (10)")
    assert found.annotators.quality.tolist() == pytest.approx([50 / 60, 59 / 60, 1], abs=1e-3)


def test_agreement_is_krippendorffs_alpha(tmp_path):
    """Krippendorff's own example, with four observers and missing values, has a nominal alpha of 0.743."""
    observers = ["123321412   ", "1233224125 3", " 3332342251 ", "12332441251 "]
    table = pd.DataFrame(
        [
            (f"t{i}", f"o{o}", f"k{x}")
            for o, own in enumerate(observers)
            for i, x in enumerate(own)
            if x != " "
        ],
        columns=["text", "annotator", "label"],
    )
    np.save(tmp_path / "probs.npy", np.full((len(table), 5), 0.2))
    found = api.audit(table, lang="da", out=tmp_path / "out", probs=tmp_path / "probs.npy")
    assert found.agreement["alpha"] == pytest.approx(0.743, abs=1e-3)
    assert found.agreement["by_label"]["k5"] == 1
    assert json.loads((tmp_path / "out" / "scores.json").read_bytes())["agreement"] == found.agreement


def test_a_reliable_annotator_outweighs_an_unreliable_one(tmp_path):
    table = answers()
    table.loc[[1, 7], "Bo"] = None
    table = table.melt("text", var_name="annotator", value_name="label").dropna()
    np.save(tmp_path / "probs.npy", np.full((len(table), 3), 1 / 3))
    found = api.audit(table, lang="da", out=tmp_path / "out", probs=tmp_path / "probs.npy")
    assert found.consensus.label.tolist() == TRUTH.tolist()


def test_with_one_annotator_for_each_text_it_still_says_whose_labels_are_suspected(tmp_path):
    table = answers()
    table = table.assign(
        annotator=["Ane", "Carl"] * 30, label=np.where(table.index % 2, table.Carl, table.Ane)
    )
    found = audit(tmp_path, table[["text", "annotator", "label"]], copies=1)
    assert found.annotators[["annotator", "suspected"]].values.tolist() == [["Carl", 10], ["Ane", 1]]
    assert found.agreement == {}


def test_accepting_a_dispute_corrects_all_who_dissent(tmp_path):
    table = rows()
    table.loc[(table.text == "tekst 0") & (table.who == "Carl"), "label"] = "ringe"
    table.to_csv(data := tmp_path / "data.csv", index=False)
    found = audit(tmp_path, data, annotator_column="who")
    api.apply(data, found.issues.assign(decision="accept"), tmp_path / "fixed.csv")
    assert pd.read_csv(tmp_path / "fixed.csv").label.tolist() == np.repeat(TRUTH, 3).tolist()


def test_several_labels_per_text_are_settled_one_by_one(tmp_path):
    table = pd.DataFrame(
        {"text": [f"t{i}" for i in range(30)], **dict.fromkeys("xyz", ["a|b", "a", "b"] * 10)}
    )
    table.loc[0, ["x", "y"]] = "a", "b"
    np.save(tmp_path / "probs.npy", np.repeat([[0.9, 0.9], [0.9, 0.1], [0.1, 0.9]] * 10, 3, axis=0))
    found = api.audit(
        table, lang="da", out=tmp_path / "out", probs=tmp_path / "probs.npy", annotators=list("xyz")
    )
    (issue,) = found.findings.issues
    assert (found.consensus.label[0], issue.sentence, issue.copies) == ("a|b", 0, (1,))


def test_entities_are_compared_though_one_annotator_splits_a_word(tmp_path):
    def labelled(i, who):
        place = [10, 16 if who == "Carl" and i == 0 else 22, "LOC"]
        name = [] if who == "Bo" and i == 1 else [[0, 3, "PER"]]
        return {"text": f"Ole bor i Aarhusbugten {i}", "entities": [*name, place], "annotator": who}

    data = pd.DataFrame([labelled(i, who) for i in range(12) for who in ("Ane", "Bo", "Carl")])
    found = api.audit(data, lang="da", out=tmp_path, opinion=data[::3].drop(columns="annotator"))
    assert sorted(found.issues.reason) == [
        'LOC by Ane, Bo; LOC "Aarhus" by Carl',
        "PER by Ane, Carl; no label by Bo",
    ]
    read_back = formats.read(tmp_path / "consensus.csv", formats.blank("da"))
    assert [[ent.text for ent in doc.ents] for doc in read_back] == [["Ole", "Aarhusbugten"]] * 12
