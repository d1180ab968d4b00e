"""Augmenters that put a word of like meaning in place of another, or beside it."""

from finpuds.augment.swaps.augmenters import embedding_swap, masked_swap, synonym_insert, synonym_swap

__all__ = ["embedding_swap", "masked_swap", "synonym_insert", "synonym_swap"]
