import re
import tomllib

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from finpuds.augment import augment_docs, load_policy
from finpuds.augment.engine.tables import DATA
from finpuds.augment.entities.known_names import known_names
from finpuds.augment.negation_data import negation_docs
from finpuds.augment.sentiment.mixing import negation_mix, sentiment_mix
from finpuds.errors import FinpudsError
from finpuds.experiment.search import knobs, policy_text
from finpuds.formats import write
from finpuds.training.corpus import AS_IT_IS, create_corpus

NLP = spacy.blank("da")


def labelled(count, labels, nlp=NLP):
    docs = [nlp(f"Tekst nummer {n} handler om noget helt almindeligt") for n in range(count)]
    for doc in docs:
        doc.cats = {label: float(label == labels[0]) for label in labels}
    return docs


def stream(augmenter, docs, nlp=NLP):
    augmenter.prepare(nlp, docs)
    return [copy.reference for doc in docs for copy in augmenter(nlp, Example(nlp(doc.text), doc))]


def test_the_sentiment_policy_mixes_training_negations_in_with_their_own_labels():
    docs = stream(load_policy("sentiment"), labelled(40, ["Positiv", "Negativ"]))
    made = negation_docs(NLP, "train", labels={"positive": "Positiv", "negative": "Negativ"})
    added = {doc.text: doc.cats for doc in docs if "negated" in doc.user_data.get("finpuds.source", {})}
    assert len(added) >= 20
    assert added == {doc.text: doc.cats for doc in made[: len(added)]}


@pytest.mark.parametrize(("lang", "labels"), [("da", ["sport", "kultur"]), ("en", ["positive", "negative"])])
@pytest.mark.parametrize("mix", [negation_mix, sentiment_mix])
def test_nothing_is_added_for_other_labels_or_languages(mix, lang, labels):
    nlp = spacy.blank(lang)
    assert stream(mix(level=1), docs := labelled(5, labels, nlp), nlp) == docs


def test_no_negations_are_added_to_a_dataset_that_is_written_out():
    docs = labelled(5, ["positiv", "negativ"])
    assert list(augment_docs(docs, NLP, negation_mix(level=1))) == docs


def test_a_large_corpus_is_not_drowned_in_negations():
    assert 500 < len(stream(negation_mix(level=1, size=20), labelled(500, ["positiv", "negativ"]))) < 550


@pytest.mark.parametrize("labels", [["positiv", "negativ"], ["Pos", "Neg", "Neu"]])
def test_shipped_opinions_get_the_datasets_labels_and_no_others(labels):
    docs = stream(sentiment_mix(level=1), labelled(2000, labels))
    added = {doc.text: doc.cats for doc in docs if not doc.text.startswith("Tekst nummer")}
    assert 2000 + 100 * len(labels) < len(docs) < 2700
    assert {tuple(cats) for cats in added.values()} == {tuple(labels)}
    assert {max(cats, key=cats.get) for cats in added.values()} == set(labels)
    assert all(cats[labels[0]] for text, cats in added.items() if "tillykke med valget" in text)
    assert all(cats[labels[1]] for text, cats in added.items() if "Spild af" in text)


def test_shipped_opinions_teach_no_adjective_of_the_negation_test():
    test = tomllib.loads((DATA / "negation_da.toml").read_text("utf-8"))["test"]["adjectives"]
    adjectives = {w for topic in test.values() for forms in topic.values() for w in " ".join(forms).split()}
    assert not adjectives & set(re.findall(r"\w+", (DATA / "sentiment_da.tsv").read_text("utf-8").lower()))


def test_labels_with_other_names_can_be_mapped():
    docs = labelled(1, ["glad", "sur", "andet"])
    _, plain, negated = stream(negation_mix(level=1, labels={"positive": "glad", "negative": "sur"}), docs)
    assert (plain.cats, negated.cats) == (
        {"glad": 1, "sur": 0, "andet": 0},
        {"glad": 0, "sur": 1, "andet": 0},
    )
    with pytest.raises(FinpudsError, match='labels names "vred"'):
        stream(negation_mix(level=1, labels={"positive": "glad", "negative": "vred"}), docs)


def test_a_known_name_gives_way_to_one_of_its_own_kind_and_form():
    words, tags = ["Tyske", "Georgien", "er", "norsk", "Bo"], ["B-MISC", "B-PER", "O", "B-MISC", "B-PER"]
    for copy in stream(known_names(level=1), [Doc(NLP.vocab, words, ents=tags)] * 20):
        plural, person, singular, other = (ent.text for ent in copy.ents)
        assert plural.endswith("ske") and plural[0].isupper()
        assert singular.endswith("sk") and singular.islower()
        assert (person, other) == ("Georgien", "Bo")


@pytest.mark.parametrize("lang", ["da", "en", "fi", "xx"])
def test_the_ner_policy_brings_new_names_in_any_language(lang):
    nlp = spacy.blank(lang)
    doc = Doc(nlp.vocab, ["Anna", "Berg", "til", "Oslo"], ents=["B-PER", "I-PER", "O", "B-LOC"])
    copies = stream(load_policy("ner"), [doc] * 20, nlp)
    assert {tuple(ent.label_ for ent in copy.ents) for copy in copies} == {("PER", "LOC")}
    assert len({copy.ents[0].text for copy in copies}) > 15


def test_a_pool_has_no_more_epochs_than_its_copies_need_and_spares_marked_texts(tmp_path):
    docs = labelled(20, ["a", "b"])
    docs[0].user_data[AS_IT_IS] = True
    write(docs, path := tmp_path / "train.spacy")
    policy = load_policy("sentiment", copies=2, overrides={"vars.typos": 0.1})
    (epoch,) = create_corpus(path, augmenter=policy, pool=2).fixed_epochs(spacy.blank("da"))
    assert len(epoch) == 1 + 19 * 3


@pytest.mark.parametrize("task", ["entities", "categories"])
def test_the_whole_search_space_gives_a_policy(task, tmp_path):
    space = knobs(task, "da", task == "categories")
    levels = {"copies": 3} | {name: knob.highest for name, knob in space.items()}
    (path := tmp_path / "policy.cfg").write_text(policy_text(space, levels))
    assert len(stream(load_policy(path), labelled(1, ["a", "b"]))) == 4


def test_the_ner_policy_makes_a_noisy_copy_and_one_with_no_capitals():
    words, tags = ["Mette", "Holm", "bor", "i", "Grenaa"], ["B-PER", "I-PER", "O", "O", "B-LOC"]
    doc = Doc(NLP.vocab, words=words, ents=tags)
    original, noisy, lower = stream(load_policy("ner", overrides={"vars.names": 1}), [doc])
    assert original.text == doc.text != noisy.text != noisy.text.lower()
    assert lower.text.islower()
    _, renamed = stream(load_policy("names", overrides={"vars.names": 1}), [doc])
    assert [token.text for token in renamed if not token.ent_type] == ["bor", "i"]
    assert not {ent.text for ent in renamed.ents} & {"Mette Holm", "Grenaa"}
    for copy in (noisy, lower, renamed):
        assert [ent.label_ for ent in copy.ents] == ["PER", "LOC"]
