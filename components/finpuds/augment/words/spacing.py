"""Spaces and punctuation."""

import re
from collections.abc import Iterator

from spacy.util import registry

from finpuds.augment.engine.base import Augmenter, Editor, RandomStream
from finpuds.augment.engine.edits import Edit, delete, respell
from finpuds.augment.engine.tokens import Tokens

_WIDE_MARKS = "，。、；：！？"  # written with no space around them
# One mark, or a run of them that is no emoticon. Square and curly brackets mostly mark placeholders.
_PUNCTUATION = re.compile(r"""[,;:"'()«»“”„‘’…–—¿¡।]|[.!?]+|-+|""" + f"[{_WIDE_MARKS}]")


@registry.augmenters("finpuds.word_split.v1")
def word_split(
    *, level: float = 0.02, seed: int = 0, entities: bool = True, negations: bool = False
) -> Augmenter:
    """Put a space inside a word.

    Args:
        level: The chance for each word of two letters or more.
        seed: Seeds the random stream.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.

    >>> word_split(level=1.0).sample("sommerferie")
    ['sommerfe rie']
    """

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        for i in _long_words(tokens, rng, level, entities, negations):
            word, at = tokens.words[i], rng.pick(range(1, len(tokens.words[i])))
            yield respell(i, f"{word[:at]} {word[at:]}")

    return Editor(propose, level=level, seed=seed)


@registry.augmenters("finpuds.spaced_letters.v1")
def spaced_letters(
    *, level: float = 0.01, seed: int = 0, entities: bool = True, negations: bool = False
) -> Augmenter:
    """Write a word with a space between its letters, as old print does for emphasis.

    Args:
        level: The chance for each word.
        seed: Seeds the random stream.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.

    >>> spaced_letters(level=1.0).sample("ferie")
    ['f e r i e']
    """

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        for i in _long_words(tokens, rng, level, entities, negations):
            yield respell(i, " ".join(tokens.words[i]))

    return Editor(propose, level=level, seed=seed)


@registry.augmenters("finpuds.word_join.v1")
def word_join(
    *, level: float = 0.02, seed: int = 0, entities: bool = True, negations: bool = False
) -> Augmenter:
    """Leave out the space between two words, unless an entity or a sentence begins or ends there.

    Args:
        level: The chance for each space.
        seed: Seeds the random stream.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.

    >>> word_join(level=1.0).sample("i dag")
    ['idag']
    """

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        words = tokens.words
        for i in rng.hits(len(words) - 1, level):
            if (
                tokens.spaces[i]
                and tokens.is_word(i)
                and tokens.is_word(i + 1)
                and (entities or not tokens.in_span(i))
                and (negations or not (tokens.is_negation(i) or tokens.is_negation(i + 1)))
            ):
                yield respell(i, words[i] + words[i + 1], end=i + 2)

    return Editor(propose, level=level, seed=seed)


@registry.augmenters("finpuds.punct_delete.v1")
def punct_delete(*, level: float = 0.3, seed: int = 0) -> Augmenter:
    """Leave out punctuation, but not emoticons or what stands inside a word, number or entity.

    Args:
        level: The chance for each mark.
        seed: Seeds the random stream.

    >>> punct_delete(level=1.0).sample("Ja, den koster 3,50 :)")
    ['Ja den koster 3,50 :)']
    """

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        words, spaces = tokens.words, tokens.spaces
        for i in rng.hits(len(words), level):
            if _PUNCTUATION.fullmatch(words[i]):
                glued = 0 < i < len(words) - 1 and not spaces[i - 1] and not spaces[i]
                if words[i] in _WIDE_MARKS or not (
                    glued and words[i - 1][-1].isalnum() and words[i + 1][0].isalnum()
                ):
                    yield delete(i)

    return Editor(propose, level=level, seed=seed)


def _long_words(
    tokens: Tokens, rng: RandomStream, level: float, entities: bool, negations: bool
) -> list[int]:
    """Draw among the words that can take a space between any two of their characters."""
    words = tokens.words
    return [
        i
        for i in rng.hits(len(words), level)
        if len(words[i]) > 1
        and words[i].isalpha()
        and not tokens.is_tag(i)
        and (entities or not tokens.in_span(i))
        and (negations or not tokens.is_negation(i))
    ]
