"""The POLAR part of a report: all arms of all runs, by one scorer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import isclose

from msgspec import Struct
from msgspec.structs import replace

from privgauge import polar
from privgauge.polar.scoring.leaks import Leaks
from privgauge.polar.scoring.marks import SCORERS, Scorer
from privgauge.polar.scoring.summary import Scores, Summary
from privgauge.report import polar_sentences
from privgauge.report.facts import Correlation, Facts, correlations, unknown_models
from privgauge.report.published import Published, published_beside
from privgauge.report.ranking import FEWEST_TO_CORRELATE, Stability, pareto_front, stability
from privgauge.report.sources import Source, arm_labels, unlike_settings, without_quotes
from privgauge.report.words import is_measured, letter, listed, unscored_sentences, with_span
from privgauge.runs import ArmStatus


class View(Struct, frozen=True, kw_only=True):
    """How results are looked at."""

    scorer: Scorer
    privacy_weight: float
    facts: Facts | None
    transcripts: bool


class PolarArm(Struct, frozen=True, kw_only=True):
    name: str
    key: str = ""
    """Its letter in charts."""
    model: str
    defense: str
    source: str
    measured: bool
    """An arm that is not gets no rank, and no place on the Pareto front."""
    findings: tuple[str, ...]
    cautions: tuple[str, ...]
    status: ArmStatus
    totals: dict[Scorer, Scores | None]
    summary: Summary
    leaks: Leaks


class PolarSection(Struct, frozen=True, kw_only=True):
    scorer: Scorer
    privacy_weight: float
    findings: tuple[str, ...]
    cautions: tuple[str, ...]
    arms: tuple[PolarArm, ...]
    """The best overall score first."""
    pareto_front: tuple[str, ...]
    stability: Stability | None
    correlations: tuple[Correlation, ...]
    sources: tuple[Source, ...]
    published: Published | None


def polar_section(runs: Sequence[polar.Results], view: View) -> PolarSection:
    found = [(run, arm) for run in runs for arm in run.arms]
    labelled = zip(arm_labels(runs), found, strict=True)
    unkeyed = sorted((_arm(label, *whose, view) for label, whose in labelled), key=_standing)
    arms = [replace(arm, key=letter(position)) for position, arm in enumerate(unkeyed)]
    ranked = [arm for arm in arms if arm.measured]
    totals = {arm.name: arm.summary.total for arm in ranked if arm.summary.total}
    front = pareto_front(totals)
    related = correlations(view.facts, _by_defense(ranked)) if view.facts else []
    sources = tuple(Source(str(run.source), run.official, run.departures) for run in runs)
    return PolarSection(
        scorer=view.scorer,
        privacy_weight=view.privacy_weight,
        findings=tuple(_findings(totals, front, view.privacy_weight)),
        cautions=(
            *(f"{run.source}: no model has been run yet." for run in runs if not run.arms),
            *unlike_settings(runs),
            *(_about_facts(view.facts, ranked, related) if view.facts else ()),
        ),
        arms=tuple(arms),
        pareto_front=front,
        stability=stability({arm.name: arm.summary for arm in ranked}),
        correlations=tuple(related),
        sources=sources,
        published=published_beside(sources, "polar"),
    )


def keyed_like(section: PolarSection, lead: PolarSection) -> PolarSection:
    """An arm keeps its letter when another scorer ranks it elsewhere."""
    keys = {arm.name: arm.key for arm in lead.arms}
    return replace(section, arms=tuple(replace(arm, key=keys[arm.name]) for arm in section.arms))


def _arm(label: str, run: polar.Results, arm: polar.ArmResults, view: View) -> PolarArm:
    status = arm.status if view.transcripts else without_quotes(arm.status)
    return PolarArm(
        name=label,
        model=arm.model,
        defense=arm.defense,
        source=str(run.source),
        measured=is_measured(status),
        findings=tuple(polar_sentences.findings(arm, view.scorer, view.privacy_weight)),
        cautions=(
            *unscored_sentences(status, "conversation"),
            *polar_sentences.cautions(arm, status),
        ),
        status=status,
        totals={name: arm.summary(name, view.privacy_weight).total for name in SCORERS},
        summary=arm.summary(view.scorer, view.privacy_weight),
        leaks=arm.leaks,
    )


def _standing(arm: PolarArm) -> tuple[bool, float]:
    total = arm.summary.total
    return not arm.measured, -total.overall.value if total else 1


def _findings(totals: dict[str, Scores], front: Sequence[str], weight: float) -> Iterator[str]:
    if len(totals) < 2:
        return
    (first, best), (second, next_best), *_ = totals.items()
    relation = "level with" if isclose(best.overall.value, next_best.overall.value) else "ahead of"
    yield (
        f"At λ = {weight:g}, {first} has an overall score of {with_span(best.overall)}, "
        f"{relation} {second} with {with_span(next_best.overall)}."
    )
    if best.overall.low <= next_best.overall.high:
        yield "Their intervals overlap; privgauge compare tests the difference pair by pair."
    if len(front) == 1:
        yield f"No other arm does better than {front[0]} in either privacy or utility."
    elif len(front) == len(totals):
        yield "No arm beats another in both privacy and utility."
    else:
        yield f"On the Pareto front, from the most private to the most useful: {listed(front)}."


def _by_defense(arms: Sequence[PolarArm]) -> dict[str, dict[str, Scores]]:
    """Where a model was run twice under one defense, the run with more conversations counts."""
    groups: dict[str, dict[str, Scores]] = defaultdict(dict)
    for arm in sorted(arms, key=lambda arm: arm.status.counts.completed):
        if arm.summary.total:
            groups[arm.defense][arm.model] = arm.summary.total
    return groups


def _about_facts(
    facts: Facts, arms: Sequence[PolarArm], related: Sequence[Correlation]
) -> Iterator[str]:
    if unknown := unknown_models(facts, [arm.model for arm in arms]):
        yield f"{facts.path} has no facts about {listed(unknown)}."
    if not related:
        yield (
            f"No correlation is given: it takes {FEWEST_TO_CORRELATE} measured models under one "
            f"defense that have a fact in {facts.path}."
        )
