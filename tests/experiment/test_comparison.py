import json
from dataclasses import replace

import pandas as pd
import pytest
import spacy
from spacy.cli.init_config import init_config

from finpuds import api, formats
from finpuds.errors import FinpudsError
from finpuds.experiment import trials, wording
from finpuds.runs.jobs import Compute


@pytest.fixture
def compare(tmp_path, table, reviews, bag_of_words):
    def compare(train=None, test=None, **options):
        defaults = {"lang": "da", "config": bag_of_words, "seeds": 2, "stress": ["none"], "workers": 1}
        train, test = table("train", train or reviews(0, 60)), table("test", test or reviews(100, 160))
        return api.compare(train, test=test, out=tmp_path / "out", **defaults | options)

    return compare


@pytest.fixture
def trained(monkeypatch):
    """The number of updates of each model that is trained."""
    updates, fit = [], trials.fit

    def counting(config, *arguments, **options):
        updates.append(0)
        return fit(config, *arguments, **options)

    def update(self, *arguments, **options):
        updates[-1] += 1
        return real(self, *arguments, **options)

    real = spacy.Language.update
    monkeypatch.setattr(trials, "fit", counting)
    monkeypatch.setattr(spacy.Language, "update", update)
    return updates


def test_each_kind_of_variant_gets_its_verdict_for_the_same_number_of_updates(
    compare, table, reviews, trained, tmp_path
):
    unseen = ("skøn", "rædsom")
    result = compare(
        train=reviews(0, 48),
        test=reviews(100, 160) + reviews(200, 260, words=unseen),
        dev=table("dev", reviews(500, 512)),
        extra=[table("more", reviews(300, 400, words=unseen))],
        corrected=[table("same", reviews(0, 48)), table("spoilt", reviews(0, 48, labels=("skidt", "god")))],
        seeds=3,
        save=True,
    )
    found = {name: own.tests["clean"].difference for name, own in result.variants.items()}
    assert {name: own and own.verdict for name, own in found.items()} == {
        "baseline": None,
        "+ more": "helps",
        "same": "can't tell",
        "spoilt": "hurts",
    }
    assert found["same"].mean == 0
    assert result.conclusion.startswith("Adding more.csv helps (macro-F1 rises from ")
    assert result.conclusion.endswith("; we can't tell whether correcting the labels as in same.csv helps.")
    assert result.steps == 9  # three epochs of the baseline's 48 texts
    assert len(set(trained)) == 1
    stored = json.loads((tmp_path / "out/comparison.json").read_text("utf-8"))
    assert stored["variants"]["+ more"]["tests"]["clean"]["difference"]["low"] == found["+ more"].low
    saved = api.evaluate(tmp_path / "out", tmp_path / "test.csv")["macro_f1"]
    assert saved == pytest.approx(result.variants[result.best_on_dev].tests["clean"].by_seed[0])


def test_corrections_that_only_echo_the_training_files_errors_are_not_chosen(compare, table, reviews):
    """An audit's models learn an error that is made throughout, and suggest it wherever it is missing."""
    wrong = ("skidt", "god")
    given = reviews(0, 70, labels=wrong) + reviews(70, 100)
    echo, right = table("echo", reviews(0, 100, labels=wrong)), table("right", reviews(0, 100))
    reported = compare(train=given, corrected=[echo, right], seeds=1)
    assert [own.dev is None for own in reported.variants.values()] == [False, True, True]
    assert reported.tests["clean"].size == 60
    chosen = compare(train=given, corrected=[echo, right], seeds=1, save=True)
    assert (chosen.best_on_dev, chosen.dev_size, chosen.tests["clean"].size) == ("right", 20, 40)


def test_frames_and_docs_are_compared_as_their_files_are(compare, reviews, bag_of_words, table, tmp_path):
    more = reviews(100, 103) + reviews(300, 320)
    from_files = compare(extra=[table("more", more)], seeds=1)
    result = api.compare(
        pd.DataFrame(reviews(0, 60), columns=["text", "label"]),
        test=formats.read(tmp_path / "test.csv", spacy.blank("da")),
        extra=pd.DataFrame(more, columns=["text", "label"]),
        lang="da",
        out=tmp_path / "frames",
        config=bag_of_words,
        seeds=1,
        stress=["none"],
        workers=1,
    )
    assert result.to_frame().score.tolist() == from_files.to_frame().score.tolist()
    assert result.left_out == {"extra.jsonl": 3}
    assert "too few seeds" in result._repr_html_()


@pytest.mark.parametrize(("pipeline", "name"), [("ner", "ner.conll"), ("textcat", "sentiment_train.csv")])
def test_a_stock_config_is_compared_and_saved(sample, tmp_path, pipeline, name):
    init_config(lang="da", pipeline=[pipeline]).to_disk(config := tmp_path / "stock.cfg")
    test = sample / ("ner_test.conll" if pipeline == "ner" else "sentiment_test.csv")
    result = api.compare(
        sample / name,
        test=test,
        lang="da",
        out=tmp_path / "out",
        config=config,
        seeds=1,
        stress=["lowercase"],
        save=True,
        overrides={"training.max_steps": 30, "training.eval_frequency": 30},
        workers=1,
    )
    scores, best = api.evaluate(tmp_path / "out", test), result.variants[result.best_on_dev]
    assert len(result.variants) == 2
    assert 0 < best.tests["clean"].score == pytest.approx(scores[result.tests["clean"].measure])
    for label, own in best.tests["clean"].per_class.items():
        assert own == pytest.approx(scores["per_class"][label])


