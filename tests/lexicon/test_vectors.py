import gzip
import pickle

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.vectors import Vectors

from finpuds.errors import FinpudsError
from finpuds.lexicon import default_pipeline, load_pipeline, load_vectors, set_vectors
from finpuds.lexicon.neighbours import Thresholds, WordVectors

WORDS = ["bil", "køretøj", "æble", "tom"]
TABLE = np.array([[2, 0, 0], [3, 1, 0], [0, 0, 1], [0, 0, 0]], np.float32)


def save_word2vec(path):
    if ".bin" in path.suffixes:
        rows = [word.encode() + b" " + vector.tobytes() for word, vector in zip(WORDS, TABLE, strict=True)]
    else:
        rows = [" ".join([word, *map(str, row)]).encode() for word, row in zip(WORDS, TABLE, strict=True)]
    data = b"\n".join([b"4 3", *rows])
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)


def save_pipeline(folder):
    nlp = spacy.blank("da")
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=TABLE.copy(), keys=WORDS)
    for word in WORDS:
        nlp.vocab.strings.add(word)
    nlp.vocab.vectors.add(nlp.vocab.strings.add("uvigtig"), row=0)
    nlp.to_disk(folder)
    return folder


@pytest.fixture(params=["v.vec", "v.txt.gz", "v.bin", "v.bin.gz", "pipeline", "wiki.da.wv"])
def source(request, tmp_path):
    name = request.param
    if name == "pipeline":
        return save_pipeline(tmp_path / name)
    path = tmp_path / "danlp" / f"{name}.bin" if name.endswith(".wv") else tmp_path / name
    path.parent.mkdir(exist_ok=True)
    save_word2vec(path)
    return name if name.endswith(".wv") else path


def test_every_source_gives_neighbours_but_none_for_a_zero_vector(source):
    found = load_vectors(source).neighbours(["bil", "tom", "ukendt", "æble"], 5, 0.8)
    assert found == {"bil": ("køretøj",), "tom": (), "ukendt": (), "æble": ()}
    assert "tom" not in load_vectors(source).neighbours(["bil"], 5, -1)["bil"]


def test_every_source_can_be_put_in_a_vocab_and_saved(source, tmp_path):
    nlp = spacy.blank("da")
    nlp("køretøj")
    load_vectors(source)
    set_vectors(nlp.vocab, source)
    assert nlp.vocab["køretøj"].rank == 1
    nlp.to_disk(tmp_path / "saved")
    assert spacy.load(tmp_path / "saved")("køretøj")[0].vector.tolist() == [3, 1, 0]


def test_a_word_that_borrows_a_row_is_no_neighbour_and_has_none(tmp_path):
    found = load_vectors(save_pipeline(tmp_path / "p")).neighbours(["bil", "uvigtig"], 5, 0.5)
    assert found == {"bil": ("køretøj",), "uvigtig": ()}


def test_the_threshold_follows_the_resource(tmp_path):
    (tmp_path / "danlp").mkdir()
    save_word2vec(tmp_path / "danlp" / "conll17.da.wv.bin")
    assert load_vectors("conll17.da.wv").thresholds == (0.8, 0.8)


def test_floret_vectors_give_neighbours_among_the_pipelines_words(tmp_path):
    nlp = spacy.blank("da")
    data = np.random.default_rng(0).standard_normal((500, 50), np.float32)
    nlp.vocab.vectors = Vectors(
        strings=nlp.vocab.strings, data=data, mode="floret", minn=3, maxn=4, hash_count=1
    )
    nlp("køretøjerne køretøjet")
    nlp.to_disk(tmp_path / "p")
    assert load_vectors(tmp_path / "p").neighbours(["køretøjet"], 1, 0) == {"køretøjet": ("køretøjerne",)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({}), "pickle"),
        (b"", "word2vec"),
        (b"bil 1 2\n", "word2vec"),
        (b"3 2\nbil 1 2\n", "word2vec"),
    ],
)
def test_a_file_that_is_not_vectors_is_refused(tmp_path, content, message):
    (path := tmp_path / "v.model").write_bytes(content)
    with pytest.raises(FinpudsError, match=f"v.model: .*{message}"):
        load_vectors(path)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.vec", "no such file"),
        ("wikki.da.wv", "it has cc.da.swv"),
        ("da_core_news_xl", "python -m spacy download da_core_news_xl"),
    ],
)
def test_a_missing_source_says_what_to_do(name, message):
    with pytest.raises(FinpudsError, match=message):
        load_vectors(name)


def test_vectors_on_a_gpu_are_fetched_for_the_search(tmp_path):
    class OnDevice:
        """Like CuPy's arrays, it refuses to become NumPy's unless it is asked with `get`."""

        size = TABLE.size

        def __array__(self, *args, **kwargs):
            raise TypeError("Implicit conversion to a NumPy array is not allowed")

        def get(self):
            return TABLE.copy()

    folder = save_pipeline(tmp_path / "p")
    OnDevice.shape = TABLE.shape
    load_pipeline(folder).vocab.vectors.data = OnDevice()
    assert load_vectors(folder).neighbours(["bil"], 1, 0.8) == {"bil": ("køretøj",)}


def test_a_pipeline_is_loaded_once_and_may_lack_vectors(tmp_path):
    spacy.blank("da").to_disk(tmp_path)
    assert load_pipeline(tmp_path) is load_pipeline(str(tmp_path))
    with pytest.raises(FinpudsError, match="has no word vectors"):
        load_vectors(tmp_path)


def test_the_default_pipeline_follows_spacys_names():
    assert [default_pipeline(lang) for lang in ("da", "en")] == ["da_core_news_md", "en_core_web_md"]
    with pytest.raises(FinpudsError, match="no trained pipeline"):
        default_pipeline("fo")


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(
    st.sampled_from([2, 9, 700, 5000]),
    st.integers(1, 30),
    st.sampled_from([-1, 0.3, 0.8]),
    st.integers(0, 99),
)
def test_the_neighbours_are_the_nearest(size, count, threshold, seed):
    table = np.random.default_rng(seed).standard_normal((size, 8), np.float32)
    words = [f"w{row}" for row in range(size)]
    unit = table / np.linalg.norm(table, axis=1, keepdims=True)
    found = WordVectors(words, table.copy(), Thresholds()).neighbours(words[-600:], count, threshold)
    for word in words[-600::40]:
        cosines = dict(zip(words, unit @ unit[int(word[1:])], strict=True))
        others = sorted((cosine for other, cosine in cosines.items() if other != word), reverse=True)
        expected = [cosine for cosine in others[:count] if cosine >= threshold]
        assert [cosines[other] for other in found[word]] == pytest.approx(expected, abs=1e-5)
