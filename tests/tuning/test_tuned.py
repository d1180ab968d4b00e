"""The `tuned` configs: adapters on an encoder's top layers."""

import json
import pickle
import shutil

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example
from transformers import AutoConfig, AutoModel, AutoTokenizer

from finpuds import api
from finpuds.encoders.hub import find_pretrained
from finpuds.encoders.onnx_graph import ARCHITECTURES
from finpuds.encoders.quantising import load_weights
from finpuds.encoders.weights import Weights
from finpuds.errors import FinpudsError
from finpuds.tuning import tuned
from finpuds.tuning.top_layers import TopLayers

TEXTS = ["Lone Holm bor i Odense", "", "Ja", "Nordbank " + "og http://a.dk/x-1 " * 100]


def steps(number):
    return {"training.max_steps": number}


def tiny(kind, encoder, folder):
    """A model of this architecture with three layers of random weights."""
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 3, "initializer_range": 0.2}
    config = AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), intermediate_size=64, hidden_dim=64, **sizes
    )
    model = AutoModel.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model


@pytest.fixture(scope="module")
def saved(sample, encoder, tmp_path_factory):
    out, data = tmp_path_factory.mktemp("tuned"), sample / "ner_test.conll"
    options = {"config": "tuned", "encoder": encoder, "overrides": steps(100) | {"settings.batch": 150}}
    api.train(data, dev=shutil.copy(data, out / "dev.conll"), lang="da", out=out, **options)
    return out / "model-best"


@pytest.fixture
def tok2vec(saved):
    return spacy.load(saved).get_pipe("ner").model.get_ref("tok2vec")


@pytest.fixture
def in_32_bits(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)


def docs():
    return list(spacy.blank("da").pipe(TEXTS))


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_untrained_top_layers_give_what_transformers_does(encoder, tmp_path, in_32_bits, kind):
    model = tiny(kind, encoder, tmp_path)
    layers = TopLayers(load_weights(find_pretrained(str(tmp_path)), False), 1, 3, 4, torch.device("cpu"))
    texts = [
        model(torch.arange(5, 5 + size)[None], output_hidden_states=True).hidden_states for size in (20, 2)
    ]
    given, expected = (torch.cat([states[layer][0] for states in texts]) for layer in (1, 3))
    torch.testing.assert_close(
        layers(given, [20, 2], torch.from_numpy(layers.new_adapters())), expected, atol=1e-3, rtol=0
    )


def test_the_training_data_is_learnt(saved, sample):
    assert api.evaluate(saved, sample / "ner_test.conll")["entity_f1"] > 0.8


def test_prediction_gives_the_vectors_that_were_trained_on(tok2vec):
    for layer in tok2vec.layers[1:]:
        layer.attrs["dropout_rate"] = 0
    trained, predicted = (np.concatenate(tok2vec(docs(), is_train)[0]) for is_train in (True, False))
    tok2vec.get_param("adapters").fill(0)
    untrained = np.concatenate(tok2vec.predict(docs()))
    assert np.abs(predicted - trained).mean() < 0.2 * np.abs(untrained - trained).mean()


def test_a_texts_vectors_do_not_depend_on_its_batch(tok2vec):
    for doc, vectors in zip(docs(), tok2vec.predict(docs()), strict=True):
        assert len(vectors) == len(doc)
        np.testing.assert_array_equal(tok2vec.predict([doc])[0], vectors)


def test_a_large_batch_gets_the_same_gradient_in_several_passes(in_32_bits, tok2vec, monkeypatch):
    gradients = []
    for subwords in (10_000, 4):
        monkeypatch.setattr(tuned, "TRAINING_SUBWORDS", subwords)
        np.random.seed(0)
        vectors, backprop = tok2vec(docs(), True)
        backprop([np.cos(own) for own in vectors])
        gradients.append(tok2vec.get_grad("adapters").copy())
        tok2vec.get_grad("adapters").fill(0)
    assert gradients[0].any()
    np.testing.assert_allclose(*gradients, atol=1e-3 * np.abs(gradients[0]).max())


def test_a_loaded_pipeline_can_be_pickled_and_trained_further(saved):
    nlp = spacy.load(saved)
    before = nlp("Ærø")._.tag_probs
    nlp = pickle.loads(pickle.dumps(nlp))
    np.testing.assert_array_equal(nlp("Ærø")._.tag_probs, before)
    optimizer = nlp.resume_training()
    for _ in range(10):
        nlp.update([Example(nlp.make_doc("Ærø"), Doc(nlp.vocab, ["Ærø"], ents=["B-PER"]))], sgd=optimizer)
    assert [ent.label_ for ent in nlp("Ærø").ents] == ["PER"]


def test_layers_above_the_top_are_never_saved(sample, encoder, tmp_path):
    tiny("bert", encoder, tmp_path / "encoder")
    options = {
        "config": "tuned",
        "encoder": str(tmp_path / "encoder"),
        "overrides": steps(1) | {"settings.top": 0.6},
    }
    api.train(sample / "ner_test.conll", lang="da", out=tmp_path / "out", **options)
    model = spacy.load(tmp_path / "out/model-best").get_pipe("ner").model
    stored = model.get_ref("tok2vec").layers[0].attrs["encoder"].to_bytes()  # as when it is saved again
    assert {name.split(".")[2] for name in Weights.from_bytes(stored).tensors if ".layer." in name} == {
        "0",
        "1",
    }


def test_several_labels_per_text_are_learnt(encoder, tmp_path):
    topics = {"food": "pizza", "sport": "football", "music": "guitar"}
    chosen = [[name for bit, name in enumerate(topics) if number >> bit & 1] for number in range(80)]
    rows = [{"text": f"{i} " + " ".join(map(topics.get, own)), "labels": own} for i, own in enumerate(chosen)]
    (data := tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert api.train(data, lang="en", out=tmp_path / "out", config="tuned", encoder=encoder)["macro_f1"] > 0.9


@pytest.mark.parametrize(
    ("kind", "config", "overrides", "message"),
    [
        ("deberta-v2", "tuned", {}, "use --config transformer"),
        ("bert", "tuned", {"settings.frozen": 1.0}, "no layer .* is left to train"),
        ("no tokenizer", "tuned", {}, "no vocabulary|tokenizer"),
        ("no tokenizer", "transformer", {}, "no vocabulary|tokenizer"),
    ],
)
def test_an_encoder_that_cannot_be_tuned_is_refused(
    sample, encoder, tmp_path, kind, config, overrides, message
):
    tiny(kind.replace("no tokenizer", "bert"), encoder, folder := tmp_path / "encoder")
    if kind == "no tokenizer":
        for path in folder.glob("tokenizer*"):
            path.unlink()
    options = {"config": config, "encoder": str(folder), "overrides": overrides}
    with pytest.raises(FinpudsError, match=message):
        api.train(sample / "ner_test.conll", lang="da", out=tmp_path / "out", **options)


def test_folds_and_seeds_encode_nothing_again(sample, encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("FINPUDS_CACHE", str(tmp_path / "cache"))
    data, entries = sample / "ner_test.conll", []
    options = {"lang": "da", "config": "tuned", "encoder": encoder, "overrides": steps(2), "workers": 1}
    for seed in (0, 1):
        api.audit(data, out=tmp_path / str(seed), folds=2, seed=seed, **options)
        entries.append({path.name: path.stat().st_ino for path in tmp_path.glob("cache/**/*.entry")})
    assert entries[0] and entries[0] == entries[1]
