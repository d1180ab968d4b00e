"""Every layout, in files shaped like real exports: what it reads, however it is saved, and what it writes back."""

import json
import re
from pathlib import Path

import pytest

from finpuds.errors import FinpudsError
from finpuds.formats import Correction, ReadOptions, read, relabel, source, write
from finpuds.formats.layouts import LAYOUTS

CASES = Path(__file__).parent / "cases"
FIVE = [
    [("Nykøbing Mors", "LOC"), ("Aarhus", "LOC")],
    [("Holger Danske", "PER"), ("Kronborg", "LOC")],
    [("Det Lille Bageri", "ORG")],
    [],
]
TOPICS = [["sport"], ["politik"], ["politik", "sport"], ["penge"], ["penge", "politik"], ["politik", "sport"]]
OLE = [("Ole", "PER"), ("Vejle", "LOC")]
RIGHT = {
    "nested_columns.tsv": FIVE,
    "doccano_several_labels.csv": TOPICS,
    "doccano_emoji.jsonl": [[("Mette", "PER"), ("Aarhus", "LOC")], OLE],
    "doccano_older.jsonl": FIVE,
    "label_studio_older.json": FIVE,
    "prodigy_no_spans.jsonl": [OLE, [], []],
    "prodigy_binary.jsonl": [["KLAGE"], [], ["KLAGE"], [], []],
    "prodigy_one_span.jsonl": [[("Ole", "PER")], [("Aarhus", "LOC")]],
    "soft_cats.jsonl": [["neg", "neu", "pos"], ["neg", "neu", "pos"], ["neg"], ["neu"]],
    "partial_cats.jsonl": [["politik", "sport"], ["sport"], ["politik"]],
    "suffix_tags.conll": FIVE,
    "language_prefix.conll": FIVE,
    "word_per_row.csv": FIVE,
    "fasttext.txt": TOPICS,
    "characters.bmes": [
        [("小 明", "NAME"), ("蓝 天 大 学", "ORG")],
        [("副 经 理", "TITLE")],
        [("北 京", "LOC")],
    ],
    "tag_first.bio": FIVE,
    "spacy_pairs.json": FIVE,
    "pipes.iob": FIVE,
    "headerless.tsv": [["sport"], ["politik"], ["sport"], ["penge"], ["politik"], ["politik"]],
}
OPTIONS = {
    "nested_columns.tsv": ReadOptions(label_column="3"),
    "doccano_older.jsonl": ReadOptions(tag_names=["1=PER", "2=LOC", "3=ORG"]),
}


def labels_of(docs):
    return [sorted(k for k, v in d.cats.items() if v) or [(e.text, e.label_) for e in d.ents] for d in docs]


def annotation(docs):
    return [(doc.text, doc.cats, [(token.ent_iob_, token.ent_type_) for token in doc]) for doc in docs]


@pytest.fixture
def case(danish):
    return lambda name, path=None: read(path or CASES / name, danish, OPTIONS.get(name, ReadOptions()))


@pytest.mark.parametrize("name", RIGHT)
def test_an_export_is_read_right_and_survives_converting(case, danish, tmp_path, name):
    data = case(name)
    assert labels_of(data) == RIGHT[name]
    for suffix in ("jsonl", "csv", "spacy"):
        write(data, out := tmp_path / f"out.{suffix}")
        again = read(out, danish)
        assert (annotation(again), again.multilabel) == (annotation(data), data.multilabel)


SAVED_OTHERWISE = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.strip().encode("utf-16"),
}


@pytest.mark.parametrize("name", RIGHT)
def test_an_export_reads_the_same_with_other_line_ends_separators_and_letter_case(case, saved, name):
    text, expected = (CASES / name).read_text("utf-8"), annotation(case(name))
    forms = [save(text) for save in SAVED_OTHERWISE.values()]
    if name.endswith(".csv"):
        header, rest = text.split("\n", 1)
        forms += [text.replace(",", ";"), text.replace(",", "\t"), f"{header.upper()}\n{rest}"]
    elif name == "label_studio_older.json":
        forms.append(json.dumps(json.loads(text), indent=1))
    elif "json" in name:
        forms.append(
            re.sub(
                r'"\w+":',
                lambda key: key[0] if key[0][1:4] in "pos neg neu spo pol" else key[0].title(),
                text.replace('"spans"', '"Spans"'),
            )
        )
    elif name == "headerless.tsv":
        forms += [text.replace("\t", ";"), text.replace("\t", "|")]
    else:
        forms += [
            text.replace("\t", " "),
            text.replace(" ", "\t") if name != "fasttext.txt" else text.replace("__label", "__LABEL"),
        ]
        forms.append(re.sub(r"\b[OBIME](?=-|\s)", lambda tag: tag[0].lower(), text))
    for form in forms:
        assert annotation(case(name, saved(name.upper(), form))) == expected, form


