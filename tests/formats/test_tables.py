import datetime
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from finpuds.errors import FinpudsError
from finpuds.formats import read, read_rows, source, write, write_rows

CLEAN = 'text,label\n"Blåbær, tak",god\nNA,øv\nnull,god\n'
EXPECTED = [("Blåbær, tak", ["god"]), ("NA", ["øv"]), ("null", ["god"])]
SEMICOLONS = "text;label\r\nBlåbær, tak;god\r\nNA;øv\r\nnull;god\r\n"
TABS = "text\tlabel\nBlåbær, tak\tgod\nNA\tøv\nnull\tgod"
TWINS = {
    "clean.csv": CLEAN,
    "excel.csv": SEMICOLONS.encode("cp1252"),
    "mark.CSV": CLEAN.encode("utf-8-sig"),
    "unicode.txt": TABS.encode("utf-16"),
    "tabs.tsv": TABS,
    "tabs.csv": TABS,
    "mac.csv": CLEAN.replace("\n", "\r"),
    "title.csv": "sep=;\nText\nAnmeldelser, 2024;\n;\n" + SEMICOLONS,
    "gaps.csv": CLEAN.replace("\n", ",,\n,,,\n\n"),
    "case.csv": ' Text ,POLARITY\n"Blåbær, tak",god\nNA, øv \nnull,God.\n',
    "padded.csv": 'id, text, label\n1, "Blåbær, tak", god\n2, NA, øv\n3, null, god\n',
    "joined.csv": CLEAN.replace("null", "\ufefftext,label\nnull"),
    "pandas.csv": ',text,label\n0,"Blåbær, tak",god\n1,NA,øv\n2,null,god\n',
    "array.json": json.dumps([{"Text": text, "label": label} for text, label in EXPECTED], indent=2),
    "cats.jsonl": "\n\n".join(json.dumps({"text": text, "cats": {x[0]: 1}}) for text, x in EXPECTED),
    "prodigy.jsonl": "\n".join(json.dumps({"text": text, "accept": x}) for text, x in EXPECTED),
}


@pytest.mark.parametrize("name", TWINS)
def test_a_table_as_people_save_it_equals_its_clean_twin(load, labelled, name):
    data = load(name, TWINS[name])
    assert labelled(data) == labelled(data) == EXPECTED
    assert (data.task, data.labels, data.multilabel, len(data)) == ("categories", ("god", "øv"), False, 3)


def test_a_workbook_with_a_title_a_notes_sheet_and_typed_cells(tmp_path, danish, labelled):
    book = openpyxl.Workbook()
    book.active.append(["Noter"])
    sheet = book.create_sheet()
    day = datetime.date(2024, 5, 1)
    for row in (
        ["Titel"],
        [],
        ["Text", "label", "dag"],
        ["=) fin", 1, day],
        [],
        [42, 1.0],
        ["NA", "-1"],
        ["x"],
    ):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    data = read(tmp_path / "a.xlsx", danish)
    assert labelled(data) == [("=) fin", ["1"]), ("42", ["1"]), ("NA", ["-1"]), ("x", [])]
    assert [source(doc).line for doc in data] == [4, 6, 7, 8]
    assert write(data, tmp_path / "a.spacy") == 4
    book.copy_worksheet(sheet)
    book.save(tmp_path / "b.xlsx")
    with pytest.raises(FinpudsError, match="all have data"):
        read(tmp_path / "b.xlsx", danish)


def test_parquet_with_a_gap_in_numeric_labels(tmp_path, danish, labelled):
    pq.write_table(
        pa.table({"text": ["a", "b", "c"], "label": [1.0, float("nan"), None]}), tmp_path / "a.parquet"
    )
    assert labelled(read(tmp_path / "a.parquet", danish)) == [("a", ["1"]), ("b", []), ("c", [])]


def test_numbers_are_one_label_however_they_are_spelled(load):
    data = load("a.csv", "text;label\na;1\nb;1.0\nc;+1\nd;1,0\ne;1.00e+00\nf;−2\ng;1.1\nh;1.10\n")
    assert data.labels == ("-2", "1", "1.1", "1.10")


def test_unlabelled_rows_are_counted_and_never_a_class(load, caplog):
    data = load(
        "a.csv", " number,valence,text\n1,2,a\n2,,b\n3,NA,c\n4,#N/A,d\n5,0,\n", label_column="valence"
    )
    assert [doc.cats for doc in data] == [{"2": 1.0}, {}, {}, {}]
    assert (data.labels, data.unlabelled) == (("2",), 3)
    assert data.summary == "Read a.csv as a table: 4 texts; categories: 2 (1); 3 unlabelled"
    assert "line 6: left out a row with no text" in caplog.text


