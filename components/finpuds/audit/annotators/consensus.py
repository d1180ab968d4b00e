"""The best label for each text that several annotators have labelled, by cleanlab's CROWDLAB."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from cleanlab.multiannotator import get_label_quality_multiannotator

from finpuds.audit.choices import as_choices, as_columns, group_sums, one_hot, shares
from finpuds.audit.detect.ranking import Labelling
from finpuds.crossval.units import first_equal
from finpuds.tasks.tags import MISSING

# CROWDLAB takes a full table of items by annotators, and its time goes by the items.
MOST_CELLS = 20_000_000
AGREED_PER_DISPUTED = 5  # undisputed items only tell it who is reliable, for which a sample will do


@dataclass(frozen=True)
class Consensus:
    """Arrays have an entry for each unit or row of the input, so equal texts have equal entries."""

    names: list[str]
    annotator: np.ndarray  # per unit, an index into `names`
    first: np.ndarray  # per unit, the first one with the same text
    shared: np.ndarray  # per unit, whether more than one annotator has labelled its text
    votes: np.ndarray  # (rows, questions, answers), the labels of all units with that text
    labels: np.ndarray  # as `units.given`
    certainty: np.ndarray  # per row, the chance that the consensus is right


def find_consensus(labelling: Labelling, belief: np.ndarray) -> Consensus:
    """CROWDLAB weighs each annotator, and `belief`, by how often they agree with the others.

    Labels that nobody disputes stand, and a reviewer's decision settles a dispute.
    """
    units, task, sentences = labelling.units, labelling.units.task, labelling.sentences
    names, annotator = np.unique([sentence.annotator for sentence in sentences], return_inverse=True)
    first = first_equal((sentence.text, sentence.words) for sentence in sentences)
    is_new = first_equal(zip(first.tolist(), annotator.tolist(), strict=True)) == np.arange(len(units))
    shared = np.bincount(first, is_new, len(units))[first] > 1

    given, item = as_choices(task, units.given), units.matching_rows(first)
    votes = group_sums(given, item)
    prior = shares(as_choices(task, belief) + 1e-6)
    chosen, certainty = (votes + prior / 2).argmax(axis=-1), shares(votes).max(axis=-1)
    for question in range(given.shape[1]):
        rows = np.flatnonzero(units.per_row(shared) & given[:, question].any(axis=-1))
        answers = given[rows, question].argmax(axis=-1)
        items, best, sure = _crowdlab(item[rows], units.per_row(annotator)[rows], answers, prior[:, question])
        chosen[items, question], certainty[items, question] = best, sure

    decided = group_sums(as_choices(task, labelling.best) * labelling.decided[:, None, None], item)
    # The votes choose between valid sequences where the words' own best tags do not form one.
    weights = shares(decided + 0.1 * one_hot(chosen[item], given.shape[-1]) + 0.01 * shares(votes))
    labels = np.concatenate([task.decode(own) for own in units.per_unit(as_columns(task, weights))])
    labels.reshape(len(labels), -1)[np.broadcast_to(~votes.any(axis=-1), (len(labels), labels[0].size))] = (
        MISSING
    )
    return Consensus(names.tolist(), annotator, first, shared, votes, labels, certainty[item].min(axis=1))


def _crowdlab(
    item: np.ndarray, annotator: np.ndarray, answer: np.ndarray, prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Take a triple for each label. Return the disputed items, their best answers, and how sure those are."""
    items, first, place = np.unique(item, return_index=True, return_inverse=True)
    disputed = np.bincount(place, answer != answer[first][place], len(items)) > 0
    if not disputed.any():
        return items[:0], items[:0], np.zeros(0)
    shuffler = np.random.default_rng(0)
    agreed = shuffler.permutation(items[~disputed])[: AGREED_PER_DISPUTED * disputed.sum() + 100]
    asked = shuffler.permutation(np.append(items[disputed], agreed))
    best, sure = np.zeros(len(prior), dtype=int), np.zeros(len(prior))
    for part in np.array_split(asked, math.ceil(len(asked) * len(np.unique(annotator)) / MOST_CELLS)):
        own = np.isin(item, part)
        (rows, row), (columns, column) = (np.unique(x[own], return_inverse=True) for x in (item, annotator))
        table = np.full((len(rows), len(columns)), np.nan)
        table[row, column] = answer[own]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of classes that are nobody's consensus, which is no fault
            found = get_label_quality_multiannotator(
                table, prior[rows], return_detailed_quality=False, return_annotator_stats=False, verbose=False
            )["label_quality"]
        best[rows], sure[rows] = found["consensus_label"], found["consensus_quality_score"]
    return items[disputed], best[items[disputed]], sure[items[disputed]]
