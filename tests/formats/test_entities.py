import json

import pytest
import spacy

from finpuds.errors import FinpudsError
from finpuds.formats import InvalidTags, invalid_tags, line_of, read, source, write
from finpuds.tasks.docs import sentence_bounds

WORDS = ["Ib", "Ås", "Bo", "i", "Køge"]
EXPECTED = [("Ib Ås Bo i Køge", [("Ib Ås", "PER"), ("Bo", "PER"), ("Køge", "LOC")])]
IOB2 = "B-PER I-PER B-PER O B-LOC"


def conll(tags=IOB2, line="{word} {tag}\n"):
    pairs = enumerate(zip(WORDS, tags.split(), strict=True), 1)
    return "".join(line.format(n=n, word=word, tag=tag) for n, (word, tag) in pairs)


TWINS = {
    "iob2.conll": conll(),
    "iob1.conll": conll("I-PER I-PER B-PER O I-LOC"),
    "bioes.conll": conll("B-PER E-PER S-PER O S-LOC"),
    "bilou.conll": conll("B-PER L-PER U-PER O U-LOC"),
    "case.conll": conll("B-PER i-per B_PER O B-LOC"),
    "no_newline.txt": conll().strip(),
    "header.tsv": "token\tner_tag\n" + conll(line="{word}\t{tag}\t\r\n"),
    "aligned.conll": conll(line="  {word:8} N  {tag} \n"),
    "chunks.conll": conll(line="{word} NN B-NP {tag}\n"),
    "numbered.iob2": "# sent_id = 1\n# text = Ib O\n" + conll(line="{n}\t{word}\t{tag}\t-\t-\n"),
    "comments.conll": "# made in 2024\n#\n#note\n" + conll(),
    "eng.train": conll(),
    "utf16.conll": conll().encode("utf-16"),
    "dane.conllu": conll(line="{n}\t{word}\t_\tX\t_\t_\t_\t_\t_\tname={tag}\n"),
    "norne.conll": conll(line="{n}\t{word}\t_\tX\t_\t_\t_\t_\t_\tNER={tag}\n").replace("NER=O", "_"),
    "tags.jsonl": json.dumps({"tokens": WORDS, "ner_tags": IOB2.split()}),
    "labels.jsonl": json.dumps({"words": WORDS, "labels": IOB2.split()}),
    "pandas.csv": f'tokens,tags\n"{WORDS}","{IOB2.split()}"\n',
}


@pytest.mark.parametrize("name", TWINS)
def test_a_token_file_in_any_layout_equals_its_clean_twin(load, labelled, name):
    data = load(name, TWINS[name])
    assert labelled(data) == EXPECTED
    assert (data.task, data.labels, data.words) == ("entities", ("LOC", "PER"), 5)
    assert not invalid_tags(next(iter(data)))


@pytest.mark.parametrize(
    "marker",
    [
        "-DOCSTART- -X- -X- O\n",
        "-DOCSTART-\tO",
        "-DOCSTART-",
        "-docstart- O",
        "-DOCSTART O",
        "# newdoc id = 1",
    ],
)
def test_documents_hold_their_sentences(load, marker):
    first, second = load("a.conll", f"a O\n\n \nb O\nc O\n\n{marker}\n{marker}\nd O\n")
    assert (first.text, sentence_bounds(first), second.text) == ("a b c", [(0, 1), (1, 3)], "d")
    assert [line_of(first, i) for i in range(3)] == [1, 4, 5]
    assert source(second).document == 1


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_awkward_tokens_and_types(load, gap):
    lines = [
        "#|O",
        "#dkpol|O",
        "New York|B-GPE-X",
        "Mona|B-WORK OF ART",
        "#|I-WORK OF ART",
        "O|O",
        "1\xa0000|O",
        "a|O",
    ]
    (doc,) = load("a.conll", "\n".join([*lines, "b|O"]).replace("|", gap))
    assert [token.text for token in doc] == [
        "#",
        "#dkpol",
        "New York",
        "Mona",
        "#",
        "O",
        "1\xa0000",
        "a",
        "b",
    ]
    assert [(e.text, e.label_) for e in doc.ents] == [("New York", "GPE-X"), ("Mona #", "WORK OF ART")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", "a O\nb\nc _\nd B-X\n"),
        ("a.conll", "a\tN\tO\nb\tN\t\nc\t\t-\nd\t\tB-X\n"),
        ("a.conll", "a N B-NP O\nb N B-NP\nc\nd N B-NP B-X\n"),
        ("a.jsonl", '{"tokens": ["a", "b", "c", "d"], "tags": ["O", null, "", "B-X"]}'),
    ],
)
def test_a_missing_tag_is_never_outside(load, name, content):
    (doc,) = load(name, content)
    assert [token.ent_iob_ for token in doc] == ["O", "", "", "B"]


def test_types_without_prefixes(load, labelled):
    assert labelled(load("a.conll", "Ib PER\nÅs PER\ni O\n")) == [("Ib Ås i", [("Ib Ås", "PER")])]


