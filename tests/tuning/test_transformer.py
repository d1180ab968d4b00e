"""The parts that the `transformer` configs add to spacy-transformers."""

import json
import random
import shutil

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.initialize import init_nlp
from thinc.api import Adam

from finpuds.tasks import Entities
from finpuds.training import loop
from finpuds.training.config import Recipe, blocks, load_config
from finpuds.tuning.batches import batch_by_length
from finpuds.tuning.optimizer import fused_adam
from finpuds.tuning.precision import product_type
from finpuds.tuning.transformer import short_spans


@pytest.fixture(scope="module")
def tagger(sample, encoder, tmp_path_factory):
    """Its tokenizer states no limit on the length of a text."""
    folder = shutil.copytree(encoder, tmp_path_factory.mktemp("unlimited") / "encoder")
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    del settings["model_max_length"]
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    config = load_config(Recipe("da", "transformer", str(folder)), Entities(()))
    config["paths"].update(train=str(sample / "ner_test.conll"), dev=str(sample / "ner_test.conll"))
    return init_nlp(config)


@pytest.mark.parametrize(
    "words", [["http://a.dk/x-1/y_2?z=3"] * 80, ["a/" * 600, "Lone"]], ids=["links", "one"]
)
def test_every_word_is_read_however_many_subwords_a_text_has(tagger, words):
    (vectors,) = tagger.get_pipe("ner").model.get_ref("tok2vec").predict([Doc(tagger.vocab, words)])
    assert len(vectors) == len(words)
    assert np.abs(vectors).max(axis=1).min() > 0


def test_the_layers_are_trained_and_the_embedding_table_is_not(tagger):
    model = tagger.get_pipe("ner").model
    module = next(layer for layer in model.walk() if layer.name == "transformer").transformer
    watched = module.get_input_embeddings().weight, module.encoder.layer[0].output.dense.weight
    before = [weights.clone() for weights in watched]
    gold = Doc(tagger.vocab, ["i", "Odense"], ents=["O", "B-LOC"])
    tagger.update([Example(Doc(tagger.vocab, ["i", "Odense"]), gold)], sgd=fused_adam(1e-4))
    assert list(map(torch.equal, watched, before)) == [True, False]
    assert model.get_ref("output_layer").get_param("W").std() == pytest.approx(0.02, rel=0.2)


@pytest.mark.parametrize(("device", "expected"), [("cuda", True), ("mps", False), ("cpu", False)])
def test_mixed_precision_is_only_turned_on_for_cuda(monkeypatch, sample, encoder, device, expected):
    class Reached(Exception):
        pass

    def stop(config, use_gpu):
        raise Reached([block["mixed_precision"] for block in blocks(config) if "mixed_precision" in block])

    monkeypatch.setattr(loop, "get_torch_default_device", lambda: torch.device(device))
    monkeypatch.setattr(loop, "init_nlp", stop)
    with pytest.raises(Reached) as reached:
        loop.fit(load_config(Recipe("da", "transformer", encoder), Entities(())), sample / "ner.conll", None)
    assert reached.value.args == ([expected],)


@pytest.mark.parametrize(("has", "expected"), [("avx2", torch.float32), ("avx512_bf16", torch.bfloat16)])
def test_bfloat16_is_only_used_where_it_is_native(monkeypatch, has, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {has: True})
    assert product_type(torch.device("cpu")) == expected
    assert product_type(torch.device("mps")) == torch.float32


def test_fused_adam_takes_the_steps_of_thincs_adam():
    generator = np.random.default_rng(0)
    start, *gradients = generator.normal(size=(6, 3, 5)).astype("float32")
    results = []
    for optimizer in (fused_adam(0.01, L2=0.1), Adam(0.01, L2=0.1, use_averages=False)):
        weights = start.copy()
        for gradient in gradients:
            weights, left = optimizer((0, "W"), weights, gradient.copy())
            assert not left.any()
        results.append(weights)
    np.testing.assert_allclose(*results, atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_short_spans_cover_every_word_and_keep_to_their_size(seed):
    choose = random.Random(seed).choices
    doc = Doc(spacy.blank("da").vocab, ["æ" * size for size in choose([1, 3, 9, 40], k=20 * seed)])
    (spans,) = short_spans(50)([doc])
    assert {token.i for span in spans for token in span} == set(range(len(doc)))
    assert all(len(span) == 1 or len(span.text.encode()) <= 50 for span in spans)


def test_batches_by_length_hold_each_example_once():
    nlp = spacy.blank("da")
    examples = [
        Example(nlp("a " * size), nlp("a " * size)) for size in random.Random(0).sample(range(50), 50)
    ]
    batches = [[len(example) for example in batch] for batch in batch_by_length(4, buffer=3)(examples)]
    assert sorted(size for batch in batches for size in batch) == list(range(50))
    assert max(map(len, batches)) == 4
