"""Shorter documents."""

from collections.abc import Iterator

from spacy.util import registry

from finpuds.augment.engine.base import Augmenter, Editor, RandomStream, check_count
from finpuds.augment.engine.edits import Edit, cut
from finpuds.augment.engine.tokens import Tokens


@registry.augmenters("finpuds.sentence_run.v1")
def sentence_run(
    *, level: float = 0.5, seed: int = 0, shortest: int = 1, longest: int | None = None
) -> Augmenter:
    """Keep a run of a document's sentences.

    Args:
        level: The chance for each document that is longer than `shortest`.
        seed: Seeds the random stream.
        shortest: The fewest sentences to keep.
        longest: The most; by default all but one.

    >>> sentence_run(level=1.0).sample("Vi kom. Vi så.")
    ['Vi så.']
    """
    check_count("shortest", shortest, least=1)
    if longest is not None:
        check_count("longest", longest, least=shortest)

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        if rng.random() >= level:
            return
        bounds = [*_starts(tokens), len(tokens)]
        count = len(bounds) - 1
        if count > shortest:
            length = rng.randint(shortest, min(longest or count, count - 1))
            first = rng.randint(0, count - length)
            for start, end in ((0, bounds[first]), (bounds[first + length], len(tokens))):
                if start < end:
                    yield cut(start, end)

    return Editor(propose, level=level, seed=seed)


def _starts(tokens: Tokens) -> list[int]:
    """Return the marked sentence starts. Where none are marked, a capital after a full stop begins one."""
    doc, words = tokens.source.doc, tokens.words
    if doc is not None and doc.has_annotation("SENT_START"):
        return [sentence.start for sentence in tokens.sentences()]
    starts, ended = [0], False
    for i, word in enumerate(words):
        if ended and word[0].isupper() and (tokens.spaces[i - 1] or words[i - 1].isspace()):
            starts.append(i)
        ended = ended if word.isspace() else not word.strip(".!?")
    return starts
