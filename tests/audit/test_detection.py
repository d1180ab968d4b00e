import csv
import json

import numpy as np
import pytest
from cleanlab.token_classification.filter import find_label_issues
from cleanlab.token_classification.rank import get_label_quality_scores
from cleanlab.token_classification.summary import display_issues

from finpuds import api
from finpuds.audit.findings import Kind
from finpuds.audit.steps import train_folds, write_folds
from finpuds.errors import FinpudsError
from finpuds.runs.jobs import Compute
from finpuds.tasks.tags import merge_tags
from finpuds.training.config import Recipe

TAGS = ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]
RIGHT = "Søren/B-PER Møller/I-PER bor/O på/O Ærø/B-LOC"


def write_case(folder, cases):
    """Write (given, true) sentences after some right ones, with the probabilities of a model that knows the truth."""
    cases = [(f"{RIGHT} {i}/O",) * 2 for i in range(14)] + cases
    split = [[[word.split("/") for word in side.split()] for side in case] for case in cases]
    text = "\n".join("".join(f"{word} {tag}\n" for word, tag in given) for given, _ in split)
    (folder / "data.conll").write_text(text, encoding="utf-8")
    probs = [np.eye(5)[[TAGS.index(tag) for _, tag in true]] * 0.995 + 0.001 for _, true in split]
    np.savez(folder / "probs.npz", **{str(i): own for i, own in enumerate(probs)})
    return probs


def audit(folder, **options):
    return api.audit(
        folder / "data.conll", lang="da", out=folder / "out", probs=folder / "probs.npz", **options
    )


@pytest.mark.parametrize(
    ("given", "kind", "words", "reason"),
    [
        (
            RIGHT.replace("B-LOC", "B-PER"),
            Kind.WRONG_TYPE,
            (4, 5),
            "labelled PER here, LOC in 14 other places",
        ),
        (RIGHT.replace("B-LOC", "O"), Kind.MISSED, (4, 5), "not labelled here, LOC in 14 other places"),
        (RIGHT.replace("bor/O", "bor/B-LOC"), Kind.SPURIOUS, (2, 3), "labelled LOC here, not labelled in 14"),
        (RIGHT.replace("I-PER", "O"), Kind.BOUNDARY, (0, 2), '"Søren Møller" is PER in 14 other places'),
        (RIGHT.replace("I-PER", "B-PER"), Kind.BOUNDARY, (0, 2), '"Søren Møller"'),
        (
            RIGHT.replace("B-LOC", "I-LOC"),
            Kind.INVALID,
            (4, 5),
            "I-LOC after no entity is not a valid sequence",
        ),
    ],
)
def test_each_kind_of_error_is_one_span_with_its_line_and_reason(tmp_path, given, kind, words, reason):
    write_case(tmp_path, [(given, RIGHT)])
    (issue,) = audit(tmp_path).findings.issues
    assert (issue.sentence, issue.kind, (issue.start, issue.end)) == (14, kind, words)
    assert issue.line == 14 * 7 + 1 + words[0]
    assert reason in issue.reason


def test_duplicates_that_disagree_are_found_though_the_model_agrees_with_each(tmp_path):
    write_case(tmp_path, [(RIGHT, RIGHT)] * 2 + [(RIGHT.replace("B-LOC", "B-PER"),) * 2])
    (issue,) = audit(tmp_path).findings.issues
    assert (issue.sentence, issue.kind, issue.suggested[0].label) == (16, Kind.DUPLICATES, "LOC")
    assert issue.reason == "the same sentence at line 99 has LOC here"


def test_an_untagged_word_is_no_issue_and_never_an_o(tmp_path):
    write_case(tmp_path, [(RIGHT.replace("B-LOC", "_"), RIGHT)])
    assert audit(tmp_path).findings.issues == []
    assert np.load(tmp_path / "out" / "labels.npz")["14"].tolist() == [2, 2, 0, 0, -1]
    found = api.load_audit(tmp_path / "out")
    assert find_label_issues(found.labels, found.pred_probs, n_jobs=1) == []


