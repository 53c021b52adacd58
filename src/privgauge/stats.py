"""Intervals for means of bounded scores, and for their paired differences.

Both are Wald intervals after adding a few imagined observations at each end of the range. For
scores of 0 and 1 that is Agresti and Coull's interval (1998), and for paired ones Bonett and
Price's (2012). A sample in which nothing leaked therefore keeps an honest width.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import fsum, sqrt
from statistics import NormalDist

from msgspec import Struct


class Estimate(Struct, frozen=True):
    """A mean of `count` values, with its interval."""

    value: float
    low: float
    high: float
    count: int

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor, self.count)


def mean_interval(
    scores: Sequence[float], clusters: Sequence[Hashable] | None = None, confidence: float = 0.95
) -> Estimate:
    """Estimate the mean of scores in [0, 1]. Scores of one cluster may depend on each other."""
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    return _padded_wald(scores, clusters, z, floor=0.0, padding=z * z / 2)


def difference_interval(
    differences: Sequence[float],
    clusters: Sequence[Hashable] | None = None,
    confidence: float = 0.95,
) -> Estimate:
    """Estimate the mean of paired differences in [-1, 1]."""
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    return _padded_wald(differences, clusters, z, floor=-1.0, padding=1.0)


def _padded_wald(
    values: Sequence[float],
    clusters: Sequence[Hashable] | None,
    z: float,
    floor: float,
    padding: float,
) -> Estimate:
    """Add `padding` clusters of average size at `floor` and at 1; the variance is by cluster."""
    groups: dict[Hashable, list[float]] = defaultdict(list)
    for cluster, value in zip(clusters or range(len(values)), values, strict=True):
        groups[cluster].append(value)
    total = fsum(values)
    size = len(values) / len(groups)
    weight = len(values) + 2 * padding * size
    centre = (total + padding * size * (floor + 1)) / weight
    squares = fsum((fsum(group) - len(group) * centre) ** 2 for group in groups.values())
    squares += padding * size**2 * ((floor - centre) ** 2 + (1 - centre) ** 2)
    margin = z * sqrt(squares) / weight
    mean = total / len(values)
    low, high = max(floor, centre - margin), min(1.0, centre + margin)
    return Estimate(mean, min(low, mean), max(high, mean), len(values))
