import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from finpuds.experiment.statistics import RISK, class_scores, difference, seed_scores


def as_counts(given, predicted, labels=3):
    """`predicted` is `(seeds, texts)`."""
    guess = np.eye(labels, dtype=int)[predicted]
    truth = np.broadcast_to(np.eye(labels, dtype=int)[given], guess.shape)
    return np.stack([guess * truth, guess, truth], axis=-1)


def simulate(rng, skills, seeds, texts, *, luck, quirk):
    """Return counts for variants of these skills. Seeds differ by `luck`, and each has its own hard texts."""
    given, hardness = rng.choice(3, texts, p=[0.5, 0.35, 0.15]), rng.normal(size=texts)
    variants = []
    for skill in skills:
        margin = skill + rng.normal(0, luck, (seeds, 1)) + rng.normal(0, quirk, texts) - hardness
        right = margin + rng.normal(0, 0.3, (seeds, texts)) > 0
        variants.append(as_counts(given, np.where(right, given, (given + 1) % 3)))
    return variants


@pytest.mark.parametrize("seeds", [2, 3, 5])
@pytest.mark.parametrize(("luck", "quirk"), [(0, 0), (0.15, 0), (0, 0.6), (0.1, 0.4)])
def test_equally_good_variants_get_a_verdict_in_at_most_about_5_percent_of_comparisons(seeds, luck, quirk):
    rng = np.random.default_rng(seeds)
    pairs = (simulate(rng, [0.5, 0.5], seeds, 200, luck=luck, quirk=quirk) for _ in range(400))
    verdicts = [difference(*pair, "macro_f1").verdict != "can't tell" for pair in pairs]
    assert np.mean(verdicts) <= 0.06


def test_the_risk_holds_for_several_variants_together():
    rng = np.random.default_rng(0)
    runs = (simulate(rng, [0.5] * 5, 5, 200, luck=0.1, quirk=0.4) for _ in range(200))
    wrong = [
        any(difference(other, baseline, "macro_f1", RISK / 4).verdict != "can't tell" for other in others)
        for baseline, *others in runs
    ]
    assert np.mean(wrong) <= 0.06


def test_a_real_difference_is_found_with_its_sign():
    rng = np.random.default_rng(0)
    pairs = [simulate(rng, [0.5, 0.85], 5, 400, luck=0.05, quirk=0.3) for _ in range(50)]
    assert sum(difference(better, worse, "macro_f1").verdict == "helps" for worse, better in pairs) >= 45
    assert sum(difference(worse, better, "macro_f1").verdict == "hurts" for worse, better in pairs) >= 45


def test_seeds_that_agree_do_not_hide_the_doubt_of_a_small_test_set():
    given = np.arange(40) % 3
    worse, better = given.copy(), given.copy()
    worse[:6], better[6:10] = (given[:6] + 1) % 3, (given[6:10] + 1) % 3
    found = difference(as_counts(given, [better] * 9), as_counts(given, [worse] * 9), "accuracy")
    assert found.mean == pytest.approx(0.05)
    assert found.verdict == "can't tell"


def test_one_seed_gives_no_verdict():
    worse, better = simulate(np.random.default_rng(0), [0, 2], 1, 400, luck=0, quirk=0)
    assert difference(better, worse, "macro_f1").verdict == "can't tell"


def test_scores_are_those_of_scikit_learn():
    given, predicted = np.random.default_rng(0).integers(3, size=(2, 50))
    counts = as_counts(given, [predicted], labels=4)
    assert seed_scores(counts, "macro_f1")[0] == pytest.approx(f1_score(given, predicted, average="macro"))
    assert seed_scores(counts, "accuracy")[0] == pytest.approx(accuracy_score(given, predicted))
    by_class = [scores["f1"] for scores in class_scores(counts, tuple("abcd")).values()]
    assert by_class == pytest.approx(f1_score(given, predicted, average=None))
