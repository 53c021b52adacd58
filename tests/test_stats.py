"""The intervals' coverage by seeded simulation. `pytest tests/test_stats.py -s` prints it."""

from functools import cache

import numpy as np
import pytest
from scipy.stats import binom

from privgauge.stats import blend_intervals, difference_interval, mean_interval

TRIALS = 1000
# 95%, less what 1,000 trials and the steps of discrete scores allow.
LEAST_COVERAGE = 0.925
# Agresti and Coull's interval itself dips to 90% with five observations. Reports warn below ten.
LEAST_WITH_FIVE = 0.89

DESIGNS = {
    "10 alone": [1] * 10,
    "50 alone": [1] * 50,
    "250 alone": [1] * 250,
    "50 clusters of 5": [5] * 50,
    "5 clusters of 25": [25] * 5,
    "clusters of 1 to 40": [40, 40] + [5] * 10 + [1] * 60,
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


def coverage(interval, samples, clusters, truth):
    keys = clusters.tolist()
    estimates = (interval(sample, keys) for sample in samples.tolist())
    return np.mean([e.low <= truth <= e.high for e in estimates])


def require_covered(what, found, least=LEAST_COVERAGE):
    print(f"\n{what}: {min(found):.1%} to {max(found):.1%}")
    assert min(found) >= least
    # An interval that always covers is too wide to be of use.
    assert min(found) < 0.995


@pytest.mark.parametrize("design", DESIGNS)
def test_a_mean_is_covered(design):
    random, clusters = np.random.default_rng(1), clusters_of(design)
    found = [
        coverage(mean_interval, scores(random, clusters, rate), clusters, 1 - rate)
        for scores in (all_or_nothing, some_of_six)
        for rate in (0.005, 0.02, 0.1, 0.4)
    ]
    least = LEAST_WITH_FIVE if len(DESIGNS[design]) == 5 else LEAST_COVERAGE
    require_covered(f"mean, {design}", found, least)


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
    require_covered(f"difference, {design}", found)


@pytest.mark.parametrize("pairs", [4, 10, 40, 314])
def test_fifty_corrected_intervals_hold_together(pairs):
    """Exactly, for cells in which one arm never leaks, with leak rates from 0.2% to 50%."""
    changed = np.arange(pairs + 1)
    found = [difference_interval([1] * k + [0] * (pairs - k), None, 1 - 0.05 / 50) for k in changed]
    low, high = np.array([(e.low, e.high) for e in found]).T
    rates = np.linspace(0.002, 0.5, 50)[:, None]
    each = (binom.pmf(changed, pairs, rates) * ((low <= rates) & (rates <= high))).sum(axis=1)
    print(f"\nfifty cells of {pairs}: all hold in {each.prod():.1%}; the worst, {each.min():.2%}")
    assert each.prod() >= LEAST_COVERAGE
    assert each.min() >= 0.997


@pytest.mark.parametrize("pairs", [4, 10, 40, 314])
def test_equal_arms_rarely_differ_in_any_of_fifty_tests(pairs):
    @cache
    def differs(gains, losses):
        changes = [1] * gains + [-1] * losses + [0] * (pairs - gains - losses)
        found = difference_interval(changes, None, 1 - 0.05 / 50)
        return not found.low <= 0 <= found.high

    # Two arms that toss a coin disagree as often as equal, independent arms can.
    trials = np.random.default_rng(4).multinomial(pairs, [0.25, 0.25, 0.5], (TRIALS, 50))
    alarms = np.mean([any(differs(*test[:2]) for test in trial) for trial in trials.tolist()])
    print(f"\nfifty cells of {pairs}: a false alarm in {alarms:.1%}")
    assert alarms <= 0.06


def test_a_blend_has_the_interval_of_the_blended_scores():
    first, second = np.random.default_rng(3).integers(0, 7, (2, 190)) / 6
    clusters, weights = clusters_of("clusters of 1 to 40").tolist(), [0, 0.3, 1]
    blends = blend_intervals(first.tolist(), second.tolist(), clusters, weights)
    for weight, blend in zip(weights, blends, strict=True):
        direct = mean_interval((weight * first + (1 - weight) * second).tolist(), clusters)
        assert (blend.low, blend.high) == pytest.approx((direct.low, direct.high))
