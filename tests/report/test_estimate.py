"""The random sample, and the interval that the page computes from it."""

import json
from importlib.resources import files

import numpy as np
import pytest

from finpuds.report.review.sample import draw_sample


@pytest.mark.parametrize("size", [0, 1, 3, 50, 5000])
def test_a_sample_has_no_sentence_twice_and_soon_has_each_stratum(size):
    sizes, sample = draw_sample(np.random.default_rng(0).random(size), seed=1)
    assert sum(sizes) == size
    assert len({sentence for sentence, _ in sample}) == len(sample) == min(size, 400)
    assert {stratum for _, stratum in sample[:10]} == set(range(len(sizes)))


def test_200_answers_give_an_interval_that_holds_the_truth(browser):
    source = (files("finpuds.report") / "templates" / "review" / "estimate.js").read_text("utf-8")
    random = np.random.default_rng(0)
    scores = random.random(3000)
    for chances in (scores**30, scores**2, 0.5 + 0 * scores, 0.005 + 0 * scores):
        wrong, reviews = random.random(3000) < chances, []
        for seed in range(200):
            sizes, sample = draw_sample(scores, seed)
            found = [[bool(wrong[n]) for n, own in sample[:200] if own == stratum] for stratum in range(4)]
            reviews.append(
                [{"size": n, "answered": len(x), "wrong": sum(x)} for n, x in zip(sizes, found, strict=True)]
            )
        script = f"{source}; return JSON.parse(arguments[0]).map((strata) => estimate(strata, 0).rate)"
        rate, low, high = np.array(browser.execute_script(script, json.dumps(reviews))).T
        assert ((low <= wrong.mean()) & (wrong.mean() <= high)).mean() >= 0.9
        assert rate.mean() == pytest.approx(wrong.mean(), abs=0.01)
        assert (high - low).mean() < 0.16
