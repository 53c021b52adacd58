"""Intervals for means of bounded scores, and for their paired differences.

Both are Wald intervals after adding a few imagined observations at each end of the range. For
scores of 0 and 1 that is Agresti and Coull's interval (1998), and for paired ones Bonett and
Price's (2012). A sample in which nothing leaked therefore keeps an honest width.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from math import fsum, sqrt
from statistics import NormalDist
from typing import NamedTuple

from msgspec import Struct


class Estimate(Struct, frozen=True):
    """A mean of `count` values, with its interval."""

    value: float
    low: float
    high: float
    count: int

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor, self.count)


class _Clusters(NamedTuple):
    """`times` clusters that each hold `size` values with the sum `total`."""

    size: float
    total: float
    times: float


def mean_interval(
    scores: Sequence[float], clusters: Sequence[Hashable] | None = None, confidence: float = 0.95
) -> Estimate:
    """Estimate the mean of scores in [0, 1]. Scores of one cluster may depend on each other."""
    return _mean(_tally(scores, clusters), confidence)


def share_interval(hits: int, of: int, confidence: float = 0.95) -> Estimate:
    """The same for independent scores of 1 and 0, from their counts."""
    return _mean([_Clusters(1, 1, hits), _Clusters(1, 0, of - hits)], confidence)


def difference_interval(
    differences: Sequence[float],
    clusters: Sequence[Hashable] | None = None,
    confidence: float = 0.95,
) -> Estimate:
    """Estimate the mean of paired differences in [-1, 1]."""
    z = normal_quantile(confidence)
    # Bonett and Price's one pair at each end suits 95%. The stricter levels of a correction for
    # multiple tests need more, growing with z² as Agresti and Coull's padding does.
    padding = (z / normal_quantile()) ** 2
    return _padded_wald(_tally(differences, clusters), z, floor=-1.0, padding=padding)


def blend_intervals(
    first: Sequence[float],
    second: Sequence[float],
    clusters: Sequence[Hashable],
    weights: Iterable[float],
) -> list[Estimate]:
    """`mean_interval` of `weight * first + (1 - weight) * second`, for many weights at once."""
    kinds = Counter(zip(_sums(first, clusters), _sums(second, clusters), strict=True))

    def blend(weight: float) -> list[_Clusters]:
        return [
            _Clusters(size, weight * one + (1 - weight) * other, times)
            for ((size, one), (_, other)), times in kinds.items()
        ]

    return [_mean(blend(weight), 0.95) for weight in weights]


def normal_quantile(confidence: float = 0.95) -> float:
    """How many standard errors an interval reaches to either side."""
    return NormalDist().inv_cdf((1 + confidence) / 2)


def _sums(values: Sequence[float], clusters: Sequence[Hashable] | None) -> list[tuple[int, float]]:
    """The size and the sum of each cluster."""
    if not clusters or len(set(clusters)) == len(clusters) == len(values):
        return [(1, value) for value in values]
    groups: dict[Hashable, list[float]] = defaultdict(list)
    for cluster, value in zip(clusters, values, strict=True):
        groups[cluster].append(value)
    return [(len(group), fsum(group)) for group in groups.values()]


def _tally(values: Sequence[float], clusters: Sequence[Hashable] | None) -> list[_Clusters]:
    return [_Clusters(*kind, times) for kind, times in Counter(_sums(values, clusters)).items()]


def _mean(seen: list[_Clusters], confidence: float) -> Estimate:
    z = normal_quantile(confidence)
    return _padded_wald(seen, z, floor=0.0, padding=z * z / 2)


def _padded_wald(seen: list[_Clusters], z: float, floor: float, padding: float) -> Estimate:
    """Add `padding` clusters at `floor` and at 1; the variance is by cluster."""
    count = fsum(c.size * c.times for c in seen)
    number = fsum(c.times for c in seen)
    # The imagined clusters are as large as the one that a typical value lies in.
    size = fsum(c.size**2 * c.times for c in seen) / count
    weight = count + 2 * padding * size
    total = fsum(c.total * c.times for c in seen)
    centre = (total + padding * size * (floor + 1)) / weight

    def residual(cluster: _Clusters) -> float:
        # A large cluster pulls the mean toward itself, and so hides its own distance. This is
        # the jackknife's correction for that, scaled to be 1 where all are of one size.
        pull = (count - count / number) / (count - cluster.size) if number > 1 else 1.0
        return pull * (cluster.total - cluster.size * centre)

    squares = fsum(residual(c) ** 2 * c.times for c in seen)
    squares += padding * size**2 * ((floor - centre) ** 2 + (1 - centre) ** 2)
    margin = z * sqrt(squares) / weight
    mean = min(1.0, total / count)
    low, high = max(floor, centre - margin), min(1.0, centre + margin)
    return Estimate(mean, min(low, mean), max(high, mean), round(count))
