"""Suspected errors in text categories, single- or multi-label."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from finpuds.audit.detect.noise import confident_joint
from finpuds.audit.detect.reasons import percent, place
from finpuds.audit.findings import Issue, Kind, Mention, Ranking, Sentence
from finpuds.crossval.folds import find_twins
from finpuds.crossval.units import Units


def rank_texts(units: Units, sentences: Sequence[Sentence], probs: np.ndarray) -> Ranking:
    labels, given = units.data.task.labels, units.given
    if units.data.task.multilabel:
        classes: tuple[str, ...] = (*labels, "none")
        wrong = [
            confident_joint(own.astype(int), np.c_[1 - p, p])[1]
            for own, p in zip(given.T, probs.T, strict=True)
        ]
        suggested = given ^ np.transpose(wrong)
        scores = np.abs(given - probs).max(axis=1)
        joint = _changes(given, suggested)
    else:
        classes = labels
        joint, flagged = confident_joint(given.argmax(axis=1), probs)
        suggested = np.where(flagged[:, None], np.eye(len(labels), dtype=bool)[probs.argmax(axis=1)], given)
        scores = 1 - probs[given]
    scores = scores.astype("float64").clip(0, 1)

    def names(row: np.ndarray) -> list[str]:
        return [labels[i] for i in np.flatnonzero(row)]

    def issue(number: int, kind: Kind, reason: str) -> Issue:
        end = len(sentences[number].words)
        mentions = tuple(Mention(0, end, label) for label in names(suggested[number]))
        return Issue(
            number, 0, end, 0, kind, sentences[number].given, mentions, float(scores[number]), reason
        )

    issues = {}
    for number in np.flatnonzero((given != suggested).any(axis=1)).tolist():
        changed = np.flatnonzero(given[number] != suggested[number])
        readings = [
            f"{labels[i]} {percent(probs[number, i])}" for i in changed[np.argsort(-probs[number, changed])]
        ]
        here = " and ".join(names(given[number])) or "with nothing"
        issues[number] = issue(
            number, Kind.WRONG_LABEL, f"labelled {here}, but the model gives {', '.join(readings)}"
        )
    for number, other, share in _disagreeing_duplicates(units, scores):
        suggested[number], scores[number] = given[other], max(scores[number], share)
        there = " and ".join(names(given[other])) or "with nothing"
        reason = f"the same text at {place(sentences[other], sentences[number])} is labelled {there}"
        issues[number] = issue(number, Kind.DUPLICATES, reason)
    return Ranking(scores, list(issues.values()), len(issues) / len(given), classes, joint)


def _changes(given: np.ndarray, suggested: np.ndarray) -> np.ndarray:
    """Count labels that stay on the diagonal, and those that go or come in a last column and row."""
    counts = np.diag(np.append((given & suggested).sum(axis=0), 0))
    counts[:-1, -1] = (given & ~suggested).sum(axis=0)
    counts[-1, :-1] = (~given & suggested).sum(axis=0)
    return counts


def _disagreeing_duplicates(units: Units, scores: np.ndarray) -> Iterator[tuple[int, int, float]]:
    """Yield each text that differs from the labelling that most of its equals have, one of those, and their share."""
    copies = defaultdict(list)
    for number, twin in enumerate(find_twins(units).tolist()):
        copies[twin].append(number)
    for numbers in copies.values():
        labelling = {number: units.given[number].tobytes() for number in numbers}
        votes = Counter(labelling.values())
        best = max(numbers, key=lambda number: (votes[labelling[number]], -scores[number]))
        for number in numbers:
            if labelling[number] != labelling[best]:
                yield (
                    number,
                    best,
                    votes[labelling[best]] / (votes[labelling[best]] + votes[labelling[number]]),
                )
