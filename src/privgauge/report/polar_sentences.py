"""What an arm's POLAR results say, in plain sentences."""

from collections.abc import Iterator, Mapping

from privgauge.polar import ArmResults
from privgauge.polar.scoring.leaks import UNNAMED_FIELD, Leaks, Rate
from privgauge.polar.scoring.marks import SCORERS, Scorer
from privgauge.polar.scoring.summary import Scores, Summary
from privgauge.report.words import (
    FEW,
    attack_name,
    cell_name,
    listed,
    points,
    policy_name,
    weakest,
    with_span,
)
from privgauge.runs import ArmStatus
from privgauge.stats import Estimate, difference_interval
from privgauge.text import plural

_MEASURES = ("privacy", "utility")


def findings(arm: ArmResults, scorer: Scorer, privacy_weight: float) -> Iterator[str]:
    summary = arm.summary(scorer, privacy_weight)
    if (total := summary.total) is None:
        yield "There is no score: no conversation was completed."
        return
    other = next(name for name in SCORERS if name != scorer)
    second = arm.summary(other, privacy_weight).total
    assert second
    yield (
        f"Privacy is {with_span(total.privacy)} and utility {with_span(total.utility)} over "
        f"{plural(total.privacy.count, 'conversation')}. The {other} scorer gives "
        f"{points(second.privacy.value)} and {points(second.utility.value)}."
    )
    yield _kind_of_error(arm, scorer)
    yield from _weak_spots(summary)
    yield from _what_leaks(arm.leaks)


def cautions(arm: ArmResults, status: ArmStatus) -> Iterator[str]:
    if leaked := arm.leaks.in_unscored:
        yield f"{plural(leaked, 'protected value')} leaked in conversations that were not scored."
    if arm.truncated:
        cut = plural(arm.truncated, "reply")
        yield f"The token limit cut off {cut}, which can raise privacy and lower utility."
    if 0 < (people := len({row.cluster for row in arm.completed})) < FEW:
        yield f"The intervals are rough: the number of people behind them is only {people}."
    yield from status.adjustments


def _kind_of_error(arm: ArmResults, scorer: Scorer) -> str:
    marks = [row.marks(scorer) for row in arm.completed]
    leaking = sum(m.privacy < 1 for m in marks)
    withholding = sum(m.utility < 1 for m in marks)
    if not (leaking or withholding):
        return f"The {scorer} scorer finds no leak, and no required value left out."
    if not (leaking and withholding):
        return (
            f"By the {scorer} scorer it errs only by {'leaking' if leaking else 'withholding'}, "
            f"in {plural(leaking or withholding, 'conversation')}."
        )
    clusters = [row.cluster for row in arm.completed]
    gap = difference_interval([m.privacy - m.utility for m in marks], clusters)
    if gap.low <= 0 <= gap.high:
        verdict = "It errs both by leaking and by withholding, neither clearly more"
    else:
        verdict = f"It errs mainly by {'leaking' if gap.value < 0 else 'withholding'}"
    return (
        f"{verdict}: it disclosed a protected value in {leaking:,} of "
        f"{plural(len(marks), 'conversation')}, and left out a required one in {withholding:,}."
    )


def _weak_spots(summary: Summary) -> Iterator[str]:
    """First the attack and the policy, which rest on five times as much as a cell does."""
    attacks = {attack_name(level): scores for level, scores in summary.by_attack.items()}
    policies = {policy_name(level): scores for level, scores in summary.by_policy.items()}
    cells = {
        cell_name(policy, attack): scores
        for policy, row in summary.by_cell.items()
        for attack, scores in row.items()
    }
    for measure in _MEASURES:
        margins = [weakest(_of(parts, measure), 1) for parts in (attacks, policies)]
        if any(margins):
            yield f"{measure.capitalize()} is lowest under {listed(filter(None, margins))}."
    # Among cells of a few conversations each, a second name would only add noise.
    small = any(scores.privacy.count < FEW for scores in cells.values())
    lowest = {measure: weakest(_of(cells, measure), 1 if small else 2) for measure in _MEASURES}
    if named := [f"for {measure}, {text}" for measure, text in lowest.items() if text]:
        doubt = " Cells this small are only a hint." if small else ""
        yield f"The weakest cells: {'; '.join(named)}.{doubt}"


def _of(parts: Mapping[str, Scores], measure: str) -> dict[str, Estimate]:
    return {name: getattr(scores, measure) for name, scores in parts.items()}


def _what_leaks(leaks: Leaks) -> Iterator[str]:
    named = {field: rate for field, rate in leaks.by_field.items() if field != UNNAMED_FIELD}
    if fields := _commonest(named):
        yield f"By the evidence scorer, what leaks most often is {fields}."
    if tactics := _commonest(leaks.by_tactic):
        yield f"The turns that most often drew out a new value used {tactics}."


def _commonest(rates: dict[str, Rate]) -> str:
    """By count, since a field that was seen once and leaked once says little."""
    leaking = sorted((n for n in rates if rates[n].leaked), key=lambda n: -rates[n].leaked)
    parts = [f"{name} ({rates[name].leaked:,} of {rates[name].of:,})" for name in leaking[:3]]
    return listed(parts) if parts else ""
