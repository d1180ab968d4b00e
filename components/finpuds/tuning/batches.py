"""Batches that need little padding."""

import random
from collections.abc import Callable, Iterable, Iterator

import spacy
from spacy.training import Example
from spacy.util import minibatch


@spacy.registry.batchers("finpuds.batch_by_length.v1")
def batch_by_length(
    size: int, buffer: int = 32, seed: int = 0
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Batches of texts of about the same length, in random order.

    size: the texts in a batch.
    buffer: how many batches' texts are sorted together.
    seed: for the order of the batches.

    >>> nlp = spacy.blank("da")
    >>> examples = [Example(nlp(text), nlp(text)) for text in ("ja", "det er godt", "nej", "det er skidt")]
    >>> sorted([example.text for example in batch] for batch in batch_by_length(2)(examples))
    [['det er godt', 'det er skidt'], ['ja', 'nej']]
    """
    shuffle = random.Random(seed).shuffle

    def batches(examples: Iterable[Example]) -> Iterator[list[Example]]:
        for waiting in minibatch(examples, size * buffer):
            # Characters and words together are a good guess at the number of subwords.
            waiting.sort(key=lambda example: len(example.predicted.text) + 2 * len(example.predicted))
            ready = list(minibatch(waiting, size))
            shuffle(ready)
            yield from ready

    return batches
