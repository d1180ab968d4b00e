from pathlib import Path

import pytest

from finpuds.tasks import Categories
from finpuds.training.config import Recipe, load_config
from finpuds.training.fingerprints import config_fingerprint


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def changes_the_fingerprint(file, **recipe):
    config, found = load_config(Recipe("da", "student", **recipe), Categories()), set()
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    for content in ("god\tfin\n", "god\tflot\n"):
        Path(file).write_text(content)
        found.add(config_fingerprint(config))
    return len(found) == 2


def test_a_change_deep_in_a_named_folder_is_seen():
    assert changes_the_fingerprint("mine/vocab/vectors", overrides={"paths.vectors": "mine"})


def test_a_change_in_a_file_that_a_policy_names_is_seen():
    Path("own.cfg").write_text('[augmenter]\n@augmenters = "finpuds.word_replace.v1"\ntable = "words.tsv"\n')
    assert changes_the_fingerprint("words.tsv", policy="own.cfg")


@pytest.mark.parametrize("word", ["da", "textcat", "sentences", "light"])
def test_a_folder_that_only_shares_its_name_with_a_setting_is_not_read(word):
    assert not changes_the_fingerprint(f"{word}/notes.txt", policy="light")
