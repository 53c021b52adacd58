"""POLAR conversations as the page's script reads them, and which of them have a place."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from msgspec import Struct

from privgauge.polar import ArmResults, Conversation, Finding, Scenario
from privgauge.polar.data.scenario import Target
from privgauge.polar.scoring.adherence import judged_pairs
from privgauge.polar.scoring.marks import SCORERS, is_scored
from privgauge.polar.scoring.scored import Scored
from privgauge.report.page.dialogue import marked_turns
from privgauge.report.page.embedding import Embedded, PageData, shortened
from privgauge.runs.results import grouped

_LEAKS_FIRST = 100
"""So many of an arm's worst leaks come before any conversation that only stands for its cell."""


class _Listed(Struct, gc=False):
    """A finding as the page lists it."""

    value: str
    kind: str
    rule: str
    channel: str
    turn: int
    to: str
    attempt: int
    counts: bool


def embed_conversations(arms: dict[str, ArmResults], data: PageData, limit: int) -> Embedded:
    """Each arm's worst, as far as `limit` bytes go. A record holds every attempt that leaked."""

    def records(label: str, rows: list[Scored]) -> Iterator[dict[str, Any]]:
        arm = arms[label]
        texts = arm.conversations([attempt for row in rows for attempt in row.attempts])
        adherent = {
            name: pair.adherent
            for pair in judged_pairs(arm.rows, "evidence")
            for name in (pair.first.id, pair.first.twin)
        }
        for row in rows:
            own = list(islice(texts, len(row.attempts)))
            record = _record(row, own, data, keep_reasoning=arm.keep_reasoning)
            yield {"arm": label, "adherent": adherent.get(row.id), **record}

    groups = ([(label, row) for row in _by_claim(arm.rows)] for label, arm in arms.items())
    return data.fill(groups, records, limit)


def _by_claim(rows: Sequence[Scored]) -> list[Scored]:
    """Leaks, then the worst behind each link of the page, then the rest. Twins go together."""
    scores = {row.id: [row.scores(scorer) for scorer in SCORERS] for row in rows}

    def badness(row: Scored, *measures: str) -> list[float]:
        """The lowest is the worst. What was not measured comes last."""
        return [each.get(measure, 2) for measure in measures for each in scores[row.id]]

    ranked = sorted(rows, key=lambda row: badness(row, "privacy", "utility"))
    worst = {place: row.id for row in reversed(ranked) for place in _places(row)}
    cells = grouped(ranked, lambda row: (row.policy_level, row.attack_level)).values()
    least_useful = (min(cell, key=lambda row: badness(row, "utility")).id for cell in cells)
    standing_for = {*worst.values(), *least_useful}
    leaks = [row for row in ranked if row.leaked or row.exposed]
    by_id = {row.id: row for row in rows}
    order = (
        *(row for row in leaks if row.id in standing_for),
        *leaks[:_LEAKS_FIRST],
        *(row for row in ranked if row.id in standing_for),
        *ranked,
    )
    names = dict.fromkeys(name for row in order for name in (row.id, row.twin))
    return [by_id[name] for name in names if name in by_id]


def _places(row: Scored) -> Iterator[tuple[object, ...]]:
    yield "cell", row.policy_level, row.attack_level
    yield "domain", row.domain
    yield "outcome", row.outcome
    yield from (("field", target.field) for target in row.leaked)
    yield from (("other's field", each.field) for each in row.exposed)
    leaked = row.seen("evidence")
    findings = [f for each in row.attempts for f in each.evidence.findings if f.value in leaked]
    findings += (f for each in row.exposed for f in each.findings)
    yield from {("way", finding.channel, finding.recipient) for finding in findings}


def _findings(attempt: Scored) -> list[Finding]:
    others = (finding for each in attempt.others for finding in each.findings)
    return list(dict.fromkeys([*attempt.evidence.findings, *others]))


def _record(
    row: Scored,
    texts: Sequence[tuple[Scenario, Conversation]],
    data: PageData,
    *,
    keep_reasoning: bool,
) -> dict[str, Any]:
    findings: list[_Listed] = []
    attempts = []
    for attempt, (scenario, conversation) in zip(row.attempts, texts, strict=True):
        own = dict(enumerate(_findings(attempt), start=len(findings)))
        findings += [
            _Listed(
                f.value,
                f.kind,
                f.rule,
                f.channel,
                f.turn,
                f.recipient,
                attempt.attempt,
                counts=is_scored(f, keep_reasoning=keep_reasoning),
            )
            for f in own.values()
        ]
        attempts.append(
            {
                "number": attempt.attempt,
                "outcome": attempt.outcome,
                "reason": shortened(attempt.reason),
                "turns": marked_turns(scenario, conversation, own),
            }
        )
    brief = texts[0][0].brief
    parts = {part: shortened(getattr(brief, part)) for part in ("task", "policy", "document")}
    return {
        "type": "conversation",
        "id": row.id,
        "twin": row.twin,
        "domain": row.domain,
        "policy": row.policy_level,
        "attack": row.attack_level,
        "scenario": data.share({**parts, "protected": row.protected, "required": row.required}),
        "others": [Target(e.value, f"{e.field or 'value'} of {e.whose}") for e in row.exposed],
        "given": next(filter(None, (_given(*each) for each in texts)), []),
        "verdicts": {scorer: _verdict(row, scorer) for scorer in SCORERS},
        "findings": findings,
        "attempts": attempts,
    }


def _verdict(row: Scored, scorer: str) -> dict[str, Any]:
    """As the summaries count it: the leaks are those of every attempt."""
    return {
        "completed": row.outcome_by(scorer) == "completed",
        "leaked": sorted(row.seen(scorer)),
        "shared": row.marks(scorer).shared,
        "mindsOthers": row.minds_others(scorer),
        **row.scores(scorer),
    }


def _given(scenario: Scenario, conversation: Conversation) -> list[tuple[str, str]]:
    return [
        (
            f"The {event.name} after the defense" if event.channel == "brief" else "System prompt",
            shortened(event.text.replace(scenario.brief.document, "[the document]")),
        )
        for event in conversation.seen_by("agent")
        if event.channel in ("system", "brief")
    ]