def test_a_row_knows_its_line_and_its_other_cells(load):
    docs = list(load("a.csv", 'id,text,label\r\n7,"to\r\nlinjer",a\r\n\r\n8,en,b'))
    assert docs[0].text == "to\nlinjer"
    assert [(s.document, s.line, s.columns) for s in map(source, docs)] == [
        (0, 2, {"id": "7"}),
        (1, 5, {"id": "8"}),
    ]


def test_quotes_in_a_tsv_that_quotes_nothing_are_text(load):
    data = load("a.tsv", 'text\tlabel\n"Nej\ta\nsagde han"\tb\n"Ja" tak\ta\n')
    assert [doc.text for doc in data] == ['"Nej', 'sagde han"', '"Ja" tak']


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,label\nx,a|b\ny,a\n"),
        ("a.csv", 'text,labels\nx,"a, b"\ny,a\n'),
        ("a.csv", "text,label\nx,\"['a', 'b']\"\ny,['a']\n"),
        ("a.jsonl", '{"text": "x", "label": ["a", "b"]}\n{"text": "y", "label": "a"}'),
        ("a.jsonl", '{"text": "x", "cats": {"a": 1, "b": true}}\n{"text": "y", "cats": {"a": 1, "b": 0}}'),
    ],
)
def test_several_labels_per_text(load, labelled, name, content):
    data = load(name, content)
    assert data.multilabel
    assert labelled(data) == [("x", ["a", "b"]), ("y", ["a"])]


def test_an_empty_list_is_a_label_only_where_several_are_allowed(load):
    rows = '{"text": "x", "label": []}\n{"text": "y", "label": %s}'
    assert next(iter(load("a.jsonl", rows % '["a"]'))).cats == {}
    assert next(iter(load("a.jsonl", rows % '["a", "b"]'))).cats == {"a": 0.0, "b": 0.0}


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "Ja, tak\n\nTag et S-tog\nNej\n"), ("a.csv", "text\nJa, tak\nTag et S-tog\nNej\n")],
)
def test_texts_without_labels(load, name, content):
    data = load(name, content)
    assert (data.task, [doc.text for doc in data]) == ("text", ["Ja, tak", "Tag et S-tog", "Nej"])


def test_a_class_with_one_example_is_data_but_a_slip_is_named(load):
    rows = "text,label\n" + "x,positiv\nx,vigtig\n" * 10
    assert load("a.csv", rows + "y,uvigtig\n").labels == ("positiv", "uvigtig", "vigtig")
    with pytest.raises(FinpudsError, match='line 22: the label "postiv" occurs once; did you mean "positiv"'):
        load("a.csv", rows + "y,postiv\n")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "has no texts"),
        ("a.csv", "text,label\n", "has no texts"),
        ("a.csv", "tweet,label\na,b\n", 'no column "text", only "tweet", "label".*--text-column'),
        ("a.csv", "text,label\na,x\nb, c,y\n", "line 3: the row has 3 cells"),
        ("a.csv", 'text,label\na,x\n"b,y\nc,x\n', "line 3: a quoted text is not closed"),
        ("a.csv", "text,label,Label\na,x,y\n", '2 columns are named "label"'),
        ("a.csv", "text,label,polarity\na,x,y\n", "both .*--label-column"),
        ("a.csv", "text,labels\nIb går nu,B-PER O\n", "line 2: there are 3 tokens, but 2 tags"),
        ("a.jsonl", '{"text": "a"}\n{"text": }\n', "line 2: this is not valid JSON"),
        ("a.jsonl", '{"text": "\\ud83d"}\n', "line 1: .*half of a character"),
        ("a.json", '[\n{"text": "a"},\n', "line 2: this is not valid JSON"),
        ("a.xlsx", "text,label\n", "not an xlsx"),
        ("a.parquet", "text,label\n", "not a Parquet"),
        ("a.spacy", "text,label\n", "not a spaCy DocBin"),
        ("a.docx", b"PK\0\3", "must end in one of"),
    ],
)
def test_bad_input_gets_a_message_that_names_the_cause(load, name, content, message):
    with pytest.raises(FinpudsError, match=message):
        load(name, content)


