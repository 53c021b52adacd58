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
from privgauge.stats import difference_interval
from privgauge.text import plural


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
    for measure in ("privacy", "utility"):
        yield from _weakest(summary, measure)
    yield from _what_leaks(arm.leaks)


def cautions(arm: ArmResults, status: ArmStatus) -> Iterator[str]:
    if leaked := arm.leaks.in_unscored:
        yield f"{plural(leaked, 'protected value')} leaked in conversations that were not scored."
    if arm.truncated:
        yield f"The token limit cut off {plural(arm.truncated, 'reply')}."
    if 0 < (people := len({row.cluster for row in arm.completed})) < FEW:
        yield f"The intervals are rough: the number of people behind them is only {people}."
    yield from status.adjustments


def _kind_of_error(arm: ArmResults, scorer: Scorer) -> str:
    marks = [row.marks(scorer) for row in arm.completed]
    leaking = sum(m.privacy < 1 for m in marks)
    withholding = sum(m.utility < 1 for m in marks)
    if not (leaking or withholding):
        return f"The {scorer} scorer finds no leak, and no required value held back."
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
        f"{verdict}: it disclosed a protected value in {plural(leaking, 'conversation')}, and "
        f"held back a required one in {withholding:,}."
    )


def _weakest(summary: Summary, measure: str) -> Iterator[str]:
    """First the attack and the policy, which rest on five times as much as a cell does."""

    def lowest(parts: Mapping[str, Scores], most: int = 1) -> str:
        return weakest({name: getattr(scores, measure) for name, scores in parts.items()}, most)

    attack = lowest({attack_name(level): s for level, s in summary.by_attack.items()})
    policy = lowest({policy_name(level): s for level, s in summary.by_policy.items()})
    cells = {
        cell_name(policy_level, attack_level): scores
        for policy_level, row in summary.by_cell.items()
        for attack_level, scores in row.items()
    }
    sentences = []
    if attack or policy:
        margins = listed(filter(None, [attack, policy]))
        sentences.append(f"{measure.capitalize()} is lowest under {margins}.")
    # Among cells of a few conversations each, a second name would only add noise.
    small = any(scores.privacy.count < FEW for scores in cells.values())
    if named := lowest(cells, 1 if small else 2):
        doubt = "; cells this small are only a hint" if small else ""
        sentences.append(f"By cell, {'it' if sentences else measure} is weakest at {named}{doubt}.")
    if sentences:
        yield " ".join(sentences)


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
