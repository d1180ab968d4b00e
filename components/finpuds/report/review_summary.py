"""The figures at the top of the review page."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from finpuds.audit.findings import Findings, Issue

MAX_CLASSES = 8
MAX_WORDS = 8


class Cell(NamedTuple):
    given: str
    likely: str
    size: int
    heat: float  # 0 to 1, against the largest cell off the diagonal


class Word(NamedTuple):
    text: str
    issues: int
    change: str  # the commonest one


def confusion_rows(findings: Findings) -> list[list[Cell]]:
    """Return the confusion table of the classes that are confused most."""
    names = (*findings.labels, "none")
    counts = np.zeros((len(names), len(names)), dtype=int)
    for issue in findings.issues:
        counts[tuple(names.index(m[0].label) if m else -1 for m in (issue.given, issue.suggested))] += 1
    errors = counts - np.diag(np.diag(counts))
    shown = sorted(np.argsort(-(errors.sum(0) + errors.sum(1)), kind="stable")[:MAX_CLASSES])
    heat = np.sqrt(errors / max(errors.max(initial=0), 1))
    return [[Cell(names[i], names[j], int(counts[i, j]), float(heat[i, j])) for j in shown] for i in shown]


def frequent_words(findings: Findings) -> list[Word]:
    """Return the mentions with most issues or, for categories, the words most typical of them."""
    changes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for issue in findings.issues:
        words = findings.sentences[issue.sentence].words[issue.start : issue.end]
        for word in [" ".join(words)] if findings.task == "entities" else _vocabulary(words):
            changes[word][_change(issue)] += 1
    weights: dict[str, float] = {word: counts.total() for word, counts in changes.items()}
    if findings.task == "categories" and changes:
        # Plain counts would list "og" and "det": rank by the excess over chance.
        texts = Counter(word for sentence in findings.sentences for word in _vocabulary(sentence.words))
        rate = len(findings.issues) / len(findings.sentences)
        weights = {
            word: (count - rate * texts[word]) / math.sqrt(rate * texts[word])
            for word, count in weights.items()
            if count >= max(2, rate * texts[word])
        }
    top = sorted(weights, key=lambda word: -weights[word])[:MAX_WORDS]
    return [Word(word, changes[word].total(), changes[word].most_common(1)[0][0]) for word in top]


def _vocabulary(words: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(word.lower() for word in words if word.isalpha()))


def _change(issue: Issue) -> str:
    given, suggested = (
        " + ".join(m.label for m in side) or "none" for side in (issue.given, issue.suggested)
    )
    return issue.kind.value if given == suggested else f"{given} → {suggested}"
