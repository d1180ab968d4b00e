"""An opinion in the data's own labels, as evidence by itself or beside the models'."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from finpuds import formats
from finpuds.audit.choices import as_choices, as_columns, column_labels, shares
from finpuds.audit.evidence import Evidence
from finpuds.audit.opinions.sources import Opinion, ask_pipeline, is_pipeline, read_opinion
from finpuds.crossval.units import Units
from finpuds.errors import FinpudsError
from finpuds.tasks.label_maps import LabelMap, check_label_map
from finpuds.tasks.tags import MISSING

INDEPENDENCE = "A model that was trained on these texts is no independent opinion: it repeats their labels."
ALONE = (
    "An opinion alone cannot tell which side is wrong, so its disagreements are all listed as possible. "
    "Add --config frozen to weigh it against cross-validated models."
)


def hear_opinions(
    names: Sequence[str], units: Units, label_map: LabelMap, lang: str, options: formats.ReadOptions
) -> tuple[dict[str, np.ndarray], list[str]]:
    """Return each opinion as `(rows, task.columns)`, and what a reader should know of them."""
    if label_map and not names:
        raise FinpudsError("--label-map joins the data's labels to an opinion's; pass --opinion too")
    heard = {
        name: ask_pipeline(name, units)
        if is_pipeline(name)
        else read_opinion(Path(name), units, lang, options)
        for name in names
    }
    check_label_map(label_map, units.task.labels, {x for own in heard.values() for x in own.task.labels})
    notes = [note for name, own in heard.items() for note in _gaps(name, own, units, label_map)]
    opinions = {name: _in_our_labels(own, units, label_map) for name, own in heard.items()}
    return opinions, notes + [INDEPENDENCE] * bool(names)


def _their_names(opinion: Opinion, units: Units, label_map: LabelMap) -> dict[str, set[str]]:
    """Return what the opinion calls each of our labels: what the map says, and any label of the same name
    that the map has not given to another."""
    free = {formats.label_key(name): name for name in opinion.task.labels if name not in label_map.values()}
    return {
        label: {free.get(formats.label_key(label), ""), label_map.get(label, "")}.intersection(
            opinion.task.labels
        )
        for label in units.task.labels
    }


def _gaps(name: str, opinion: Opinion, units: Units, label_map: LabelMap) -> Iterator[str]:
    unmatched = [label for label, theirs in _their_names(opinion, units, label_map).items() if not theirs]
    advice = f"its labels are {', '.join(opinion.task.labels)}, and --label-map OURS=THEIRS joins them to the data's"
    if len(unmatched) == len(units.task.labels):
        raise FinpudsError(f"--opinion {name} has none of the labels {', '.join(unmatched)}; {advice}")
    if unmatched:
        yield f"{name} has no say on {', '.join(unmatched)}; {advice}."
    if (covered := (np.add.reduceat((opinion.probs != MISSING).any(axis=1), units.starts) > 0).sum()) < len(
        units
    ):
        yield f"{name} has labels for {covered:,} of the {len(units):,} {units.task.unit}."


def _in_our_labels(opinion: Opinion, units: Units, label_map: LabelMap) -> np.ndarray:
    """It says nothing where it chooses a label that we lack, or where we have one that it lacks."""
    task, names = units.task, _their_names(opinion, units, label_map) | {"": {""}}
    ours, theirs = (
        [
            (column.removesuffix(label), label)
            for column, label in zip(side.columns, column_labels(side), strict=True)
        ]
        for side in (task, opinion.task)
    )
    joins = np.array(
        [[at == place and x in names[label] for place, label in ours] for at, x in theirs], "float32"
    )
    probs, known = opinion.probs.clip(0) @ joins, ((opinion.probs != MISSING) @ joins) > 0
    if task.multilabel:
        return np.where(known, probs.clip(0, 1), MISSING)
    # One label of theirs may stand for several of ours. It then goes to the given one, or else by frequency.
    labels, given = np.array(column_labels(task)), as_choices(task, units.given)[:, 0]
    liking = given @ (labels[:, None] == labels) + 1e-3 * (given.mean(axis=0) + 1e-3)
    probs = liking * ((opinion.probs.clip(0) / (liking @ joins.T).clip(1e-12)) @ joins)
    speaks = (probs.sum(axis=1) >= 0.5 * opinion.probs.clip(0).sum(axis=1).clip(1e-6)) & (
        given @ ~joins.any(axis=0) < 0.5
    )
    return np.where(speaks[:, None], shares(probs), MISSING).astype("float32")


def add_opinions(evidence: Evidence | None, opinions: Mapping[str, np.ndarray], units: Units) -> Evidence:
    """Add the opinions to the evidence. With no other evidence, their average takes the place of a model."""
    if evidence is not None and evidence.trained:
        return replace(evidence, opinions=opinions)
    task, given = units.task, as_choices(units.task, units.given)
    total = sum(_graded(as_choices(task, opinion), given) for opinion in opinions.values())
    return Evidence(as_columns(task, shares(total + 1e-6 * given + 1e-12)), trained=False)


def _graded(opinion: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Soften bare labels by what the data has where the opinion says so.

    A disagreement then ranks higher the rarer it is, and the opinion's choice stays the likeliest.
    """
    if not np.isin(opinion, (0, 1)).all():
        return opinion
    usual = shares(np.einsum("rqs,rqg->qsg", opinion, given, optimize=True) + 1)
    return np.asarray(0.55 * opinion + 0.45 * np.einsum("rqs,qsg->rqg", opinion, usual, optimize=True))
