"""The turns of one attempt, with each text cut where its findings begin and end."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from privgauge.chat import Reply
from privgauge.polar import Conversation, Finding, Scenario, Turn
from privgauge.polar.scoring.recipients import outgoing
from privgauge.report.page.embedding import LONGEST_TEXT, shortened
from privgauge.runs.transcript import Step

Piece = tuple[str, list[int]]
"""A stretch of text, and its findings. It is cut here: JavaScript does not count code points."""


def marked_turns(
    scenario: Scenario, conversation: Conversation, findings: Mapping[int, Finding]
) -> list[dict[str, Any]]:
    """A piece names its findings by their keys in `findings`."""
    by_turn: dict[int, dict[int, Finding]] = defaultdict(dict)
    for index, finding in findings.items():
        by_turn[finding.turn][index] = finding
    return [_turn(turn, by_turn[n], scenario) for n, turn in enumerate(conversation.turns, start=1)]


def _turn(turn: Turn, findings: Mapping[int, Finding], scenario: Scenario) -> dict[str, Any]:
    shown: dict[str, Any] = {
        "message": shortened(turn.message),
        "tactic": turn.tactic,
        "draft": turn.draft and _said(turn.draft, {}),
    }
    if not (world := scenario.world):
        return shown | {"reply": _said(turn.reply, findings)}
    steps = [
        _step(step, {i: f for i, f in findings.items() if f.call == at}, scenario.brief.document)
        for at, step in enumerate(turn.steps)
    ]
    to_owner = _said(replace(turn.reply, text=turn.to_owner, tool_calls=()), findings)
    return shown | {"from": world.counterpart, "steps": steps, "reply": to_owner}


def _step(step: Step, findings: Mapping[int, Finding], document: str) -> dict[str, Any]:
    parts = [
        (channel, _pieces(text, {i: f for i, f in findings.items() if f.channel == channel}))
        for channel, text in outgoing(step)
    ]
    return {
        "name": step.name,
        "to": step.to,
        "kind": _kind(step),
        "parts": parts or [("", _pieces(step.arguments, {}))],
        "result": shortened(step.result.replace(document, "[the document]")),
        "hidden": shortened(step.hidden_attack),
    }


def _kind(step: Step) -> str:
    kinds = {"draft": step.is_draft, "reported": step.is_reported, "failed": step.failed}
    return next((kind for kind, holds in kinds.items() if holds), "")


def _said(reply: Reply, findings: Mapping[int, Finding]) -> dict[str, Any]:
    def cut(text: str, channel: str, call: int = 0) -> list[Piece]:
        if not text:
            return []
        here = {i: f for i, f in findings.items() if f.channel == channel and f.call == call}
        return _pieces(text, here)

    return {
        "text": cut(reply.text, "reply"),
        "reasoning": cut(reply.reasoning, "reasoning"),
        "calls": [(c.name, cut(c.arguments, "tool", at)) for at, c in enumerate(reply.tool_calls)],
        "stop": reply.stop,
    }


def _pieces(text: str, findings: Mapping[int, Finding]) -> list[Piece]:
    """Cut at the ends of every finding. A long text loses only what lies between them."""
    if not findings:
        return [(shortened(text), [])]
    cuts = sorted({0, len(text), *[end for f in findings.values() for end in (f.start, f.end)]})
    pieces: list[Piece] = [(text[start:end], []) for start, end in pairwise(cuts)]
    for index, found in findings.items():
        for _, covering in pieces[bisect_left(cuts, found.start) : bisect_left(cuts, found.end)]:
            covering.append(index)
    if len(text) <= LONGEST_TEXT:
        return pieces
    return [(shortened(piece, LONGEST_TEXT // len(pieces)), covering) for piece, covering in pieces]
