"""Checks of the labels: how many there are of each, and whether names keep theirs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from finpuds import formats
from finpuds.checks.findings import Finding, Occurrence, found
from finpuds.checks.passages import Passage
from finpuds.tasks import Task

FEWEST_EXAMPLES = 10  # with fewer, a dev set or a fold has less than two
IMBALANCE = 10  # times as many examples of one label as of another


def label_counts(task: Task, passages: Iterable[Passage]) -> dict[str, int]:
    """Return how often each label is given, with the commonest first."""
    counts = Counter(dict.fromkeys(task.labels, 0))
    counts.update(label for passage in passages for label in task.labels_in(passage.doc))
    return dict(counts.most_common())


def check_labels(task: Task, passages: Sequence[Passage]) -> Iterator[Finding]:
    counts, first = label_counts(task, passages), _first_with_each_label(task, passages)
    commonest, most = next(iter(counts.items()), ("", 0))
    yield from found(
        "unlabelled",
        f"{task.unit.capitalize()} with no label",
        "Training and scoring pass over them. If they do have labels, name the column with --label-column.",
        (passage.place() for passage in passages if not task.is_labelled(passage.doc)),
    )
    yield from found(
        "one_label",
        "The only label",
        "A model needs at least two to choose between. Add examples of another.",
        (first[label].place(label) for label in first if len(task.columns) < 2 and not task.multilabel),
        serious=True,
    )
    rare = [label for label in reversed(counts) if label in first and counts[label] < FEWEST_EXAMPLES]
    yield from found(
        "rare_labels",
        f"Labels with fewer than {FEWEST_EXAMPLES} examples",
        "That is too few to learn or to judge. Add examples, or join them to another label.",
        (first[label].place(f"{label}: {counts[label]}") for label in rare),
    )
    yield from found(
        "imbalance",
        f"Labels that {commonest} outnumbers {IMBALANCE} times or more",
        "Judge a model by each label's F1 and not by its accuracy, and add examples of these first.",
        (
            first[label].place(f"{label}: {count:,}, against {most:,}")
            for label, count in reversed(counts.items())
            if FEWEST_EXAMPLES <= count <= most / IMBALANCE
        ),
    )


def check_test_labels(task: Task, train: Sequence[Passage], test: Sequence[Passage]) -> Iterator[Finding]:
    taught, tested = _first_with_each_label(task, train), _first_with_each_label(task, test)
    shared = {*map(formats.label_key, taught)} & {*map(formats.label_key, tested)}

    def unshared(own: dict[str, Passage]) -> list[Occurrence]:
        return [first.place(label) for label, first in own.items() if formats.label_key(label) not in shared]

    if not (taught and tested):
        return
    yield from found(
        "labels_only_in_test",
        "Labels of the test data that the training data lacks",
        "No model can get them right. Name them alike in both files, or add training examples.",
        unshared(tested),
        serious=True,
    )
    yield from found(
        "labels_not_in_test",
        "Labels that the test data lacks",
        "Its scores say nothing of them. Add test examples.",
        unshared(taught),
    )


def check_mentions(passages: Sequence[Passage]) -> Iterator[Finding]:
    """Point to the first use of each name's least common label. The most lopsided names come first."""
    uses: defaultdict[str, defaultdict[str, list[Passage]]] = defaultdict(lambda: defaultdict(list))
    for passage in passages:
        for entity in passage.doc.ents:
            uses[entity.text][entity.label_].append(passage)
    places = []
    for name, by_label in uses.items():
        if len(by_label) > 1:
            labels = sorted(by_label, key=lambda label: len(by_label[label]), reverse=True)
            detail = f"{name}: " + ", ".join(f"{label} {len(by_label[label]):,}" for label in labels)
            usual, unusual = by_label[labels[0]], by_label[labels[-1]]
            places.append((len(unusual) / len(usual), unusual[0].place(detail)))
    yield from found(
        "mentions_with_several_labels",
        "Names with several labels",
        "A name can be both a place and a team, so some are right. `finpuds audit` judges each in its context.",
        (place for _, place in sorted(places, key=lambda pair: pair[0])),
    )


def _first_with_each_label(task: Task, passages: Sequence[Passage]) -> dict[str, Passage]:
    return {label: passage for passage in reversed(passages) for label in task.labels_in(passage.doc)}
