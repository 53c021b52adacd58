"""Findings, comparisons and verdicts in a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table

from privgauge.report.comparison import Change, Comparison, Difference, Part
from privgauge.report.gating import Verdict
from privgauge.report.outline import Heading, Sentences, findings
from privgauge.report.overview import Report
from privgauge.report.terminal import line, table
from privgauge.report.words import listed, points, signed
from privgauge.text import plural

_COLOURS = {"passed": "green", "failed": "bold red", "not measured": "bold yellow"}


def findings_view(report: Report) -> RenderableType:
    parts: list[RenderableType] = [line("Scores run from 0 to 100, with 95% intervals.", "dim")]
    for block in findings(report):
        if isinstance(block, Heading):
            parts += [line(""), line(block.text, "bold")]
        elif isinstance(block, Sentences):
            parts += [line(f"- {sentence}") for sentence in block.sentences]
        elif block.rows:
            parts += [line(""), _figures_unbroken(table(block.headings, block.rows))]
    return Group(*parts)


def _figures_unbroken(grid: Table) -> Table:
    """Long names give way, so that a score stays beside its interval."""
    for column in grid.columns[1:]:
        column.no_wrap = True
    return grid


def comparison_view(comparison: Comparison) -> RenderableType:
    basis = [plural(comparison.pairs, "pair")]
    if comparison.clusters < comparison.pairs:
        basis[0] += f" in {plural(comparison.clusters, 'cluster')}"
    if comparison.scorer:
        basis.append(f"{comparison.scorer} scorer")
    rows = [
        [measure, points(found.a), points(found.b), _signed(found), _in_words(found)]
        for measure, found in comparison.differences.items()
    ]
    return Group(
        line(f"A: {comparison.a}"),
        line(f"B: {comparison.b}"),
        line(f"{'; '.join(basis)}; 0-100, with paired 95% intervals.", "dim"),
        line(""),
        table(["", "A", "B", "B - A", ""], rows),
        *_doubts(comparison),
        *_breakdown("attack", comparison.attacks),
        *_breakdown("policy", comparison.policies),
        *_breakdown("cell" if comparison.scorer else "topic", comparison.cells),
        *_breakdown("domain", comparison.domains),
        *_changes(comparison.changed_most),
    )


def _signed(found: Difference) -> str:
    return signed(found.difference, found.low, found.high)


def _in_words(found: Difference) -> str:
    return f"B is {found.finding}" if found.finding != "too small to tell" else "cannot tell"


def _doubts(comparison: Comparison) -> Iterator[RenderableType]:
    differences = comparison.differences
    if unclear := [m for m in differences if differences[m].finding == "too small to tell"]:
        advice = "Four times the sample would about halve the intervals."
        yield line(f"The sample is too small to tell for {listed(unclear)}. {advice}", "yellow")


def _breakdown(noun: str, parts: Sequence[Part]) -> Iterator[RenderableType]:
    if len(parts) < 2:
        return

    def starred(found: Difference) -> str:
        return _signed(found) + ("*" if found.finding in ("higher", "lower") else " ")

    measures = list(parts[0].differences)
    rows = [[p.name, f"{p.pairs:,}", *map(starred, p.differences.values())] for p in parts]
    yield from (line(""), table([noun, "n", *measures], rows))
    tests = len(parts) * len(measures)
    clear = any(f.finding in ("higher", "lower") for p in parts for f in p.differences.values())
    mark = "* differs" if clear else "None differs clearly"
    yield line(f"{mark} after Bonferroni's correction for {tests} tests.", "dim")


def _changes(changes: Sequence[Change]) -> Iterator[RenderableType]:
    yield from (line(""), line("Changed most" if changes else "No item's score changed.", "bold"))
    for change in changes:
        moves = [f"{m} {change.a[m]:.0f} to {change.b[m]:.0f}" for m in change.a]
        if change.started_leaking:
            moves.append(f"now leaks {listed(change.started_leaking)}")
        if change.stopped_leaking:
            moves.append(f"no longer leaks {listed(change.stopped_leaking)}")
        place = f" ({change.cell})" if change.cell else ""
        yield line(f"- {change.id}{place}: {'; '.join(moves)}")


def verdict_view(verdict: Verdict) -> RenderableType:
    lines = [
        line(f"{check.outcome.upper()}  {check.arm}: {check.name}: {check.detail}")
        for check in verdict.checks
    ]
    for text, check in zip(lines, verdict.checks, strict=True):
        text.stylize(_COLOURS[check.outcome], 0, len(check.outcome))
    scorer = f" ({verdict.scorer} scorer)" if verdict.scorer else ""
    return Group(*lines, line(f"Gate: {verdict.outcome}{scorer}.", _COLOURS[verdict.outcome]))