@pytest.mark.parametrize("name", RIGHT)
def test_a_correction_is_written_back_in_the_exports_own_layout(case, tmp_path, name):
    data = case(name)
    docs, label = list(data), data.labels[0]
    for index in (0, 1, len(docs) - 1):
        doc, expected = docs[index], list(RIGHT[name])
        if data.task == "categories":
            correction, expected[index] = Correction(index, 0, 0, categories=(label,)), [label]
        else:
            span = doc[-2:]
            correction = Correction(index, 0, len(doc.text), ((span.start_char, span.end_char, label),))
            expected[index] = [(span.text, label)]
        relabel(data.path, [correction], out := tmp_path / f"{index}{name}", OPTIONS.get(name, ReadOptions()))
        again = case(name, out)
        assert (labels_of(again), again.layout) == (expected, data.layout)
        old, new = (path.read_text("utf-8").splitlines() for path in (data.path, out))
        assert len(old) == len(new) and (len(old) == 1 or sum(map(str.__eq__, old, new)) > len(old) / 2.1)


def test_unknown_stays_unknown_and_soft_stays_soft(case):
    soft, partial, binary = map(case, ["soft_cats.jsonl", "partial_cats.jsonl", "prodigy_binary.jsonl"])
    assert (list(soft)[1].cats, soft.multilabel) == ({"pos": 0.4, "neg": 0.35, "neu": 0.25}, False)
    assert soft.counts == {"pos": 2, "neg": 1, "neu": 1}
    assert (list(partial)[1].cats, partial.multilabel) == ({"sport": 1}, True)
    assert [doc.cats for doc in binary] == [{"KLAGE": 1}, {"KLAGE": 0}, {"KLAGE": 1}, {"KLAGE": 0}, {}]
    assert [token.ent_iob_ for token in next(iter(case("prodigy_one_span.jsonl")))] == ["B", "", "", "", ""]
    assert case("prodigy_no_spans.jsonl").unlabelled == 0


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nested_columns.tsv", '"column 4" seems to have tags.*"column 3" with --label-column'),
        ("several_tags.conll", 'line 15: the tag "B-LOC,B-ORG" is not one tag'),
        ("doccano_older.jsonl", "line 1: the label 2 is a number.*--tag-names"),
    ],
)
def test_a_doubt_is_a_question(danish, name, message):
    with pytest.raises(FinpudsError, match=message):
        read(CASES / name, danish)


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


TEXT, SPANS = "Ib Ås bor i Køge", [[0, 5, "PER"], [12, 16, "LOC"]]
WORDS, TAGS = TEXT.split(), ["B-PER", "I-PER", "O", "O", "B-LOC"]
STUDIO = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in SPANS]
MIN = {"id": 1, "annotator": 1, "annotation_id": 1}


def words(line, tags=TAGS, header=""):
    """Return the sentence twice, with a word on each line."""
    rows = [
        [line.format(s=s, n=n, w=w, t=t) for n, (w, t) in enumerate(zip(WORDS, tags, strict=True), 1)]
        for s in "12"
    ]
    return header + ("\n" if "{s}" in line else "\n\n").join(map("\n".join, rows))


