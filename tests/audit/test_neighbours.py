import numpy as np

from finpuds import formats
from finpuds.audit.detect.entities.views import neighbour_votes, spellings
from finpuds.crossval.units import read_units
from finpuds.crossval.vectors import encoder_vectors
from finpuds.runs.jobs import Compute
from finpuds.tasks.tags import type_of
from finpuds.training.config import Recipe, load_config


def test_a_name_that_is_mislabelled_everywhere_is_outvoted(tmp_path, encoder):
    people = ["Anna", "Peter", "Maria", "Thomas", "Laura"]
    places = {"Paris": "LOC", "London": "LOC", "Madrid": "LOC", "Rome": "LOC", "Berlin": "PER"}
    (data := tmp_path / "data.conll").write_text(
        "\n".join(
            f"{who} B-PER\nworks O\nin O\n{where} B-{label}\n"
            for who in people
            for where, label in places.items()
        )
    )
    units = read_units([data], formats.BareLanguage("en"), formats.ReadOptions())
    vectors = encoder_vectors(
        units, load_config(Recipe("en", encoder=encoder), units.task), tmp_path, Compute(1)
    )
    given = type_of(units.given)
    votes = neighbour_votes(vectors, given, np.eye(3, dtype="float32")[given], spellings(units)).argmax(
        axis=1
    )
    about_berlin = np.array(["O", "LOC", "PER"])[votes].reshape(len(people), len(places), -1)[:, -1]
    assert about_berlin.tolist() == [["PER", "O", "O", "LOC"]] * len(people)
