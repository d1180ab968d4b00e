"""What a policy's settings add to a frozen config: proofreading, and a head for texts with no capitals."""

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.initialize import init_nlp

from finpuds import api
from finpuds.encoders.capitals import with_capitals
from finpuds.errors import FinpudsError
from finpuds.tasks import Categories, Entities
from finpuds.training.config import Recipe, load_config

QUICK = {"settings.epochs": 1, "settings.min_steps": 150}


def test_a_saved_classifier_reads_through_typos_only_if_its_policy_added_them(sample, encoder, tmp_path):
    for policy in (None, "light"):
        api.train(
            sample / "sentiment_test.csv",
            lang="da",
            out=tmp_path,
            encoder=encoder,
            policy=policy,
            overrides=QUICK,
        )
        clean, typed = spacy.load(tmp_path / "model-best").pipe(
            ["Det var virkelig godt", "Det var virkleig gdot"]
        )
        assert typed.text == "Det var virkleig gdot"
        assert (typed.cats == pytest.approx(clean.cats, abs=1e-5)) == bool(policy)


def test_a_saved_tagger_finds_its_entities_in_lower_case_and_beside_typos(encoder, tmp_path):
    people, places = ["Anna", "Peter", "Maria", "Thomas", "Laura"], ["Paris", "London", "Berlin", "Madrid"]
    lines = [f"{who} B-PER\nworks O\nin O\n{where} B-LOC\ntoday O\n" for who in people for where in places]
    (data := tmp_path / "data.conll").write_text("\n".join(lines))
    api.train(data, lang="en", out=tmp_path / "out", encoder=encoder, policy="ner", overrides=QUICK)
    texts = ["Anna wokrs in Paris todya", "", "anna works in paris today"]
    found = [
        [(ent.text, ent.label_) for ent in doc.ents]
        for doc in spacy.load(tmp_path / "out/model-best").pipe(texts)
    ]
    assert found == [[("Anna", "PER"), ("Paris", "LOC")], [], [("anna", "PER"), ("paris", "LOC")]]


def test_only_texts_with_no_capitals_reach_the_second_head(sample, encoder):
    config = load_config(Recipe("da", encoder=encoder, overrides={"settings.uncased_head": True}), Entities())
    config["paths"].update(train=str(sample / "ner_test.conll"), dev=str(sample / "ner_test.conll"))
    nlp = init_nlp(config)
    output = nlp.get_pipe("ner").model.layers[-1].layers[0]
    for name, is_trained in (("Ærø", False), ("ærø", True)):
        gold = Doc(nlp.vocab, ["på", name], ents=["O", "B-LOC"])
        nlp.update([Example(Doc(nlp.vocab, ["på", name]), gold)], sgd=nlp.create_optimizer())
        assert np.any(output.get_param("W")) == is_trained


def test_capitals_go_to_the_first_word_and_to_names():
    subwords = {"Odense": 1, "Bank": 1, "og": 1}
    words = with_capitals(["til", "odense", "og", "bank", "42"], lambda w: subwords.get(w, 2), {"bank"})
    assert words == ["Til", "Odense", "og", "bank", "42"]


def test_a_policys_settings_yield_to_the_users_and_skip_a_config_without_them():
    recipe = Recipe("da", policy="ner", overrides={"settings.proofread": False})
    settings = load_config(recipe, Entities())["settings"]
    assert (settings["proofread"], settings["uncased_head"]) == (False, True)
    assert "proofread" not in load_config(Recipe("da", "cnn", policy="ner"), Entities())["settings"]


@pytest.mark.parametrize("line", ["epochs = 99", 'proofread = "yes"'])
def test_a_policy_cannot_set_anything_else(tmp_path, line):
    text = f'[settings]\n{line}\n[augmenter]\n@augmenters = "finpuds.keyboard.v1"\n'
    (policy := tmp_path / "mine.cfg").write_text(text)
    with pytest.raises(FinpudsError, match=r"mine\.cfg.*may set proofread and uncased_head"):
        load_config(Recipe("da", policy=policy), Categories())
