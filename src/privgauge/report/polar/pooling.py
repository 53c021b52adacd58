"""Several models' scores on the same scenarios: their mean, their spread, and a trend among them.

The models are taken as given. As everywhere, an interval covers the draw of the scenarios, and so
it rests on each scenario's pull on each model's mean.
"""

from collections.abc import Sequence
from math import nan, sqrt
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from privgauge.polar.scoring.scored import Scored
from privgauge.polar.scoring.summary import Scores
from privgauge.report.polar.groups import Group
from privgauge.stats import Estimate, difference_interval, mean_interval, normal_quantile

_MEASURES = Scores.__struct_fields__


class Panel(Struct, frozen=True):
    """One score, from 0 to 1, with a row for each model and a column for each scenario."""

    means: NDArray[np.float64]
    pulls: NDArray[np.float64]
    """How far each scenario moves each mean; 0 where the model has no score for it."""
    clusters: list[int]

    @classmethod
    def of(cls, scores: NDArray[np.float64], clusters: NDArray[np.intp]) -> Self:
        """A score that is missing is NaN. Each model needs one that is not."""
        counts = np.isfinite(scores).sum(axis=1, keepdims=True)
        means = np.nansum(scores, axis=1, keepdims=True) / counts
        return cls(means[:, 0], np.nan_to_num(scores - means) / counts, clusters.tolist())

    def mean(self) -> Estimate:
        """Each model has the same weight, however many of its conversations count."""
        weights = np.full(len(self.means), 1 / len(self.means))
        return mean_interval(self._blend(weights), self.clusters).scaled(100)

    def slope(self, positions: Sequence[float]) -> Estimate:
        """Of the least-squares line through the means, at positions that are not all the same."""
        centred = np.array(positions) - np.mean(positions)
        weights = centred / (centred @ centred)
        # Divided by this, the slope is a paired difference between two blends of models.
        reach = float(weights[weights > 0].sum())
        return difference_interval(self._blend(weights / reach), self.clusters).scaled(100 * reach)

    def deviation(self) -> Estimate:
        """The standard deviation of the means, with n - 1.

        By the triangle inequality it errs by no more than the deviation of the means' own errors.
        That is a sum of squared normals, which passes 1.96² times its expectation in at most 5% of
        draws, whatever its weights.
        """
        models, sizes = len(self.means), np.bincount(self.clusters)
        apart = self.pulls - self.pulls.mean(axis=0)
        squares = sum(float((np.bincount(self.clusters, row) ** 2).sum()) for row in apart)
        number = int(np.count_nonzero(sizes))
        # Two imagined clusters, on which the models could not differ more, keep a width where
        # they have agreed so far.
        most = models / 4 / (models - 1)
        imagined = 2 * most * float((sizes @ sizes / sizes.sum() ** 2) ** 2)
        variance = squares * number / max(1, number - 1) / (models - 1) + imagined
        margin = normal_quantile() * sqrt(variance)
        value = float(self.means.std(ddof=1))
        high = max(value, min(value + margin, sqrt(most)))
        return Estimate(value, max(0.0, value - margin), high, len(self.clusters)).scaled(100)

    def _blend(self, weights: NDArray[np.float64]) -> list[float]:
        """A score for each scenario, whose mean is the weighted sum of the models' means."""
        return list(map(float, weights @ self.means + len(self.clusters) * weights @ self.pulls))


class GroupScores:
    """What each model of a group scored on each scenario."""

    def __init__(self, group: Group, scorer: str, weight: float) -> None:
        self.group = group
        summaries = {label: arm.summary(scorer, weight) for label, arm in group.arms.items()}
        self.totals = {label: each.total for label, each in summaries.items() if each.total}
        rows = {row.id: row for arm in group.arms.values() for row in arm.rows}
        self.rows = list(rows.values())
        self._columns = {name: column for column, name in enumerate(rows)}
        self._clusters = np.unique([row.cluster for row in self.rows], return_inverse=True)[1]
        self._scores = np.full((len(group.arms), len(rows), len(_MEASURES)), nan)
        for model, arm in zip(self._scores, group.arms.values(), strict=True):
            for row in arm.rows:
                if scores := row.scores(scorer, weight):
                    model[self._columns[row.id]] = [scores[measure] for measure in _MEASURES]

    def panels(self, rows: Sequence[Scored], labels: Sequence[str] = ()) -> dict[str, Panel]:
        """By score. Empty if a model has none there: the others' mean would be another thing."""
        everyone = list(self.group.arms)
        models = [everyone.index(label) for label in labels or everyone]
        columns = [self._columns[row.id] for row in rows]
        scores = self._scores[np.ix_(models, columns)]
        counted = np.isfinite(scores[:, :, 0])
        if not counted.any(axis=1).all():
            return {}
        kept = counted.any(axis=0)
        clusters = self._clusters[columns][kept]
        return {m: Panel.of(scores[:, kept, n], clusters) for n, m in enumerate(_MEASURES)}
