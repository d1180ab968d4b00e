import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from finpuds.lexicon import synonyms, vectors


@pytest.fixture(autouse=True)
def own_caches(tmp_path, monkeypatch):
    """Keep the user's downloads out of the tests, and each test's resources out of the next."""
    monkeypatch.setenv("FINPUDS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("DANLP_CACHE_DIR", str(tmp_path / "danlp"))
    yield
    synonyms._load.cache_clear()
    vectors._load.cache_clear()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serve a new folder on this machine, and give the folder and its address."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (folder := tmp_path / "served").mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{httpd.server_port}/"
        httpd.shutdown()


@pytest.fixture
def write_dannet():
    def write(folder):
        folder.mkdir(parents=True, exist_ok=True)
        words = "1@bil@Noun@\n2@køretøj@Noun@\n3@dyt@Noun@\n4@køre@Verb@\nNone-None@x@None@\n"
        senses = "11@1@100@@\n12@2@100@@\n13@3@100@slang@\n14@4@200@@\n15@None-None@100@@\n"
        (folder / "words.csv").write_text(words, encoding="latin-1", newline="\r\n")
        (folder / "wordsenses.csv").write_text(senses, encoding="latin-1", newline="\r\n")
        return folder

    return write
