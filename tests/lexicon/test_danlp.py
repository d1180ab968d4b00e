"""danlp's resources from download to use, with small files that are laid out as the published ones."""

import gzip
import hashlib
import io
import pickle
import sys
import zipfile

import numpy as np
import pytest
from danlp.download import DATASETS, MODELS

from finpuds.errors import FinpudsError
from finpuds.lexicon import load_synonyms, load_vectors, vectors

WORDS = ["bil", "køretøj", "æble"]
TABLE = np.array([[2, 0, 0], [3, 1, 0], [0, 0, 1]], np.float32)
LINES = "bil 2.0 0.0 0.0 \nkøretøj 3.0 1.0 0.0 \næble 0.0 0.0 1.0 \n".encode()
TEXT = b"3 3\n" + LINES
# conll17 and sketchengine have lines that are not UTF-8, or whose word has a space in it.
MESSY = b"5 3\n\xc3 0.0 1.0 0.0\n" + LINES + b"to ord 0.0 1.0 0.0\n"


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


class Word2VecKeyedVectors:
    """As gensim 3 pickles it: the words inside, and the table in a file of its own."""

    def __init__(self, extra=None):
        self.index2word, self.vector_size, self.vocab = WORDS, np.int64(3), extra


def reddit(extra=None):
    np.save(array := io.BytesIO(), TABLE)
    name = "word2vec_dsl_sentences_reddit_sentences_300_cbow_negative.kv"
    return zipped(
        {name: pickle.dumps(Word2VecKeyedVectors(extra), 2), f"{name}.vectors.npy": array.getvalue()}
    )


DOWNLOADS = {
    "wiki.da.wv": TEXT,
    "cc.da.wv": gzip.compress(TEXT),
    "conll17.da.wv": zipped(
        {"LIST": "", "meta.json": "{}", "model.bin": "", "model.txt": MESSY, "README": ""}
    ),
    "news.da.wv": TEXT,
    "dslreddit.da.wv": reddit(),
    "sketchengine.da.wv": MESSY,
    "wiki.da.swv": zipped({"wiki.da.bin": "", "wiki.da.vec": TEXT}),
}
FASTTEXT_MODELS = {"sketchengine.da.swv": bytes, "cc.da.swv": gzip.compress}


@pytest.fixture
def serve(server, monkeypatch):
    """Point an entry of danlp's tables to a file on the local server."""

    def serve(entry, content):
        (server[0] / (name := entry["url"].rpartition("/")[2].partition("?")[0])).write_bytes(content)
        listed = {"size": len(content), "md5_checksum": hashlib.md5(content).hexdigest()}
        for key, value in {"url": server[1] + name, **listed}.items():
            monkeypatch.setitem(entry, key, value)
        return server[0] / name

    return serve


@pytest.fixture
def no_gensim(monkeypatch):
    for name in ("gensim", "gensim.models.fasttext"):
        monkeypatch.setitem(sys.modules, name, None)


def test_all_of_danlps_vectors_are_covered_here():
    assert {name for name in MODELS if name.endswith("wv")} == {*DOWNLOADS, *FASTTEXT_MODELS}


@pytest.mark.parametrize("name", DOWNLOADS)
def test_vectors_are_downloaded_once_and_read_without_gensim(name, serve, no_gensim, tmp_path):
    served = serve(MODELS[name], DOWNLOADS[name])
    assert load_vectors(name).neighbours(["bil"], 5, 0.8) == {"bil": ("køretøj",)}
    assert [path.name for path in (tmp_path / "danlp").iterdir()] == [f"{name}.bin"]
    served.unlink()
    vectors._load.cache_clear()
    assert load_vectors(name).similarity("bil", "æble") == 0


@pytest.mark.parametrize("name", FASTTEXT_MODELS)
def test_a_fasttext_model_is_read_with_gensim(name, serve, tmp_path):
    fasttext = pytest.importorskip("gensim.models.fasttext")
    model = fasttext.FastText([WORDS] * 3, vector_size=4, min_count=1, bucket=20, epochs=1, workers=1)
    fasttext.save_facebook_model(model, str(path := tmp_path / "model.bin"))
    serve(MODELS[name], FASTTEXT_MODELS[name](path.read_bytes()))
    for source in (name, path):
        cosine = load_vectors(source).similarity("bil", "æble")
        assert cosine == pytest.approx(model.wv.similarity("bil", "æble"), abs=1e-5)


def test_a_missing_gensim_is_named_before_the_download(serve, no_gensim):
    serve(MODELS["cc.da.swv"], b"").unlink()
    with pytest.raises(FinpudsError, match="pip install gensim"):
        load_vectors("cc.da.swv")


def test_an_archive_that_was_fetched_by_other_means_is_read_as_it_is(tmp_path):
    (path := tmp_path / "38.zip").write_bytes(DOWNLOADS["conll17.da.wv"])
    assert load_vectors(path).neighbours(["bil"], 5, 0.8) == {"bil": ("køretøj",)}


def test_no_code_in_a_pickle_is_run(tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    (path := tmp_path / "vectors.zip").write_bytes(reddit(Touch()))
    assert load_vectors(path).similarity("bil", "æble") == 0
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize(("content", "cause"), [(None, "404"), (b"<html>Moved</html>", "checksum")])
def test_a_failed_download_leaves_nothing_and_says_what_to_do(content, cause, serve, tmp_path):
    served = serve(MODELS["wiki.da.wv"], TEXT)
    served.unlink() if content is None else served.write_bytes(content)
    with pytest.raises(FinpudsError, match=f"{cause}.*set `vectors` to the file's path"):
        load_vectors("wiki.da.wv")
    assert not list((tmp_path / "danlp").iterdir())


def test_dannet_is_unpacked_from_danlps_archive(serve, write_dannet, tmp_path):
    files = {path.name: path.read_bytes() for path in write_dannet(tmp_path / "made").iterdir()}
    serve(DATASETS["dannet"], zipped(files))
    assert load_synonyms("danlp").of("køretøj", "NOUN") == ("bil",)
