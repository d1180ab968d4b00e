import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModel

from finpuds.encoders.backends import OnnxBackend, TorchBackend, in_batches, load_backend
from finpuds.encoders.hub import find_pretrained
from finpuds.encoders.onnx_graph import ARCHITECTURES
from finpuds.encoders.quantising import load_weights
from finpuds.encoders.weights import Weights

SETTINGS = {
    "electra": {"embedding_size": 32},
    "distilbert": {"hidden_dim": 128},
    "albert": {"embedding_size": 32},
    "deberta-v2": {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "position_buckets": 16},
    "modernbert": {"pad_token_id": 0, "cls_token_id": 101, "sep_token_id": 102, "bos_token_id": 101},
}


def texts(*lengths, seed=0):
    random = np.random.default_rng(seed)
    return [random.integers(1000, 30_000, length) for length in lengths]


def error(vectors, exact):
    return np.linalg.norm(vectors - exact) / np.linalg.norm(exact - exact.mean(axis=0))


@pytest.fixture(scope="module")
def weights(encoder):
    return load_weights(find_pretrained(encoder))


@pytest.fixture(scope="module")
def backend(weights):
    return OnnxBackend(weights, [[1], [1, 2]])


@pytest.mark.parametrize("kind", [*ARCHITECTURES, "albert", "deberta-v2", "modernbert"])
def test_stored_weights_give_what_transformers_gives(small_model, kind):
    folder, inputs = small_model(kind, **SETTINGS.get(kind, {})), texts(5, 200)
    stored = load_weights(find_pretrained(str(folder))).to_bytes()
    backend = load_backend(Weights.from_bytes(stored), [[1, 2], [3]], "cpu")
    model, exact = AutoModel.from_pretrained(folder), []
    for text in inputs:
        with torch.no_grad():
            states = model(input_ids=torch.tensor(text[None]), output_hidden_states=True).hidden_states
        exact.append(torch.cat([(states[1] + states[2]) / 2, states[3]], dim=2)[0])
    assert isinstance(backend, OnnxBackend) == (kind in ARCHITECTURES)
    assert error(backend(inputs), np.concatenate(exact)) < 0.05


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.integers(2, 258), min_size=2, max_size=6), st.integers(0, 100))
def test_a_texts_vectors_are_the_same_to_the_bit_in_any_batch(backend, lengths, seed):
    inputs = texts(*lengths, seed=seed)
    np.testing.assert_array_equal(in_batches(backend, inputs), np.concatenate([backend([x]) for x in inputs]))


def test_the_back_end_of_a_gpu_agrees_on_the_same_stored_weights(weights, backend):
    inputs = texts(7, 30)
    assert error(backend(inputs), TorchBackend(weights, [[1], [1, 2]], "cpu")(inputs)) < 0.05


def test_upper_layers_can_be_run_on_the_output_of_the_lower(weights):
    inputs = texts(7, 30)
    lower = OnnxBackend(weights.up_to(1), [[1]])(inputs)
    upper = OnnxBackend(weights, [[2]], first=1)(np.split(lower, [7]))
    np.testing.assert_array_equal(upper, OnnxBackend(weights, [[2]])(inputs))


def test_trained_weights_take_the_place_of_the_pretrained(weights):
    name = "encoder.layer.1.output.dense.weight"
    trained = weights.floats(name)[::-1]
    updated = weights.updated({name: trained})
    assert updated.tensors[name].dtype == "int8"
    assert error(updated.floats(name), trained) < 0.05


def test_no_sum_of_two_products_overflows_16_bits_on_a_cpu_without_vnni(weights):
    matrices = [
        weights.tensors[name.removesuffix(".shrink")] for name in weights.tensors if ".shrink" in name
    ]
    assert len(matrices) == 12
    assert 2 * 255 * max(np.abs(matrix.astype(int)).max() for matrix in matrices) < 2**15


def test_damaged_or_unwritable_cached_weights_cost_only_time(small_model, tmp_path, monkeypatch):
    pretrained = find_pretrained(str(small_model("bert")))
    monkeypatch.setenv("FINPUDS_CACHE", str(tmp_path))
    stored = load_weights(pretrained).to_bytes()
    (path,) = tmp_path.glob("encoders/*")
    path.write_bytes(stored[:1000])
    assert load_weights(pretrained).to_bytes() == stored == path.read_bytes()
    monkeypatch.setenv("FINPUDS_CACHE", str(path))  # a file, so nothing can be written under it
    assert load_weights(pretrained).to_bytes() == stored
