import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab
from transformers import BertTokenizer

from finpuds.encoders import frozen as frozen_module
from finpuds.encoders.cache import FeatureCache, pack, trimmed_afterwards, unpack
from finpuds.encoders.capitals import capitals_by_degree, lower_case_degree
from finpuds.encoders.frozen import FrozenEncoder, Settings
from finpuds.encoders.pooling import pooling_matrix
from finpuds.encoders.subword_states import SubwordEncoder
from finpuds.runs.jobs import Compute
from finpuds.tasks.docs import window_bounds

WORDS = Settings(bands=((0, 0.5), (0.5, 1)), int8=True, title_case=True, pooling="mean", window=16)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FINPUDS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def doc(words, starts=None):
    return Doc(Vocab(), words=words, sent_starts=starts)


def cosine(a, b):
    return (a * b).sum(axis=-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


@pytest.mark.parametrize(
    ("how", "first_word"), [("mean", [0, 0.5, 0.5]), ("weighted", [0, 0.25, 0.75]), ("first", [0, 1, 0])]
)
def test_subwords_pool_by_their_offsets(how, first_word):
    offsets = np.array(
        [(0, 0), (0, 1), (1, 4), (6, 7), (7, 10), (0, 0)]
    )  # a marker, then one across two words
    weights = pooling_matrix(["abcd", "\u200b", "e", "f"], offsets, how).toarray()
    assert weights.tolist() == [[*first_word, 0, 0, 0], [0] * 6, [0, 0, 0, 0, 1, 0], [0, 0, 0, 0, 1, 0]]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 12), min_size=1, max_size=10), st.integers(1, 20))
def test_windows_hold_whole_sentences_and_every_word(lengths, size):
    starts = [i == 0 for length in lengths for i in range(length)]
    bounds = window_bounds(doc(["a"] * len(starts), starts), size)
    assert [i for start, end in bounds for i in range(start, end)] == list(range(len(starts)))
    assert all(
        starts[start] and (end - start <= size or sum(starts[start:end]) == 1) for start, end in bounds
    )


def test_odd_words_keep_their_rows(encoder):
    words = ["#", "##", "[UNK]", "[SEP]", "\u200b", "x" * 10_000, "-." * 600, "👩‍👩‍👧", "København"]
    vectors = FrozenEncoder(encoder, WORDS)([doc(words)])[0]
    assert vectors.shape == (len(words), 768)
    assert (np.abs(vectors).max(axis=1) > 0.5).tolist() == [word != "\u200b" for word in words]


def test_a_long_sentence_is_windowed_and_not_cut_off(encoder):
    names = ["paris", "dog", "running", "seven", "the"]
    chosen = np.random.default_rng(0).integers(len(names), size=1500)
    frozen = FrozenEncoder(encoder, WORDS)
    vectors, references = frozen([doc([names[i] for i in chosen]), doc(names)])
    assert (cosine(vectors[:, None], references).argmax(axis=1) == chosen).all()


def test_eight_bits_give_nearly_the_same_vectors(encoder):
    text = doc(["The", "minister", "flew", "from", "Copenhagen", "to", "Paris", "on", "Monday", "."])
    exact, quick = (FrozenEncoder(encoder, replace(WORDS, int8=int8))([text])[0] for int8 in (False, True))
    assert 0.99 < cosine(exact, quick).min() < 1


def test_cached_vectors_equal_fresh_ones_and_damage_is_repaired(encoder, cache):
    docs = [doc([f"word{i}", "and", "more"]) for i in range(70)]
    fresh = FrozenEncoder(encoder, WORDS)(docs)
    assert not (cache / "features").exists()
    cached = FrozenEncoder(encoder, WORDS)
    cached.fill_cache(docs, Compute(workers=2))
    entries = {path: path.read_bytes() for path in cache.rglob("*.entry")}
    for number, (path, entry) in enumerate(entries.items()):
        path.write_bytes([b"", entry[:100], entry[:-9] + bytes(9), entry][number % 4])
    cached.fill_cache(docs, Compute(workers=1))
    assert {path: path.read_bytes() for path in cache.rglob("*.entry")} == entries
    np.testing.assert_array_equal(cached(docs), fresh)


def test_the_key_follows_settings_and_the_models_content(encoder, tmp_path):
    copy = shutil.copytree(encoder, tmp_path / "copy")
    identity = FrozenEncoder(encoder, WORDS).identity
    assert FrozenEncoder(str(copy), WORDS).identity == identity
    assert FrozenEncoder(encoder, replace(WORDS, pooling="first")).identity != identity
    (copy / "config.json").write_text((copy / "config.json").read_text() + " ")
    assert FrozenEncoder(str(copy), WORDS).identity != identity