NUMBERED = {"tag_names": ["O", "B-PER", "I-PER", "B-LOC"]}
RELATIVES = {
    "underscores.conll": words("{w} {t}", ["PER_B", "PER_I", "O", "O", "LOC_B"]),
    "bmes_suffix.txt": words("{w} {t}", ["PER-B", "PER-E", "O", "O", "LOC-S"]),
    "tag_first.txt": words("{t} {w}"),
    "tag_first_header.tsv": words("{t}\t{w}", header="tag\tword\n"),
    "entities_before_chunks.conll": words("{w} {t} B-NP"),
    "empty_inner_column.tsv": words("{n}\t{w}\t{t}\tO"),
    "wikiann.txt": words("zh-min-nan:{w}\t{t}"),
    "numbers.conll": (words("{w} {t}", "12003"), NUMBERED),
    "numbers.jsonl": (lines(*[{"tokens": WORDS, "ner_tags": [1, 2, 0, 0, 3]}] * 2), NUMBERED),
    "numpy.csv": ("tokens,ner_tags\n" + f"{str(WORDS).replace(',', '')},[1 2 0 0 3]\n" * 2, NUMBERED),
    "numpy_tags.csv": "tokens,ner_tags\n" + f"{WORDS};{TAGS}\n".replace(",", "").replace(";", ",") * 2,
    "joined_tags.csv": "text,labels\n" + f"{TEXT},{' '.join(TAGS)}\n" * 2,
    "joined_commas.tsv": (
        "sentence\tword_labels\n" + f"{TEXT}\t{','.join(TAGS)}\n" * 2,
        {"label_column": "word_labels"},
    ),
    "sentence_ids.csv": words("{s},{w},{t}", header="sentence_id,words,labels\n"),
    "sentence_ids.tsv": words("{s}\t{n}\t{w}\t{t}", header="sent_id\tid\ttoken\tner\n"),
    "sentence_ids_headerless.tsv": words("{s}\t{w}\t{t}"),
    "named_columns.csv": (
        words("{s};{w};{t}", header="Sentence #;Ordet;Svar\n"),
        {"text_column": "Ordet", "label_column": "Svar"},
    ),
    "empty_rows.csv": words("{w},{t}", header="word,tag\n"),
    "germeval_semicolons.tsv": "#;http://example.org;2020\n"
    + words("{n};{w};{t};O").replace("\n\n", "\n\n#;x;y\n"),
    "commas.conll": words("{w},{t}"),
    "one_bar.iob": words("{w}|{t}"),
    "word_rows.jsonl": lines(
        *({"sentence": s, "token": w, "tag": t} for s in (1, 2) for w, t in zip(WORDS, TAGS, strict=True))
    ),
    "slashes.txt": (" ".join(map("/".join, zip(WORDS, TAGS, strict=True))) + "\n") * 2,
    "pairs.jsonl": lines(*[[TEXT, {"entities": SPANS}]] * 2),
    "ner_annotator.json": json.dumps(
        {"classes": ["PER"], "annotations": [[TEXT, {"entities": SPANS}], None] * 2}
    ),
    "wrapped.json": json.dumps({"version": 1, "data": [{"text": TEXT, "entities": SPANS}] * 2}),
    "json_lines.txt": lines(*[{"text": TEXT, "entities": SPANS}] * 2),
    "other_keys.jsonl": lines(
        *[{"text": TEXT, "ents": [{"begin": a, "endOffset": b, "tag": x} for a, b, x in SPANS]}] * 2
    ),
    "annotations.jsonl": lines(
        *[{"text": TEXT, "annotations": [{"start": a, "end": b, "label": x} for a, b, x in SPANS]}] * 2
    ),
    "studio_min.json": json.dumps([{"text": TEXT, "names": STUDIO} | MIN] * 2),
    "studio_own_key.json": json.dumps(
        [{"data": {"post": TEXT}, "annotations": [{"result": [{"value": x} for x in STUDIO]}]}] * 2
    ),
    "span_group.jsonl": (
        lines(*[{"text": TEXT, "spans": {"sc": SPANS, "other": []}}] * 2),
        {"span_group": "sc"},
    ),
}


@pytest.mark.parametrize("name", RELATIVES)
def test_entities_in_a_related_layout_are_read_and_written_back(saved, danish, tmp_path, name):
    content, options = RELATIVES[name] if isinstance(RELATIVES[name], tuple) else (RELATIVES[name], {})
    data = read(saved(name, content), danish, options := ReadOptions(**options))
    expected = [("Ib Ås", "PER"), ("Køge", "LOC")]
    assert ([doc.text for doc in data], labels_of(data)) == ([TEXT] * 2, [expected] * 2)
    relabel(data.path, [Correction(1, 0, 5, ((3, 9, "PER"),))], out := tmp_path / name, options)
    assert labels_of(read(out, danish, options)) == [expected, [("Ås bor", "PER"), ("Køge", "LOC")]]


