"""Policies, the interfaces to collections, and use from plain spaCy."""

import inspect
from pathlib import Path
from string import ascii_lowercase

import pandas
import pytest
import spacy
from spacy.cli.debug_data import _compile_gold
from spacy.tokens import Doc, DocBin
from spacy.training import Corpus
from thinc.api import Config

from finpuds.augment import augment_docs, augment_frame, augment_texts, load_policy, preview
from finpuds.errors import FinpudsError
from finpuds.formats import read

ROOT = Path(__file__).parents[2]
SYNONYMS = {"vars.synonyms": str(ROOT / "corpus/sample/synonyms.tsv")}
LONG = (
    "Den gamle mand købte hurtigt en stor bil, og hans søde børn begyndte straks at tale om den dejlige ferie. "
    * 3
)


def test_danlp_makes_the_original_and_eight_copies(danish):
    found = list(augment_texts([LONG], danish, load_policy("danlp", overrides=SYNONYMS)))
    assert (found[0], len(set(found))) == (LONG, 9)


def test_a_policys_variables_can_be_set_from_another_config(danish, make, tmp_path):
    path = tmp_path / "case.cfg"
    path.write_text(
        '[vars]\nto = "lower"\n[augmenter]\n@augmenters = "finpuds.case.v1"\nlevel = 1\nstyle = ${vars.to}'
    )
    assert list(augment_texts(["Ærø"], danish, make("policy", name=str(path), vars={"to": "upper"}))) == [
        "Ærø",
        "ÆRØ",
    ]


def test_danlp_spells_out_every_setting():
    def check(section):
        if "@augmenters" in section:
            function = spacy.registry.augmenters.get(section["@augmenters"])
            assert set(section) == {"@augmenters", *inspect.signature(function).parameters}
        return 1 + sum(check(value) for value in section.values() if isinstance(value, dict))

    assert check(Config().from_disk(ROOT / "configs/policies/danlp.cfg")["augmenter"]) > 10


@pytest.mark.parametrize("name", ["danlp", "light", "ner", "sentiment"])
@pytest.mark.parametrize("copies", [0, 1, 3])
def test_copies_is_the_number_in_all(danish, name, copies):
    overrides = {"danlp": SYNONYMS, "ner": {"vars.noisy": 1.0}}.get(name)
    augmenter = load_policy(name, copies=copies, overrides=overrides)
    assert len(list(augment_texts([LONG * 20], danish, augmenter))) == 1 + copies


def test_the_seed_reaches_every_step(danish, make):
    def copies(augmenter):
        return list(augment_texts([LONG], danish, augmenter))[1:]

    assert copies(load_policy("light", seed=1)) == copies(make("policy", name="light", seed=1))
    assert copies(load_policy("light", seed=1)) != copies(load_policy("light", seed=2))


@pytest.mark.parametrize(
    ("lang", "text"),
    [("xx", "Dobrý den, přátelé. "), ("hi", "यह किताब अच्छी है। "), ("zh", "这本书很好，我喜欢。")],
)
def test_light_works_in_any_language(lang, text):
    nlp = spacy.blank(lang)
    original, copy = augment_docs([nlp(text * 200)], nlp, load_policy("light"))
    assert copy.text != original.text
    assert set(copy.text.lower()) <= set(text.lower() + " " + (ascii_lowercase if lang == "xx" else ""))


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        ("level = 1", None, "section"),
        ("[other]\nlevel = 1", None, r"needs an \[augmenter\] section"),
        ('[augmenter]\n@augmenters = "finpuds.nothing.v1"', None, "finpuds.nothing.v1"),
        ('[augmenter]\n@augmenters = "finpuds.case.v1"\nlevl = 1', None, "levl"),
        ('[augmenter]\n@augmenters = "finpuds.case.v1"\nlevel = 0,5', None, "level"),
        ('[augmenter]\n@augmenters = "finpuds.case.v1"\nlevel = ${vars.x}', None, "vars.x"),
        ('[augmenter]\n@augmenters = "finpuds.case.v1"\nlevel = ${x}', None, "x"),
        ('[augmenter]\n@augmenters = "finpuds.case.v1"', {"augmenter.level": 2}, "from 0 to 1"),
        ('[vars]\nx = 1\n[augmenter]\n@augmenters = "finpuds.case.v1"', {"vars.y": 2}, 'no "vars.y"'),
        ('[augmenter]\n@augmenters = "finpuds.chain.v1"\nsteps = ["case"]', None, "not an augmenter"),
        ('[augmenter]\n@augmenters = "finpuds.chain.v1"', None, "steps"),
        (
            '[settings]\nproofread = true\n[augmenter]\n@augmenters = "finpuds.case.v1"',
            None,
            "--set settings.proofread",
        ),
        ('[augmenter]\n@augmenters = "finpuds.policy.v1"\nname = "PATH"', None, "includes itself"),
    ],
)
def test_a_bad_policy_gets_one_line_that_names_the_file(tmp_path, text, overrides, message):
    path = tmp_path / "bad.cfg"
    path.write_text(text.replace("PATH", path.as_posix()), "utf-8")
    with pytest.raises(FinpudsError, match=message) as error:
        load_policy(path, overrides=overrides)
    assert str(error.value).startswith(str(path))
    assert "\n" not in str(error.value)


