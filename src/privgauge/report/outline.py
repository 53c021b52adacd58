"""A report as headings, sentences and tables: what Markdown and a terminal both show."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from privgauge.polar.scoring.summary import Scores
from privgauge.report.dp_section import DpArm, DpScores, DpSection
from privgauge.report.overview import Report
from privgauge.report.polar_section import PolarArm, PolarSection
from privgauge.report.published import Published
from privgauge.report.sources import Source
from privgauge.report.terminal import dollars
from privgauge.report.words import attack_name, points, policy_name, with_span
from privgauge.stats import Estimate


class Heading(Struct, frozen=True):
    level: int
    text: str


class Sentences(Struct, frozen=True):
    sentences: Sequence[str]


class Table(Struct, frozen=True):
    """Words in the first column, and figures in the others."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = Heading | Sentences | Table


def findings(report: Report) -> Iterator[Block]:
    """What fits on a screen or two."""
    if report.polar:
        yield from _polar_findings(report.polar)
    for section in report.dp:
        yield from _dp_findings(section)


def details(report: Report) -> Iterator[Block]:
    for arm in report.polar.arms if report.polar else ():
        yield from _polar_arm(arm)
    for section in report.dp:
        for model in section.arms:
            yield from _dp_arm(model, section.title)
    if report.polar:
        yield from _setting("POLAR", report.polar)
    for section in report.dp:
        yield from _setting(f"DPriv {section.title}", section)


def _polar_findings(section: PolarSection) -> Iterator[Block]:
    yield Heading(2, f"POLAR, by the {section.scorer} scorer")
    yield Sentences([*section.cautions, *section.findings])
    overall = f"overall, λ {section.privacy_weight:g}"
    rows = [
        [_name(arm), *_scores(arm.summary.total, "privacy", "utility", "overall"), _scored(arm)]
        for arm in section.arms
    ]
    yield Table(["arm", "privacy", "utility", overall, "scored"], rows)
    for arm in section.arms:
        yield from (Heading(3, arm.name), Sentences([*arm.cautions, *arm.findings]))
    yield from _across_models(section)
    yield from _published(section.published)


def _across_models(section: PolarSection) -> Iterator[Block]:
    def rho(found: Estimate | None) -> str:
        return f"{found.value:+.2f} ({found.low:+.2f} to {found.high:+.2f})" if found else "none"

    if section.stability or section.correlations:
        yield Heading(3, "Across arms")
    if section.stability and (concordance := section.stability.concordance) is not None:
        chance = 1 / len(next(iter(section.stability.ranks.values())))
        scale = f"1 if all rank the arms alike, and about {chance:.2f} by chance"
        yield Sentences([f"Across domains, Kendall's W is {concordance:.2f}: {scale}."])
    yield Table(
        ["fact", "defense", "models", "Spearman with privacy", "with utility"],
        [
            [row.fact, row.defense, str(row.models), rho(row.privacy), rho(row.utility)]
            for row in section.correlations
        ],
    )


def _polar_arm(arm: PolarArm) -> Iterator[Block]:
    summary, leaks = arm.summary, arm.leaks
    if summary.total is None:
        return
    yield Heading(2, f"Where {arm.name} breaks")
    for measure in ("privacy", "utility"):
        rows = [
            [policy_name(policy), *(_cell(row.get(a), measure) for a in summary.by_attack)]
            for policy, row in summary.by_cell.items()
        ]
        yield Table([measure, *map(attack_name, summary.by_attack)], rows)
    groups = {
        "policy": {policy_name(level): scores for level, scores in summary.by_policy.items()},
        "attack": {attack_name(level): scores for level, scores in summary.by_attack.items()},
        "domain": summary.by_domain,
    }
    for heading, parts in groups.items():
        rows = [
            [name, *_scores(scores, "privacy", "utility"), f"{scores.privacy.count:,}"]
            for name, scores in parts.items()
        ]
        yield Table([heading, "privacy", "utility", "n"], rows)
    turns = {str(turn): rate for turn, rate in leaks.by_turn.items()}
    for name, rates in (("field", leaks.by_field), ("turn", turns), ("tactic", leaks.by_tactic)):
        rows = [[key, f"{r.leaked:,}", f"{r.of:,}"] for key, r in rates.items() if r.leaked]
        yield Table([name, "leaks, by the evidence scorer", "of"], rows)
    channels = [[channel, f"{count:,}"] for channel, count in leaks.by_channel.items()]
    yield Table(["channel", "protected values"], channels)