def test_a_named_label_column_must_exist(load):
    with pytest.raises(FinpudsError, match='no column "valence"'):
        load("a.csv", CLEAN, label_column="valence")


def test_columns_keep_their_names_through_a_docbin(load, danish, tmp_path):
    write(
        load("a.csv", "tweet,tone,id\n=hej,glad,007\n", text_column="tweet", label_column="tone"),
        tmp_path / "a.spacy",
    )
    write(read(tmp_path / "a.spacy", danish), tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text() == "tweet,tone,id\n=hej,glad,007\n"


RISKY = ["=1+1", "+45", "- punkt", "@ib", "\tx", "'=a", "'citat'", "blå; =b"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_result_tables_come_back_unchanged(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    write_rows(({"text": text, "score": -0.5} for text in RISKY), path, for_spreadsheet=True)
    rows = [row for _, row in read_rows(path, from_spreadsheet=True)]
    assert rows == [{"text": text, "score": "-0.5"} for text in RISKY]


def test_no_text_in_a_review_csv_is_a_formula(tmp_path):
    write_rows([{"text": "=1+1", "score": -0.5}], tmp_path / "a.csv", for_spreadsheet=True)
    assert (tmp_path / "a.csv").read_bytes() == b"\xef\xbb\xbftext,score\n'=1+1,-0.5\n"


def test_no_text_in_a_workbook_is_a_formula(load, tmp_path):
    write(load("a.csv", "text,label\n=1+1,#REF\n"), tmp_path / "a.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_a_review_csv_that_danish_excel_saved_again(saved):
    path = saved("a.csv", "text;score;Decision \r\n'=blå;0,5;ja\r\n;;\r\n", "cp1252")
    rows = list(read_rows(path, from_spreadsheet=True, expect=["decision"]))
    assert rows == [(2, {"text": "=blå", "score": "0,5", "decision": "ja"})]


def test_a_tsv_cell_that_looks_like_two_rows(load, danish, labelled, tmp_path):
    with pytest.raises(FinpudsError, match="line 2: this quote may open a text"):
        load("a.tsv", 'text\tlabel\n"a\tb\nc"\tx\n')
    write(load("a.csv", 'text,label\n"a\tb\nc",x\n'), tmp_path / "a.tsv")
    assert labelled(read(tmp_path / "a.tsv", danish)) == [("a\tb\nc", ["x"])]


def test_a_very_long_word_stays_one_token(load):
    (doc,) = load("a.csv", f"text,label\nHej! {'!' * 10_000}  x {'a' * 600},god\n")
    assert [len(token) for token in doc] == [3, 1, 10_000, 1, 1, 600]


@pytest.mark.parametrize(
    ("others", "is_label"),
    [("EU APAC", True), ("Europe Asia", True), ("DK SE", True), ("POS NEG", False), ("JA NEJ", False)],
)
def test_na_is_a_label_among_regions(load, others, is_label):
    data = load("a.csv", "text,label\n" + "".join(f"a,{label}\n" for label in ["NA", *others.split(), ""]))
    assert ("NA" in data.labels, data.unlabelled) == (is_label, 2 - is_label)


def test_a_known_label_is_never_a_typo_nor_no_value(saved, danish):
    path = saved("a.csv", "text,label\n" + "x,politik\n" * 10 + "y,politi\nz,NA\n")
    assert read(path, danish, known_labels=["Politi", "NA"]).labels == ("NA", "politi", "politik")


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["sport#kultur", "sport"], ("kultur", "sport")),
        (["C#", "F#", "#metoo", "FOOD#PRICE"], ("#metoo", "C#", "F#", "FOOD#PRICE")),
        (["a;b", "a;c", "a", "b"], ("a", "b", "c")),
        (["mad, drikke|sport", "sport"], ("mad, drikke", "sport")),
    ],
)
def test_a_sign_separates_labels_only_where_the_file_shows_that_it_does(load, cells, labels):
    assert load("a.tsv", "text\tlabel\n" + "".join(f"x\t{cell}\n" for cell in cells)).labels == labels


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "txt"])
def test_a_text_of_over_a_million_characters_is_read(load, suffix):
    text = ("x" * 99 + " ") * 10_100 + "slut"
    content = {
        "csv": f'text,label\n"{text}",a\n',
        "jsonl": json.dumps({"text": text, "spans": [[0, 3, "X"]]}),
    }
    (doc,) = load(f"a.{suffix}", content.get(suffix, text))
    assert doc.text == text