@pytest.mark.parametrize(
    ("options", "classes", "labels"),
    [
        ({}, ["O", "LOC", "PER"], [2, 2, 0, 0, 1, 0]),
        ({"keep_bio": True}, TAGS, [3, 4, 0, 0, 1, 0]),
        ({"classes": ["PER", "LOC"]}, ["O", "PER", "LOC"], [1, 1, 0, 0, 2, 0]),
        ({"classes": ["O", "PER"]}, ["O", "PER"], [1, 1, 0, 0, 0, 0]),
    ],
)
def test_classes_are_merged_kept_apart_ordered_or_dropped(tmp_path, encoder, options, classes, labels):
    write_case(tmp_path, [])
    settings = {"encoder": encoder, "folds": 2, "workers": 1, "overrides": {"training.max_steps": 30}}
    api.audit(tmp_path / "data.conll", lang="da", out=tmp_path / "out", **settings, **options)
    found = api.load_audit(tmp_path / "out")
    assert (found.classes, found.labels[0]) == (classes, labels)
    assert found.pred_probs[0].argmax(axis=1)[:4].tolist() == labels[:4]
    np.testing.assert_allclose(found.pred_probs[0].sum(axis=1), 1, rtol=1e-5)


def test_own_probabilities_may_be_merged_and_in_another_order_if_it_is_named(tmp_path):
    probs = write_case(tmp_path, [(RIGHT.replace("B-LOC", "O"), RIGHT)])
    merged = {str(i): np.c_[p[:, 0], p[:, 3] + p[:, 4], p[:, 1] + p[:, 2]] for i, p in enumerate(probs)}
    np.savez(tmp_path / "probs.npz", **merged)
    with pytest.raises(FinpudsError, match="--classes"):
        audit(tmp_path)
    (issue,) = audit(tmp_path, classes=["O", "PER", "LOC"]).findings.issues
    assert issue.kind == Kind.MISSED


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda p: [p[0], p[1][:-1], np.r_[p[1][-1:], p[2]], *p[3:]],
            r"number 1 \(.*line 8\) has the shape \(5, 5\)",
        ),
        (lambda p: p[1:], "for 13 sentences, and the data has 14"),
        (lambda p: [np.log(own) for own in p], "not logits"),
        (lambda p: [own * np.nan for own in p], "not from 0 to 1"),
        (lambda p: [own.astype(object) for own in p], "plain numbers"),
    ],
)
def test_own_probabilities_are_checked_sentence_by_sentence(tmp_path, damage, message):
    probs = damage(write_case(tmp_path, []))
    np.savez(tmp_path / "probs.npz", **{str(i): own for i, own in enumerate(probs)})
    with pytest.raises(FinpudsError, match=message):
        audit(tmp_path)


@pytest.mark.parametrize("multilabel", [False, True])
def test_texts_get_a_suggested_label_and_unlabelled_rows_are_left_out(tmp_path, multilabel):
    truth = np.array([[1, 0], [0, 1], [1, multilabel]] * 10)
    rows = [
        {"text": f"t{i}", "label": [name for name, on in zip("ab", row, strict=True) if on]}
        for i, row in enumerate(truth)
    ]
    rows[3]["label"] = ["b"]
    (data := tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, [{"text": "ingen"}, *rows])))
    np.save(tmp_path / "probs.npy", truth * 0.9 + 0.05)
    (issue,) = api.audit(data, lang="da", out=tmp_path / "out", probs=tmp_path / "probs.npy").findings.issues
    assert (issue.sentence, issue.line, [mention.label for mention in issue.suggested]) == (3, 5, ["a"])
    assert np.load(tmp_path / "out" / "labels.npy").shape == ((30, 2) if multilabel else (30,))


def test_a_real_audit_finds_planted_errors_and_goes_straight_into_cleanlab(sample, tmp_path, capsys):
    result = api.audit(sample / "ner.conll", lang="da", out=tmp_path, config="quick", workers=1)
    with (sample / "ner_errors.csv").open(encoding="utf-8-sig") as file:
        planted = [int(row["line"]) for row in csv.DictReader(file)]
    top = [range(issue.line, issue.line + issue.end - issue.start) for issue in result.findings.issues[:40]]
    assert sum(any(line in lines for lines in top) for line in planted) >= 0.8 * len(planted)
    real = [any(line in lines for line in planted) for lines in top[: result.likely]]
    assert sum(real) >= max(len(real) / 2, 4)

    def read(name):
        npz = np.load(tmp_path / name)
        return [npz[str(i)] for i in range(len(npz))]

    labels, probs, tokens = (
        read("labels.npz"),
        read("pred_probs.npz"),
        json.loads((tmp_path / "tokens.json").read_bytes()),
    )
    assert [len(own) for own in probs] == [len(own) for own in labels] == [len(own) for own in tokens]
    assert len(get_label_quality_scores(labels, probs)[0]) == 320
    display_issues(find_label_issues(labels, probs, n_jobs=1), tokens, labels=labels, pred_probs=probs)
    assert "Sentence" in capsys.readouterr().out


