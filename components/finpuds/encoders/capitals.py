"""The case in which an encoder is shown a text's words. The Doc itself is never changed."""

from collections.abc import Callable, Container, Iterable, Sequence

_BEFORE_SENTENCES = frozenset([".", "!", "?", ":", "…", "..."])
# A phone puts a capital on a sentence's first word by itself, so that one says little about the writer.
FIRST_WORD_WEIGHT = 0.3
# A text counts as fully cased when this share of its words have capitals. Its length is counted with some
# more words, since one capital in a very short text is weak evidence.
CASED_SHARE, PRIOR_WORDS = 0.07, 10


def title_cased(words: Iterable[str]) -> list[str]:
    """Return ALL-CAPS words in title case, which cased encoders know far better."""
    return [word.title() if word.isupper() else word for word in words]


def lower_case_degree(words: Sequence[str]) -> float:
    """Say how far a text looks as if its writer leaves capitals out: 1 if it has none, 0 if it has many.

    >>> for text in ("vi så anna i vejle", "Vi så anna i vejle", "Vi så Anna i Vejle"):
    ...     print(round(lower_case_degree(text.split()), 1))
    1.0
    0.7
    0.0
    """
    capitals = sum(
        FIRST_WORD_WEIGHT if not i or words[i - 1] in _BEFORE_SENTENCES else 1
        for i, word in enumerate(words)
        if word[:1].isupper()
    )
    return max(0.0, 1 - capitals / (len(words) + PRIOR_WORDS) / CASED_SHARE)


def capitals_by_degree(words: Sequence[str], degree: float, rarity: Callable[[str], float]) -> list[str]:
    """Capitalise the first word, and those that an encoder has mostly seen with a capital.

    `rarity` is a word's negative log-frequency. The lower the `degree`, the more it must speak for a capital.
    """
    shown = list(words)
    for i, word in enumerate(words):
        if word[:1].islower() and word.islower():
            capital = word[0].upper() + word[1:]
            if not i or degree * (rarity(word) - rarity(capital)) > 1:
                shown[i] = capital
    return shown


def with_capitals(
    words: Iterable[str], count_subwords: Callable[[str], int], common: Container[str]
) -> list[str]:
    """The rule of `FrozenWords.v1`: the first word, and uncommon ones that are fewer subwords with a capital."""
    return [
        word.title()
        if not i or (word not in common and count_subwords(word.title()) < count_subwords(word))
        else word
        for i, word in enumerate(words)
    ]
