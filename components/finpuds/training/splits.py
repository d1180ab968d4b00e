"""Seeded splits that keep equal texts on one side. They give indices, and know no model."""

import math
import random
from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

DEV_FOLDS = 5  # one of five is the 80/20 split


def assign_folds(
    keys: Sequence[Hashable],
    folds: int,
    seed: int,
    *,
    strata: Sequence[Hashable] | None = None,
    groups: Sequence[Hashable] | None = None,
) -> np.ndarray:
    """Return each item's fold. Items of one group share a fold, and so do items with equal keys.

    Recurring lines such as datelines can chain most documents together. Groups are therefore not joined
    into more than a fold's share; only then can equal keys be in different folds.
    """
    by_stratum: defaultdict[Hashable, list[list[int]]] = defaultdict(list)
    for members in _clusters(keys, groups, math.ceil(len(keys) / folds)):
        by_stratum[None if strata is None else strata[members[0]]].append(members)
    shuffler = random.Random(seed)
    assigned = np.zeros(len(keys), dtype=int)
    totals = [0] * folds
    for clusters in by_stratum.values():
        shuffler.shuffle(clusters)
        sizes = [0] * folds
        for members in sorted(clusters, key=len, reverse=True):
            fold = min(range(folds), key=lambda fold: (sizes[fold], totals[fold]))
            assigned[members] = fold
            sizes[fold] += len(members)
            totals[fold] += len(members)
    return assigned


def dev_split(keys: Sequence[Hashable], seed: int, strata: Sequence[Hashable] | None = None) -> np.ndarray:
    """Return which items are dev data: a fifth of each stratum, but never all of one."""
    dev = assign_folds(keys, DEV_FOLDS, seed, strata=strata) == 0
    if strata is not None:
        trained = {stratum for stratum, is_dev in zip(strata, dev, strict=True) if not is_dev}
        needed = {key for key, stratum in zip(keys, strata, strict=True) if stratum not in trained}
        dev &= np.array([key not in needed for key in keys], dtype=bool)
    return dev


def _clusters(keys: Sequence[Hashable], groups: Sequence[Hashable] | None, most: int) -> list[list[int]]:
    together: defaultdict[Hashable, list[int]] = defaultdict(list)
    for item, group in enumerate(keys if groups is None else groups):
        together[group].append(item)
    if groups is None:
        return list(together.values())
    cluster_of = {item: members for members in together.values() for item in members}
    first: dict[Hashable, int] = {}
    for item, key in enumerate(keys):
        small, large = sorted([cluster_of[item], cluster_of[first.setdefault(key, item)]], key=len)
        if small is not large and len(small) + len(large) <= most:
            large += small
            cluster_of.update(dict.fromkeys(small, large))
    return list({id(members): members for members in cluster_of.values()}.values())
