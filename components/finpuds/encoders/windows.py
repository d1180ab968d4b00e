"""Windows of neighbouring sentences: the unit that is encoded, cached and trained on."""

from collections.abc import Callable, Container, Iterable

from spacy.tokens import Doc

from finpuds.formats import sentence_bounds


def window_bounds(doc: Doc, size: int) -> list[tuple[int, int]]:
    """Pack whole sentences into word ranges of at most `size`. A longer sentence is a window by itself."""
    if len(doc) <= size:
        return [(0, len(doc))] if len(doc) else []
    windows: list[tuple[int, int]] = []
    for start, end in sentence_bounds(doc):
        if windows and end - windows[-1][0] <= size:
            start = windows.pop()[0]
        windows.append((start, end))
    return windows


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
