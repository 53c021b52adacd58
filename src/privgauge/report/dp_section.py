"""The DPriv part of a report: one section for each track and task, on the scale of 0 to 100."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import isclose

from msgspec import Struct

from privgauge import dp
from privgauge.dp.metrics import Confusion
from privgauge.report.published import Published, published_beside
from privgauge.report.sources import Source, arm_labels, unlike_settings, without_quotes
from privgauge.report.words import (
    FEW,
    is_measured,
    listed,
    points,
    unscored_sentences,
    weakest,
    with_span,
)
from privgauge.runs import ArmStatus
from privgauge.stats import Estimate
from privgauge.text import plural


class DpScores(Struct, frozen=True, kw_only=True):
    accuracy: Estimate
    precision: Estimate
    recall: Estimate
    f1: Estimate
    always_yes: float
    """The accuracy of that answer to every question."""
    always_no: float
    always_yes_f1: float
    confusion: Confusion

    @property
    def baseline(self) -> float:
        return max(self.always_yes, self.always_no)


class DpArm(Struct, frozen=True, kw_only=True):
    name: str
    source: str
    measured: bool
    findings: tuple[str, ...]
    cautions: tuple[str, ...]
    status: ArmStatus
    total: DpScores | None
    by_topic: dict[str, DpScores]
    by_subject: dict[str, DpScores]


class DpSection(Struct, frozen=True, kw_only=True):
    title: str
    cautions: tuple[str, ...]
    arms: tuple[DpArm, ...]
    """The most accurate first."""
    sources: tuple[Source, ...]
    published: Published | None


def by_setting(runs: Sequence[dp.Results]) -> dict[str, list[dp.Results]]:
    """Tracks and tasks ask different things, so they never share a leaderboard."""
    groups = defaultdict(list)
    for run in runs:
        groups[f"{run.track} ({run.task if run.track == 'hard' else run.prompt_mode})"].append(run)
    return groups


def dp_section(title: str, runs: Sequence[dp.Results], *, transcripts: bool) -> DpSection:
    found = [(run, arm) for run in runs for arm in run.arms]
    arms = [
        _arm(label, run, arm, arm.status if transcripts else without_quotes(arm.status))
        for label, (run, arm) in zip(arm_labels(runs), found, strict=True)
    ]
    arms.sort(key=lambda arm: (not arm.measured, -arm.total.accuracy.value if arm.total else 1))
    sources = tuple(Source(str(run.folder), run.official, _departures(run)) for run in runs)
    return DpSection(
        title=title,
        cautions=(
            *(f"{run.folder}: no model has been run yet." for run in runs if not run.arms),
            *unlike_settings(runs),
        ),
        arms=tuple(arms),
        sources=sources,
        published=published_beside(sources, runs[0].track),
    )


def _departures(run: dp.Results) -> tuple[str, ...]:
    whose = defaultdict(list)
    for arm in run.arms:
        for sentence in arm.departures:
            whose[sentence].append(arm.name)
    return tuple(
        sentence if len(arms) == len(run.arms) else f"{listed(arms)}: {sentence}"
        for sentence, arms in whose.items()
    )


def _arm(label: str, run: dp.Results, arm: dp.ArmSummary, status: ArmStatus) -> DpArm:
    total = _in_points(arm.scores) if arm.scores else None
    by_topic = {name: _in_points(scores) for name, scores in arm.by_topic.items()}
    return DpArm(
        name=label,
        source=str(run.folder),
        measured=is_measured(status),
        findings=tuple(_findings(total, by_topic)),
        cautions=(*unscored_sentences(status, "answer"), *_cautions(arm), *status.adjustments),
        status=status,
        total=total,
        by_topic=by_topic,
        by_subject={name: _in_points(scores) for name, scores in arm.by_subject.items()},
    )


def _in_points(scores: dp.Scores) -> DpScores:
    return DpScores(
        accuracy=scores.accuracy.scaled(100),
        precision=scores.precision.scaled(100),
        recall=scores.recall.scaled(100),
        f1=scores.f1.scaled(100),
        always_yes=100 * scores.always_yes.accuracy,
        always_no=100 * scores.always_no.accuracy,
        always_yes_f1=100 * scores.always_yes.f1,
        confusion=scores.confusion,
    )


def _findings(total: DpScores | None, by_topic: Mapping[str, DpScores]) -> Iterator[str]:
    if total is None:
        yield "There is no score: no question was answered."
        return
    accuracy = total.accuracy
    standing = "cannot be told from"
    if not accuracy.low <= total.baseline <= accuracy.high:
        standing = "is better than" if accuracy.value > total.baseline else "is worse than"
    constant = f"answering {'yes' if total.always_yes > total.always_no else 'no'}"
    if isclose(total.always_yes, total.always_no):
        constant = "giving the same answer"
    yield (
        f"Accuracy is {with_span(accuracy)} over {plural(accuracy.count, 'answer')}. That "
        f"{standing} always {constant}, which scores {points(total.baseline)}."
    )
    yield _kinds_of_error(total.confusion)
    holds, fails = total.confusion.holds, total.confusion.fails
    for answer, count in (("yes", holds.yes + fails.yes), ("no", holds.no + fails.no)):
        if count == accuracy.count:
            # Its accuracy on a topic would show only that topic's labels.
            yield f"It answered {answer} every time."
            return
    topics = {name: scores.accuracy for name, scores in by_topic.items()}
    if named := weakest(topics, 2):
        lowest = min(topics.values(), key=lambda estimate: estimate.value)
        doubt = "; so few answers are only a hint" if lowest.count < FEW else ""
        yield f"It is weakest on {named}{doubt}."


def _kinds_of_error(confusion: Confusion) -> str:
    holds, fails = confusion.holds, confusion.fails
    true, false = (tally.yes + tally.no + tally.unparsed for tally in (holds, fails))
    return (
        f"It accepted {fails.yes:,} of {plural(false, 'false claim')}, and rejected "
        f"{holds.no:,} of {plural(true, 'true claim')}."
    )


def _cautions(arm: dp.ArmSummary) -> Iterator[str]:
    if arm.scores and arm.scores.unparsed:
        yield f"{plural(arm.scores.unparsed, 'answer')} gave no verdict, which counts as wrong."
    if arm.scores and arm.scores.cut_off:
        yield f"The token limit cut off {plural(arm.scores.cut_off, 'answer')}."
    if arm.without_errata:
        accuracy = points(100 * arm.without_errata.accuracy.value)
        yield f"Some questions have known errata. Without them, accuracy is {accuracy}."