TEXTS = {"Maden var god": "pos", "Den var kold igen": "neg", "Vi kommer gerne igen": "pos"}
OPTION = {"options": [{"id": "pos"}, {"id": "neg"}], "_view_id": "choice", "answer": "accept"}
CLASSIFIED = {
    "label_first.tsv": "".join(f"{label}\t{text}\n" for text, label in TEXTS.items()),
    "with_ids.csv": "".join(f"{i},{text},{label}\n" for i, (text, label) in enumerate(TEXTS.items())),
    "semicolons.txt": "".join(f"{text};{label}\n" for text, label in TEXTS.items()),
    "by_number.csv": (
        "".join(f"{x},{text},{x}\n" for text, x in TEXTS.items()),
        {"text_column": "2", "label_column": "3"},
    ),
    "by_number_header.csv": (
        "a,b\n" + "".join(f"{t},{x}\n" for t, x in TEXTS.items()),
        {"text_column": "1", "label_column": "2"},
    ),
    "total.csv": "text,label,n\n"
    + "".join(f"{text},{label},1\n" for text, label in TEXTS.items())
    + "I alt:,,3\nGennemsnit,,1\nUdskrevet i går,,",
    "numbers.csv": (
        "text,label\n" + "".join(f"{t},{int(x == 'pos')}\n" for t, x in TEXTS.items()),
        {"tag_names": ["neg", "pos"]},
    ),
    "labels_last.train": "".join(f"{text} __label__{label}\n" for text, label in TEXTS.items()),
    "dbpedia.txt": "".join(f"__label__{label} , {text}\n" for text, label in TEXTS.items()),
    "pairs.json": json.dumps(
        [[text, {"cats": {"pos": x == "pos", "neg": x == "neg"}}] for text, x in TEXTS.items()]
    ),
    "plain_pairs.json": json.dumps(list(TEXTS.items())),
    "choice.jsonl": lines(*({"text": text, "accept": [label]} | OPTION for text, label in TEXTS.items())),
    "studio_min.json": json.dumps([{"text": text, "tone": label} | MIN for text, label in TEXTS.items()]),
    "studio.csv": "annotation_id,annotator,id,text,tone\n"
    + "".join(f"1,1,1,{t},{x}\n" for t, x in TEXTS.items()),
    "studio_older.json": json.dumps(
        [
            {
                "data": {"text": t},
                "completions": [{"result": [{"from_name": "tone", "value": {"choices": [x]}}]}],
            }
            for t, x in TEXTS.items()
        ]
    ),
    "doccano_older.jsonl": (
        lines(
            *({"text": t, "annotations": [{"label": 7 + (x == "pos"), "user": 1}]} for t, x in TEXTS.items())
        ),
        {"tag_names": ["7=neg", "8=pos"]},
    ),
}


@pytest.mark.parametrize("name", CLASSIFIED)
def test_categories_in_a_related_layout_are_read_and_written_back(saved, danish, labelled, tmp_path, name):
    content, options = CLASSIFIED[name] if isinstance(CLASSIFIED[name], tuple) else (CLASSIFIED[name], {})
    data = read(saved(name, content), danish, options := ReadOptions(**options))
    assert (labelled(data), data.multilabel) == ([(text, [label]) for text, label in TEXTS.items()], False)
    relabel(data.path, [Correction(1, 0, 0, categories=("pos",))], out := tmp_path / name, options)
    assert labelled(read(out, danish, options)) == [(text, ["pos"]) for text in TEXTS]