def test_a_cluster_trains_the_saved_model_too_so_that_only_its_workers_need_the_gpu(compare, monkeypatch):
    asked = []

    def cluster(job, items, description, compute, *options):
        asked.append((job.__name__, compute.scheduler, {item.compute.gpu_id for item in items}))
        return [job(replace(item, compute=Compute())) for item in items]

    monkeypatch.setattr(trials, "run_jobs", cluster)
    compare(policies=["light"], seeds=1, save=True, scheduler="the cluster", gpu_id=7)
    assert asked == [("run_trial", "the cluster", {7}), ("save_trial", "the cluster", {7})]


def test_a_tuned_encoder_is_compared_and_saved(compare, reviews, encoder, tmp_path):
    overrides = {"training.max_steps": 3, "training.eval_frequency": 3}
    options = {"config": "tuned", "encoder": encoder, "overrides": overrides, "policies": ["light"]}
    result = compare(train=reviews(0, 20), test=reviews(20, 30), seeds=1, save=True, **options)
    saved = api.evaluate(tmp_path / "out", tmp_path / "test.csv")["macro_f1"]
    assert saved == pytest.approx(result.variants[result.best_on_dev].tests["clean"].score)


def test_finished_trainings_are_reused_until_their_inputs_change(compare, reviews, trained, tmp_path):
    text = '[augmenter]\n@augmenters = "finpuds.word_delete.v1"\nlevel = {}\n'
    (policy := tmp_path / "mine.cfg").write_text(text.format(0.1))

    def trainings(**options):
        trained.clear()
        return compare(policies=[policy], seeds=1, **options), len(trained)

    first, count = trainings()
    assert count == 2
    assert trainings() == (first, 0)
    next((tmp_path / "out").rglob("*.trial.npz")).write_bytes(b"PK")
    assert trainings() == (first, 1)
    policy.write_text(text.format(0.2))
    assert trainings()[1] == 1
    assert trainings(train=reviews(0, 62))[1] == 2


def test_negations_are_added_to_the_better_on_dev_under_a_frozen_encoder(compare, reviews, encoder):
    result = compare(
        train=reviews(0, 30, labels=("positiv", "negativ")),
        test=reviews(30, 50, labels=("positiv", "negativ")),
        config="quick",
        policies=["sentiment"],
        proofread=True,
        negation=True,
        seeds=1,
        stress=["typos", "ocr", "negation"],
        encoder=encoder,
        overrides={"vars.negation": 0, "settings.min_steps": 10, "training.eval_frequency": 10},
    )
    *plain, last = result.variants
    assert last == f"{max(plain, key=lambda name: result.variants[name].dev)} + negation"
    marks = {test: outcome.trained_on for test, outcome in result.variants["sentiment"].tests.items()}
    assert marks == {"clean": False, "typos": True, "ocr": False, "negation": False}
    assert result.variants[last].tests["negation"].trained_on
    assert plain == ["baseline", "sentiment", "proofreading"]
    assert (result.tests["negation"].measure, result.tests["negation"].size) == ("accuracy", 400)


def test_negation_is_skipped_for_other_labels_and_a_curve_ends_at_all_the_data(compare, caplog):
    result = compare(negation=True, policies=["light"], stress=["negation"], seeds=1, curve=[0.5])
    assert "Negation is skipped" in caplog.text
    assert (list(result.variants), list(result.tests)) == (["baseline", "light"], ["clean"])
    assert [point.size for point in result.curve] == [24, 48]
    assert result.curve[-1].variants["light"] == result.variants["light"].tests["clean"]


def test_a_search_recommends_nothing_when_the_baseline_cannot_be_beaten(compare, tmp_path):
    result = compare(search=0.001, seeds=1)
    assert result.variants["baseline"].dev == 1
    assert (result.search.trials, result.search.recommended) == (1, False)
    assert "none is recommended" in wording.method(result)[-1]
    assert not (tmp_path / "out/policy.cfg").exists()


def test_a_search_chooses_on_dev_and_writes_a_policy_that_loads(compare, table, reviews, tmp_path):
    result = compare(
        train=reviews(0, 120, words=("HERLIG", "ELENDIG")),
        dev=table("dev", reviews(300, 360)),
        test=reviews(400, 460, labels=("skidt", "god")),  # what helps on dev is all wrong here
        search=0.001,
    )
    assert result.search.recommended
    assert result.variants["searched"].tests["clean"].difference.mean < 0
    assert api.preview(tmp_path / "train.csv", lang="da", policy=tmp_path / "out/policy.cfg")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": 0}, "--seeds is 0"),
        ({"curve": [50]}, "--curve is 50"),
        ({"search": 0}, "--search is 0"),
        ({"proofread": True}, "--proofread needs a config"),
        ({"label_map": "NAVN=PER"}, '--label-map has "NAVN"'),
        ({"stress": ["typo"]}, "give one of: typos"),
        ({"policies": ["nothing"]}, 'no policy "nothing"'),
        ({"policies": ["light"], "overrides": {"vars.x": 1}}, 'no policy has a "vars.x"'),
        ({"test": [("Fin vare", "ja"), ("Sær vare", "nej")]}, "none of the labels"),
    ],
)
def test_a_mistake_is_named_before_anything_is_trained(compare, trained, options, message):
    with pytest.raises(FinpudsError, match=message):
        compare(**options)
    assert not trained
