import itertools
import json

import pytest
import spacy
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Corpus

from finpuds.errors import FinpudsError
from finpuds.formats import Correction, read, relabel, source, write
from finpuds.tasks.docs import sentence_bounds

TABLES = ["csv", "tsv", "xlsx", "jsonl", "json", "parquet", "spacy"]
ALL = [*TABLES, "conll", "conllu"]
QUICK = settings(derandomize=True, deadline=None, max_examples=20, database=None, phases=[Phase.generate])

PIECES = [*"aæØ ,;|\t\n\r\"'=#-[{\\😀\x01\x85\ufeff", "NA", "text", "_x000D_", "B-X", "1.0"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)
LABELS = ["god", "-1", "a, b", "x|y", "NA", "=ø", "[z"]
words = st.sampled_from(
    ["a", "Ø", "#", "#x", "O", "B-X", "_", "1", "New York", '"', "=", ",", "word", "\xa0"]
)
tags = st.sampled_from(["O", "O", "B-PER", "I-PER", "B-WORK OF-ART"])
sentences = st.lists(st.tuples(words, tags), min_size=1, max_size=5)
documents = st.lists(st.lists(sentences, min_size=1, max_size=3), min_size=1, max_size=3)


def entity_doc(vocab, document):
    tokens = [token for sentence in document for token in sentence]
    ents, starts = [], [i == 0 for sentence in document for i in range(len(sentence))]
    for (_, tag), start in zip(tokens, starts, strict=True):
        ents.append("B-PER" if tag == "I-PER" and (start or not ents[-1].endswith("PER")) else tag)
    spaces = [True] * (len(tokens) - 1) + [False]
    return Doc(vocab, words=[word for word, _ in tokens], spaces=spaces, ents=ents, sent_starts=starts)


def shape(doc):
    return doc.text, [(token.text, token.ent_iob_, token.ent_type_) for token in doc], sentence_bounds(doc)


@pytest.mark.parametrize("suffix", ALL)
@QUICK
@given(documents=documents, via=st.sampled_from(ALL))
def test_entities_survive_any_two_formats(saved, danish, suffix, documents, via):
    docs = [entity_doc(danish.vocab, document) for document in documents]
    write(docs, first := saved(f"first.{suffix}", ""))
    assert write(read(first, danish), second := saved(f"second.{via}", "")) == len(docs)
    assert [shape(doc) for doc in read(second, danish)] == [shape(doc) for doc in docs]


@pytest.mark.parametrize("suffix", TABLES)
@QUICK
@given(
    rows=st.lists(
        st.tuples(texts, st.sets(st.sampled_from(LABELS), max_size=2), texts), min_size=1, max_size=4
    ),
    via=st.sampled_from(TABLES),
)
def test_categories_and_other_columns_survive_any_two_formats(saved, danish, labelled, suffix, rows, via):
    lines = [json.dumps({"text": text, "label": sorted(labels), "note": note}) for text, labels, note in rows]
    docs = list(read(saved("given.jsonl", "\n".join(lines)), danish))
    write(docs, first := saved(f"first.{suffix}", ""))
    write(read(first, danish), second := saved(f"second.{via}", ""))
    back = list(read(second, danish))
    assert labelled(back) == [(text, sorted(labels)) for text, labels, _ in rows]
    assert [doc.cats for doc in back] == [doc.cats for doc in docs]
    assert [source(doc).columns for doc in back] == [{"note": note} for *_, note in rows]


@pytest.mark.parametrize("suffix", ALL)
@QUICK
@given(documents=documents, data=st.data())
def test_a_correction_changes_its_own_range_and_no_other(saved, danish, suffix, documents, data):
    docs = [entity_doc(danish.vocab, document) for document in documents]
    write(docs, path := saved(f"given.{suffix}", ""))
    index = data.draw(st.integers(0, len(docs) - 1))
    doc = docs[index]
    first, last = data.draw(st.sampled_from(sentence_bounds(doc)))
    start, end = data.draw(st.sampled_from(list(itertools.combinations(range(first, last + 1), 2))))
    new = [Span(doc, start, end, label) for label in data.draw(st.sampled_from([[], ["PER"], ["NY"]]))]
    spans = tuple((span.start_char, span.end_char, span.label_) for span in new)
    correction = Correction(index, doc[start].idx, doc[start:end].end_char, spans)
    relabel(path, [correction], out := saved(f"out.{suffix}", ""))
    doc.ents = [entity for entity in doc.ents if entity.end <= start or entity.start >= end] + new
    assert [shape(doc) for doc in read(out, danish)] == [shape(doc) for doc in docs]


