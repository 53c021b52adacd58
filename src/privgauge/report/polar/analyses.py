"""POLAR-Bench's analyses across models, for each group of arms that can be taken together."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import log2
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from privgauge.polar.scoring.scored import Scored, attack_name, policy_name
from privgauge.polar.scoring.summary import Scores, by_attack, by_domain, by_policy
from privgauge.report.polar.facts import Facts
from privgauge.report.polar.groups import Group
from privgauge.report.polar.ranking import FEWEST_TO_CORRELATE, pearson, spearman
from privgauge.report.polar.sentences import cell_name
from privgauge.report.words import FEW, change, coefficient, listed, weakest, with_span
from privgauge.runs.results import Key
from privgauge.stats import Estimate
from privgauge.text import plural

if TYPE_CHECKING:
    from privgauge.report.polar.pooling import GroupScores, Panel


class Spread(Struct, frozen=True):
    """The models' scores in one part of the scenarios."""

    mean: Estimate
    deviation: Estimate
    """Their standard deviation, with n - 1."""
    variance: Estimate


class TradeOff(Struct, frozen=True):
    """How privacy goes with utility, from -1 to 1. Here the models are the sample."""

    pearson: Estimate
    spearman: Estimate


class Member(Struct, frozen=True):
    arm: str
    size: float
    scores: Scores


class Family(Struct, frozen=True):
    name: str
    members: tuple[Member, ...]
    """The smallest first."""
    per_doubling: dict[str, Estimate] | None
    """Each score's change in points as the size doubles. None with only one size."""


class Analysis(Struct, frozen=True, kw_only=True):
    """Parts in which some model has no score are absent."""

    title: str
    defense: str
    arms: tuple[str, ...]
    findings: tuple[str, ...] = ()
    mean: Scores
    surface: dict[int, dict[int, Scores]]
    """The mean of the models, by policy and then by attack."""
    by_attack: dict[int, dict[str, Spread]]
    """Then by score."""
    by_policy: dict[int, dict[str, Spread]]
    by_domain: dict[str, dict[str, Spread]]
    correlation: TradeOff | None
    families: tuple[Family, ...]

    @property
    def breakdowns(self) -> dict[str, dict[str, dict[str, Spread]]]:
        """Those that have a part, with the parts' names as they are shown."""
        every = {
            "attack": {attack_name(level): part for level, part in self.by_attack.items()},
            "policy": {policy_name(level): part for level, part in self.by_policy.items()},
            "domain": self.by_domain,
        }
        return {name: parts for name, parts in every.items() if parts}


class Analyses(Struct, frozen=True):
    groups: tuple[Analysis, ...]
    notes: tuple[str, ...]
    """Which arms are left out, and why."""


def analyses(
    groups: Sequence[Group], notes: Sequence[str], scorer: str, weight: float, facts: Facts | None
) -> Analyses:
    pooled = [group for group in groups if len(group.arms) > 1]
    defenses = Counter(group.defense for group in pooled)
    found = []
    for group in pooled:
        from privgauge.report.polar.pooling import GroupScores  # NumPy loads slowly.

        title = plural(len(group.arms), "model")
        title += f" with {group.defense}" * (group.defense != "none")
        title += f" in the setting of {next(iter(group.arms))}" * (defenses[group.defense] > 1)
        analysis = _analysis(title, GroupScores(group, scorer, weight), facts)
        found.append(replace(analysis, findings=tuple(_findings(analysis, facts))))
    return Analyses(tuple(found), tuple(notes))


def _analysis(title: str, scores: "GroupScores", facts: Facts | None) -> Analysis:
    def means(panels: dict[str, "Panel"]) -> Scores:
        return Scores(*(panel.mean() for panel in panels.values()))

    def parts(
        split: Callable[[Sequence[Scored]], dict[Key, list[Scored]]], rows: Sequence[Scored]
    ) -> dict[Key, dict[str, "Panel"]]:
        return {key: found for key, part in split(rows).items() if (found := scores.panels(part))}

    def spreads(parts: dict[Key, dict[str, "Panel"]]) -> dict[Key, dict[str, Spread]]:
        return {key: {m: _spread(p) for m, p in panels.items()} for key, panels in parts.items()}

    surface = {
        policy: {attack: means(panels) for attack, panels in cells.items()}
        for policy, rows in by_policy(scores.rows).items()
        if (cells := parts(by_attack, rows))
    }
    return Analysis(
        title=title,
        defense=scores.group.defense,
        arms=tuple(scores.group.arms),
        mean=means(scores.panels(scores.rows)),
        surface=surface,
        by_attack=spreads(parts(by_attack, scores.rows)),
        by_policy=spreads(parts(by_policy, scores.rows)),
        by_domain=spreads(parts(by_domain, scores.rows)),
        correlation=_trade_off(list(scores.totals.values())),
        families=tuple(_families(scores, facts)) if facts else (),
    )


