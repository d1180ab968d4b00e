import json
import re
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from finpuds.errors import FinpudsError
from finpuds.formats import Correction, invalid_tags, read, relabel, write


def category(document, *labels):
    return Correction(document, 0, 0, categories=labels)


def entity(start, end, label=None, document=0):
    return Correction(document, start, end, ((start, end, label),) if label else ())


@pytest.fixture
def relabelled(saved):
    def run(name, content, *corrections):
        relabel(saved(name, content), corrections, out := saved(f"out-{name}", ""))
        return out.read_bytes()

    return run


# «before→after» marks the only bytes that may change.
CASES = [
    ("a.csv", 'Titel;\r\n\r\nid;text;label\r\n1;"a\r\nb";«øv→god»\r\n;;\r\n2;"=c";god', [category(0, "god")]),
    ("a.csv", '"text","label"\n"a ""b""","«1.0→2.0»"\n"c","2.0"\n', [category(0, "2")]),
    ("a.csv", "text, label, id\na, «x→y» , 1\nb, y, 2\n", [category(0, "Y")]),
    ("a.csv", "text,label\na«→,x»\nb,x\n", [category(0, "x")]),
    ("a.csv", "text,labels\na,b; «a→c»\nb,c\n", [category(0, "b", "c")]),
    ("a.csv", "text,label\na,X \nb,x\n", [category(0, "x")]),
    ("a.tsv", 'text\tlabel\n"a\t«x→y»\nb\ty\n', [category(0, "y")]),
    (
        "a.jsonl",
        '{ "label" :«1→2»,"text":"\\u00e5", "n": 1.50}\r\n\n{"text":"b","label":2}',
        [category(0, "2")],
    ),
    ("a.jsonl", '{"text": "a"«→, "label": "æ"»}\n{"text": "b", "label": "æ"}\n', [category(0, "æ")]),
    ("a.jsonl", '{"text": "a", "cats": {"x": «1.0→0.0», "y": «0.0→1.0», "z": 0.10}}', [category(0, "y")]),
    ("a.jsonl", '{"text": "a", "label": «true→false»}', [category(0, "false")]),
    ("a.jsonl", '{"tokens": ["a", "b"],  "tags": ["O",  "«O→B-X»"]}', [entity(2, 3, "X")]),
    ("a.jsonl", '{"text": "a b", "label": [[0, 1, "X"]«→, [2, 3, "Y"]»]}', [entity(2, 3, "Y")]),
    (
        "a.jsonl",
        '{"text": "a b", "spans": [{"id": 7, "start": 0, "end": 1, "label": "«X→Y»"}]}',
        [entity(0, 1, "Y")],
    ),
    (
        "a.conll",
        "# note\r\n-DOCSTART- O\r\n\r\nO   O \t«O→B-X»  \r\n\r\nb  N  «B-X→O»",
        [entity(0, 1, "X"), entity(2, 3)],
    ),
    ("a.conll", "a O\nNew York «B-WORK OF ART→B-LOC»\nb O\n", [entity(2, 10, "LOC")]),
    ("a.conll", "a\t\t«O→B-X»\t9\nb\tN\tO\t9\n", [entity(0, 1, "X")]),
    ("a.conll", "a O\nb«→ B-X»\nc _\n", [entity(2, 3, "X")]),
    ("a.conll", "a «O→I-X»\nb «I-X→B-X»\nc O\nd I-X\n", [entity(0, 1, "X")]),
    ("a.conll", "a «I-X→O»\nb «B-X→I-X»\n", [entity(0, 1)]),
    ("a.conll", "a «S-X→B-X»\nb «O→E-X»\nc S-Y\n", [entity(0, 3, "X")]),
    ("a.conll", "a «O→U-X»\nb U-Y\n", [entity(0, 1, "X")]),
    ("a.conll", "a B-Y\nb «O→B-X»\nc «I-X→B-X»\nd O\ne I-Y\n", [entity(2, 3, "X")]),
    ("a.conll", "a B-X\nb O\nc «I-X→B-X»\n", [entity(4, 5, "X")]),
    (
        "a.conllu",
        "1\ta\t_\t_\t_\t_\t_\t_\t_\tNE=«O→B-X»|SpaceAfter=No\n2\tb\t_\t_\t_\t_\t_\t_\t_\tNE=O\n",
        [entity(0, 1, "X")],
    ),
]