def test_the_cache_stays_within_its_bound_under_several_writers(cache, monkeypatch):
    monkeypatch.setenv("FINPUDS_CACHE_GB", "0.0002")

    def write(_):
        own = FeatureCache()
        for number in range(300):
            own.offer(f"{number:04}", entry := bytes([number % 256]) * 2000)
            assert own.get(f"{number:04}") in (entry, None)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, range(2)))
    assert 100_000 < sum(path.stat().st_size for path in cache.rglob("*.entry")) <= 200_000


def test_data_larger_than_the_bound_is_kept_until_the_work_is_done(encoder, cache, monkeypatch):
    monkeypatch.setenv("FINPUDS_CACHE_GB", "0.0001")
    with trimmed_afterwards():
        FrozenEncoder(encoder, WORDS).fill_cache([doc([f"word{i}"]) for i in range(70)], Compute(workers=2))
        assert len(list(cache.rglob("*.entry"))) == 71
    assert 0 < sum(path.stat().st_size for path in cache.rglob("*.entry")) <= 100_000


def test_threads_give_each_text_its_own_vectors(encoder):
    docs = [doc([f"word{i}" for i in range(length)], [True] * length) for length in (3, 0, 400, 1, 17)]
    frozen, threads = FrozenEncoder(encoder, WORDS), torch.get_num_threads()
    torch.set_num_threads(2)
    together = frozen(docs)
    assert torch.get_num_threads() == 2
    torch.set_num_threads(threads)
    for one, vectors in zip(docs, together, strict=True):
        np.testing.assert_array_equal(vectors, frozen([one])[0])


def test_a_huge_column_does_not_cost_the_others_their_precision():
    vectors = np.random.default_rng(0).normal(size=(50, 8)).astype("float32") * np.float32([100, *[1] * 7])
    assert np.abs(unpack(pack(vectors)) - vectors)[:, 1:].max() < 0.02


def test_the_key_follows_the_processors_instruction_sets(encoder, monkeypatch):
    identity = FrozenEncoder(encoder, WORDS).identity
    monkeypatch.setattr(frozen_module, "instruction_sets", lambda: ["riscv64"])
    assert FrozenEncoder(encoder, WORDS).identity != identity


def test_a_cache_that_cannot_be_written_does_not_stop_a_text_from_being_read(encoder, cache):
    frozen = FrozenEncoder(encoder, WORDS)
    expected = frozen([doc(["hej"])])
    cache.mkdir(exist_ok=True)
    (cache / "features").touch()
    frozen.use_cache()
    np.testing.assert_array_equal(frozen([doc(["hej"])]), expected)


def test_subword_states_pool_to_the_words_vectors(encoder):
    docs = [doc(["København", "er", "smuk"] * 100, [True] + [False] * 289 + [True] * 10), doc([])]
    long, empty = SubwordEncoder(encoder, WORDS).subwords(docs)
    assert len(long.states) > 2
    assert max(map(len, long.states)) <= 258
    assert (
        cosine(long.pooling @ np.concatenate(long.states), FrozenEncoder(encoder, WORDS)(docs)[0]).min()
        > 0.999
    )
    assert (empty.states, empty.pooling.shape) == ([], (0, 0))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("vi så anna og bo i vejle", "Vi så Anna og Bo i Vejle"),
        ("Vi så anna og bo i vejle", "Vi så Anna og bo i Vejle"),
        (
            "Vi så Anna og bo i vejle og spiste en god frokost",
            "Vi så Anna og bo i Vejle og spiste en god frokost",
        ),
        ("Vi så Anna og Bo i vejle", "Vi så Anna og Bo i vejle"),
    ],
)
def test_capitals_are_guessed_the_more_readily_the_fewer_a_text_has(typed, shown):
    rarity = {"vejle": 9, "anna": 3, "bo": 1.2}
    words = typed.split()
    guessed = capitals_by_degree(words, lower_case_degree(words), lambda word: rarity.get(word, 0))
    assert " ".join(guessed) == shown


@pytest.mark.parametrize("capitals", ["as typed", "by degree"])
def test_a_name_that_the_encoder_knows_with_a_capital_is_read_with_it(small_model, capitals):
    folder = small_model("bert")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "i", "vi", "bor", "Vi", "Danmark", "dan", "##mark"]
    words += ["I", "B", "##or"]
    vocabulary = {word: number for number, word in enumerate(words)}
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    texts = ["Vi bor i Danmark", "Vi bor i danmark", "vi bor i danmark"]
    cased, *others = FrozenEncoder(str(folder), WORDS, capitals=capitals)(
        [doc(text.split()) for text in texts]
    )
    assert [np.array_equal(cased, vectors) for vectors in others] == [capitals == "by degree"] * 2
