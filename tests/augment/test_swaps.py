import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from finpuds import lexicon
from finpuds.augment import augment_texts
from finpuds.errors import FinpudsError

TABLE = """\
NOUN bil vogn køretøj
NOUN højde størrelse
NOUN muslim jøde
NOUN bank kasse
NOUN fejl fejltagelse
ADJ god fin dårlig grøn
ADJ hurtig langsom
VERB bruge anvende
VERB tro mene
ADV ikke ej gerne
"""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("swaps") / "synonyms.tsv"
    path.write_text(TABLE.replace(" ", "\t"), encoding="utf-8")
    return str(path)


@pytest.fixture(scope="module")
def outcomes(run):
    return lambda augmenter, doc: {copy.text for _ in range(25) for copy in run(augmenter, doc)}


@pytest.fixture
def vectors(tmp_path):
    """Write vectors in which the words of each group lie close together."""

    def write(*groups):
        words = [(word, axis) for axis, group in enumerate(groups) for word in group.split()]
        axes = np.eye(len(groups) + len(words), dtype=np.float32)
        rows = [axes[axis] + 0.3 * axes[len(groups) + n] for n, (_, axis) in enumerate(words)]
        lines = [" ".join([word, *map(str, row)]) for (word, _), row in zip(words, rows, strict=True)]
        (tmp_path / "words.vec").write_text("\n".join([f"{len(words)} {len(axes)}", *lines]), "utf-8")
        return str(tmp_path / "words.vec")

    return write


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bilerne holder udenfor.", "Vognene holder udenfor."),
        ("Hun købte en bil i går.", "Hun købte en vogn i går."),
        ("Bilens dør er åben.", "Vognens dør er åben."),
        ("Det er et godt hus.", "Det er et fint hus."),
        ("God mad", "Fin mad"),
        ("Vi har solgt BILEN i dag.", "Vi har solgt VOGNEN i dag."),
        ("De brugte  bilen\nsammen 👨‍👩‍👧", "De anvendte  vognen\nsammen 👨‍👩‍👧"),
    ],
)
def test_a_synonym_takes_the_inflection_gender_and_casing(make, table, outcomes, text, expected):
    assert outcomes(make("synonym_swap", level=1, synonyms=table), text) == {expected}


@pytest.mark.parametrize(
    "text",
    [
        "Hun købte et køretøj.",
        "Han er hurtig.",
        "Hun fandt mange vigtige fejl.",
        "Jeg kommer ikke.",
        "Han er en muslim.",
        "Vi tager højde for det.",
        "Jeg tror på dem.",
        "Hun er ansat i Jyske Bank.",
        "Se #bilen og @bilen på www.bilen.dk/bil",
        "",
    ],
)
def test_no_swap_is_made_that_would_harm_grammar_or_label(make, table, outcomes, text):
    assert outcomes(make("synonym_swap", level=1, synonyms=table), text) == {text}


def test_the_guards_can_be_lifted(make, table, outcomes, annotate):
    def swap(**settings):
        return make("synonym_swap", level=1, synonyms=table, **settings)

    assert outcomes(swap(keep_polarity=False), "Han er hurtig.") == {"Han er langsom."}
    assert outcomes(swap(negations=True, keep_polarity=False), "Det gør jeg ej.") == {"Det gør jeg ikke."}
    doc = annotate("Vi så den røde bil igen.", ("den røde bil", "MISC"))
    assert outcomes(swap(), doc) == {doc.text}
    assert outcomes(swap(entities=True), doc) == {"Vi så den røde vogn igen."}


def test_level_limit_and_pos_choose_among_the_words(make, table, outcomes, run):
    text = "Vi bruger en god bil."
    one_each = {"Vi anvender en god bil.", "Vi bruger en fin bil.", "Vi bruger en god vogn."}
    assert outcomes(make("synonym_swap", level=1, limit=1, synonyms=table), text) == one_each
    nouns = make("synonym_swap", level=0.3, pos=["NOUN"], synonyms=table)
    texts = [run(nouns, text)[0].text for _ in range(1000)]
    assert set(texts) == {text, "Vi bruger en god vogn."}
    assert texts.count(text) == pytest.approx(700, abs=50)


def test_a_swap_keeps_labels_and_sets_the_lemma(make, table, run):
    doc = lexicon.load_pipeline("da_core_news_md")("Søren Møller solgte bilerne.")
    doc.cats = {"positiv": 1.0}
    [copy] = run(make("synonym_swap", level=1, synonyms=table), doc)
    assert (copy[3].text, copy[3].lemma_, copy[3].morph) == ("vognene", "vogn", doc[3].morph)
    assert ([ent.text for ent in copy.ents], copy.cats) == (["Søren Møller"], doc.cats)


def test_the_shipped_synonyms_work_on_bare_strings(make, danish):
    texts = list(augment_texts(["Beslutningen var svær."], danish, make("synonym_swap", level=1)))
    assert texts == ["Beslutningen var svær.", "Afgørelsen var vanskelig."]


def test_a_wordnets_rare_senses_are_weeded_out(make, outcomes, tmp_path):
    (tmp_path / "words.csv").write_text("1@bil@Noun@\n2@vogn@Noun@\n3@slæde@Noun@\n", "latin-1")
    (tmp_path / "wordsenses.csv").write_text("1@1@9@@\n2@2@9@@\n3@3@9@@\n", "latin-1")
    text = "Hun solgte bilerne."
    assert outcomes(make("synonym_swap", level=1, synonyms=str(tmp_path)), text) == {"Hun solgte vognene."}
    assert "Hun solgte slæderne." in outcomes(
        make("synonym_swap", level=1, synonyms=str(tmp_path), threshold=-1), text
    )