def shifted(start, end, text=TEXT):
    return lines({"text": text, "label": [[a + start, b + end, label] for a, b, label in SPANS]})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,sentiment\na,x\nb,y\n", '"sentiment" seems to have labels.*--format text'),
        ("a.jsonl", lines({"text": "a", "labels": [0, 1, 0]}), "a number for each category"),
        ("a.tsv", "god\t1\t5\nsur\t0\t7\n", "no header; give its columns' numbers"),
        ("a.csv", "text,pos,neg\na,0.9,0.1\nb,0.2,0.8\n", '"pos" seems to have labels'),
        ("a.conll", "doc 0 Ib (PERSON) -\ndoc 1 går * -\n", "seems to have labels"),
        ("a.jsonl", lines({"text": "Ib", "tokens": [{"text": "Ib", "ner": "B-PER"}]}), "have tags"),
        (
            "a.jsonl",
            lines({"text": "Mette Holm bor i Aarhus", "spans": [[0, 2, "PER"], [7, 8, "LOC"]]}),
            "such as tokens",
        ),
        (
            "a.jsonl",
            lines(*({"text": "😀 Ib bor", "label": [[i, i + 2, "PER"]]} for i in (2, 3))),
            "in some texts",
        ),
        ("a.txt", "1 god\n0 sur\n1 fin\n0 øv\n", "seem to have columns"),
        ("a.csv", "text,toxic,rude\na,0,1\nb,1,0\n", '"toxic" seems to have labels'),
        ("a.csv", f"text,start,end,label\n{TEXT},0,5,PER\n", '"start" seems to have tags or offsets'),
        (
            "a.jsonl",
            lines({"text": TEXT, "label": "x", "mentions": SPANS}),
            '"mentions" seems to have tags or offsets',
        ),
        ("a.jsonl", lines({"text": TEXT, "meta": {"found": STUDIO}}), '"meta" seems to have tags or offsets'),
        ("a.jsonl", lines({"tokens": WORDS, "bio": TAGS}), '"bio" seems to have tags'),
        (
            "a.jsonl",
            lines({"tokens": WORDS, "tags": TAGS, "fine": TAGS}),
            '"fine" seems to have tags.*"tags"',
        ),
        ("a.jsonl", lines({"text": TEXT, "cats": ["x"], "entities": SPANS}), 'both "cats" and "entities"'),
        (
            "a.json",
            json.dumps([{"data": {"text": TEXT}, "predictions": [{"result": [{"value": STUDIO[0]}]}]}]),
            '"predictions" seems',
        ),
        (
            "a.json",
            json.dumps(
                [
                    {
                        "data": {"text": TEXT},
                        "annotations": [{"result": [{"type": "rating", "value": {"rating": 1}}]}],
                    }
                ]
            ),
            '"rating" are not read',
        ),
        ("a.jsonl", shifted(0, -1), "count the last character as the end"),
        ("a.jsonl", shifted(1, 1), "count from 1"),
        (
            "a.jsonl",
            lines({"text": "På Ærø bor Ib nu", "label": [[4, 9, "LOC"], [14, 16, "PER"]]}),
            "count bytes",
        ),
        ("a.conll", "Ib B-PER|B-ORG\ngår O\n", "line 1: .*is not one tag"),
        ("a.conll", "går O\nIb B-B-PER\n", "line 2: .*is not one tag"),
        ("a.conll", "går O\nIb B:PER\n", "line 2: .*is not one tag"),
        ("a.conll", "Ib 1\ngår 0\n", "line 1: .*--tag-names"),
        ("a.txt", "Her bor [Ib](PER) nu\n", "line 1: .*seems to be a label.*--format lines"),
        ("a.txt", "god\t1\t5\nsur\t0\t7\n", "seem to have columns"),
    ],
)
def test_annotation_is_never_ignored_or_misread_silently(load, name, content, message):
    with pytest.raises(FinpudsError, match=message):
        load(name, content)


def test_label_studios_flat_export_leaves_the_key_out_where_there_are_no_entities(load):
    rows = [
        {"text": TEXT, "label": STUDIO} | MIN,
        {"text": "Det regner"} | MIN,
        {"text": "Ikke set", "annotation_id": None},
    ]
    assert [doc[0].ent_iob_ for doc in load("a.json", json.dumps(rows))] == ["B", "O", ""]


def test_prodigys_merged_answers_count_span_by_span(load):
    spans = [{"start": a, "end": b, "label": x, "answer": "accept" if a else "reject"} for a, b, x in SPANS]
    (doc,) = load("a.jsonl", lines({"text": TEXT, "spans": spans, "answer": "accept"}))
    assert [token.ent_iob_ for token in doc] == ["", "", "", "", "B"]


