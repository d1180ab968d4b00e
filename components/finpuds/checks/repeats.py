"""Checks for texts that recur: within the data, with other labels, or in the test data."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np

from finpuds.checks.duplicates import differ_by_typos, text_key
from finpuds.checks.findings import Finding, Occurrence, found
from finpuds.checks.passages import Passage
from finpuds.tasks import Task
from finpuds.tasks.tags import MISSING

# Shorter texts, such as "Thank you" or a dateline, recur by chance, and their labels depend on their context.
FEWEST_WORDS = 4
LARGE_SHARE = 0.1  # of the test data; then even short or reworded texts distort its scores

Pairs = list[tuple[Passage, Passage]]  # a passage, and an earlier one that it repeats


def check_repeats(
    task: Task, passages: Sequence[Passage], groups: np.ndarray, lang: str
) -> Iterator[Finding]:
    """`groups` are those of the near-duplicates. Several annotators' labels for one text are no repetition."""
    keys = [(own.annotator, text_key(own.text)) for own in passages]
    equal = [pair for pair in _repeats(passages, keys) if pair[0].text.strip()]
    repeated = {later for later, _ in equal}
    alike = _repeats(passages, zip([own.annotator for own in passages], groups.tolist(), strict=True))
    alike = [pair for pair in alike if pair[0] not in repeated and pair[0].text.strip()]

    clashes = _disagreements(task, equal)
    yield from found(
        "conflicting_duplicates",
        f"Duplicate {task.unit} whose labels disagree",
        "One of the labels is wrong. Keep the right one; `finpuds audit` says which is likelier.",
        (_both_labels(task, *pair) for pair in clashes),
        serious=any(_is_long(later) or not later.in_context for later, _ in clashes),
    )
    contrasts = _disagreements(
        task, alike
    )  # but for typos, they differ in a word that matters, as they should
    near_clashes = [(a, b) for a, b in contrasts if differ_by_typos(a.text, b.text, lang)]
    yield from found(
        "conflicting_near_duplicates",
        f"{task.unit.capitalize()} that differ only in typos, links or @names, and whose labels disagree",
        "One of the labels is probably wrong. Keep the right one.",
        (_both_labels(task, *pair) for pair in near_clashes),
    )
    reported = {later for later, _ in clashes + contrasts}
    advice = "finpuds keeps them on one side of its own splits. Do the same in yours, or remove them."
    for kind, pairs in (("duplicate", equal), ("near-duplicate", alike)):
        yield from found(
            f"{kind.replace('-', '_')}s",
            f"{task.unit.capitalize()} that are {kind}s of an earlier one",
            advice,
            (later.place_like(first) for later, first in pairs if later not in reported),
        )


def check_overlap(
    task: Task, train: Sequence[Passage], test: Sequence[Passage], close: np.ndarray, loose: np.ndarray
) -> Iterator[Finding]:
    """The groups are those of both files together: `loose` with reworded texts, and `close` without.

    A reworded text with other labels is no copy: the words that differ are the ones that matter.
    """
    unit, copied, reworded = task.unit, [], []
    for own, first, first_alike in zip(test, close[len(train) :], loose[len(train) :], strict=True):
        if first < len(train):
            copied.append((own, train[first]))
        elif first_alike < len(train) and task.labels_in(own.doc) == task.labels_in(train[first_alike].doc):
            reworded.append((own, train[first_alike]))
    copied.sort(key=lambda pair: not _is_long(pair[0]))
    yield from found(
        "test_overlap",
        f"Test {unit} that the training data has too, or nearly so",
        "They make test scores too high. Remove them from the training data, as `finpuds compare` does itself.",
        (own.place_like(first) for own, first in copied),
        serious=any(_is_long(own) for own, _ in copied) or len(copied) >= LARGE_SHARE * len(test),
    )
    yield from found(
        "similar_to_test",
        f"Test {unit} that the training data has with some other words",
        "If they are copies, such as augmented ones, split the data first and augment only the training part.",
        (own.place_like(first) for own, first in reworded),
        serious=len(reworded) >= max(LARGE_SHARE * len(test), 5),
    )


def _repeats(passages: Sequence[Passage], keys: Iterable[Hashable]) -> Pairs:
    first: dict[Hashable, Passage] = {}
    pairs = ((own, first.setdefault(key, own)) for own, key in zip(passages, keys, strict=True))
    return [(own, earlier) for own, earlier in pairs if own is not earlier]


def _disagreements(task: Task, pairs: Pairs) -> Pairs:
    """Compare each passage with the first of its kind that is labelled."""
    kinds: defaultdict[Passage, list[Passage]] = defaultdict(list)
    for later, first in pairs:
        kinds[first].append(later)
    labelled = (
        [own for own in (first, *later) if task.is_labelled(own.doc)] for first, later in kinds.items()
    )
    return [(own, kind[0]) for kind in labelled for own in kind[1:] if _disagree(task, own, kind[0])]


def _disagree(task: Task, one: Passage, other: Passage) -> bool:
    """A label that is unknown in one of the two disagrees with nothing."""
    if _labels(task, one) == _labels(task, other):
        return False
    labels, other_labels = task.to_array(one.doc), task.to_array(other.doc)
    if MISSING not in labels and MISSING not in other_labels:
        return True
    if labels.shape != other_labels.shape:
        return False
    return bool((abs(labels - other_labels) >= 0.5)[(labels != MISSING) & (other_labels != MISSING)].any())


def _labels(task: Task, passage: Passage) -> tuple[list[str], list[int]]:
    """Return the labels, and the number of words under each if it is an entity."""
    lengths = [sum(not word.is_punct for word in entity) for entity in passage.doc.ents]
    return task.labels_in(passage.doc), lengths


def _both_labels(task: Task, later: Passage, first: Passage) -> Occurrence:
    def said(passage: Passage) -> str:
        entities = [f"{entity.text} = {entity.label_}" for entity in passage.doc.ents]
        return ", ".join(entities or task.labels_in(passage.doc)) or "none"

    return later.place(f"{said(later)}; but {first.seen_from(later)} has {said(first)}")


def _is_long(passage: Passage) -> bool:
    return sum(word[:1].isalpha() for word in passage.text.split()) >= FEWEST_WORDS or len(passage.text) > 60
