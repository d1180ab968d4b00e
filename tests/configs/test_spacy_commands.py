"""Every shipped config works with spaCy's own commands, with no help from the finpuds command."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import debug_data
from spacy.cli.evaluate import evaluate
from spacy.cli.package import package
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.util import load_config

from finpuds import formats
from finpuds.tasks import TASKS
from finpuds.tasks.docs import pieces

CONFIGS = [path for task in TASKS for path in sorted(Path(__file__).parents[2].glob(f"configs/{task}/*.cfg"))]
TEXT = "Lone Holm er glad for Odense"


@pytest.fixture(scope="module")
def corpora(sample, tmp_path_factory):
    """`spacy debug data` asks for 100 training examples."""
    folder, nlp = tmp_path_factory.mktemp("corpora"), spacy.blank("da")
    sentences = [piece for doc in formats.read(sample / "ner.conll", nlp) for piece in pieces(doc, 1)]
    texts = list(formats.read(sample / "sentiment_train.csv", nlp))
    for task, docs in (("entities", sentences), ("categories", texts)):
        DocBin(docs=docs[:110]).to_disk(folder / f"{task}.train.spacy")
        DocBin(docs=docs[110:130]).to_disk(folder / f"{task}.dev.spacy")
    (folder / "words.vec").write_text("2 3\nglad 1 0 0\ndårlig 0 1 0\n", encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def tiny_encoder(encoder, tmp_path_factory):
    """Random weights do here, and keep the many copies of a pipeline small."""
    from transformers import AutoConfig, AutoModel

    folder = shutil.copytree(encoder, tmp_path_factory.mktemp("tiny") / "encoder")
    config = AutoConfig.from_pretrained(folder, hidden_size=24, intermediate_size=32, initializer_range=0.2)
    AutoModel.from_config(config).save_pretrained(folder)
    return folder


def outputs(nlp):
    doc = nlp(TEXT)
    return [list(doc.cats.values()), getattr(doc._, "tag_probs", None), [str(ent) for ent in doc.ents]]


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_config_can_be_debugged_trained_evaluated_sourced_and_packaged(
    config, corpora, tiny_encoder, tmp_path
):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    dev = corpora / f"{config.parent.name}.dev.spacy"
    paths = {"train": corpora / f"{config.parent.name}.train.spacy", "dev": dev}
    for name in load_config(config)["paths"]:
        if name.endswith(("encoder", "word_vectors")):
            paths[name] = encoder if name.endswith("encoder") else corpora / "words.vec"
    overrides = {f"paths.{name}": str(path) for name, path in paths.items()}
    overrides |= {"training.max_steps": 2, "training.eval_frequency": 2}

    debug_config(config, overrides=dict(overrides))
    debug_data(config, config_overrides=dict(overrides), silent=False)
    train(config, tmp_path / "out", overrides=dict(overrides))
    shutil.rmtree(encoder)

    saved = tmp_path / "out" / "model-best"
    nlp = spacy.load(saved)
    (name,) = nlp.pipe_names
    score = max(weights := nlp.config["training"]["score_weights"], key=lambda key: weights[key] or 0)
    assert evaluate(str(saved), dev)[score] == pytest.approx(nlp.meta["performance"][score])
    assert 0 < nlp.resume_training().learn_rate < 0.01

    sourced = spacy.blank("da")
    sourced.vocab.vectors = nlp.vocab.vectors
    sourced.add_pipe(name, source=spacy.load(saved))
    sourced.to_disk(tmp_path / "sourced")
    np.testing.assert_equal(outputs(spacy.load(tmp_path / "sourced")), outputs(nlp))

    package(saved, tmp_path, name="mine", version="1.0.0", create_sdist=False)
    packaged = tmp_path / "da_mine-1.0.0" / "da_mine" / "da_mine-1.0.0"
    np.testing.assert_equal(outputs(spacy.load(packaged)), outputs(nlp))
