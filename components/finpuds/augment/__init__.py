"""Augmenters propose edits; one function applies them. Importing this package registers them all."""

from finpuds.augment import (  # noqa: F401
    casing,
    entities,
    known_names,
    mixing,
    negation,
    sentences,
    spacing,
    spelling,
    swaps,
    typos,
    words,
)
from finpuds.augment.base import Augmenter, Dice, Editor
from finpuds.augment.datasets import Change, Piece, augment_docs, augment_frame, augment_texts, preview
from finpuds.augment.policy import default_policy, load_policy
from finpuds.augment.tokens import Tokens

__all__ = [
    "Augmenter",
    "Change",
    "Dice",
    "Editor",
    "Piece",
    "Tokens",
    "augment_docs",
    "augment_frame",
    "augment_texts",
    "default_policy",
    "load_policy",
    "preview",
]