def test_format_settles_a_doubt(load):
    assert len(load("a.csv", "text,sentiment\na,x\nb,y\n", format="text")) == 2
    assert [doc.text for doc in load("a.txt", "Ib B-PER\ngår O\n", format="LINES")] == ["Ib B-PER", "går O"]
    with pytest.raises(FinpudsError, match='no format "csv"; choose one of'):
        load("a.csv", "text\na\n", format="csv")


def test_a_lenient_reading_lists_what_it_would_refuse(saved, danish, caplog):
    rows = [
        {"text": "a b", "spans": [[0, 3, "X"], [2, 3, "Y"]]},
        {"text": ""},
        {"text": "ab", "spans": [[0, 1, "x"], [5, 6, "X"]]},
    ]
    data = read(saved("a.jsonl", lines(*rows)), danish, lenient=True)
    found = {(notice.kind, notice.line, notice.refused) for notice in data.notices}
    assert found == {
        ("bad span", 1, True),
        ("no text", 2, False),
        ("bad span", 3, True),
        ("split word", 3, False),
        ("spelling", 1, False),
    }
    assert (labels_of(data), caplog.text) == ([[("a b", "x")], [("a", "x")]], "")


@pytest.fixture
def folder(tmp_path):
    def make(files, line_end="\n"):
        for name, text in files.items():
            (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8", newline=line_end)
        return tmp_path / "in"

    return make


BRAT = {
    "a.txt": "Hej\nIb Ås bor i Ny\nKøge\n",
    "a.ann": "T1\tPER 4 9\tIb Ås\nT2\tLOC 16 18;19 23\tNy Køge\nR1\tBor Arg1:T1 Arg2:T2\n",
    "b.txt": "Det regner",
    "b.ann": "",
    "c.txt": "Ikke læst",
    "annotation.conf": "[entities]",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_brat_is_read_and_written_back(folder, danish, tmp_path, line_end):
    data = read(folder(BRAT, line_end), danish)
    assert (labels_of(data), data.unlabelled) == ([[("Ib Ås", "PER"), ("Ny\nKøge", "LOC")], [], []], 1)
    corrections = [Correction(0, 4, 9, ((4, 6, "ORG"),)), Correction(2, 0, 4, ((0, 4, "PER"),))]
    relabel(data.path, corrections, out := tmp_path / "out")
    assert (out / "a.ann").read_bytes() == BRAT["a.ann"].replace("PER 4 9\tIb Ås", "ORG 4 6\tIb").replace(
        "\n", line_end
    ).encode()
    assert labels_of(read(out, danish))[2] == [("Ikke", "PER")]
    with pytest.raises(FinpudsError, match="T1 cannot be removed"):
        relabel(data.path, [Correction(0, 4, 9)], tmp_path / "other")
    alone = read(data.path / "a.txt", danish)
    assert (labels_of(alone), "name their folder" in alone.why_no_writeback) == (labels_of(data)[:1], True)


def test_brat_offsets_may_count_both_characters_of_a_line_end(folder, danish):
    files = {"a.txt": BRAT["a.txt"], "a.ann": "T1\tPER 5 10\tIb Ås\nT2\tLOC 17 19;21 25\tNy Køge"}
    assert labels_of(read(folder(files, "\r\n"), danish)) == [[("Ib Ås", "PER"), ("Ny\nKøge", "LOC")]]


def test_a_folder_per_class_is_read_and_written_back(folder, danish, labelled, tmp_path):
    data = read(
        folder({"god/1.txt": "fin\n", "øv/1.txt": "sur", "øv/2": "pæn", ".git/x": "x", "README": "x"}), danish
    )
    assert labelled(data) == [("fin", ["god"]), ("sur", ["øv"]), ("pæn", ["øv"])]
    relabel(data.path, [Correction(i, 0, 0, categories=("god",)) for i in (1, 2)], out := tmp_path / "out")
    assert labelled(read(out, danish)) == [("fin", ["god"]), ("sur", ["god"]), ("pæn", ["god"])]
    with pytest.raises(FinpudsError, match="never overwritten"):
        relabel(data.path, [], out)


def test_folders_of_splits_are_not_classes(folder, danish):
    with pytest.raises(FinpudsError, match="files for each class"):
        read(folder({"train/1.txt": "fin", "test/1.txt": "sur"}), danish)


def studio(by, *values, **more):
    return {"completed_by": by, "result": [{"from_name": "x", "value": value} for value in values]} | more


ANNOTATED = {
    "columns.csv": (f"text,ann,bo,cy\n{TEXT},PER,LOC,\n", {"annotators": ["ann", "bo", "cy"]}),
    "rows.csv": (f"text,who,label\n{TEXT},ann,PER\n{TEXT},bo,LOC\n", {"annotator_column": "who"}),
    "tags.jsonl": (
        lines({"tokens": WORDS, "ann": [*TAGS[:4], "O"], "bo": [*"OOOO", "B-LOC"]}),
        {"annotators": ["ann", "bo"]},
    ),
    "columns.conll": ("word ann bo\nIb B-PER O\nÅs I-PER O\nKøge O B-LOC\n", {"annotators": ["ann", "bo"]}),
    "studio.json": (
        json.dumps(
            [
                {
                    "data": {"text": TEXT},
                    "annotations": [
                        studio({"email": "ann"}, STUDIO[0]),
                        studio("bo", STUDIO[1]),
                        studio(3, was_cancelled=True),
                    ],
                }
            ]
        ),
        {},
    ),
    "choices.json": (
        json.dumps(
            [
                {
                    "data": {"text": TEXT},
                    "annotations": [studio("ann", {"choices": ["PER"]}), studio("bo", {"choices": ["LOC"]})],
                }
            ]
        ),
        {},
    ),
    "doccano.jsonl": (
        lines(
            {
                "text": TEXT,
                "annotations": [
                    {"start_offset": a, "end_offset": b, "label": x, "user": by}
                    for (a, b, x), by in zip(SPANS, ["ann", "bo"], strict=True)
                ],
            }
        ),
        {},
    ),
    "prodigy.jsonl": (
        lines(
            *(
                {"text": TEXT, "spans": [span], "answer": "accept", "_annotator_id": by}
                for span, by in zip(SPANS, ["ann", "bo"], strict=True)
            )
        ),
        {},
    ),
    "doccano": (
        {
            f"{by}.jsonl": lines({"text": TEXT, "label": [span]})
            for span, by in zip(SPANS, ["ann", "bo"], strict=True)
        },
        {},
    ),
}


@pytest.mark.parametrize("name", ANNOTATED)
def test_each_annotators_labelling_is_a_doc_that_can_be_corrected(saved, folder, danish, tmp_path, name):
    def labellings(data):
        return [
            (source(doc).annotator, [x if doc.cats else x[1] for x in labels])
            for doc, labels in zip(data, labels_of(data), strict=True)
        ]

    content, options = ANNOTATED[name][0], ReadOptions(**ANNOTATED[name][1])
    data = read(folder(content) if isinstance(content, dict) else saved(name, content), danish, options)
    assert labellings(data) == [("ann", ["PER"]), ("bo", ["LOC"])]
    assert "2 annotators" in data.summary
    end, categories = len(list(data)[1].text), ("PER",) if data.task == "categories" else None
    relabel(
        data.path,
        [Correction(1, 0, end, ((0, 2, "PER"),), categories)],
        out := tmp_path / f"out-{name}",
        options,
    )
    assert labellings(read(out, danish, options)) == [("ann", ["PER"]), ("bo", ["PER"])]
    write(data, out := tmp_path / "converted.csv")
    assert labellings(read(out, danish, ReadOptions())) == labellings(data)


def test_label_studios_ground_truth_replaces_the_other_annotations(load):
    annotations = [studio(1, STUDIO[0]), studio(2, STUDIO[1], ground_truth=True)]
    assert labels_of(load("a.json", json.dumps([{"data": {"text": TEXT}, "annotations": annotations}]))) == [
        [("Køge", "LOC")]
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_wrong_format_gets_a_message(folder, danish, tmp_path, layout):
    names = ["word_per_row.csv", "spacy_pairs.json", "pipes.iob", "prodigy_binary.jsonl"]
    (empty := tmp_path / "empty.conll").touch()
    for path in (*(CASES / name for name in names), folder(BRAT), empty):
        try:
            assert list(read(path, danish, ReadOptions(format=layout)))
        except FinpudsError as error:
            assert str(path) in str(error)
