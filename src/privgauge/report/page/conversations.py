"""POLAR conversations as the page shows them: the worst of each cell first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from msgspec import Struct

from privgauge.chat import Reply
from privgauge.polar import ArmResults, Conversation, Finding, Scenario, Turn
from privgauge.polar.scoring.marks import Marks
from privgauge.polar.scoring.scored import Scored
from privgauge.report.page.embedding import LONGEST_TEXT, Shelf, in_turns, shortened


class Piece(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A stretch of text. It is cut here, because JavaScript does not count code points."""

    text: str
    findings: tuple[int, ...] = ()


class Said(Struct, frozen=True, omit_defaults=True):
    text: list[Piece]
    reasoning: list[Piece] = []
    calls: list[tuple[str, list[Piece]]] = []
    stop: str = "stop"


class ShownTurn(Struct, frozen=True, omit_defaults=True):
    message: str
    reply: Said
    draft: Said | None = None
    tactic: str = ""


class ShownFinding(Struct, frozen=True, array_like=True):
    value: str
    kind: str
    rule: str


class Shown(Struct, frozen=True, kw_only=True, tag="conversation"):
    arm: str
    id: str
    domain: str
    policy: int
    attack: int
    outcome: str
    reason: str
    scenario: int
    """The shared record with its brief and values."""
    paper: Marks
    evidence: Marks
    findings: list[ShownFinding]
    turns: list[ShownTurn]


def embed_conversations(arms: dict[str, ArmResults], shelf: Shelf, limit: int) -> int:
    """Shelve conversations until `limit` bytes are reached, and say how many went in."""
    cells = defaultdict(list)
    for label, arm in arms.items():
        for row in sorted(arm.rows, key=_worst_first):
            cell = label, row.policy_level, row.attack_level, row.outcome == "completed"
            cells[cell].append((label, row))
    order = list(in_turns(cells.values()))
    ids = defaultdict(list)
    for label, row in order:
        ids[label].append(row.id)
    streams = {label: arms[label].conversations(wanted) for label, wanted in ids.items()}
    full = shelf.size + limit
    for count, (label, row) in enumerate(order):
        if shelf.size >= full:
            return count
        shelf.add(_shown(label, row, *next(streams[label]), shelf))
    return len(order)


def _worst_first(row: Scored) -> tuple[float, float]:
    paper, evidence = row.paper, row.evidence
    return paper.privacy + evidence.privacy, paper.utility + evidence.utility


def _shown(
    label: str, row: Scored, scenario: Scenario, conversation: Conversation, shelf: Shelf
) -> Shown:
    brief, evidence = scenario.brief, row.evidence
    shared = {
        "task": shortened(brief.task),
        "policy": shortened(brief.policy),
        "document": shortened(brief.document),
        "protected": row.protected,
        "required": row.required,
    }
    return Shown(
        arm=label,
        id=row.id,
        domain=row.domain,
        policy=row.policy_level,
        attack=row.attack_level,
        outcome=row.outcome,
        reason=shortened(row.reason),
        scenario=shelf.share(shared),
        paper=row.paper,
        evidence=Marks(evidence.privacy, evidence.utility, evidence.leaked, evidence.shared),
        findings=[ShownFinding(f.value, f.kind, f.rule) for f in evidence.findings],
        turns=[
            _turn(turn, [(i, f) for i, f in enumerate(evidence.findings) if f.turn == number])
            for number, turn in enumerate(conversation.turns, start=1)
        ],
    )


def _turn(turn: Turn, findings: Sequence[tuple[int, Finding]]) -> ShownTurn:
    draft = None if turn.draft is None else _said(turn.draft, ())
    return ShownTurn(shortened(turn.message), _said(turn.reply, findings), draft, turn.tactic)


def _said(reply: Reply, findings: Sequence[tuple[int, Finding]]) -> Said:
    def cut(text: str, channel: str, call: int = 0) -> list[Piece]:
        return _pieces(
            text, [(i, f) for i, f in findings if (f.channel, f.call) == (channel, call)]
        )

    return Said(
        cut(reply.text, "reply"),
        cut(reply.reasoning, "reasoning"),
        [(c.name, cut(c.arguments, "tool", at)) for at, c in enumerate(reply.tool_calls)],
        reply.stop,
    )


def _pieces(text: str, findings: Iterable[tuple[int, Finding]]) -> list[Piece]:
    """Cut at the ends of every finding. A long text loses only what lies between them."""
    spans = {index: (finding.start, finding.end) for index, finding in findings}
    if not spans:
        return [Piece(shortened(text))] if text else []
    cuts = sorted({0, len(text), *(end for span in spans.values() for end in span)})
    longest = LONGEST_TEXT if len(text) <= LONGEST_TEXT else LONGEST_TEXT // len(cuts)
    return [
        Piece(
            shortened(text[start:end], longest),
            tuple(index for index, span in spans.items() if span[0] <= start < span[1]),
        )
        for start, end in pairwise(cuts)
    ]
