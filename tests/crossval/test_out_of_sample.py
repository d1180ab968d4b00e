import json

import numpy as np
import pytest
from spacy.cli.init_config import init_config
from thinc.api import Config

from finpuds import api, formats
from finpuds.crossval.configs import for_folds
from finpuds.crossval.folds import make_folds
from finpuds.crossval.training import out_of_sample
from finpuds.crossval.units import read_units
from finpuds.errors import FinpudsError
from finpuds.formats import blank
from finpuds.runs.jobs import Compute
from finpuds.tasks import Entities
from finpuds.training.config import Recipe, load_config


def units_of(path):
    return read_units([path], blank("da"), formats.ReadOptions())


def probabilities(units, folds, work, encoder, config="frozen", steps=20):
    recipe = Recipe(
        "da", config, None if config == "cnn" else encoder, overrides={"training.max_steps": steps}
    )
    work.mkdir(exist_ok=True)
    return out_of_sample(units, units.given, folds, load_config(recipe, units.task), work, Compute(workers=1))


def relabelled(units, path, which):
    """Return the data with other labels for the chosen units."""
    for (doc, start, end), chosen in zip(units, which, strict=True):
        if chosen and doc.cats:
            doc.cats = dict(zip(doc.cats, np.roll(list(doc.cats.values()), 1).tolist(), strict=True))
        elif chosen:
            others = [ent for ent in doc.ents if not start <= ent.start < end]
            doc.set_ents([*others, doc.char_span(doc[start].idx, doc[start].idx + len(doc[start]), "PER")])
    formats.write(units.docs, path)
    return units_of(path)


@pytest.mark.parametrize(
    ("name", "config", "steps"),
    [
        ("ner_test.conll", "frozen", 20),
        ("ner_test.conll", "cnn", 5),
        ("ner_test.conll", "transformer", 2),
        ("sentiment_test.csv", "frozen", 20),
    ],
)
def test_no_label_reaches_the_model_that_scores_it(sample, encoder, tmp_path, name, config, steps):
    """Changing all labels of a fold leaves its own probabilities the same to the bit, and moves the others."""
    units = units_of(sample / name)
    folds = make_folds(units, 2)
    before = probabilities(units, folds, tmp_path / "a", encoder, config, steps)
    changed = relabelled(units, tmp_path / "changed.spacy", folds.fold == 0)
    after = probabilities(changed, folds, tmp_path / "b", encoder, config, steps)
    own = np.repeat(folds.fold == 0, units.lengths)
    np.testing.assert_array_equal(before[own], after[own])
    assert (before[~own] != after[~own]).any(axis=1).all()
    np.testing.assert_allclose(before.sum(axis=1), 1, rtol=1e-4)


def test_a_fold_is_reused_only_while_its_data_and_config_are_unchanged(sample, encoder, tmp_path):
    def kept(units, steps):
        before = {(path, path.stat().st_mtime_ns) for path in work.glob("*.npz")}
        probabilities(units, folds, work, encoder, steps=steps)
        return len(before & {(path, path.stat().st_mtime_ns) for path in work.glob("*.npz")})

    units, work = units_of(sample / "ner_test.conll"), tmp_path / "work"
    folds = make_folds(units, 3)
    assert [kept(units, 5), kept(units, 5), kept(units, 6)] == [0, 3, 0]
    assert kept(relabelled(units, tmp_path / "changed.spacy", np.arange(len(units)) == 0), 6) == 1


def test_equal_sentences_share_a_fold_and_a_column_groups_texts(tmp_path):
    rows = "".join(f"tekst {i % 25},{'ab'[i % 25 % 2]},{i % 25 // 5}\n" for i in range(50))
    (data := tmp_path / "data.csv").write_text(f"text,label,Author\n{rows}")
    fold = make_folds(units_of(data), 5).fold
    assert fold[:25].tolist() == fold[25:].tolist()
    grouped = make_folds(units_of(data), 5, group_by="author").fold.reshape(10, 5)
    assert (grouped == grouped[:, :1]).all()
    with pytest.raises(FinpudsError, match='no column "writer"'):
        make_folds(units_of(data), 5, group_by="writer")
    with pytest.raises(FinpudsError, match="pass --folds 5"):
        make_folds(units_of(data), 6, group_by="author")


