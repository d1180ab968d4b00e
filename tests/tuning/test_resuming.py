"""A training that is stopped goes on from its checkpoint, and ends exactly as an unbroken one does."""

from contextlib import contextmanager

import numpy as np
import pytest
from spacy.cli.init_config import init_config

from finpuds import api
from finpuds.errors import FinpudsError
from finpuds.runs.progress import display
from finpuds.tasks import Entities
from finpuds.training import loop
from finpuds.training.checkpoints import trained_weights
from finpuds.training.config import Recipe, load_config

STEPS = {"training.max_steps": 8, "training.eval_frequency": 4}


@pytest.fixture(autouse=True)
def a_checkpoint_after_each_update(monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop, "SAVING_SHARE", float("inf"))


@pytest.fixture(scope="module")
def files(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    sentences = (sample / "ner_test.conll").read_text(encoding="utf-8").split("\n\n")
    (folder / "few.conll").write_text("\n\n".join(sentences[:20]), encoding="utf-8")
    api.convert(folder / "few.conll", folder / "entities.spacy", lang="da")
    api.convert(sample / "sentiment_test.csv", folder / "categories.spacy", lang="da")
    return folder


@contextmanager
def ctrl_c_after(updates):
    @contextmanager
    def show(description, total):
        left = iter(range(updates))

        def advance(amount):
            if description == "Training" and next(left, None) is None:
                raise KeyboardInterrupt

        yield advance

    token = display.set(show)
    with pytest.raises(KeyboardInterrupt):
        yield
    display.reset(token)


def cnn(seed=0):
    return load_config(Recipe("da", "cnn", seed=seed, overrides=STEPS), Entities(()))


def stock():
    config = init_config(lang="da", pipeline=["textcat"], optimize="efficiency", silent=True)
    config["training"].update(max_steps=8, eval_frequency=4)
    config["training"]["optimizer"]["use_averages"] = True
    config["components"]["textcat"]["model"]["length"] = 1024
    return config


def assert_same(nlp, other):
    np.testing.assert_equal(trained_weights(nlp), trained_weights(other))


@pytest.mark.parametrize(
    ("name", "with_dev"),
    [("cnn", True), ("tuned", True), ("quick", False), ("transformer", False), ("stock", True)],
)
def test_a_resumed_run_ends_as_an_unbroken_one(files, encoder, tmp_path, caplog, name, with_dev):
    data = files / ("categories.spacy" if name == "stock" else "entities.spacy")
    if name in ("cnn", "stock"):
        config = cnn() if name == "cnn" else stock()
    else:
        config = load_config(
            Recipe(
                "da", name, encoder, overrides=STEPS | {"settings.batch": 4 if name == "transformer" else 50}
            ),
            Entities(()),
        )
    paths = (data, data if with_dev else None)
    unbroken = loop.fit(config, *paths)
    with ctrl_c_after(5):
        loop.fit(config, *paths, checkpoints=tmp_path)
    with caplog.at_level("INFO", "finpuds"):
        resumed = loop.fit(config, *paths, checkpoints=tmp_path)
    assert "after 5 updates" in caplog.text
    assert_same(resumed, unbroken)
    assert not list(tmp_path.iterdir())


def test_a_checkpoint_is_not_used_for_other_settings_or_if_it_is_damaged(files, tmp_path, caplog):
    data = files / "entities.spacy"
    with ctrl_c_after(3):
        loop.fit(cnn(), data, None, checkpoints=tmp_path)
    (checkpoint,) = tmp_path.iterdir()
    with caplog.at_level("INFO", "finpuds"):
        loop.fit(cnn(seed=1), data, None, checkpoints=tmp_path)
        checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
        assert_same(loop.fit(cnn(), data, None, checkpoints=tmp_path), loop.fit(cnn(), data, None))
    assert "Resuming" not in caplog.text


def test_the_weights_that_were_best_on_dev_are_kept(files, monkeypatch):
    scores = iter([0.1, 0.9, 0.5])

    def scripted(*arguments):
        return lambda: (score := next(scores), {"ents_f": score})

    data, shorter = files / "entities.spacy", cnn()
    config = cnn()
    config["training"]["optimizer"]["learn_rate"] = shorter["training"]["optimizer"]["learn_rate"] = 0.01
    shorter["training"]["max_steps"] = 4
    expected = loop.fit(shorter, data, None)
    monkeypatch.setattr(loop, "create_evaluation_callback", scripted)
    best = loop.fit(config, data, data)
    assert_same(best, expected)
    assert best.meta["performance"]["ents_f"] == 0.9


def test_missing_word_vectors_are_named_before_any_training(files, tmp_path):
    config = stock()
    config["paths"]["vectors"] = "da_absent_lg"
    with pytest.raises(FinpudsError, match="spacy download da_absent_lg"):
        loop.fit(config, files / "categories.spacy", None, checkpoints=tmp_path)
