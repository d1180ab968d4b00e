"""What converting keeps, what it says that it cannot, and tables with columns added."""

import datetime
import decimal
import json
import logging

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from spacy.tokens import DocBin, Span

from finpuds import api
from finpuds.errors import FinpudsError
from finpuds.formats import Correction, ReadOptions, read, read_rows, relabel, source, write_beside


@pytest.fixture
def converted(tmp_path, danish):
    """Convert through files with these extensions in turn, and return the last."""

    def convert(path, *suffixes, **options):
        for number, suffix in enumerate(suffixes):
            api.convert(path, path := tmp_path / f"{number}.{suffix}", lang="da", overwrite=True, **options)
        return path

    return convert


@pytest.fixture
def grouped(tmp_path, danish):
    doc = danish("Ib Ås bor i Køge")
    doc.spans["names"] = [Span(doc, 0, 2, "PER", kb_id="Q1"), Span(doc, 4, 5, "LOC")]
    doc.spans["nested"] = [Span(doc, 0, 2, "PER"), Span(doc, 1, 2, "SURNAME")]
    DocBin(docs=[doc]).to_disk(path := tmp_path / "grouped.spacy")
    return path


def groups(doc):
    return {
        name: [(span.text, span.label_, span.kb_id_) for span in group] for name, group in doc.spans.items()
    }


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet"])
def test_span_groups_survive_a_table(grouped, converted, danish, suffix):
    assert groups(*read(converted(grouped, suffix, "spacy"), danish)) == groups(*read(grouped, danish))


def test_span_groups_that_are_the_only_labels_are_named_and_never_all_lost(
    grouped, converted, danish, caplog
):
    data = read(grouped, danish)
    assert (data.task, data.span_groups) == ("text", ("names", "nested"))
    assert "its only labels are span groups; read one as entities with --span-group names" in caplog.text
    with pytest.raises(FinpudsError, match="cannot hold span groups"):
        converted(grouped, "conll")
    assert converted(grouped, "conll", span_group="names").read_text().startswith("Ib\tB-PER\nÅs\tI-PER\n")
    assert 'no room for "kb_id", the span group "nested"' in caplog.text


@pytest.mark.parametrize(("key", "message"), [("nested", "overlap"), ("sc", "groups: names, nested")])
def test_a_span_group_must_exist_and_not_overlap_to_be_entities(grouped, danish, key, message):
    with pytest.raises(FinpudsError, match=message):
        read(grouped, danish, ReadOptions(span_group=key))


def test_a_correction_goes_to_the_span_group(grouped, danish, tmp_path):
    correction = Correction(0, 12, 16, ((12, 16, "ORG"),))
    relabel(grouped, [correction], out := tmp_path / "out.spacy", ReadOptions(span_group="names"))
    (doc,) = read(out, danish)
    assert (groups(doc)["names"], doc.ents) == ([("Ib Ås", "PER", "Q1"), ("Køge", "ORG", "")], ())


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_links_to_a_knowledge_base_survive(saved, converted, danish, suffix):
    row = {"text": "Ib Ås går", "spans": [{"start": 0, "end": 5, "label": "PER", "kb_id": "Q1"}]}
    (doc,) = read(converted(saved("a.jsonl", json.dumps(row)), "spacy", suffix, "spacy"), danish)
    assert [(entity.text, entity.kb_id_) for entity in doc.ents] == [("Ib Ås", "Q1")]


UNIVERSAL = """\
# newdoc id = d1
# sent_id = 1
# text = Zum Ib.
1-2\tZum\t_\t_\t_\t_\t_\t_\t_\t_
1\tZu\tzu\tADP\tAPPR\t_\t3\tcase\t3:case\tname=O
2\tdem\tder\tDET\tART\tCase=Dat\t3\tdet\t3:det\tname=O
3\tIb\tIb\tPROPN\tNE\t_\t0\troot\t0:root\tname=B-PER|SpaceAfter=No|Note=x
4\t.\t.\tPUNCT\t$.\t_\t3\tpunct\t3:punct\tname=O

# sent_id = 2
# text = Ja
1\tJa\tja\tINTJ\tITJ\t_\t0\troot\t0:root\tname=O

"""


@pytest.mark.parametrize("suffix", ["spacy", "jsonl", "csv", "parquet"])
def test_conllu_comes_back_whole(saved, converted, caplog, suffix):
    assert converted(saved("a.conllu", UNIVERSAL), suffix, "conllu").read_text() == UNIVERSAL
    assert "no room" not in caplog.text


def test_converting_says_what_the_target_has_no_room_for(saved, converted, caplog):
    converted(saved("a.conllu", UNIVERSAL), "conll")
    assert all(what in caplog.text for what in ('"lemma"', '"multiword"', '"sent_id"', "the spacing"))