def test_documents_can_be_kept_whole(sample):
    units = units_of(sample / "ner.conll")
    folds = make_folds(units, 5, group_by="document").fold
    assert len({(id(doc), fold) for (doc, _, _), fold in zip(units, folds, strict=True)}) == len(units.docs)


def test_a_class_with_one_example_keeps_its_column(encoder, tmp_path):
    rows = [{"text": f"{word} {i}", "label": word} for word in ("apple", "zebra") for i in range(10)]
    (data := tmp_path / "data.jsonl").write_text(
        "\n".join(map(json.dumps, [*rows, {"text": "hm", "label": "middle"}]))
    )
    api.audit(
        data,
        lang="en",
        out=tmp_path / "out",
        encoder=encoder,
        folds=2,
        workers=1,
        overrides={"training.max_steps": 100},
    )
    found = api.load_audit(tmp_path / "out")
    assert found.classes == ["apple", "middle", "zebra"]
    assert found.pred_probs[:20].argmax(axis=1).tolist() == [0] * 10 + [2] * 10


def test_a_huge_sentence_and_a_huge_token_are_audited_whole(encoder, tmp_path):
    sentences = [f"Ole B-PER\nhar O\n{i} O\n" for i in range(4)] + [
        "ord O\n" * 5000,
        f"{'x' * 10_000} B-PER\n",
    ]
    (data := tmp_path / "data.conll").write_text("\n".join(sentences))
    overrides = {"training.max_steps": 5}
    api.audit(data, lang="da", out=tmp_path / "out", encoder=encoder, folds=2, workers=1, overrides=overrides)
    assert [len(probs) for probs in api.load_audit(tmp_path / "out").pred_probs] == [3, 3, 3, 3, 5000, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "no "), ("a O\n\nb O\n", "no entities"), ("a B-X\n\nb O\n\nc O\n", "pass --folds 3")],
)
def test_what_cannot_be_audited_is_explained(tmp_path, content, message):
    (data := tmp_path / "data.conll").write_text(content)
    with pytest.raises(FinpudsError, match=message):
        api.audit(data, lang="da", out=tmp_path / "out")


@pytest.mark.parametrize(
    ("audit", "overrides", "epochs"),
    [
        (False, {}, 4),
        (True, {}, 3),
        (True, {"settings.epochs": 1}, 1),
        (True, {"settings.audit_epochs": 2}, 2),
    ],
)
def test_an_audit_has_epochs_of_its_own_unless_they_are_set(audit, overrides, epochs):
    config = load_config(Recipe("da", overrides=overrides, audit=audit), Entities())
    assert config.interpolate()["training"]["max_steps"]["epochs"] == epochs


@pytest.mark.parametrize(
    ("pipeline", "optimize", "name"),
    [
        (["tagger", "ner"], "efficiency", "ner_test.conll"),
        (["textcat"], "accuracy", "sentiment_test.csv"),
        (["textcat_multilabel"], "efficiency", "sentiment_test.csv"),
    ],
)
def test_a_config_from_spacy_init_config_gives_graded_probabilities(
    sample, tmp_path, pipeline, optimize, name
):
    config = init_config(lang="xx", pipeline=pipeline, optimize=optimize, silent=True)
    (path := tmp_path / "stock.cfg").write_text(config.to_str().replace("vectors = true", "vectors = false"))
    units = units_of(sample / name)
    probs = probabilities(units, make_folds(units, 2), tmp_path / "work", None, path, steps=4)
    assert probs.shape == (len(units.given), len(units.task.columns))
    np.testing.assert_allclose(probs.sum(axis=1), 1, rtol=1e-4)
    assert len(np.unique(probs)) > len(units)


@pytest.mark.parametrize(("words", "own", "epochs"), [(5000, 0, 15), (10**6, 0, 4), (5000, 30, 30)])
def test_a_config_that_stops_by_its_dev_score_gets_epochs_by_the_size_of_the_data(words, own, epochs):
    config = Config({"nlp": {"pipeline": ["ner"]}, "components": {"ner": {"factory": "ner"}}})
    config["training"] = {"patience": 1600, "max_epochs": own}
    assert for_folds(config, Entities(("PER",)), words)["training"]["max_epochs"] == epochs
