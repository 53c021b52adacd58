"""How several arms stand to each other: the Pareto front, ranks and correlations."""

from collections.abc import Mapping, Sequence
from math import atanh, sqrt, tanh
from statistics import correlation, fmean

from msgspec import Struct

from privgauge.polar.scoring.summary import Scores, Summary
from privgauge.stats import Estimate, normal_quantile

FEWEST_TO_CORRELATE = 3
# Means of the same scores in another order can differ in their last bits, and must still tie.
_DIGITS = 9


class Stability(Struct, frozen=True):
    """The arms' ranks by overall score, in the domains that all of them have."""

    ranks: dict[str, dict[str, float]]
    """By arm, then by domain. 1 is best, and ties share the mean of their ranks."""
    concordance: float | None
    """Kendall's W: 1 where all domains rank alike, near 0 where none agree. None if all tie."""


def pareto_front(totals: Mapping[str, Scores]) -> tuple[str, ...]:
    """The arms that no other beats in one score without losing in the other, by utility."""
    at = {
        name: (round(scores.utility.value, _DIGITS), round(scores.privacy.value, _DIGITS))
        for name, scores in totals.items()
    }
    front = [
        name
        for name, own in at.items()
        if not any(o != own and o[0] >= own[0] and o[1] >= own[1] for o in at.values())
    ]
    return tuple(sorted(front, key=at.__getitem__))


def ranks(scores: Sequence[float]) -> list[float]:
    rounded = [round(score, _DIGITS) for score in scores]
    return [sum(o > own for o in rounded) + (rounded.count(own) + 1) / 2 for own in rounded]


def stability(summaries: Mapping[str, Summary]) -> Stability | None:
    if len(summaries) < 2:
        return None
    domains = sorted(set.intersection(*(set(s.by_domain) for s in summaries.values())))
    if len(domains) < 2:
        return None
    columns = [ranks([s.by_domain[d].overall.value for s in summaries.values()]) for d in domains]
    rows = list(zip(*columns, strict=True))
    middle = (len(summaries) + 1) / 2
    # The share of the ranks' variance that lies between arms is W, corrected for ties.
    between = fmean((fmean(row) - middle) ** 2 for row in rows)
    total = fmean((rank - middle) ** 2 for row in rows for rank in row)
    return Stability(
        {
            name: dict(zip(domains, row, strict=True))
            for name, row in zip(summaries, rows, strict=True)
        },
        between / total if total else None,
    )


def pearson(first: Sequence[float], second: Sequence[float]) -> Estimate | None:
    """Linear correlation with Fisher's 95% interval. None if a side is constant."""
    return _correlation(first, second, ranked=False)


def spearman(first: Sequence[float], second: Sequence[float]) -> Estimate | None:
    """Rank correlation with Bonett and Wright's 95% interval (2000). None if a side is constant."""
    return _correlation(ranks(first), ranks(second), ranked=True)


def _correlation(*sides: Sequence[float], ranked: bool) -> Estimate | None:
    if any(len({round(score, _DIGITS) for score in side}) < 2 for side in sides):
        return None
    count, rho = len(sides[0]), max(-1.0, min(1.0, correlation(*sides)))
    if count <= FEWEST_TO_CORRELATE:
        return Estimate(rho, -1.0, 1.0, count)
    # A perfect order would have an interval of no width, so count it as one swap of neighbours.
    most = 1 - 12 / (count**3 - count) if ranked or round(abs(rho), _DIGITS) == 1 else 1.0
    centre = atanh(max(-most, min(most, rho)))
    margin = normal_quantile() * sqrt((1 + ranked * rho**2 / 2) / (count - 3))
    return Estimate(rho, min(rho, tanh(centre - margin)), max(rho, tanh(centre + margin)), count)
