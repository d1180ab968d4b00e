"""Labels with too few examples to judge."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from finpuds.audit.findings import Sentence
from finpuds.checks.labels import FEWEST_EXAMPLES


def rare_labels(sentences: Sequence[Sentence], labels: Sequence[str], recall: np.ndarray) -> dict[str, int]:
    """Return the labels that are few and that the model has not learnt, with their counts.

    Every example of such a label looks wrong, whether it is or not. `recall` is each label's mean
    probability where it is given. The copies of a text count once.
    """
    distinct = {(sentence.words, mention) for sentence in sentences for mention in sentence.given}
    counts = Counter(mention.label for _, mention in distinct)
    return {
        label: counts[label]
        for label, learnt in zip(labels, recall, strict=True)
        if counts[label] < FEWEST_EXAMPLES and learnt < 0.5
    }
