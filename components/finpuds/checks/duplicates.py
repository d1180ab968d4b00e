"""Duplicates, which must have one label, and near-duplicates, which must stay on one side of every split."""

import html
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import IntEnum

import numpy as np
import regex
from rapidfuzz.distance import OSA, LCSseq, Levenshtein
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from spacy.tokens import Doc, Span

from finpuds import formats
from finpuds.augment import ORIGIN_COLUMN
from finpuds.checks.similarity import similar_pairs
from finpuds.tasks import Task
from finpuds.tasks.tags import INSIDE

# Texts that follow one template, and the rows of a table, are alike without being copies. They are told from
# copies by their number. These are the most versions that a group may have: with other spellings or with
# words left out, and with other words. A group is also at most a tenth of the data, unless that is tiny.
MOST_RESPELLED, MOST_REWORDED, LARGEST_SHARE = 100, 12, 0.1
TABLE_ROW = 50  # characters; shorter texts with different numbers are different facts
COMPARED = 1000  # characters, from each end of a long text
FEWEST_CONTEXT_WORDS = 2  # around its entities, for a sentence to be known with other names
LEAST_ZIPF = 1.5  # of a real word: once in 30 million words

_RETWEET = re.compile(r"^(?:\W{0,3}rt(?:\s{0,3}@\s?\w+\s?:?|\s?:|\s))+")
_LINK = r"https?://\S+|www\.\S+|[\[{<] ?(?:link|url) ?[\]}>]"
_WRAPPING = re.compile(rf"{_RETWEET.pattern}|{_LINK}|@(?<!\w@)\w+")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_WORD_OR_SIGN = regex.compile(rf"{_WORD.pattern}|\S")
_SPELT_OUT = str.maketrans({"æ": "ae", "ø": "oe", "å": "aa"})
_ACCENT = re.compile("[\u0300-\u036f]")
# Full stops, commas, exclamation marks and quotes change no label. Those inside a number do.
_INERT = regex.compile(r"""(?<!\d)[.,]|[.,](?!\d)|[!"'`\p{Pi}\p{Pf}„\s\p{Cf}\ufe0f]+""")
_DOUBLED = re.compile(r"([^\W\d])(?=\1)")
_NUMBER = re.compile(r"\b\d+\b")
_NO_PAIRS = np.empty((0, 2), dtype=int)


class _Change(IntEnum):
    """What differs between two texts that are alike."""

    SPELLING = 0  # or words are left out
    WORDS = 1
    FACTS = 2  # the numbers of a short text


def text_key(text: str) -> str:
    """Return what is equal for texts that say the same, and so should have the same label.

    They may differ in case, spacing, full stops, commas, exclamation marks, quotes and a leading "RT @name:".
    Any other letter, digit, emoji or sign makes them differ.

    >>> text_key("RT @bo: Filmen er god!") == text_key("filmen er god")
    True
    >>> text_key("Filmen er ikke god") == text_key("Filmen er god")
    False
    """
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _INERT.sub("", _RETWEET.sub("", folded)) or "".join(folded.split())


def differ_by_typos(one: str, other: str, lang: str) -> bool:
    """Say whether two texts have the same words and signs, but for links, @mentions and misspellings.

    A word counts as a misspelling of a similar one only if it is in no word list, and is not that word with
    a prefix such as "un".

    >>> differ_by_typos("Filmen er virkelig god", "@bo Filmen er virkeilg god", "da")
    True
    >>> differ_by_typos("Jeg er helt enig", "Jeg er helt uenig", "da")
    False
    """
    import wordfreq

    def is_typo(word: str, meant: str) -> bool:
        if word == meant or word.translate(_SPELT_OUT) == meant.translate(_SPELT_OUT):
            return True
        if (
            not (word + meant).isalpha()
            or OSA.distance(word, meant) > 1
            or word[1:] == meant
            or meant[1:] == word
        ):
            return False
        listed = lang in wordfreq.available_languages()
        return listed and min(wordfreq.zipf_frequency(each, lang) for each in (word, meant)) < LEAST_ZIPF

    words, others = (
        _WORD_OR_SIGN.findall(_INERT.sub(" ", _WRAPPING.sub(" ", text.casefold()))) for text in (one, other)
    )
    return 0 < len(words) == len(others) and all(map(is_typo, words, others))


def near_duplicate_groups(texts: Sequence[str]) -> np.ndarray:
    """Return, for each text, the index of the first text in its group.

    A group has the versions of one text: duplicates, retweets, and copies with typos, other links or a few
    other words. They need not have the same label; for that, see `text_key`.

    >>> texts = ["Toget kom for sent igen", "Fin film", "RT @bo: toget kom fro sent igen!"]
    >>> near_duplicate_groups(texts).tolist()
    [0, 1, 0]
    """
    return _groups(texts, _NO_PAIRS, _NO_PAIRS)