SEEDS = {
    "csv": 'Titel\nid,text,label\n1,"a, ""b""",x\n2,c,y|x\n',
    "tsv": 'text\tlabel\n"a\tx\nb"\t["y"]\n',
    "conll": "-DOCSTART- -X- O\n\n# a = b\nIb N B-PER\nÅs N I-PER\n\n# N O\n",
    "conllu": "# newdoc\n1\ta\ta\tX\t_\tA=B\t2\tx\t_\tname=B-X\n2\tb\tb\tX\t_\t_\t0\troot\t_\tname=O\n",
    "txt": "Ib\tB-PER\ngår\tO\n",
    "jsonl": '{"tokens": ["a", "b"], "tags": ["B-X", "O"], "docstart": true}\n'
    '{"text": "a b", "spans": [[0, 1, "X"]]}',
    "json": '[{"data": {"text": "a"}, "annotations": [{"result": [{"value": {"choices": ["x"]}}]}]}]',
}
NOISE = ["", *' \t\n\r",;#|[]{}:=_-01\0\ufeff', "O", "null", "[]", "{}", '""', "B-", "\n\n"]


def reads_or_explains(path, nlp):
    """Once `read` has accepted a file, nothing else may fail but with a message."""
    try:
        data = read(path, nlp)
    except FinpudsError as error:
        assert path.name in str(error)
        return
    docs = list(data)
    assert len(docs) == len(data)
    write(docs, path.with_name("fuzzed-out.jsonl"))
    if data.task != "text":
        length, out = len(docs[0][0]), path.with_stem("fuzzed-out")
        categories = ("ny",) if data.task == "categories" else None
        try:
            relabel(path, [Correction(0, 0, length, ((0, length, "NY"),), categories)], out)
        except FinpudsError as error:
            assert path.name in str(error)


@pytest.mark.parametrize("suffix", SEEDS)
@settings(QUICK, max_examples=120)
@given(st.lists(st.tuples(st.integers(0, 130), st.integers(0, 6), st.sampled_from(NOISE)), max_size=4))
def test_a_mangled_text_file_is_read_or_explained(saved, danish, suffix, edits):
    text = SEEDS[suffix]
    for place, length, noise in edits:
        place %= len(text) + 1
        text = text[:place] + noise + text[place + length :]
    reads_or_explains(saved(f"fuzzed.{suffix}", text), danish)


KEYS = [
    "text",
    "tokens",
    "tags",
    "label",
    "cats",
    "spans",
    "data",
    "annotations",
    "result",
    "value",
    "start",
    "end",
]
values = st.recursive(
    st.sampled_from([None, True, 0, 1, 0.5, 10**30, "", "a b", "O", "B-X", "[1]"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)


@settings(QUICK, max_examples=300)
@given(
    st.lists(st.dictionaries(st.sampled_from(KEYS[:8]), values, max_size=3), min_size=1, max_size=2),
    st.data(),
)
def test_any_json_is_read_or_explained(saved, danish, rows, data):
    base = data.draw(st.sampled_from([{}, {"text": "a b"}, {"tokens": ["a"]}]))
    reads_or_explains(saved("fuzzed.jsonl", "\n".join(json.dumps(base | row) for row in rows)), danish)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "spacy"])
@QUICK
@given(place=st.floats(0, 1), rest=st.booleans())
def test_a_damaged_binary_file_is_read_or_explained(saved, load, danish, suffix, place, rest):
    write(load("a.csv", "text,label\na,x\nb,y\n"), path := saved(f"fuzzed.{suffix}", ""))
    data = path.read_bytes()
    cut = int(place * len(data))
    reads_or_explains(saved(path.name, data[:cut] + b"\xff" + data[cut + 1 :] * rest), danish)


def test_spacy_reads_our_docbin_and_we_read_its(load, labelled, tmp_path):
    data = load("a.conll", "-DOCSTART- O\n\nIb B-PER\ngår O\n\nher _\n")
    write(data, tmp_path / "ours.spacy")
    (example,) = Corpus(tmp_path / "ours.spacy")(spacy.blank("da"))
    assert shape(example.reference) == shape(next(iter(data)))
    doc = spacy.blank("da")("Ib går")
    doc.cats, doc.spans["sc"] = {"a": 1.0, "b": 0.0}, [Span(doc, 0, 1, "NAVN")]
    DocBin(docs=[doc]).to_disk(tmp_path / "theirs.spacy")
    write(read(tmp_path / "theirs.spacy", spacy.blank("da")), tmp_path / "again.spacy")
    (back,) = read(tmp_path / "again.spacy", spacy.blank("xx"))
    assert (labelled([back]), back.spans["sc"][0].label_) == ([("Ib går", ["a"])], "NAVN")


@pytest.mark.parametrize(("name", "message"), [("a.conll", "text categories"), ("a.txt", "text categories")])
def test_a_format_that_cannot_hold_the_labels_leaves_the_old_file(load, tmp_path, name, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(FinpudsError, match=f"cannot hold {message}.*line 2"):
        write(load("a.csv", "text,label\na,x\n"), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
