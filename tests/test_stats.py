"""The intervals' coverage by seeded simulation. `pytest tests/test_stats.py -s` prints it."""

import numpy as np
import pytest

from privgauge.stats import difference_interval, mean_interval

TRIALS = 2000
# 95%, less what 2,000 trials and the steps of discrete scores allow.
LEAST_COVERAGE = 0.93

ALONE_10, ALONE_50, ALONE_250 = [1] * 10, [1] * 50, [1] * 250
FIVES = [5] * 50
FEW_LARGE = [25] * 5
UNEQUAL = [40, 40] + [5] * 10 + [1] * 60
DESIGNS = {
    "10 alone": ALONE_10,
    "50 alone": ALONE_50,
    "250 alone": ALONE_250,
    "50 clusters of 5": FIVES,
    "5 clusters of 25": FEW_LARGE,
    "clusters of 1 to 40": UNEQUAL,
}


def all_or_nothing(random, clusters, rate):
    """The worst dependence: a cluster leaks everything or nothing."""
    return (random.random((TRIALS, clusters.max() + 1)) >= rate)[:, clusters].astype(float)


def some_of_six(random, clusters, rate):
    """Each cluster has its own chance that a value leaks."""
    chances = random.beta(2 * rate, 2 * (1 - rate), (TRIALS, clusters.max() + 1))
    return 1 - random.binomial(6, chances[:, clusters]) / 6


def clusters_of(design):
    sizes = DESIGNS[design]
    return np.repeat(np.arange(len(sizes)), sizes)


def coverage(interval, samples, clusters, truth, confidence=0.95):
    keys = clusters.tolist()
    estimates = (interval(sample, keys, confidence) for sample in samples.tolist())
    return np.mean([e.low <= truth <= e.high for e in estimates])


@pytest.mark.parametrize("design", DESIGNS)
def test_a_mean_is_covered(design):
    random, clusters = np.random.default_rng(1), clusters_of(design)
    found = [
        coverage(mean_interval, scores(random, clusters, rate), clusters, 1 - rate)
        for scores in (all_or_nothing, some_of_six)
        for rate in (0.005, 0.02, 0.1, 0.4)
    ]
    print(f"\nmean, {design}: {min(found):.1%} to {max(found):.1%}", np.round(found, 3))
    assert min(found) >= LEAST_COVERAGE


@pytest.mark.parametrize("design", DESIGNS)
def test_a_difference_is_covered(design):
    random, clusters = np.random.default_rng(2), clusters_of(design)
    found = [
        coverage(
            difference_interval,
            scores(random, clusters, after) - scores(random, clusters, before),
            clusters,
            before - after,
        )
        for scores in (all_or_nothing, some_of_six)
        for before, after in ((1e-9, 0.012), (1e-9, 0.06), (0.02, 0.3), (0.4, 0.4))
    ]
    print(f"\ndifference, {design}: {min(found):.1%} to {max(found):.1%}", np.round(found, 3))
    assert min(found) >= LEAST_COVERAGE
