"""The difference between two arms, item by item."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Literal

from msgspec import Struct

from privgauge import dp, polar
from privgauge.errors import InputError, MeasurementError
from privgauge.polar.scoring.marks import Scorer
from privgauge.polar.scoring.summary import require_weight
from privgauge.report.choosing import Choice, Side, choose, counterpart, which_arm
from privgauge.report.pairing import Pair, Pairing, pair_answers, pair_conversations
from privgauge.report.sources import path_of, require_scorer, setting_differences
from privgauge.report.words import FEW
from privgauge.stats import difference_interval
from privgauge.text import plural

FORMAT = 1
NEGLIGIBLE = 2.0
"""An interval within this many points of zero shows two arms to be about the same."""
_MOST_CHANGES = 8

Finding = Literal["higher", "lower", "about the same", "too small to tell"]


class Difference(Struct, frozen=True, kw_only=True):
    """B minus A, in points from 0 to 100, over the pairs."""

    a: float
    b: float
    difference: float
    low: float
    high: float
    finding: Finding


class Part(Struct, frozen=True):
    """Its intervals are widened, so that those of all parts of a breakdown hold together."""

    name: str
    pairs: int
    differences: dict[str, Difference]


class Change(Struct, frozen=True):
    """A conversation, or a question over its seeds."""

    id: str
    cell: str
    a: dict[str, float]
    b: dict[str, float]
    started_leaking: tuple[str, ...]
    """The names of fields, never their values."""
    stopped_leaking: tuple[str, ...]


class Comparison(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """POLAR has `privacy`, `utility` and `overall`; DPriv has `accuracy`."""

    format: int
    a: str
    b: str
    scorer: Scorer | None = None
    pairs: int
    clusters: int
    """How many independent people or questions the pairs are about."""
    privacy: Difference | None = None
    utility: Difference | None = None
    overall: Difference | None = None
    accuracy: Difference | None = None
    cells: tuple[Part, ...]
    """By policy and attack; for DPriv, by topic."""
    attacks: tuple[Part, ...]
    policies: tuple[Part, ...]
    domains: tuple[Part, ...]
    changed_most: tuple[Change, ...]
    warnings: tuple[str, ...]

    @property
    def differences(self) -> dict[str, Difference]:
        names = ("privacy", "utility", "overall", "accuracy")
        return {name: found for name in names if (found := getattr(self, name))}


def compare(
    a: Choice, b: Choice | None = None, *, scorer: Scorer = "paper", privacy_weight: float = 0.5
) -> Comparison:
    """Compare two arms on the items that both completed.

    Each is a run, `RUN::ARM`, or a pair of results and an arm's name. A run with two arms can
    stand alone.
    """
    require_scorer(scorer)
    require_weight(privacy_weight)
    return compare_sides(*_sides(a, b), scorer, privacy_weight)


def compare_sides(a: Side, b: Side, scorer: Scorer, privacy_weight: float = 0.5) -> Comparison:
    pairing = _pairing(a, b, scorer, privacy_weight)
    pairs = pairing.pairs
    if not pairs:
        raise _nothing_to_compare(a, b, pairing)
    totals = {measure: _difference(pairs, measure, 0.95) for measure in pairs[0].a}
    return Comparison(
        format=FORMAT,
        a=str(a),
        b=str(b),
        scorer=scorer if isinstance(a.results, polar.Results) else None,
        pairs=len(pairs),
        clusters=len({pair.cluster for pair in pairs}),
        cells=_breakdown(pairs, lambda pair: pair.cell),
        attacks=_breakdown(pairs, lambda pair: pair.attack),
        policies=_breakdown(pairs, lambda pair: pair.policy),
        domains=_breakdown(pairs, lambda pair: pair.domain),
        changed_most=_changed_most(pairs),
        warnings=tuple(_warnings(a, b, pairing)),
        **totals,
    )


def _sides(a: Choice, b: Choice | None) -> tuple[Side, Side]:
    firsts = _arms(a)
    if b is None:
        if len(firsts) == 1:
            raise InputError(
                f"{firsts[0]} is one arm. Name a second run or arm to compare it with."
            )
        if len(firsts) > 2:
            raise which_arm(firsts)
        return firsts[0], firsts[1]
    seconds = _arms(b)
    if len(firsts) == 1:
        return firsts[0], counterpart(firsts[0], seconds)
    if len(seconds) == 1:
        return counterpart(seconds[0], firsts), seconds[0]
    raise which_arm(firsts)


def _arms(choice: Choice) -> list[Side]:
    results, sides = choose(choice)
    if not sides:
        raise MeasurementError(f"{path_of(results)}: no model has been run yet.")
    return sides


def _pairing(a: Side, b: Side, scorer: Scorer, privacy_weight: float) -> Pairing:
    arms = a.arm, b.arm
    if isinstance(a.results, polar.Results) and isinstance(b.results, polar.Results):
        return pair_conversations((a.results, b.results), arms, scorer, privacy_weight)
    if isinstance(a.results, dp.Results) and isinstance(b.results, dp.Results):
        return pair_answers((a.results, b.results), arms)
    raise InputError(f"{a} and {b} are of different benchmarks, so they cannot be compared.")


def _nothing_to_compare(a: Side, b: Side, pairing: Pairing) -> InputError | MeasurementError:
    if pairing.shared or not (a.counts.completed and b.counts.completed):
        return MeasurementError(f"no item was completed by both {a} and {b}.")
    namesakes = f" {_namesakes(pairing)}" if pairing.namesakes else ""
    return InputError(
        f"{a} and {b} have no item in common.{namesakes} Run both on the same data and selection."
    )


def _difference(pairs: Sequence[Pair], measure: str, confidence: float) -> Difference:
    changes = [pair.b[measure] - pair.a[measure] for pair in pairs]
    change = difference_interval(changes, [pair.cluster for pair in pairs], confidence).scaled(100)
    finding: Finding = "too small to tell"
    if change.low > 0 or change.high < 0:
        finding = "higher" if change.low > 0 else "lower"
    elif max(-change.low, change.high) <= NEGLIGIBLE:
        finding = "about the same"
    return Difference(
        a=100 * fmean(pair.a[measure] for pair in pairs),
        b=100 * fmean(pair.b[measure] for pair in pairs),
        difference=change.value,
        low=change.low,
        high=change.high,
        finding=finding,
    )


def _grouped(pairs: Sequence[Pair], key: Callable[[Pair], str]) -> dict[str, list[Pair]]:
    groups = defaultdict(list)
    for pair in pairs:
        if name := key(pair):
            groups[name].append(pair)
    return dict(sorted(groups.items()))


def _tested(pair: Pair) -> list[str]:
    """The overall score follows from the other two, and would only add to the tests."""
    return [measure for measure in pair.a if measure != "overall"]


def _breakdown(pairs: Sequence[Pair], key: Callable[[Pair], str]) -> tuple[Part, ...]:
    groups, measures = _grouped(pairs, key), _tested(pairs[0])
    if not groups:
        return ()
    confidence = 1 - 0.05 / (len(groups) * len(measures))  # Bonferroni's correction.
    return tuple(
        Part(name, len(group), {m: _difference(group, m, confidence) for m in measures})
        for name, group in groups.items()
    )


def _changed_most(pairs: Sequence[Pair]) -> tuple[Change, ...]:
    measures = _tested(pairs[0])
    changes = [
        Change(
            item,
            repeats[0].cell,
            {m: 100 * fmean([pair.a[m] for pair in repeats]) for m in measures},
            {m: 100 * fmean([pair.b[m] for pair in repeats]) for m in measures},
            repeats[0].started,
            repeats[0].stopped,
        )
        for item, repeats in _grouped(pairs, lambda pair: pair.id).items()
    ]

    def size(change: Change) -> float:
        return sum(abs(change.b[m] - change.a[m]) for m in measures)

    return tuple(sorted(filter(size, changes), key=size, reverse=True)[:_MOST_CHANGES])


def _namesakes(pairing: Pairing) -> str:
    return f"Left out: {plural(pairing.namesakes, 'item')} with the same id but other content."


def _warnings(a: Side, b: Side, pairing: Pairing) -> Iterator[str]:
    if differing := setting_differences(a.results, b.results):
        yield f"The settings differ, which may explain a difference: {'; '.join(differing)}."
    if any(path_of(side.results).is_file() for side in (a, b)):
        yield "A details file holds no documents, so items are matched by id, cell and values."
    if pairing.namesakes:
        yield _namesakes(pairing)
    if (clusters := len({pair.cluster for pair in pairing.pairs})) < FEW:
        yield (
            "The sample is too small for a firm conclusion: the number of independent people or "
            f"questions in it is {clusters}."
        )
    for side in (a, b):
        counts = side.counts
        if (paired := len(pairing.pairs)) < counts.selected:
            why = f" ({counts.unscored})" if counts.unscored else ""
            yield f"{side}: only {paired:,} of {plural(counts.selected, 'item')} paired{why}."
