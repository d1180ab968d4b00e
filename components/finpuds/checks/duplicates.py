"""Texts that are the same, or so nearly the same that a model must not train on one and be scored on another."""

import unicodedata
from collections.abc import Sequence

import numpy as np


def text_key(text: str) -> str:
    """Texts that differ only in case, spacing or Unicode composition count as equal."""
    return "".join(unicodedata.normalize("NFC", text).casefold().split())


def near_duplicate_groups(texts: Sequence[str]) -> np.ndarray:
    """Return, for each text, the index of the first text in its group."""
    first: dict[str, int] = {}
    return np.array([first.setdefault(text_key(text), i) for i, text in enumerate(texts)], dtype=int)