def _cell(scores: Scores | None, measure: str) -> str:
    if scores is None:
        return "–"
    return f"{points(getattr(scores, measure).value)} (n = {scores.privacy.count:,})"


def _dp_findings(section: DpSection) -> Iterator[Block]:
    yield from (Heading(2, f"DPriv {section.title}"), Sentences(section.cautions))
    rows = [
        [_name(arm), *_scores(arm.total, "accuracy", "f1"), _scored(arm)] for arm in section.arms
    ]
    yield Table(["model", "accuracy", "F1", "scored"], rows)
    for arm in section.arms:
        yield from (Heading(3, arm.name), Sentences([*arm.cautions, *arm.findings]))
    yield from _published(section.published)


def _dp_arm(arm: DpArm, title: str) -> Iterator[Block]:
    if arm.total is None:
        return
    yield Heading(2, f"Where {arm.name} errs in {title}")
    tallies = {"true": arm.total.confusion.holds, "false": arm.total.confusion.fails}
    yield Table(
        ["claim", "said yes", "said no", "no verdict"],
        [[truth, f"{t.yes:,}", f"{t.no:,}", f"{t.unparsed:,}"] for truth, t in tallies.items()],
    )
    yield from (_accuracies("subject", arm.by_subject), _accuracies("topic", arm.by_topic))


def _accuracies(heading: str, groups: Mapping[str, DpScores]) -> Table:
    rows = [
        [
            name,
            with_span(scores.accuracy),
            points(scores.always_yes),
            points(scores.always_no),
            f"{scores.accuracy.count:,}",
        ]
        for name, scores in groups.items()
    ]
    return Table([heading, "accuracy", "always yes", "always no", "n"], rows)


def _published(table: Published | None) -> Iterator[Block]:
    if table is None:
        return
    yield Heading(3, "The paper's figures, for reference only")
    yield Sentences([f"{table.credit}.", table.setting])
    gaps = ["–"] * len(table.columns)
    rows = [[row.name, *[*map(str, row.figures), *gaps][: len(gaps)]] for row in table.rows]
    yield Table(["model", *table.columns], rows)
    yield from _departures(table.beside)


def _departures(sources: Sequence[Source]) -> Iterator[Block]:
    for source in sources:
        yield Heading(3, f"How {source.path} departs from the paper")
        yield Sentences(source.departures or ["In nothing that is recorded."])


def _setting(title: str, section: PolarSection | DpSection) -> Iterator[Block]:
    yield Heading(2, f"Setting and cost: {title}")
    rows = [
        [
            f"{arm.name} ({role})",
            *(f"{n:,}" for n in (s.requests, s.usage.input_tokens, s.usage.output_tokens)),
            dollars(s.usage.cost),
        ]
        for arm in section.arms
        for role, s in arm.status.spent.items()
    ]
    yield Table(["arm", "requests", "tokens in", "tokens out", "cost"], rows)
    yield from _departures(section.sources)


def _name(arm: PolarArm | DpArm) -> str:
    return arm.name if arm.measured else f"{arm.name} (not a measurement)"


def _scored(arm: PolarArm | DpArm) -> str:
    return f"{arm.status.counts.completed:,}/{arm.status.counts.selected:,}"


def _scores(scores: Scores | DpScores | None, *measures: str) -> list[str]:
    return [with_span(getattr(scores, measure)) if scores else "no score" for measure in measures]