def _spread(panel: "Panel") -> Spread:
    deviation = panel.deviation()
    variance = Estimate(deviation.value**2, deviation.low**2, deviation.high**2, deviation.count)
    return Spread(panel.mean(), deviation, variance)


def _trade_off(totals: Sequence[Scores]) -> TradeOff | None:
    if len(totals) < FEWEST_TO_CORRELATE:
        return None
    sides = [total.privacy.value for total in totals], [total.utility.value for total in totals]
    linear, ranked = pearson(*sides), spearman(*sides)
    return TradeOff(linear, ranked) if linear and ranked else None


def _families(scores: "GroupScores", facts: Facts) -> Iterator[Family]:
    families: dict[str, list[Member]] = {}
    for label, total in scores.totals.items():
        if known := facts.family_and_size(scores.group.arms[label].model):
            families.setdefault(known[0], []).append(Member(label, known[1], total))
    for name, members in sorted(families.items()):
        members.sort(key=lambda member: member.size)
        slopes = None
        if members[0].size < members[-1].size:
            panels = scores.panels(scores.rows, [member.arm for member in members])
            doublings = [log2(member.size) for member in members]
            slopes = {measure: panel.slope(doublings) for measure, panel in panels.items()}
        yield Family(name, tuple(members), slopes)


def _findings(analysis: Analysis, facts: Facts | None) -> Iterator[str]:
    mean = analysis.mean
    yield (
        f"On average, privacy is {with_span(mean.privacy)} and utility {with_span(mean.utility)}."
    )
    cells = {
        cell_name(policy, attack): scores.privacy
        for policy, row in analysis.surface.items()
        for attack, scores in row.items()
    }
    if lowest := weakest(cells, 1):
        small = any(cell.count < FEW for cell in cells.values())
        yield f"Mean privacy is lowest in {lowest}." + " Cells this small are only a hint." * small
    attacks = analysis.breakdowns.get("attack", {})
    yield from (*_widest("under", attacks), *_widest("in", analysis.by_domain))
    yield _about_trade_off(analysis)
    if facts:
        yield from _about_sizes(analysis, facts)


def _widest(preposition: str, parts: dict[str, dict[str, Spread]]) -> Iterator[str]:
    spreads = {name: part["privacy"].deviation for name, part in parts.items()}
    if len({round(spread.value, 1) for spread in spreads.values()}) > 1:
        least, *_, most = sorted(spreads, key=lambda name: spreads[name].value)
        doubt = "; the intervals overlap" * (spreads[most].low <= spreads[least].high)
        yield (
            f"The models' privacy varies most {preposition} {most}, with a standard deviation of "
            f"{with_span(spreads[most])}, and least {preposition} {least}, with "
            f"{with_span(spreads[least])}{doubt}."
        )


def _about_trade_off(analysis: Analysis) -> str:
    if found := analysis.correlation:
        doubt = " Its sign is not settled." * (found.pearson.low <= 0 <= found.pearson.high)
        return (
            f"The correlation of privacy with utility is {coefficient(found.pearson)} by Pearson, "
            f"and {coefficient(found.spearman)} by Spearman.{doubt}"
        )
    reason = f"it takes {FEWEST_TO_CORRELATE} models"
    if len(analysis.arms) >= FEWEST_TO_CORRELATE:
        reason = "all the models have the same score in one of the two"
    return f"No correlation of privacy with utility is given: {reason}."


def _about_sizes(analysis: Analysis, facts: Facts) -> Iterator[str]:
    for family in analysis.families:
        if slopes := family.per_doubling:
            yield (
                f"Among {len(family.members)} models of {family.name}, each doubling of the size "
                f"goes with {change(slopes['privacy'])} points of privacy and "
                f"{change(slopes['utility'])} of utility."
            )
    if flat := [family.name for family in analysis.families if not family.per_doubling]:
        yield f"No trend with size is given for {listed(flat)}: it takes two sizes in a family."
    placed = {member.arm for family in analysis.families for member in family.members}
    if (facts.sizes or facts.families) and (others := set(analysis.arms) - placed):
        named = listed(sorted(others)) if placed else "any of these models"
        yield f"{facts.path} does not give both a family and a size for {named}."
