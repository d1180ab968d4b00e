"""A folder that is not a whole text encoder is refused with its cause. One that is merely unusual works."""

import json

import numpy as np
import pytest
import sentencepiece
import spacy
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoTokenizer

from finpuds.encoders.checkpoint import check_encoder
from finpuds.encoders.convert import convert
from finpuds.encoders.frozen import FrozenEncoder, Settings
from finpuds.errors import FinpudsError

WORDS = Settings(bands=((0, 1),), int8=True, pooling="mean", window=16)


def vectors(folder, text="hunden løber i parken"):
    return FrozenEncoder(str(folder), WORDS)([spacy.blank("da")(text)])[0]


def remove(folder, pattern):
    for path in list(folder.glob(pattern)):
        path.unlink()


def change_weights(folder, change):
    save_file(change(load_file(folder / "model.safetensors")), folder / "changed")
    (folder / "changed").replace(folder / "model.safetensors")


def change_json(path, **values):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | values))


def shard(folder):
    model = AutoModel.from_pretrained(folder)
    model.save_pretrained(folder / "shards", max_shard_size="1MB")
    remove(folder, "model.safetensors")
    for path in (folder / "shards").iterdir():
        path.replace(folder / path.name)


def another_kind_of_vocabulary(folder):
    remove(folder, "tokenizer*")
    (folder / "vocab.json").write_text("{}")


def slow_tokenizer(folder):
    change_json(folder / "tokenizer_config.json", tokenizer_class="ByT5Tokenizer")


def add_a_subword(folder):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["hundelufter"])
    tokenizer.save_pretrained(folder)


def cut_short(folder):
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:100_000])


DAMAGE = {
    "no tokenizer files": lambda folder: remove(folder, "tokenizer*"),
    "no vocabulary": another_kind_of_vocabulary,
    "slow tokenizer": slow_tokenizer,
    "a tokenizer that cannot be read": lambda folder: (folder / "tokenizer.json").write_text('{"version'),
    "it knows 30,523 subwords": add_a_subword,
    "no config.json": lambda folder: remove(folder, "config.json"),
    "a config.json that cannot be read": lambda folder: change_json(folder / "config.json", model_type="new"),
    'other names, such as "my_model': lambda folder: change_weights(
        folder, lambda tensors: {f"my_model.{name}": values for name, values in tensors.items()}
    ),
    "lacks 16 of its weights": lambda folder: change_json(folder / "config.json", num_hidden_layers=4),
    "another shape": lambda folder: change_json(folder / "config.json", intermediate_size=64),
    "not numbers": lambda folder: change_weights(
        folder, lambda tensors: tensors | {"embeddings.LayerNorm.bias": torch.full([64], torch.nan)}
    ),
    "weights that cannot be read": cut_short,
    "lacks the file model-00002": lambda folder: (shard(folder), remove(folder, "model-00002*")),
    "lacks the file model.safetensors.index": lambda folder: (shard(folder), remove(folder, "*index*")),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_folder_is_refused_with_the_cause(small_model, cause):
    DAMAGE[cause](folder := small_model("bert"))
    for use in (vectors, check_encoder):
        with pytest.raises(FinpudsError, match=cause):
            use(str(folder))


@pytest.mark.parametrize(
    ("kind", "settings", "cause"),
    [
        ("t5", {"d_ff": 64, "num_decoder_layers": 1}, "encoder-decoder"),
        ("vit", {"image_size": 32}, "no text encoder"),
        ("bert", {"vocab_size": 500}, "another model's tokenizer"),
    ],
)
def test_a_model_of_the_wrong_kind_is_refused(small_model, kind, settings, cause):
    with pytest.raises(FinpudsError, match=cause):
        vectors(small_model(kind, **settings))


def test_sharded_weights_give_the_same_vectors(small_model):
    whole = vectors(folder := small_model("bert"))
    shard(folder)
    np.testing.assert_array_equal(vectors(folder), whole)


def test_pickled_weights_are_refused_until_the_user_converts_them(small_model, tmp_path):
    original = vectors(folder := small_model("bert"))
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    remove(folder, "model.safetensors")
    with pytest.raises(FinpudsError, match="unpickles nothing"):
        vectors(folder)
    convert(str(folder), tmp_path / "new")
    np.testing.assert_array_equal(vectors(tmp_path / "new"), original)


@pytest.mark.parametrize(("kind", "name"), [("deberta-v2", "spm"), ("xlm-roberta", "sentencepiece.bpe")])
def test_a_sentencepiece_model_is_tokenizer_enough(small_model, sample, kind, name):
    remove(folder := small_model(kind), "tokenizer*")
    lines = (sample / "sentiment_train.csv").read_text("utf-8").splitlines()
    with (folder / f"{name}.model").open("wb") as file:
        options = {"vocab_size": 400, "minloglevel": 2, "num_threads": 1}
        sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(lines), model_writer=file, **options)
    network = FrozenEncoder(str(folder), WORDS).network
    assert (
        "".join(network.tokenizer.encode("maden var god", add_special_tokens=False).tokens)
        == "▁maden▁var▁god"
    )
    assert np.abs(vectors(folder)).max(axis=1).min() > 0.5


def test_a_model_with_few_positions_and_no_marks_reads_long_and_empty_texts(small_model):
    folder = small_model("gpt2", n_positions=40)
    change_json(folder / "tokenizer.json", post_processor=None)
    change_json(folder / "tokenizer_config.json", tokenizer_class="PreTrainedTokenizerFast")
    assert vectors(folder, "http://example.com/a?b=c " * 30).shape == (30, 64)
    assert vectors(folder, "\u200b").tolist() == [[0] * 64]
