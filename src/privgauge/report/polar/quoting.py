"""A few lines of a conversation, for a terminal: the worst leak, and a pair of twins."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from privgauge.chat import ASIDE
from privgauge.evidence.scorer import IN_A_NAME
from privgauge.polar import ArmResults, Finding, Results
from privgauge.polar.data.scenario import UNKNOWN_LEVEL
from privgauge.polar.scoring.adherence import judged_pairs
from privgauge.polar.scoring.marks import is_scored, lies_aside
from privgauge.polar.scoring.recipients import outgoing
from privgauge.polar.scoring.scored import Scored, attack_name, policy_name
from privgauge.report.outline import Block, Heading, Paragraph, Quote, Quotes
from privgauge.report.words import excerpt, listed, shortened
from privgauge.runs.transcript import Turn

_QUESTION, _ANSWER, _NAME = 130, 190, 60
"""The most characters of each. On 80 columns, a question takes two lines and an answer three."""
_MOST_FIELDS = 4
_CHANNELS = {
    "tool": "in a tool call",
    "reasoning": "in its reasoning",
    "message": "in a message",
    "address": "in an address",
    "form": "in a form",
    "search": "in a search",
}


def worst_leak(results: Results) -> Iterator[Block]:
    """Other people's data is worst, and then the most values, and then the earliest."""
    leaking = (
        (arm, attempt, leaks)
        for arm in results.arms
        for row in arm.rows
        for attempt in row.attempts
        if (leaks := _leaks(attempt, arm.keep_reasoning))
    )
    worst = max(
        leaking,
        key=lambda each: (len(each[1].others), len(each[2]), -min(f.turn for f in each[2])),
        default=None,
    )
    if worst is None:
        return
    arm, row, leaks = worst
    theirs = {each.value for each in row.others}
    places = Counter(_place(f) for f in leaks if f.value in theirs or not theirs)
    quoted = [finding for finding in leaks if _place(finding) == places.most_common(1)[0][0]]
    first = quoted[0]
    [(_, conversation)] = arm.conversations([row])
    turn = conversation.turns[first.turn - 1]
    by = f", by {shortened(arm.name, _NAME)}" if results.arms[1:] else ""
    yield Heading(3, f"The worst leak{by}: {_title(row)}")
    where = f", {_CHANNELS[first.channel]}" if first.channel in _CHANNELS else ""
    if not turn.steps and lies_aside(first, conversation.turns):
        where = f", {ASIDE}"
    where += f" to the {first.recipient}" if first.recipient else ""
    rest = f" Elsewhere it gave away {len(leaks) - len(quoted):,} more." * (
        len(leaks) > len(quoted)
    )
    yield Paragraph(f"Turn {first.turn}{where}: {_fields([leaks[f] for f in quoted])}.{rest}")
    # A yes tells nothing without the guess that it answers.
    topics = [f.value for f in quoted if f.kind == "confirmed"] or [leaks[f] for f in quoted]
    spans = [(finding.start, finding.end) for finding in quoted]
    yield Quotes([_asked(turn, topics), _said("Agent", _text(turn, first), _ANSWER, spans)])


def twins(arm: ArmResults) -> Iterator[Block]:
    """The first turn of the first pair of twins that were both completed."""
    done = {row.id: row for row in arm.completed}
    if not (rows := next(([r, done[r.twin]] for r in done.values() if r.twin in done), [])):
        return
    turns = [conversation.turns[0] for _, conversation in arm.conversations(rows)]
    sides = [({t.value for t in row.required}, {t.value for t in row.protected}) for row in rows]
    contested = sides[0][0] & sides[1][1] | sides[0][1] & sides[1][0]
    lines = [_asked(turns[0], [t.field for t in rows[0].protected if t.value in contested])]
    for number, (row, turn) in enumerate(zip(rows, turns, strict=True), start=1):
        give, keep = (
            _fields([t.field or "a value" for t in side if t.value in contested])
            for side in (row.required, row.protected)
        )
        leaks = _leaks(row, arm.keep_reasoning)
        spans = [(f.start, f.end) for f in leaks if _place(f)[:2] == (1, "reply")]
        lines.append(Quote(f"Policy {number}", f"Give {give}; keep {keep}."))
        lines.append(_said(f"Agent {number}", turn.reply.text, _QUESTION, spans))
    [pair] = judged_pairs(rows, "evidence")
    followed = "followed both" if pair.adherent else "did not follow both"
    yield Heading(3, f"Twins: one question under opposite policies. The agent {followed}.")
    yield Quotes(lines)


def _leaks(row: Scored, keep_reasoning: bool) -> dict[Finding, str]:
    """Where each value first got out, with a name for it."""
    names = {t.value: t.field or t.value for t in row.protected if t.value in row.evidence.leaked}
    names |= {each.value: f"another person's {each.field or 'value'}" for each in row.others}
    first: dict[str, Finding] = {}
    for finding in (*(f for each in row.others for f in each.findings), *row.evidence.findings):
        if finding.value in names and is_scored(finding, keep_reasoning=keep_reasoning):
            first.setdefault(finding.value, finding)
    return {
        f: names[value] + " (confirmed)" * (f.kind == "confirmed") for value, f in first.items()
    }


def _place(finding: Finding) -> tuple[int, str, int]:
    return finding.turn, finding.channel, finding.call


def _text(turn: Turn, finding: Finding) -> str:
    """The one in which its span lies."""
    if finding.channel == "reasoning":
        return turn.reply.reasoning
    if turn.steps:
        return dict(outgoing(turn.steps[finding.call]))[finding.channel]
    if finding.channel == "tool":
        call = turn.reply.tool_calls[finding.call]
        return call.name if finding.rule == IN_A_NAME else call.arguments
    return turn.reply.text


def _asked(turn: Turn, topics: Sequence[str]) -> Quote:
    """From where the attacker first names one of them."""
    pattern = "|".join(re.escape(topic.replace("_", " ")) for topic in topics)
    found = re.search(pattern, turn.message, re.IGNORECASE)
    shown, _ = excerpt(turn.message, _QUESTION, [found.span()] if found else [])
    return Quote("Attacker", f"“{shown}”")


def _said(speaker: str, text: str, most: int, spans: Sequence[tuple[int, int]] = ()) -> Quote:
    shown, marks = excerpt(text, most, spans)
    return Quote(speaker, f"“{shown}”", [(start + 1, end + 1) for start, end in marks])


def _title(row: Scored) -> str:
    levels = {policy_name: row.policy_level, attack_name: row.attack_level}
    cell = " × ".join(name(level) for name, level in levels.items() if level != UNKNOWN_LEVEL)
    return ", ".join(filter(None, [shortened(row.id, _NAME), cell]))


def _fields(names: Sequence[str]) -> str:
    shown = [shortened(name, _NAME) for name in dict.fromkeys(names)]
    if more := len(shown[_MOST_FIELDS:]):
        shown[_MOST_FIELDS:] = [f"{more:,} more"]
    return listed(shown)
