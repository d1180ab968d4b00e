import gzip
import hashlib
import unicodedata

import pytest
import wn

from finpuds.errors import FinpudsError
from finpuds.lexicon import downloads, load_inflector, load_synonyms, shipped_synonyms

LMF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.0.dtd">
<LexicalResource xmlns:dc="http://purl.org/dc/elements/1.1/">
<Lexicon id="tiny" label="Tiny" language="da" email="" license="CC0" version="1">
<LexicalEntry id="w1"><Lemma writtenForm="smuk" partOfSpeech="a"/><Sense id="s1" synset="y1"/></LexicalEntry>
<LexicalEntry id="w2"><Lemma writtenForm="køn" partOfSpeech="a"/><Sense id="s2" synset="y1"/></LexicalEntry>
<LexicalEntry id="w3"><Lemma writtenForm="køn" partOfSpeech="n"/><Sense id="s3" synset="y2"/></LexicalEntry>
<Synset id="y1" ili="" partOfSpeech="a"/><Synset id="y2" ili="" partOfSpeech="n"/>
</Lexicon>
</LexicalResource>
"""


def test_a_table_saved_by_a_spreadsheet_reads_like_a_clean_one(tmp_path):
    text = "# words\t\t\n\nadj\tsmuk \tkøn\t\t\nNOUN\tblå mærke\tskramme\nADJ\tsmuk\tflot\tkøn\n"
    (path := tmp_path / "t.tsv").write_text(unicodedata.normalize("NFD", text), "utf-8-sig", newline="\r\n")
    table = load_synonyms(path)
    assert table.of("smuk", "ADJ") == ("køn", "flot")
    assert table.of("skramme", "NOUN") == ("blå mærke",)
    assert table.of("smuk", "NOUN") == ()
    assert not table.is_wordnet


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.tsv", b"ADJ\tgod\tfin\nADJ god fin\n", "line 2: expected a part of speech"),
        ("t.tsv", b"god\tfin\tflot\n", "line 1: expected a part of speech"),
        ("t.tsv", "ADJ\tsmuk\tkøn\n".encode("latin-1"), "UTF-8"),
        ("t.tsv", b"# nothing\n", "no synonyms in it"),
        ("t.xml", b"<html></html>", "WN-LMF"),
        ("t.xml", LMF[:500].encode(), "WN-LMF"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, name, content, message):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(FinpudsError, match=f"{name}.*{message}"):
        load_synonyms(path)


def test_a_missing_source_lists_the_kinds(tmp_path):
    with pytest.raises(FinpudsError, match='give "dannet", "danlp"'):
        load_synonyms(tmp_path / "absent.tsv")


def test_dannet_gives_synonyms_without_slang(tmp_path, write_dannet):
    dannet = load_synonyms(write_dannet(tmp_path))
    assert (dannet.of("bil", "NOUN"), dannet.of("køre", "VERB")) == (("køretøj",), ())


def test_dannet_saved_as_utf8_is_refused(tmp_path, write_dannet):
    words = write_dannet(tmp_path) / "words.csv"
    words.write_text(words.read_text("latin-1"), "utf-8")
    with pytest.raises(FinpudsError, match=r"line 2: .*Latin-1"):
        load_synonyms(tmp_path)


def test_danlp_is_read_from_its_cache(tmp_path, write_dannet):
    write_dannet(tmp_path / "danlp" / "dannet")
    assert load_synonyms("danlp").of("køretøj", "NOUN") == ("bil",)


@pytest.mark.parametrize(("name", "pack"), [("net.xml", bytes), ("net.xml.gz", gzip.compress)])
def test_a_wordnet_file_keeps_parts_of_speech_apart(tmp_path, name, pack):
    (path := tmp_path / name).write_bytes(pack(LMF.encode()))
    wordnet = load_synonyms(path)
    assert (wordnet.of("køn", "ADJ"), wordnet.of("køn", "NOUN")) == (("smuk",), ())


def test_a_wordnet_installed_in_wn_is_found_by_id(tmp_path, monkeypatch):
    monkeypatch.setattr(wn.config, "_data_directory", tmp_path)
    monkeypatch.setattr(wn.config, "_dbpath", tmp_path / "wn.db", raising=False)
    assert wn.config.database_path.parent == tmp_path
    (path := tmp_path / "net.xml").write_text(LMF, "utf-8")
    wn.add(path, progress_handler=None)
    assert load_synonyms("wn:tiny").of("smuk", "ADJ") == ("køn",)
    with pytest.raises(FinpudsError, match="python -m wn download absent"):
        load_synonyms("wn:absent")


@pytest.fixture
def served_dannet(server, write_dannet, monkeypatch):
    folder, address = server
    sums = {
        file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in write_dannet(folder).iterdir()
    }
    monkeypatch.setattr(downloads, "DANNET_URL", address)
    monkeypatch.setattr(downloads, "DANNET_FILES", sums)
    return folder


def test_dannet_is_downloaded_once_and_again_if_damaged(served_dannet):
    folder = downloads.fetch_dannet()
    (folder / "words.csv").write_text("cut off")
    (served_dannet / "wordsenses.csv").unlink()
    assert load_synonyms("dannet").of("bil", "NOUN") == ("køretøj",)


@pytest.mark.parametrize(("content", "cause"), [(None, "HTTPError"), ("other", "its checksum is wrong")])
def test_a_failed_download_says_where_to_put_the_files(served_dannet, tmp_path, content, cause):
    words = served_dannet / "words.csv"
    words.write_text(content) if content else words.unlink()
    with pytest.raises(FinpudsError, match=cause) as raised:
        load_synonyms("dannet")
    assert f"put them in {tmp_path / 'cache' / 'dannet'}" in str(raised.value)
    assert not (tmp_path / "cache" / "dannet" / "words.csv").exists()


def test_most_shipped_synonyms_can_be_inflected():
    rows = [line.split("\t") for line in shipped_synonyms("da").read_text("utf-8").splitlines()]
    known = [load_inflector("da").lemma(word, pos, word) for pos, *words in rows for word in words]
    assert sum(map(bool, known)) > 0.9 * len(known) > 500
    with pytest.raises(FinpudsError, match='no synonyms are shipped for the language "sv"'):
        shipped_synonyms("sv")