def test_a_single_augmenter_works_in_spacys_own_corpus_with_other_gold_tokens(danish, tmp_path):
    doc = Doc(danish.vocab, ["Søren", "(47)", "på", "Ærø"], [True] * 4, ents=["B-PER", "O", "O", "B-LOC"])
    DocBin(docs=[doc]).to_disk(tmp_path / "train.spacy")
    augmenter = {"@augmenters": "finpuds.char_table.v1", "level": 1}
    section = {
        "@readers": "spacy.Corpus.v1",
        "path": str(tmp_path),
        "gold_preproc": False,
        "augmenter": augmenter,
    }
    (example,) = spacy.registry.resolve({"train": section})["train"](danish)
    assert example.text == "Soeren (47) paa Aeroe "
    assert example.get_aligned_ner() == ["U-PER", "O", "O", "O", "O", "U-LOC"]


def test_spacy_debug_data_finds_nothing_wrong_with_saved_copies(danish, make, tmp_path):
    def faults(docs):
        DocBin(docs=docs).to_disk(tmp_path / "train.spacy")
        report = _compile_gold(list(Corpus(tmp_path)(danish)), ["ner"], danish, make_proj=False)
        return (
            report["n_misaligned_words"],
            report["ws_ents"],
            report["boundary_cross_ents"],
            report["ner"]["-"],
        )

    docs = [
        sentence.as_doc()
        for doc in read(ROOT / "corpus/sample/ner_test.conll", danish)
        for sentence in doc.sents
    ]
    aligned = [doc for doc in docs if len(danish(doc.text)) == len(doc)]
    names = [
        "entity_replace",
        "name_format",
        "case",
        "keyboard",
        "char_delete",
        "word_swap",
        "word_split",
        "word_join",
    ]
    chain = make("chain", steps=[make(name, level=0.2) for name in names], copies=4)
    augmented = list(augment_docs(aligned, danish, chain))
    assert len(augmented) > 4 * len(aligned) > 200
    assert faults(augmented) == faults(aligned)


def test_docs_stream_and_each_original_comes_once(danish, make):
    def endless():
        while True:
            yield danish("god mad")

    stream = augment_docs(
        endless(), danish, make("chain", steps=[make("case", level=1, style="upper")], copies=2)
    )
    assert [next(stream).text for _ in range(4)] == ["god mad", "GOD MAD"] * 2


def test_a_frame_keeps_its_columns_and_names_each_copys_row(danish, make):
    frame = pandas.DataFrame(
        {"text": ["god", None, "OK"], "label": pandas.Categorical([1, 0, 0]), "n": [7, 8, 9]},
        index=["a", "b", "b"],
    )
    before = frame.copy()
    result = augment_frame(frame, danish, make("case", level=1, style="upper"), label="label")
    assert result.fillna({"text": ""}).to_numpy().tolist() == [
        ["god", 1, 7, "a"],
        ["GOD", 1, 7, "a"],
        ["", 0, 8, "b"],
        ["OK", 0, 9, "b"],
    ]
    assert result.dtypes[frame.columns].equals(frame.dtypes)
    assert frame.equals(before)


def test_a_frames_labels_reach_the_augmenter(danish, make):
    frame = pandas.DataFrame({"text": [LONG] * 4, "label": [0, 0, 0, 1]})
    result = augment_frame(frame, danish, make("balance", augmenter=make("keyboard")), label="label")
    assert result["label"].tolist() == [0, 0, 0, 1, 1, 1]
    with pytest.raises(FinpudsError, match='no column "tekst"'):
        augment_frame(frame, danish, make("keyboard"), text="tekst")


def test_a_preview_marks_what_changed(danish, make):
    docs = [danish(text) for text in ("intet nyt", "vi bor på Ærø i dag", "på")]
    (change,) = preview(docs, danish, make("char_table", level=1), limit=1)
    assert change.before == [("vi bor ", False), ("på Ærø ", True), ("i dag", False)]
    assert change.after == [("vi bor ", False), ("paa Aeroe ", True), ("i dag", False)]
