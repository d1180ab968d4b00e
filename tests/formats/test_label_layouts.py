"""A column per category, and the numbered classes of Hugging Face's datasets."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from finpuds.errors import FinpudsError
from finpuds.formats import Correction, ReadOptions, read, relabel, write, write_rows

PER_CATEGORY = ReadOptions(label_column="Sport, mad")
EXPECTED = [("a", ["Sport"]), ("b", ["Sport", "mad"]), ("c", [])]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("numbers.csv", "text,sport,mad\na,1,0\nb,1.0,1\nc,0,0\nd,,\n"),
        ("excel.csv", "Titel\n\ntext;SPORT;mad\na;SAND;FALSK\nb;SAND;SAND\nc;FALSK;FALSK\nd;;\n"),
        ("ticks.tsv", "text\tsport\tmad\na\tx\t\nb\tX\tx\nc\t0\t\nd\t\t\n"),
        (
            "sparse.jsonl",
            '{"text": "a", "sport": true}\n{"text": "b", "sport": 1, "mad": 1}\n'
            '{"text": "c", "mad": false}\n{"text": "d"}',
        ),
    ],
)
def test_a_column_per_category(load, labelled, danish, tmp_path, name, content):
    data = load(name, content, label_column=PER_CATEGORY.label_column)
    assert labelled(data)[:3] == EXPECTED
    assert (data.labels, data.multilabel, data.unlabelled) == (("Sport", "mad"), True, 1)
    write(data, tmp_path / "out.jsonl")
    assert labelled(read(tmp_path / "out.jsonl", danish)) == labelled(data)


@pytest.mark.parametrize(
    ("content", "message"),
    [("text,sport,mad\na,1,0\nb,2,0\n", "line 3: expected 0 or 1"), ("text,sport\na,1\n", 'no column "mad"')],
)
def test_a_wrong_column_per_category_is_explained(load, content, message):
    with pytest.raises(FinpudsError, match=message):
        load("a.csv", content, label_column=PER_CATEGORY.label_column)


def test_one_columns_name_may_have_a_comma(load):
    assert load("a.csv", 'text,"emne, groft"\na,x\nb,y\n', label_column="emne, groft").labels == ("x", "y")


@pytest.mark.parametrize(
    ("before", "labels", "after"),
    [
        ("a,1.0,0.0\nb,1.0,1.0", ("mad",), "a,0.0,1.0\nb,1.0,1.0"),
        ("a,x,\nb,x,x", ("mad",), "a,,x\nb,x,x"),
        ("a,x,\nb,x,x", (), "a,0,\nb,x,x"),
    ],
)
def test_corrections_change_only_their_own_columns(saved, tmp_path, before, labels, after):
    source = saved("a.csv", f"text,sport,mad\n{before}")
    relabel(source, [Correction(0, 0, 0, categories=labels)], tmp_path / "out.csv", PER_CATEGORY)
    assert (tmp_path / "out.csv").read_text() == f"text,sport,mad\n{after}"


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".jsonl"])
def test_typed_tables_take_such_corrections_too(danish, labelled, tmp_path, suffix):
    rows = [{"text": "a", "sport": 1, "mad": None}, {"text": "b", "sport": 1, "mad": 1}]
    write_rows(rows, source := tmp_path / f"a{suffix}", for_spreadsheet=False)
    relabel(source, [Correction(0, 0, 0, categories=("mad",))], out := tmp_path / f"b{suffix}", PER_CATEGORY)
    assert labelled(read(out, danish, PER_CATEGORY)) == [("a", ["mad"]), ("b", ["Sport", "mad"])]


def numbered(path, columns, **features):
    notes = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(pa.table(columns, metadata=notes), path)
    return path


def test_numbered_categories_get_their_names_and_keep_their_numbers(danish, labelled, tmp_path):
    label = {"_type": "ClassLabel", "names": ["neg", "pos"]}
    source = numbered(tmp_path / "a.parquet", {"text": ["a", "b", "c"], "label": [0, 1, -1]}, label=label)
    assert labelled(read(source, danish)) == [("a", ["neg"]), ("b", ["pos"]), ("c", [])]
    relabel(source, [Correction(0, 0, 0, categories=("pos",))], out := tmp_path / "b.parquet")
    assert pq.read_table(out)["label"].to_pylist() == [1, 1, -1]
    with pytest.raises(FinpudsError, match="cannot hold a new label"):
        relabel(source, [Correction(0, 0, 0, categories=("neutral",))], out)


@pytest.mark.parametrize("as_list", [lambda kind: [kind], lambda kind: {"_type": "List", "feature": kind}])
def test_numbered_tags_get_their_names_and_keep_their_numbers(danish, labelled, tmp_path, as_list):
    tags = as_list({"_type": "ClassLabel", "names": ["O", "B-PER", "I-PER"]})
    columns = {"tokens": [["Ib", "Holm", "sov"]], "ner_tags": [[1, 0, 0]]}
    source = numbered(tmp_path / "a.parquet", columns, ner_tags=tags)
    relabel(source, [Correction(0, 0, 7, ((0, 7, "PER"),))], out := tmp_path / "b.parquet")
    assert pq.read_table(out)["ner_tags"].to_pylist() == [[1, 2, 0]]
    assert labelled(read(out, danish)) == [("Ib Holm sov", [("Ib Holm", "PER")])]
