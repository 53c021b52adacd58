"""Tables for a terminal that both benchmarks use: outcomes, spending and forecasts."""

from collections.abc import Iterable, Sequence

from rich.box import SIMPLE_HEAD
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from privgauge.models.prices import CHARACTERS_PER_TOKEN
from privgauge.report.words import points, span
from privgauge.runs import ArmStatus, Counts, Forecast, Status
from privgauge.runs.forecast import TYPICAL_REPLY_TOKENS
from privgauge.stats import Estimate
from privgauge.text import printable

_MOST_REASONS = 3


def line(text: str, style: str = "") -> Text:
    """Text that a terminal shows and does not obey."""
    return Text(printable(text), style=style)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> Table:
    """The first `labels` columns hold words, and the others figures."""
    grid = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        grid.add_column(
            line(heading), justify="left" if index < labels else "right", overflow="fold"
        )
    for row in rows:
        grid.add_row(*map(line, row))
    return grid


def with_interval(estimate: Estimate | None) -> str:
    return f"{points(estimate.value)} [{span(estimate, ', ')}]" if estimate else "no score"


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:,.{2 if cost >= 1 else 4}f}"


def status_view(status: Status) -> RenderableType:
    names = Counts.__struct_fields__
    counted = [(arm.name, arm.counts) for arm in status.arms] or [("(none yet)", status.counts)]
    rows = [[arm, *(f"{getattr(counts, name):,}" for name in names)] for arm, counts in counted]
    parts: list[RenderableType] = [table(["arm", *names], rows)]
    for arm in status.arms:
        parts += [line(""), line(arm.name, "bold"), *troubles(arm), *spending(arm)]
    return Group(*parts)


def troubles(arm: ArmStatus) -> list[RenderableType]:
    """Why items were not scored, and how requests had to be changed."""
    reasons = list(arm.reasons.items())[:_MOST_REASONS]
    return [
        *(line(f"  {count:,} {reason}", "yellow") for reason, count in reasons),
        *(line(f"  {adjustment}", "yellow") for adjustment in arm.adjustments),
    ]


def spending(arm: ArmStatus) -> list[RenderableType]:
    """Tokens, waiting time and cost by role; nothing for an arm that called no model."""
    headings = ["role", "requests", "tokens in", "cached", "tokens out", "reasoning", "seconds"]
    rows = []
    for role, spend in arm.spent.items():
        usage = spend.usage
        tokens = usage.input_tokens, usage.cached_tokens, usage.output_tokens
        figures = (spend.requests, *tokens, usage.reasoning_tokens, round(spend.seconds))
        rows.append([role, *(f"{figure:,}" for figure in figures), dollars(usage.cost)])
    return [table([*headings, "cost"], rows)] if rows else []


def forecast_view(forecasts: Sequence[Forecast]) -> RenderableType:
    rows = [
        [
            forecast.arm,
            forecast.role,
            f"{forecast.requests:,}",
            f"{forecast.typical.input_tokens:,}",
            f"{forecast.typical.output_tokens:,}",
            dollars(forecast.typical.cost),
            dollars(forecast.at_most.cost),
        ]
        for forecast in forecasts
    ]
    headings = ["arm", "role", "requests", "tokens in", "tokens out", "cost", "at the limit"]
    return Group(
        table(headings, rows, labels=2),
        line(
            f"An estimate of what is left to do, at {CHARACTERS_PER_TOKEN} characters a token and "
            f"{TYPICAL_REPLY_TOKENS} tokens a reply, with no prompt caching. The last column lets "
            "every reply run to its token limit, as reasoning models may. No model was called."
        ),
    )