def test_a_span_that_is_too_long_is_trimmed_and_not_cut_into_pieces(tmp_path):
    probs = write_case(tmp_path, [("prins/B-PER Henrik/I-PER", "prins/O Henrik/B-PER")])
    probs[:14] = [np.r_[own, np.eye(5)[[0] * 3000]] for own in probs[:14]]  # O is almost never mislabelled
    text = (tmp_path / "data.conll").read_text(encoding="utf-8")
    (tmp_path / "data.conll").write_text(
        text.replace("\n\n", "\n" + "og O\n" * 3000 + "\n"), encoding="utf-8"
    )
    probs[14][0] = 0.9, 0.05, 0, 0.05, 0
    np.savez(tmp_path / "probs.npz", **{str(i): own for i, own in enumerate(probs)})
    (issue,) = audit(tmp_path).findings.issues
    assert [(mention.start, mention.end, mention.label) for mention in issue.suggested] == [(1, 2, "PER")]


def test_the_workflows_steps_and_an_audits_own_probabilities_rank_as_the_audit_does(
    sample, encoder, tmp_path
):
    data, overrides = [sample / "ner_test.conll"], {"training.max_steps": 30}
    whole = api.audit(
        data, lang="da", out=tmp_path / "whole", encoder=encoder, folds=2, workers=1, overrides=overrides
    )
    write_folds(data, tmp_path / "folds", "da", 2)
    recipe = Recipe("da", encoder=encoder, overrides=overrides, audit=True)
    train_folds(data, tmp_path / "folds", tmp_path / "trained", recipe, Compute(workers=1))
    for probs in (tmp_path / "trained", tmp_path / "whole" / "pred_probs.npz"):
        again = api.audit(data, lang="da", out=tmp_path / "again", probs=probs)
        np.testing.assert_array_equal(again.sentence_scores, whole.sentence_scores)
        assert again.findings.issues == whole.findings.issues


def test_a_type_that_is_too_rare_to_learn_is_named_and_raises_no_issue(tmp_path):
    probs = write_case(tmp_path, [(RIGHT.replace("bor/O", "bor/B-LOC"), RIGHT), (f"{RIGHT} Tivoli/O",) * 2])
    text = (tmp_path / "data.conll").read_text("utf-8")
    (tmp_path / "data.conll").write_text(text.replace("Tivoli O", "Tivoli B-STED"), "utf-8")
    np.savez(tmp_path / "probs.npz", **{str(i): np.pad(own, ((0, 0), (0, 2))) for i, own in enumerate(probs)})
    findings = audit(tmp_path).findings
    assert (findings.rare, [issue.sentence for issue in findings.issues]) == ({"STED": 1}, [14])


@pytest.mark.parametrize("seed", range(4))
def test_accepting_all_issues_leaves_equal_sentences_agreeing(tmp_path, seed):
    draw = np.random.default_rng(seed)

    def tagged(number):
        name, place = draw.choice(["B-PER", "B-LOC", "O"], 2)
        return f"Kim/{name} Larsen/{draw.choice([name, name.replace('B-', 'I-')])} i/O by{number}/{place}"

    numbers = draw.integers(8, size=30)
    write_case(tmp_path, [(tagged(number), tagged(number)) for number in numbers])
    findings = audit(tmp_path, classes=TAGS).findings
    labels = [set(sentence.given) for sentence in findings.sentences]
    for issue in findings.issues:
        labels[issue.sentence] = labels[issue.sentence] - set(issue.given) | set(issue.suggested)
    assert all(labels[14 + i] == labels[14 + list(numbers).index(n)] for i, n in enumerate(numbers))


def test_merged_probabilities_join_the_parts_of_a_name_that_has_two_types(tmp_path):
    probs = write_case(tmp_path, [(RIGHT.replace("I-PER", "B-LOC"), RIGHT)])
    np.savez(tmp_path / "probs.npz", **{str(i): merge_tags(own) for i, own in enumerate(probs)})
    (issue,) = audit(tmp_path).findings.issues
    assert [(mention.start, mention.end, mention.label) for mention in issue.suggested] == [(0, 2, "PER")]


@pytest.mark.parametrize(("misread", "likely"), [(1, 1), (9, 0)])
def test_a_model_that_often_disagrees_calls_nothing_likely_by_itself(tmp_path, misread, likely):
    probs = write_case(tmp_path, [(f"by{i}/B-LOC", f"by{i}/B-PER") for i in range(misread)])
    np.savez(
        tmp_path / "probs.npz", **{str(i): own**3 / (own**3).sum(1)[:, None] for i, own in enumerate(probs)}
    )
    found = audit(tmp_path)
    assert (found.likely, len(found.findings.issues)) == (likely, misread)