@pytest.mark.parametrize(
    ("tags", "found"),
    [
        ("B-PER O I-PER O B-LOC", InvalidTags(2, 3, ("I-PER",))),
        ("B-PER I-LOC I-LOC O B-LOC", InvalidTags(1, 3, ("I-LOC", "I-LOC"))),
        ("B-PER I-PER O S-PER S-LOC", InvalidTags(0, 2, ("B-PER", "I-PER"))),
        ("B-PER O B-PER O S-LOC", InvalidTags(4, 5, ("S-LOC",))),
    ],
)
def test_an_invalid_sequence_is_a_finding(load, tags, found):
    assert invalid_tags(next(iter(load("a.conll", conll(tags))))) == [found]


def test_converting_keeps_or_reports_invalid_tags(load, danish, tmp_path, caplog):
    data = load("a.conll", conll("B-PER O I-PER O B-LOC"))
    write(data, tmp_path / "a.spacy")
    (doc,) = read(tmp_path / "a.spacy", danish)
    assert invalid_tags(doc) == [InvalidTags(2, 3, ("I-PER",))]
    assert (source(doc).file, line_of(doc, 2), caplog.text) == (str(data.path), 3, "")
    write([doc], tmp_path / "a.jsonl")
    assert "a.conll, line 3" in caplog.text


UNIVERSAL = """\
# sent_id = a-1
# text = Ib går.
1-2\tIbgår\t_\t_\t_\t_\t_\t_\t_\t_
1\tIb\tIb\tPROPN\t_\t_\t2\tnsubj\t_\tname=B-PER
2\tgår\tgå\tVERB\t_\tTense=Pres\t0\troot\t_\tname=O|SpaceAfter=No
3\t.\t.\tPUNCT\t_\t_\t2\tpunct\t_\tname=O

"""


def test_conllu_keeps_spacing_lemmas_and_the_parse(load, tmp_path):
    (doc,) = load("a.conllu", UNIVERSAL)
    assert (doc.text, doc[1].lemma_, doc[1].pos_, doc[0].head.text) == ("Ib går.", "gå", "VERB", "går")
    write([doc], tmp_path / "b.conllu")
    assert (tmp_path / "b.conllu").read_text() == UNIVERSAL


TEXT = "Se  Køges havn."
STUDIO = {"value": {"start": 4, "end": 8, "text": "Køge", "labels": ["LOC"]}, "type": "labels"}
SPANS = {
    "prodigy": {"text": TEXT, "spans": [{"start": 4, "end": 8, "label": "LOC"}], "tokens": [{"text": "Se"}]},
    "doccano": {"data": TEXT, "label": [[3, 8, "LOC"]]},
    "doccano relations": {"text": TEXT, "entities": [{"start_offset": 4.0, "end_offset": 8, "label": "LOC"}]},
    "label studio": {"data": {"text": TEXT}, "annotations": [{"was_cancelled": True}, {"result": [STUDIO]}]},
    "label studio min": {"text": TEXT, "label": [STUDIO["value"]]},
}


@pytest.mark.parametrize("tool", SPANS)
@pytest.mark.parametrize("language", ["da", "xx"])
def test_a_span_that_misses_token_boundaries_stays_exact(saved, labelled, caplog, tool, language):
    data = read(saved("a.json", json.dumps([SPANS[tool]])), spacy.blank(language))
    assert labelled(data) == [(TEXT, [("Køge", "LOC")])]
    assert "words are split" in caplog.text


def test_rows_that_nobody_labelled_have_missing_tags(load):
    rejected = SPANS["prodigy"] | {"_input_hash": 1, "answer": "reject"}
    rows = [SPANS["prodigy"], {"text": "a", "spans": []}, {"text": "b"}, rejected]
    data = load("a.jsonl", "\n".join(map(json.dumps, rows)))
    assert ([doc[0].ent_iob_ for doc in data], data.unlabelled) == (["O", "O", "", ""], 2)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"text": "a b", "spans": [[0, 3, "X"], [2, 3, "Y"]]}, "overlap"),
        ({"text": "a b", "spans": [[2, 9, "X"]]}, "covers no word"),
        (
            {"text": "a Ib ok", "spans": [{"start": 0, "end": 1, "text": "ok", "label": "X"}]},
            'should be "ok"',
        ),
        ({"tokens": ["a", "b"], "ner_tags": ["O"]}, "2 tokens, but 1 tags"),
        ({"tokens": ["a"], "ner_tags": [0]}, "names such as B-PER"),
        ({"tokens": ["a", "b"], "ner_tags": ["B-X", "PER"]}, "not an entity tag"),
        ({"tokens": ["a"], "ner_tags": ["B-"]}, "has no type"),
    ],
)
def test_bad_entities_get_a_message_with_the_line(load, row, message):
    with pytest.raises(FinpudsError, match=f"a.jsonl, line 2: .*{message}"):
        load("a.jsonl", "\n" + json.dumps(row))


def test_degenerate_data_is_read(load):
    data = load("a.conll", "a O\n" * 5_000 + "\n" + "x" * 10_000 + " O\n")
    assert (data.task, data.labels, [len(doc) for doc in data]) == ("entities", (), [5_000, 1])


def test_columns_are_chosen_by_number(load, labelled):
    assert labelled(load("a.conll", "1 Ib B-PER O\n2 går O O\n", label_column="3")) == [
        ("Ib går", [("Ib", "PER")])
    ]
