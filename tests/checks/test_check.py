import csv
import json

import pandas as pd
import pytest
import spacy
from typer.testing import CliRunner

from finpuds import api, formats
from finpuds.cli import app
from finpuds.errors import FinpudsError


@pytest.fixture(scope="module")
def rows(sample):
    with (sample / "sentiment_train.csv").open(encoding="utf-8") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file)]


@pytest.fixture
def table(tmp_path):
    def table(rows, name="data", header=("text", "label")):
        with (path := tmp_path / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    return table


def lines(result):
    return {own.kind: [place.line for place in own.places] for own in result.findings}


def test_clean_data_has_no_findings(sample):
    result = api.check(sample / "sentiment_train.csv", lang="da", test=sample / "sentiment_test.csv")
    assert (result.findings, result.size, sum(result.labels.values())) == ([], 300, 300)
    assert result.to_frame().empty


GOOD = "Maden på hotellet var virkelig god"


@pytest.mark.parametrize(
    ("added", "kind", "serious"),
    [
        ((f"RT @bo: {GOOD.lower()}!", "positiv"), "duplicates", False),
        ((f"{GOOD}.", "negativ"), "conflicting_duplicates", True),
        ((GOOD.replace("hotellet", "hotlelet"), "positiv"), "near_duplicates", False),
        ((GOOD.replace("hotellet", "hotlelet"), "negativ"), "conflicting_near_duplicates", False),
        ((GOOD.replace("hotellet", "kroen"), "positiv"), "near_duplicates", False),
        (("Hvornår åbner I?", "spørgsmål"), "rare_labels", False),
        (("Det var en fornøjelse", "postiv"), "label_typos", True),
        (("Det var en fornøjelse", ""), "unlabelled", False),
        (("", "neutral"), "empty", False),
        (("...", "neutral"), "empty", False),
        (("Og så videre. " * 200, "neutral"), "outsized", False),
        (("The food at the hotel was really very good", "positiv"), "other_language", False),
        (("Jag tycker att maten på hotellet var riktigt bra", "positiv"), "other_language", False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_planted_fault_is_found_on_its_line(rows, table, added, kind, serious):
    result = api.check(table([*rows[:90], (GOOD, "positiv"), added, *rows[90:100]]), lang="da")
    assert lines(result)[kind] == [93]
    assert {kind, "rare_labels"} >= set(result.counts)
    assert result.serious == serious


@pytest.mark.parametrize(
    "other", [GOOD.replace("var", "var ikke"), GOOD.replace("god", "gold"), f"{GOOD} 🙄"]
)
def test_texts_that_differ_in_something_that_matters_may_differ_in_label(rows, table, other):
    assert not api.check(table([*rows[:60], (GOOD, "positiv"), (other, "negativ")]), lang="da").findings


def test_the_wrong_language_and_a_single_label_are_serious_and_imbalance_is_not(rows, table):
    assert "--lang da" in api.check(table(rows[:60]), lang="en").findings[0].advice
    assert not api.check(table(rows[:60]), lang="xx").findings
    assert api.check(table([(text, "a") for text, _ in rows]), lang="da").findings[0].kind == "one_label"
    lopsided = api.check(table([(text, "ab"[i < 12]) for i, (text, _) in enumerate(rows)]), lang="da")
    assert (lopsided.counts["imbalance"], lopsided.serious) == (1, False)


def test_several_annotators_of_one_text_are_no_duplicates(rows, table):
    answers = [(text, label, "ane") for text, label in rows[:60]] + [
        (text, "neutral", "bo") for text, _ in rows[:60]
    ]
    assert not api.check(table(answers, header=("text", "label", "annotator")), lang="da").findings


def test_an_unknown_label_disagrees_with_nothing(tmp_path):
    given = [{"a": 1, "b": 1}, {"a": 1}, {"a": 1, "b": 0}]
    (path := tmp_path / "cats.jsonl").write_text(
        "".join(json.dumps({"text": GOOD, "cats": cats}) + "\n" for cats in given)
    )
    assert lines(api.check(path, lang="da"))["conflicting_duplicates"] == [3]


def test_faults_of_entities_are_found_on_their_lines(tmp_path):
    sentences = [
        "Bo/B-PER bor/O nu/O i/O Ribe/B-LOC",
        "Ribe/B-LOC er/O gammel/O",
        "Hun/O ser/O Ane/I-PER Holm/I-PER",
        "Ribe/B-ORG vandt/O",
        "Bo/B-PER bor/O nu/O i/O Ribe/O",
    ]
    text = "\n\n".join(sentence.replace(" ", "\n").replace("/", " ") for sentence in sentences)
    (path := tmp_path / "tags.conll").write_text(text)
    found = lines(api.check(path, lang="da"))
    assert (found["invalid_tags"], found["mentions_with_several_labels"]) == ([13], [16])
    assert found["conflicting_duplicates"] == [19]

    spans = [[[0, 7, "PER"]], [[0, 5, "PER"]], [[0, 7, "PER"]], [[0, 7, "PER"]]]
    records = [{"text": f"Henning solgte {n} biler", "entities": own} for n, own in enumerate(spans)]
    (path := tmp_path / "spans.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert lines(api.check(path, lang="da"))["misaligned_spans"] == [2]


def test_a_leak_fails_a_strict_check_and_is_written_with_both_its_places(rows, table, tmp_path):
    train, report = table(rows[:200], "train"), tmp_path / "check.json"

    def run(test, *options):
        arguments = [
            "check",
            train,
            "--lang",
            "da",
            "--test",
            table(test, "test"),
            "--json",
            report,
            *options,
        ]
        return CliRunner().invoke(app, list(map(str, arguments)))

    assert run(rows[200:], "--strict").exit_code == 0
    leaky = [*rows[200:], (f"RT @bo: \x1b{rows[1][0]}", rows[1][1])]
    assert run(leaky).exit_code == 0
    outcome = run(leaky, "--strict")
    assert outcome.exit_code == 1
    assert "SERIOUS: Test texts that the training data has too" in outcome.output
    assert "\x1b" not in outcome.output
    written = json.loads(report.read_bytes())
    assert (written["serious"], written["counts"]) == (True, {"test_overlap": 1})
    (place,) = written["findings"][0]["places"]
    assert place["line"] == 102
    assert place["detail"].startswith(f'like {train}, line 3: "{rows[1][0][:20]}')


def test_augmenting_before_splitting_is_a_serious_finding(sample, tmp_path):
    api.augment(sample / "ner_test.conll", copies := tmp_path / "copies.conll", lang="da", policy="names")
    nlp = spacy.blank("da")
    originals = {doc.text for doc in formats.read(sample / "ner_test.conll", nlp)}
    train = [doc for doc in formats.read(copies, nlp) if doc.text not in originals]
    result = api.check(train, lang="da", test=sample / "ner_test.conll")
    assert "similar_to_test" in [own.kind for own in result.findings if own.serious]


def test_labels_are_matched_with_the_test_datas(rows, table, sample):
    test = table(
        [(text, {"neutral": "blandet"}.get(label, label.upper())) for text, label in rows[200:]], "test"
    )
    result = api.check(table(rows[:200]), lang="da", test=test)
    found = {own.kind: (own.serious, own.places[0].detail) for own in result.findings}
    assert found == {"labels_only_in_test": (True, "blandet"), "labels_not_in_test": (False, "neutral")}
    with pytest.raises(FinpudsError, match="this has entities"):
        api.check(table(rows), lang="da", test=sample / "ner_test.conll")


def test_a_frames_findings_come_back_as_a_frame_and_as_safe_html(rows):
    frame = pd.DataFrame(
        [*rows[:60], ("<b>Hej</b>", "neutral"), ("<b>hej</b>", "neutral")], columns=["text", "label"]
    )
    result = api.check(frame, lang="da")
    (found,) = result.to_frame().itertuples()
    assert (found.kind, found.file, frame.text[found.line - 1]) == ("duplicates", "data.jsonl", found.text)
    assert "&lt;b&gt;hej" in result._repr_html_()