@pytest.mark.parametrize(("name", "marked", "corrections"), CASES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_label_changes(relabelled, name, marked, corrections, encoding):
    pieces = marked.replace("»", "«").split("«")
    before, after = ("".join(p.split("→")[side] if "→" in p else p for p in pieces) for side in (0, 1))
    assert relabelled(name, before.encode(encoding), *corrections) == after.encode(encoding)


def test_windows_1252_stays(relabelled):
    table = "text;label\r\nblå;%s\r\n"
    assert relabelled("a.csv", (table % "x").encode("cp1252"), category(0, "øv")) == (table % "øv").encode(
        "cp1252"
    )
    with pytest.raises(FinpudsError, match="has no"):
        relabelled("a.csv", (table % "x").encode("cp1252"), category(0, "😀"))


def test_a_new_span_is_spelled_as_its_tool_spells_them(relabelled):
    tokens = [{"text": "a", "start": 0, "end": 1}, {"text": "b", "start": 2, "end": 3}]
    span = {"start": 0, "end": 1, "token_start": 0, "token_end": 0, "label": "X"}
    row = json.dumps({"text": "a b", "tokens": tokens, "spans": [span]})
    new = {"start": 2, "end": 3, "token_start": 1, "token_end": 1, "label": "Y"}
    assert json.loads(relabelled("a.jsonl", row, entity(2, 3, "Y")))["spans"] == [span, new]


def test_label_studio_keeps_its_wiring(relabelled):
    def task(*results):
        return {"id": 1, "data": {"text": "a b"}, "annotations": [{"id": 5, "result": list(results)}]}

    def span(start, text):
        return {"value": {"start": start, "end": start + 1, "text": text, "labels": ["X"]}, "from_name": "n"}

    def choice(label):
        return {"value": {"choices": [label]}, "from_name": "c"}

    given = json.dumps([task(span(0, "a")), task()], indent=1)
    expected = [task(span(0, "a")), task(span(2, "b"))]
    assert json.loads(relabelled("a.json", given, entity(2, 3, "X", document=1))) == expected
    assert json.loads(relabelled("a.json", json.dumps([task(choice("x"))]), category(0, "y"))) == [
        task(choice("y"))
    ]


def test_a_workbook_keeps_all_but_the_cell(tmp_path):
    book = openpyxl.Workbook()
    for row in ["Titel"], ["text", "label", "n"], ["a", 1, "=1+1"], ["b", None, 3], ["c", 2]:
        book.active.append(row)
    book.active["B3"].font = openpyxl.styles.Font(bold=True)
    book.save(path := tmp_path / "a.xlsx")
    relabel(path, [category(0, "2"), category(1, "=<ny>")], out := tmp_path / "b.xlsx")
    sheet = openpyxl.load_workbook(out).active
    assert list(sheet.values)[2:] == [("a", 2, "=1+1"), ("b", "=<ny>", 3), ("c", 2, None)]
    assert (sheet["B3"].font.bold, sheet["B4"].data_type) == (True, "s")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(out) as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [
            "xl/worksheets/sheet1.xml"
        ]


@pytest.mark.parametrize("labels", [pa.array([1, 2], pa.int8()), pa.array(["1", "2"]).dictionary_encode()])
def test_parquet_keeps_its_types(tmp_path, labels):
    table = pa.table({"text": ["a", "b"], "label": labels}, metadata={"made": "here"})
    pq.write_table(table, tmp_path / "a.parquet")
    relabel(tmp_path / "a.parquet", [category(0, "2")], tmp_path / "b.parquet")
    new = pq.read_table(tmp_path / "b.parquet")
    assert new.schema.equals(table.schema, check_metadata=True)
    assert new["label"].to_pylist() == [labels[1].as_py()] * 2


def test_a_docbin_forgets_the_invalid_tags_that_were_corrected(load, danish, tmp_path):
    write(load("a.conll", "a B-X\nb O\nc I-X\nd O\ne I-X\n"), tmp_path / "a.spacy")
    relabel(tmp_path / "a.spacy", [entity(4, 5, "X")], tmp_path / "b.spacy")
    assert [found.start for found in invalid_tags(*read(tmp_path / "b.spacy", danish))] == [4]


def test_categories_in_a_docbin(load, danish, labelled, tmp_path):
    write(load("a.csv", "text,label\na,x\nb,y\n"), tmp_path / "a.spacy")
    relabel(tmp_path / "a.spacy", [category(0, "y")], tmp_path / "b.spacy")
    assert labelled(read(tmp_path / "b.spacy", danish)) == [("a", ["y"]), ("b", ["y"])]


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        ([entity(0, 2, "X", document=1)], "other data"),
        ([entity(0, 99, "X")], "other data"),
        ([category(0, "x")], "other data"),
        ([entity(0, 1, "X")], "not whole words"),
        ([entity(0, 2, "X"), entity(0, 5, "Y")], "two corrections"),
        ([entity(0, 2, "X\nb O")], "cannot be the type"),
    ],
)
def test_corrections_that_do_not_fit_write_nothing(saved, tmp_path, corrections, message):
    with pytest.raises(FinpudsError, match=message):
        relabel(saved("a.conll", "Ib O\nÅs O\n"), corrections, tmp_path / "b.conll")
    assert not list(tmp_path.iterdir())


def test_the_input_is_never_overwritten_nor_its_format_changed(saved, tmp_path):
    path = saved("a.conll", "Ib O\n")
    (link := tmp_path / "link.conll").symlink_to(path)
    with pytest.raises(FinpudsError, match="never overwritten"):
        relabel(path, [entity(0, 2, "X")], link)
    with pytest.raises(FinpudsError, match="keeps its format"):
        relabel(path, [], tmp_path / "b.csv")


@pytest.mark.parametrize("column", ["label", "labels"])
def test_a_class_with_a_comma_in_its_name_stays_one_class(relabelled, column):
    table = f'text,{column}\na,"mad, drikke"\nb,%s\nc,sport|penge\n'
    new = relabelled("a.csv", table % "sport", category(1, "sport", "mad, drikke"))
    assert new.decode() == table % '"sport|mad, drikke"'


def test_words_with_unknown_tags_stay_unknown_unless_a_new_entity_covers_them(relabelled):
    assert (
        relabelled("a.conll", "a B-X\nb _\nc _\n", Correction(0, 0, 5, ((2, 3, "X"),)))
        == b"a O\nb B-X\nc _\n"
    )


def test_a_dataset_says_beforehand_that_formulas_cannot_be_corrected(tmp_path, danish):
    book = openpyxl.Workbook()
    for row in ["text", "label"], ["a", "=1"], ["b", 2]:
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(out := tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():  # as a spreadsheet saves it, with the formula's result
            new.writestr(name, re.sub(rb"</f><v\s*(/>|></v>)", b"</f><v>1</v>", old.read(name)))
    data = read(out, danish)
    assert (data.labels, "formulas" in data.why_no_writeback) == (("1", "2"), True)