def near_duplicate_docs(
    docs: Iterable[Doc], task: Task | None = None, *, clean: Callable[[str], str] = str, reworded: bool = True
) -> np.ndarray:
    """Return groups as `near_duplicate_groups` does, and use what Docs know besides their text.

    Copies that `finpuds augment` marked join their original, however much they differ from it. Sentences are
    also compared with their entities' labels in place of the names.

    task: with one, there is a group for each of its units (sentences or texts), and otherwise for each Doc.
    clean: what is done to a text before a model reads it.
    reworded: whether texts in which some words are replaced by others count, besides those with other
        spellings or with words left out.
    """
    texts: list[str] = []
    origins: list[Hashable] = []
    masked: dict[int, str] = {}
    for doc in docs:
        origin = formats.source(doc).columns.get(ORIGIN_COLUMN)
        has_names = reworded and doc.has_annotation("ENT_TYPE")
        for number, (start, end) in enumerate(task.unit_bounds(doc) if task else [(0, len(doc))]):
            if has_names and (context := _without_names(doc[start:end])):
                masked[len(texts)] = context
            origins.append((str(origin), number) if origin else len(texts))
            texts.append(clean(doc[start:end].text))
    forms, pairs, _ = _versions(list(masked.values()))
    renamed = np.array(list(masked), dtype=int)[np.concatenate([_equal_pairs(forms), pairs])]
    return _groups(texts, _equal_pairs(_numbered(origins)), renamed if reworded else None)


def _groups(texts: Sequence[str], copies: np.ndarray, renamed: np.ndarray | None) -> np.ndarray:
    """Join the texts that are alike, the pairs that are known to be `copies`, and the pairs that are alike
    when `renamed`. With None for those, no texts are joined in which words are replaced."""
    groups, pairs, respelled = _versions(texts)
    most = min(MOST_RESPELLED, max(MOST_REWORDED, _count(groups) * LARGEST_SHARE))
    groups = _joined(_joined(groups, pairs[respelled], most), copies, len(texts))
    if renamed is not None:
        most = min(MOST_REWORDED, max(3, _count(groups) * LARGEST_SHARE))
        groups = _joined(groups, np.concatenate([pairs, renamed]), most)
    return _firsts(groups)


def _versions(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a number that texts with equal letters share, the pairs of other texts that are alike, and
    which of those pairs differ only in spelling or by words left out."""
    plain = [_plain(text) for text in texts]
    forms = _numbered(text.replace(" ", "") for text in plain)
    first = np.unique(forms, return_index=True)[1]
    plain = [_ends(plain[i]) for i in first.tolist()]
    pairs = similar_pairs([text.replace(" ", "") for text in plain])
    changes = np.array([_change(plain[one], plain[other]) for one, other in pairs.tolist()], dtype=int)
    alike = changes != _Change.FACTS
    return forms, first[pairs[alike]], changes[alike] == _Change.SPELLING


def _plain(text: str) -> str:
    """Return the words with no case, accents, doubled letters, links or @mentions, and æ, ø and å as a and o."""
    folded = _WRAPPING.sub(" ", unicodedata.normalize("NFKD", html.unescape(text)).casefold())
    words = " ".join(_WORD.findall(_ACCENT.sub("", folded)))
    for spelling, letter in (("æ", "a"), ("ae", "a"), ("ø", "o"), ("oe", "o")):
        words = words.replace(spelling, letter)
    return _DOUBLED.sub("", words) or text_key(text)


def _ends(text: str) -> str:
    return text if len(text) <= 2 * COMPARED else f"{text[:COMPARED]} {text[-COMPARED:]}"


def _change(one: str, other: str) -> _Change:
    numbers, other_numbers = _NUMBER.findall(one), _NUMBER.findall(other)
    if LCSseq.similarity(numbers, other_numbers) < min(len(numbers), len(other_numbers)):
        return _Change.FACTS if min(len(one), len(other)) < TABLE_ROW else _Change.WORDS
    words, others = one.split(), other.split()
    start = other_start = 0
    left_out = put_in = False
    for end, other_end, size in LCSseq.editops(words, others).as_matching_blocks():
        removed, added = "".join(words[start:end]), "".join(others[other_start:other_end])
        typos = max(2, max(len(removed), len(added)) // 2)
        if removed and added and Levenshtein.distance(removed, added) > typos:
            return _Change.WORDS
        left_out, put_in = (
            left_out or len(removed) > len(added) + typos,
            put_in or len(added) > len(removed) + typos,
        )
        start, other_start = end + size, other_end + size
    return _Change.WORDS if left_out and put_in else _Change.SPELLING


def _without_names(words: Span) -> str:
    """Return the text with a short label for each entity, or "" if it has none or little else."""
    labelled = [(word.ent_type_, word) for word in words if word.ent_iob != INSIDE]
    context = sum(word.is_alpha and not label for label, word in labelled)
    if context < FEWEST_CONTEXT_WORDS or not any(label for label, _ in labelled):
        return ""
    return " ".join(label[:3] or word.text for label, word in labelled)


def _joined(groups: np.ndarray, pairs: np.ndarray, most: float) -> np.ndarray:
    """Merge the groups that pairs of their texts connect, except where more than `most` would be merged."""
    count = _count(groups)
    graph = coo_array((np.ones(len(pairs), bool), tuple(groups[pairs].T)), shape=(count, count))
    merged = connected_components(graph, directed=False)[1]
    merged = np.where(np.bincount(merged)[merged] <= most, merged, count + np.arange(count))
    return np.asarray(np.unique(merged, return_inverse=True)[1][groups])


def _numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=int)


def _equal_pairs(numbers: np.ndarray) -> np.ndarray:
    """Pair each item with the first that has its number."""
    return np.stack([_firsts(numbers), np.arange(len(numbers))], axis=1)


def _firsts(numbers: np.ndarray) -> np.ndarray:
    return np.asarray(np.unique(numbers, return_index=True)[1][numbers])


def _count(groups: np.ndarray) -> int:
    return int(groups.max(initial=-1)) + 1
