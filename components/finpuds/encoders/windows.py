"""The case in which an encoder is shown a text's words."""

from collections.abc import Callable, Container, Iterable


def title_cased(words: Iterable[str]) -> list[str]:
    """Return ALL-CAPS words in title case, which cased encoders know far better."""
    return [word.title() if word.isupper() else word for word in words]


def with_capitals(
    words: Iterable[str], count_subwords: Callable[[str], int], common: Container[str]
) -> list[str]:
    """Capitalise the first word, and the uncommon ones that an encoder has mostly seen as names."""
    return [
        word.title()
        if not i or (word not in common and count_subwords(word.title()) < count_subwords(word))
        else word
        for i, word in enumerate(words)
    ]
