"""Augmenters propose edits; one function applies them. Importing this package registers them all."""

from finpuds.augment import swaps  # noqa: F401
from finpuds.augment.characters import casing, spelling, typos  # noqa: F401
from finpuds.augment.datasets import (
    ORIGIN_COLUMN,
    Change,
    Piece,
    augment_docs,
    augment_for_file,
    augment_frame,
    augment_texts,
    preview,
)
from finpuds.augment.engine import edits
from finpuds.augment.engine.base import Augmenter, Editor, RandomStream, check_choice
from finpuds.augment.engine.tokens import Tokens
from finpuds.augment.entities import mixing as name_mixing  # noqa: F401
from finpuds.augment.entities import replacing  # noqa: F401
from finpuds.augment.policy import describe_policy, load_policy, policy_for, read_policy
from finpuds.augment.sentiment import mixing, negation  # noqa: F401
from finpuds.augment.sentiment.templates import Split, infer_labels, negation_docs, negation_file
from finpuds.augment.words import editing, markup, sentences, spacing  # noqa: F401

__all__ = [
    "ORIGIN_COLUMN",
    "Augmenter",
    "Change",
    "Editor",
    "Piece",
    "RandomStream",
    "Split",
    "Tokens",
    "augment_docs",
    "augment_for_file",
    "augment_frame",
    "augment_texts",
    "check_choice",
    "describe_policy",
    "edits",
    "infer_labels",
    "load_policy",
    "negation_docs",
    "negation_file",
    "policy_for",
    "preview",
    "read_policy",
]
