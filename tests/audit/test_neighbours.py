import numpy as np
import pytest

from finpuds import formats
from finpuds.audit.detect.neighbours import neighbour_votes
from finpuds.crossval.units import read_units
from finpuds.formats import BareLanguage
from finpuds.tasks import Entities
from finpuds.training.config import Recipe, load_config


@pytest.mark.parametrize("proofread", [False, True])
def test_a_name_that_is_mislabelled_everywhere_is_outvoted(tmp_path, encoder, proofread):
    people = ["Anna", "Peter", "Maria", "Thomas", "Laura"]
    places = {"Paris": "LOC", "London": "LOC", "Madrid": "LOC", "Rome": "LOC", "Berlin": "PER"}
    (data := tmp_path / "data.conll").write_text(
        "\n".join(
            f"{who} B-PER\nworks O\nin O\n{where} B-{label}\n"
            for who in people
            for where, label in places.items()
        )
    )
    units = read_units([data], BareLanguage("en"), formats.ReadOptions())
    recipe = Recipe("en", encoder=encoder, overrides={"settings.proofread": proofread})
    parrot = np.eye(5, dtype="float32")[units.given]
    votes = neighbour_votes(units, parrot, load_config(recipe, Entities())).argmax(axis=1)
    about_berlin = np.array(["O", "LOC", "PER"])[votes].reshape(len(people), len(places), -1)[:, -1]
    assert about_berlin.tolist() == [["PER", "O", "O", "LOC"]] * len(people)