def test_a_synonym_is_inserted_with_its_conjunction(make, table, outcomes):
    inserter = make("synonym_insert", level=1, synonyms=table)
    assert outcomes(inserter, "Gode film er sjældne.") == {"Gode og fine film er sjældne."}
    assert outcomes(inserter, "Huset er godt.") == {"Huset er godt og fint."}


def test_a_neighbour_must_fit_and_keep_the_label(make, vectors, outcomes):
    source = vectors("bilen bilerne vognen køretøjet kører lastbilen", "god dårlig fin", "danskere svenskere")
    swap = make("embedding_swap", level=1, vectors=source)
    assert outcomes(swap, "Bilen er god, siger mange danskere.") == {"Vognen er fin, siger mange danskere."}
    strict = make("embedding_swap", level=1, vectors=source, threshold=0.95)
    assert outcomes(strict, "Bilen er god.") == {"Bilen er god."}


def test_proper_nouns_are_swapped_only_when_asked(make, vectors, outcomes):
    source, text = vectors("Peter Jens"), "Jeg mødte Peter i går."
    assert outcomes(make("embedding_swap", level=1, vectors=source), text) == {text}
    assert outcomes(make("embedding_swap", level=1, vectors=source, pos=["PROPN"]), text) == {
        "Jeg mødte Jens i går."
    }


def test_the_pipelines_own_vectors_never_give_an_opposite(make, outcomes):
    texts = outcomes(make("embedding_swap", level=1, threshold=0.5, neighbours=30), "Det var en god debat.")
    adjectives = {text.split()[3] for text in texts}
    assert adjectives - {"god"}
    assert all(lexicon.polarity(word, "da") > 0 for word in adjectives)


def test_a_text_is_tagged_once_however_many_copies_are_made(make, table, run, monkeypatch):
    swap, text = make("synonym_swap", level=0.5, synonyms=table), "Naboen har vasket sin gode bil."
    run(swap, text)
    monkeypatch.setattr(lexicon.load_pipeline("da_core_news_md"), "pipe", None)
    assert len({run(swap, text)[0].text for _ in range(40)}) == 4


@pytest.fixture(scope="module")
def masked_model(tmp_path_factory):
    """A tiny BERT that ranks its words the same in every gap."""
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "dårlig", "fin", "diskussion", "banan", "##er"]
    folder = tmp_path_factory.mktemp("masked")
    tokenizer = BertTokenizer(
        {word: n for n, word in enumerate(words)}, do_lower_case=False, model_max_length=512
    )
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    model = BertForMaskedLM(BertConfig(vocab_size=len(words), **sizes))
    with torch.no_grad():
        model.get_output_embeddings().bias[5:] = 10
    model.save_pretrained(folder)
    model.bert.save_pretrained(folder / "headless")
    tokenizer.save_pretrained(folder / "headless")
    return folder


def test_a_masked_guess_must_be_alike_and_keep_the_label(make, masked_model, outcomes):
    swap = make("masked_swap", level=1, model=str(masked_model), candidates=5)
    assert outcomes(swap, "Det var en god debat. [MASK]") == {"Det var en fin diskussion. [MASK]"}
    assert outcomes(swap, "Det var en lang debat. " * 40) == {"Det var en lang diskussion. " * 40}


def test_a_model_that_cannot_guess_words_is_refused(make, masked_model, run):
    with pytest.raises(FinpudsError, match="without the part that guesses"):
        run(make("masked_swap", model=str(masked_model / "headless")), "Det var en god debat.")
    with pytest.raises(FinpudsError, match="cannot load the masked language model"):
        run(make("masked_swap", model=str(masked_model / "absent")), "Det var en god debat.")


@pytest.mark.parametrize(
    ("setting", "message"),
    [({"pos": ["noun"]}, "NOUN"), ({"threshold": 80}, "cosine"), ({"neighbours": 0}, "1 or more")],
)
def test_a_bad_setting_is_refused_at_once(make, setting, message):
    with pytest.raises(FinpudsError, match=message):
        make("embedding_swap", **setting)


def test_a_language_without_rules_is_inflected_by_its_tagger(make, run, tmp_path):
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("attribute_ruler")
    for number, words in {"Sing": "car van automobile", "Plur": "cars vans automobiles"}.items():
        ruler.add([[{"LOWER": {"IN": words.split()}}]], {"POS": "NOUN", "MORPH": f"Number={number}"})
    nlp.to_disk(tmp_path / "tagger")
    (tmp_path / "en.tsv").write_text("NOUN\tcar\tvan\tautomobile\n")
    swap = make("synonym_swap", level=1, synonyms=str(tmp_path / "en.tsv"), tagger=str(tmp_path / "tagger"))
    texts = {run(swap, "Cars are parked behind a car", nlp=nlp)[0].text for _ in range(30)}
    assert texts == {"Vans are parked behind a van", "Automobiles are parked behind a van"}


def test_a_language_without_a_pipeline_asks_for_a_tagger(make, run):
    with pytest.raises(FinpudsError, match="set `tagger`"):
        run(make("embedding_swap"), "ein bilur", nlp=spacy.blank("xx"))


PIECES = ["bilen", "en", "god", "bil", "ikke", "bruger", "192.168.1.1", "@bil", "d'accord", "\n", "😀", "."]


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10))
def test_only_whole_ordinary_words_change(make, table, run, danish, pieces):
    doc = danish(" ".join(pieces))
    [copy] = run(make("synonym_swap", level=1, synonyms=table), doc)
    changes = {(old.text, new.text) for old, new in zip(doc, copy, strict=True) if old.text != new.text}
    assert changes <= {("bilen", "vognen"), ("bil", "vogn"), ("god", "fin"), ("bruger", "anvender")}
    assert [token.whitespace_ for token in copy] == [token.whitespace_ for token in doc]
