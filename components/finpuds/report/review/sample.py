"""The random sample from whose answers the page measures the error rate."""

import numpy as np

SIZE = 400
BOUNDS = (0.05, 0.15, 0.4)  # between the strata, as shares of the sentences ranked by score


def draw_sample(scores: np.ndarray, seed: int) -> tuple[list[int], list[tuple[int, int]]]:
    """Return the size of each stratum, and the sampled sentences with their strata.

    Wherever a reviewer stops, the sentences so far are a stratified sample. A stratum's share of it goes by
    the square root of its size, which favours the small ones at the top, where errors are common.
    """
    ranked = np.argsort(-scores, kind="stable")
    strata = [part for part in np.split(ranked, [round(len(ranked) * x) for x in BOUNDS]) if len(part)]
    random = np.random.default_rng(seed)
    turns = [
        ((position + 0.5) / len(part) ** 0.5, int(sentence), stratum)
        for stratum, part in enumerate(strata)
        for position, sentence in enumerate(random.permutation(part)[:SIZE])
    ]
    return [len(part) for part in strata], [turn[1:] for turn in sorted(turns)[:SIZE]]
