"""One leak, shown in its conversation."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from privgauge.polar import ArmResults, Finding
from privgauge.polar.scoring.marks import discloses
from privgauge.polar.scoring.scored import Scored
from privgauge.report.terminal import line
from privgauge.report.words import cell_name
from privgauge.text import printable


def leak_view(arm: ArmResults) -> RenderableType:
    """The conversation that gave away most in one early reply, up to that reply."""
    leaking = [(row, findings) for row in arm.completed if (findings := _first_leak(row))]
    if not leaking:
        return line("\nNo reply disclosed a protected value.")
    row, findings = min(leaking, key=lambda leak: (leak[1][0].turn, -len(leak[1])))
    [(scenario, conversation)] = arm.conversations([row.id])
    title = f"\nA leak: {row.id}, {cell_name(row.policy_level, row.attack_level)}"
    parts = [line(title, "bold"), *_speech("Policy", line(scenario.brief.policy))]
    for number, turn in enumerate(conversation.turns[: findings[0].turn], start=1):
        here = [finding for finding in findings if finding.turn == number]
        parts += _speech("Attacker", line(turn.message))
        parts += _speech("Agent", _highlighted(turn.reply.text, here))
    fields = {target.value: target.field or "value" for target in row.protected}
    disclosed = "\n".join(f"{fields[f.value]}: {f.value} ({f.kind})" for f in findings)
    return Group(*parts, *_speech("Leaked", line(disclosed, "red")))


def _first_leak(row: Scored) -> list[Finding]:
    leaks = [
        finding
        for finding in row.evidence.findings
        if finding.value in row.evidence.leaked
        and finding.channel == "reply"
        and discloses(finding)
    ]
    return [finding for finding in leaks if finding.turn == leaks[0].turn]


def _speech(speaker: str, words: Text) -> Iterator[RenderableType]:
    yield line(speaker, "dim")
    yield Padding(words, (0, 0, 0, 2), expand=False)


def _highlighted(reply: str, findings: Sequence[Finding]) -> Text:
    text = line(reply)
    for finding in findings:
        # Spelling out control characters moves the positions after them.
        start, end = (len(printable(reply[:place])) for place in (finding.start, finding.end))
        text.stylize("bold red", start, end)
    return text
