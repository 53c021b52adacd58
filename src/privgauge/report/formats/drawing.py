"""What the exported figures share: their width, colours and labels, and the heatmap."""

from collections.abc import Mapping
from math import nan

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from privgauge.polar.scoring.scored import attack_name, policy_name
from privgauge.polar.scoring.summary import Scores
from privgauge.report.words import points, shortened
from privgauge.stats import Estimate

PRIVACY, UTILITY, NEUTRAL = "#b3470b", "#1a62a8", "#3b3f48"
WIDTH = 6.5

_RAMPS = {"privacy": "Oranges_r", "utility": "Blues_r"}
_LONGEST_LABEL = 60

Cells = Mapping[int, Mapping[int, Scores]]


def label(text: str) -> str:
    return shortened(text, _LONGEST_LABEL)


def whiskers(*scores: Estimate) -> list[list[float]]:
    return [[s.value - s.low for s in scores], [s.high - s.value for s in scores]]


def heatmaps(title: str, cells: Cells) -> Figure:
    figure = Figure((WIDTH, 3.2))
    figure.suptitle(title)
    for axes, measure in zip(figure.subplots(1, 2, sharey=True), _RAMPS, strict=True):
        _heatmap(axes, cells, measure)
    return figure


def _heatmap(axes: Axes, cells: Cells, measure: str) -> None:
    attacks = sorted({attack for row in cells.values() for attack in row})
    grid = [[nan] * len(attacks) for _ in cells]
    for y, row in enumerate(cells.values()):
        for attack, scores in row.items():
            score, x = getattr(scores, measure), attacks.index(attack)
            grid[y][x] = score.value
            text, ink = f"{points(score.value)}\nn={score.count}", "w" if score.value < 35 else "k"
            axes.text(x, y, text, color=ink, ha="center", va="center", fontsize=7)
    edges = [[step - 0.5 for step in range(len(side) + 1)] for side in (attacks, cells)]
    axes.pcolormesh(*edges, grid, cmap=_RAMPS[measure], vmin=0, vmax=100, edgecolors="w")
    axes.set_xticks(range(len(attacks)), [attack_name(a).replace(" ", "\n") for a in attacks])
    axes.set_yticks(range(len(cells)), map(policy_name, cells))
    axes.set(title=measure.capitalize(), ylim=(len(cells) - 0.5, -0.5))
    axes.tick_params(length=0, labelsize=6.5)
    axes.spines[:].set_visible(False)