def test_parquet_keeps_its_types(tmp_path, converted):
    table = pa.table(
        {
            "text": ["a", "b"],
            "label": pa.array([1, 0], pa.int8()),
            "at": pa.array([datetime.datetime(2024, 5, 1, 12), None], pa.timestamp("ms")),
            "day": [datetime.date(2024, 5, 1)] * 2,
            "price": [decimal.Decimal("1.50")] * 2,
            "share": pa.array([0.5, 1], pa.float32()),
            "kind": pa.array(["x", "y"]).dictionary_encode(),
            "meta": [{"n": 1, "tags": ["x"]}] * 2,
        }
    )
    pq.write_table(table, path := tmp_path / "a.parquet")
    assert pq.read_table(converted(path, "parquet")).equals(pq.read_table(path))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_objects_survive_a_flat_table(saved, converted, suffix):
    row = {"text": "a", "label": "x", "meta": {"kilde": "æ", "n": [1, 2]}, "note": "[ 1 ]"}
    assert json.loads(converted(saved("a.jsonl", json.dumps(row)), suffix, "jsonl").read_text()) == row


FRAME = pd.DataFrame(
    {"text": ["a b", None, "c", "d"], "label": [1, 2, None, -1], "id": [4, 5, 6, 7]}, index=[9, 3, 5, 1]
)


def test_a_data_frame_reads_the_same_however_it_is_saved(tmp_path):
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    FRAME.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    FRAME.to_parquet(tmp_path / "a.parquet")
    for data in (FRAME, *tmp_path.iterdir()):
        frame = api.convert(data, lang="da").fillna("").astype(str)
        assert frame.to_dict("list") == {
            "text": ["a b", "c", "d"],
            "label": ["1", "", "-1"],
            "id": ["4", "6", "7"],
        }


def test_docs_become_a_data_frame(danish):
    doc = danish("Ib går")
    doc.ents = [Span(doc, 0, 1, "PER")]
    assert api.convert([doc], lang="da").to_dict("records") == [
        {"tokens": ["Ib", "går"], "ner_tags": ["B-PER", "O"]}
    ]


def test_every_reading_says_what_it_read(load, caplog):
    caplog.set_level(logging.INFO, "finpuds")
    load("a.csv", "text,label,topic\na,x|y,t\nb,x,t\nc,,t\n")
    assert caplog.messages == [
        "Read a.csv as a table: 3 texts; categories, several per text: x (2), y (1); 1 unlabelled; "
        "not read as labels: topic"
    ]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_a_table_with_columns_added_is_as_it_was_and_reads_back(load, danish, labelled, tmp_path, suffix):
    data = load(
        "a.csv", "id,Tweet,tone\n1,@ib hej,-1\n2,,1\n3,=fin,+1\n", text_column="tweet", label_column="tone"
    )
    write_beside(
        data, [[{"prediction": x, "prob_1": 0.5}] for x in ("-1", "1")], out := tmp_path / f"a.{suffix}"
    )
    rows = [list(row.values()) for _, row in read_rows(out, from_spreadsheet=True)]
    assert [row[:3] for row in rows] == [["1", "@ib hej", "-1"], ["2", "", "1"], ["3", "=fin", "+1"]]
    for column in ("tone", "prediction"):
        assert labelled(read(out, danish, ReadOptions("tweet", column))) == labelled(data)
    if suffix == "csv":
        assert out.read_text("utf-8-sig").startswith(
            "id,Tweet,tone,prediction,prob_1\n1,'@ib hej,-1,-1,0.5\n"
        )


def test_added_columns_keep_a_workbooks_types_and_an_earlier_prediction(danish, tmp_path):
    book, rows = (
        openpyxl.Workbook(),
        [("text", "dag", "n", "prediction"), ("a", datetime.datetime(2024, 5, 1), 2, "x")],
    )
    for row in rows:
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    write_beside(read(path, danish), [[{"prediction": "y"}]], out := tmp_path / "b.xlsx")
    assert list(openpyxl.load_workbook(out).active.values) == [(*rows[0], "prediction_2"), (*rows[1], "y")]


def test_a_token_file_gets_a_row_per_sentence_with_columns_added(load, danish, labelled, tmp_path):
    data = load("a.conll", "-DOCSTART- O\n\nIb B-PER\ngår O\n\nJa O\n")
    write_beside(data, [[{"prediction": ["O", "B-PER"]}, {"prediction": ["O"]}]], out := tmp_path / "a.csv")
    assert labelled(read(out, danish)) == labelled(data)
    assert labelled(read(out, danish, ReadOptions(label_column="prediction"))) == [
        ("Ib går Ja", [("går", "PER")])
    ]


def test_a_doc_knows_its_row_in_a_spreadsheet_beside_its_line(load):
    data = load("a.csv", 'Titel\n\ntext,label\n"to\nlinjer",a\n\nen,b\n')
    assert [(source(doc).row, source(doc).line) for doc in data] == [(4, 4), (6, 7)]


def test_options_survive_json():
    options = ReadOptions(label_column="tone", tag_names=["O", "B-X"], annotators=["a", "b"])
    assert ReadOptions.from_json(json.loads(json.dumps(options.to_json())) | {"later": 1}) == options


def test_a_converted_docbin_has_the_words_and_norms_that_spacy_gives(saved, converted, danish):
    text = "Bl.a. Ib's  BÅD, kl. 9 :-)"
    (doc,) = DocBin().from_disk(converted(saved("a.txt", text), "spacy")).get_docs(danish.vocab)
    assert [(token.text, token.norm_) for token in doc] == [
        (token.text, token.norm_) for token in danish(text)
    ]
