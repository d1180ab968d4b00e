"""Typos and missing capitals under a frozen encoder."""

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from finpuds import api
from finpuds.encoders.capitals import with_capitals


@pytest.mark.parametrize("proofread", [False, True])
def test_a_saved_classifier_reads_through_typos_only_if_it_is_set_to(sample, encoder, tmp_path, proofread):
    settings = {"settings.epochs": 1, "settings.min_steps": 20, "settings.proofread": proofread}
    api.train(sample / "sentiment_test.csv", lang="da", out=tmp_path, encoder=encoder, overrides=settings)
    clean, typed = spacy.load(tmp_path / "model-best").pipe(
        ["Det var virkelig godt", "Det var virkleig gdot"]
    )
    assert typed.text == "Det var virkleig gdot"
    assert (typed.cats == pytest.approx(clean.cats, abs=1e-5)) == proofread


@pytest.mark.parametrize(
    ("version", "text", "is_trained"),
    [("v1", "på ærø", True), ("v1", "På ærø", False), ("v2", "På ærø", True), ("v2", "På Ærø", False)],
)
def test_the_second_head_learns_from_texts_with_few_capitals(encoder, version, text, is_trained):
    words = {"@architectures": "finpuds.FrozenWords.v2", "name": encoder, "bands": [[0, 1]]}
    head = {
        "@architectures": f"finpuds.TagHead.{version}",
        "encoder": words,
        "hidden": 8,
        "uncased_head": True,
    }
    nlp = spacy.blank("da")
    tagger = nlp.add_pipe("finpuds_ner", config={"model": head})
    examples = [Example(nlp.make_doc(text), Doc(nlp.vocab, text.split(), ents=["O", "B-LOC"]))]
    nlp.update(examples, sgd=nlp.initialize(lambda: examples))
    assert np.any(tagger.model.layers[-1].layers[0].get_param("W")) == is_trained


def test_the_first_version_gives_capitals_to_the_first_word_and_to_names():
    subwords = {"Odense": 1, "Bank": 1, "og": 1}
    words = with_capitals(["til", "odense", "og", "bank", "42"], lambda w: subwords.get(w, 2), {"bank"})
    assert words == ["Til", "Odense", "og", "bank", "42"]
