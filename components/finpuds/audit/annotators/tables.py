"""`consensus.csv`, `annotators.csv`, and how far the annotators agree."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from finpuds.audit.annotators.consensus import Consensus
from finpuds.audit.choices import as_choices, column_labels
from finpuds.audit.detect.ranking import Labelling, Ranking
from finpuds.audit.findings import Mention, Sentence
from finpuds.audit.mentions import within
from finpuds.audit.methods import Method

CONFUSIONS_SHOWN = 3

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class AnnotatorTables:
    consensus: Rows  # a row per distinct text, in input order
    annotators: Rows  # the lowest quality first
    agreement: dict[str, Any]  # empty if no text has two annotators


def annotator_tables(
    labelling: Labelling, ranking: Ranking, consensus: Consensus, method: Method
) -> AnnotatorTables:
    units, sentences = labelling.units, labelling.sentences
    agreed = [
        method.to_mentions(units.task, labels, len(sentence.words))
        for labels, sentence in zip(units.per_unit(consensus.labels), sentences, strict=True)
    ]
    # Only what an annotator has labelled can differ from the consensus.
    given, settled = (as_choices(units.task, labels) for labels in (units.given, consensus.labels))
    differs = (given.any(axis=-1) & (given.argmax(axis=-1) != settled.argmax(axis=-1))).any(axis=1)
    agrees = np.add.reduceat(differs, units.starts) == 0
    counts, agreeing = np.bincount(consensus.first), np.bincount(consensus.first, agrees)
    rows = [
        {
            "text": sentences[first].text,
            "label": method.to_cell(sentences[first], agreed[first]),
            "agreement": round(float(agreeing[first] / counts[first]), 4),
            "annotations": int(counts[first]),
        }
        for first in np.unique(consensus.first).tolist()
    ]
    annotators = _annotators(sentences, ranking, consensus, agrees)
    return AnnotatorTables(rows, annotators, _agreement(labelling, consensus))


def _annotators(
    sentences: Sequence[Sentence], ranking: Ranking, consensus: Consensus, agrees: np.ndarray
) -> Rows:
    """Quality is the share of an annotator's texts that agree with the consensus or, where nobody else has
    labelled them, that have no issue."""
    confusions: defaultdict[str, Counter[str]] = defaultdict(Counter)
    suspected = np.zeros(len(sentences), dtype=bool)
    for issue in ranking.issues:
        for number in (issue.sentence, *issue.copies):
            given = within(sentences[number].given, issue.start, issue.end)
            suspected[number] = True
            if given != issue.suggested:
                confusions[sentences[number].annotator][_confusion(given, issue.suggested)] += 1
    right = np.where(consensus.shared, agrees, ~suspected)
    totals = [np.bincount(consensus.annotator, x) for x in (None, right, suspected, consensus.shared)]
    rows = [
        {
            "annotator": name,
            "quality": round(float(good / texts), 4),
            "texts": int(texts),
            "shared": int(shared),
            "suspected": int(issues),
            "confusions": "; ".join(
                f"{change} ({count})" for change, count in confusions[name].most_common(CONFUSIONS_SHOWN)
            ),
        }
        for name, texts, good, issues, shared in zip(consensus.names, *totals, strict=True)
    ]
    return sorted(rows, key=lambda row: (row["quality"], -row["texts"]))


def _confusion(given: Sequence[Mention], suggested: Sequence[Mention]) -> str:
    wrong, right = (
        " and ".join(m.label for m in one if m not in other) or "no label"
        for one, other in ((given, suggested), (suggested, given))
    )
    return f"{wrong} on other words" if wrong == right else f"{wrong} for {right}"


def _agreement(labelling: Labelling, consensus: Consensus) -> dict[str, Any]:
    """Compare all pairs of labels on one text or word, with B- and I- merged.

    "observed" is the share of equal pairs, and "alpha" is Krippendorff's, which is 0 for chance. A label's
    figure is how often another annotator gives it where one has.
    """
    units, task = labelling.units, labelling.units.task
    rows = units.per_row(consensus.shared & (consensus.first == np.arange(len(units))))
    names = np.array(column_labels(task))
    votes = consensus.votes[rows].astype("float64")
    if not task.multilabel:
        votes, names = votes @ (names[:, None] == np.unique(names)), np.unique(names)
    others = votes.sum(axis=-1, keepdims=True) - 1
    votes = votes * (others > 0)
    if not votes.any():
        return {}
    totals, matched = votes.sum(axis=0), (votes * (votes - 1).clip(0) / others.clip(1)).sum(axis=0)
    count = totals.sum(axis=-1)
    expected = (count - (totals * (totals - 1)).sum(axis=-1) / (count - 1).clip(1)).sum()
    by_label = (matched / totals.clip(1e-9), totals)
    rates, given = (x[:, 1] if task.multilabel else x[0] for x in by_label)
    return {
        "observed": float(matched.sum() / count.sum()),
        "alpha": float(1 - (count.sum() - matched.sum()) / expected) if expected > 1e-9 else 1.0,
        "by_label": {
            str(name): float(x) for name, x, n in zip(names, rates, given, strict=True) if name and n
        },
    }
