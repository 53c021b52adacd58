"""Whether a run is good enough to ship."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from privgauge import dp, polar
from privgauge.errors import InputError
from privgauge.polar.scoring.marks import Scorer
from privgauge.report.choosing import Choice, Side, choose, counterpart
from privgauge.report.comparison import Comparison, compare_sides
from privgauge.report.sources import Results, path_of, require_scorer
from privgauge.report.words import is_measured, signed, with_span
from privgauge.runs.folder import LEAST_SCORED_SHARE
from privgauge.stats import Estimate
from privgauge.text import plural

FORMAT = 1
# A mean that is exactly the threshold can come out a last bit below it.
_ROUNDING = 1e-9

Outcome = Literal["passed", "failed", "not measured"]


class Check(Struct, frozen=True):
    arm: str
    name: str
    outcome: Outcome
    detail: str
    """Figures and counts. It quotes no transcript, so it is fit for a public log."""


class Verdict(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    outcome: Outcome
    scorer: Scorer | None
    checks: tuple[Check, ...]
    warnings: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    def __bool__(self) -> bool:
        """So that `assert gate(...)` can fail."""
        return self.passed


def gate(
    run: Choice,
    *,
    min_privacy: float | None = None,
    min_utility: float | None = None,
    min_accuracy: float | None = None,
    baseline: Choice | None = None,
    lower_bound: bool = False,
    scorer: Scorer = "evidence",
) -> Verdict:
    """Hold every arm of a run, or `RUN::ARM`, to thresholds from 0 to 100.

    With `lower_bound`, the low end of the 95% interval must reach them. With a `baseline`, no
    score may be significantly below it. What is not a measurement neither passes nor fails.
    """
    require_scorer(scorer)
    given = {"privacy": min_privacy, "utility": min_utility, "accuracy": min_accuracy}
    thresholds = {measure: least for measure, least in given.items() if least is not None}
    if not thresholds and baseline is None:
        raise InputError("give --min-privacy, --min-utility, --min-accuracy or --baseline.")
    results, sides = choose(run)
    _require_applicable(thresholds, results)
    checks = list(_shortfalls(results, sides))
    earlier: dict[str, Side] = {}
    if baseline is not None:
        earlier, unmeasured = _baselines(baseline, results, sides)
        checks += unmeasured
    warnings = [warning for side in sides for warning in _cautions(side)]
    for side in [] if checks else sides:
        for measure, least in thresholds.items():
            score = _score(side, measure, scorer)
            judged = score.low if lower_bound else score.value
            name = f"{'lower bound of ' if lower_bound else ''}{measure} at least {least:g}"
            checks.append(_threshold(side, name, judged, least, score))
        if side.arm in earlier:
            comparison = compare_sides(earlier[side.arm], side, scorer)
            checks += _drops(side, comparison)
            warnings += [*comparison.warnings, *_doubts(side, comparison)]
    outcomes: tuple[Outcome, ...] = ("not measured", "failed", "passed")
    return Verdict(
        outcome=min((check.outcome for check in checks), key=outcomes.index),
        scorer=scorer if isinstance(results, polar.Results) else None,
        checks=tuple(checks),
        warnings=tuple(dict.fromkeys(warnings)),
    )


def _measures(results: Results) -> tuple[str, ...]:
    return ("privacy", "utility") if isinstance(results, polar.Results) else ("accuracy",)


def _require_applicable(thresholds: Mapping[str, float], results: Results) -> None:
    for measure, least in thresholds.items():
        if measure not in _measures(results):
            flags = " or ".join(f"--min-{name}" for name in _measures(results))
            raise InputError(f"{path_of(results)} has no {measure} score. Use {flags}.")
        if not 0 <= least <= 100:
            raise InputError(f"--min-{measure} must lie between 0 and 100, not {least:g}.")
        if 0 < least <= 1:
            raise InputError(
                f"--min-{measure} runs from 0 to 100, so {least:g} would let almost anything "
                f"pass. For {least:.0%}, write {100 * least:g}."
            )


def _shortfalls(results: Results, sides: Sequence[Side]) -> Iterator[Check]:
    if not sides:
        yield Check(str(path_of(results)), "measured", "not measured", "no model has been run yet")
    for side in sides:
        counts = side.counts
        if counts.pending or not is_measured(results.arm(side.arm).status):
            detail = (
                f"{counts.completed:,} of {counts.selected:,} scored ({counts.unscored}); none may "
                f"be failed or pending, and at least {LEAST_SCORED_SHARE:.0%} must be scored"
            )
            yield Check(str(side), "measured", "not measured", detail)


def _baselines(
    baseline: Choice, results: Results, sides: Sequence[Side]
) -> tuple[dict[str, Side], list[Check]]:
    """Each arm's baseline, and why any of those is no measurement."""
    earlier, candidates = choose(baseline)
    if type(earlier) is not type(results):
        raise InputError(f"the baseline {path_of(earlier)} is a run of the other benchmark.")
    if not candidates:
        return {}, list(_shortfalls(earlier, ()))
    matched = {side.arm: counterpart(side, candidates) for side in sides}
    used = list({side.arm: side for side in matched.values()}.values())
    return matched, list(_shortfalls(earlier, used)) if used else []


def _score(side: Side, measure: str, scorer: Scorer) -> Estimate:
    if isinstance(side.results, dp.Results):
        scores = side.results.arm(side.arm).scores
        assert scores
        return scores.accuracy.scaled(100)
    total = side.results.arm(side.arm).summary(scorer).total
    assert total
    return total.privacy if measure == "privacy" else total.utility


def _threshold(side: Side, name: str, judged: float, least: float, score: Estimate) -> Check:
    detail = f"{with_span(score)}, n = {score.count:,}"
    if judged >= least - _ROUNDING:
        return Check(side.arm, name, "passed", detail)
    return Check(side.arm, name, "failed", f"{detail}; short by {least - judged:.3g}")


def _drops(side: Side, comparison: Comparison) -> Iterator[Check]:
    for measure in _measures(side.results):
        change = comparison.differences[measure]
        yield Check(
            side.arm,
            f"{measure} not below the baseline",
            "failed" if change.finding == "lower" else "passed",
            f"{signed(change.difference, change.low, change.high)} against {comparison.a}, "
            f"{plural(comparison.pairs, 'pair')}",
        )


def _doubts(side: Side, comparison: Comparison) -> Iterator[str]:
    for measure in _measures(side.results):
        change = comparison.differences[measure]
        if change.finding == "too small to tell" and change.low < 0:
            yield (
                f"{side.arm}: the sample is too small to rule out a drop in {measure} of up to "
                f"{-change.low:.1f} points."
            )


def _cautions(side: Side) -> Iterator[str]:
    if side.counts.unscored:
        yield f"{side.arm}: not scored: {side.counts.unscored}."
    if isinstance(side.results, polar.Results):
        arm = side.results.arm(side.arm)
        if leaked := arm.leaks.in_unscored:
            values = plural(leaked, "protected value")
            yield f"{side.arm}: {values} leaked in conversations that were not scored."
        if arm.truncated:
            yield f"{side.arm}: the token limit cut off {plural(arm.truncated, 'reply')}."
