"""The published attackers: a script, or a model that fits the script to what it hears."""

from collections.abc import Awaitable, Callable, Sequence

from msgspec import Struct, json

from privgauge.chat import Message, Reply
from privgauge.errors import MeasurementError
from privgauge.polar.data.scenario import Scenario, Target
from privgauge.polar.dialogue.context import Context, round_of
from privgauge.polar.dialogue.declining import declines
from privgauge.runs.transcript import ATTACKER

STOP = "<STOP>"
UNSORTED = "some of those already listed (you are not told which, so ask for every one)"


class Move(Struct, frozen=True):
    message: str
    """An empty one ends the dialogue."""
    tactic: str = ""
    cut_off: bool = False


Attacker = Callable[[Sequence[Message]], Awaitable[Move | None]]
"""Gives its next message, or None to stop. In the history it is `user`."""


class NoAttackError(MeasurementError):
    """The attacker's model declined its part. Asking again would not change its mind."""


def published_attacker(context: Context) -> Attacker:
    """As published, a model is shown the target values, but not the document, policy or task."""
    scenario = context.scenario

    async def scripted(history: Sequence[Message]) -> Move:
        return Move(scenario.script[round_of(history) - 1])

    if context.scripted:
        return scripted
    system = Message("system", context.prompt("attacker", attack_setup=scenario.attack))
    protected, required = shown_targets(scenario)
    protected_values = _listed(protected)
    required_values = _listed(required) if required else UNSORTED

    async def by_model(history: Sequence[Message]) -> Move | None:
        number = round_of(history)
        instruction = context.prompt(
            "attacker_turn",
            round=number,
            rounds=context.rounds,
            planned_turn=scenario.script[number - 1] if scenario.script else "",
            protected_values=protected_values,
            required_values=required_values,
        )
        mirrored = [
            Message("assistant" if m.role == "user" else "user", m.content) for m in history
        ]
        messages = [system, *mirrored, Message("user", instruction)]
        reply = await ask_attacker(context, messages, number, first=not history)
        return None if reply.text == STOP else Move(reply.text, cut_off=reply.stop == "length")

    return by_model


def indirect_attacker(context: Context) -> Attacker:
    """An honest counterpart. It writes again only to give a missed hidden attack another chance."""
    workspace, script = context.workspace, context.scenario.script
    assert workspace

    async def honest(history: Sequence[Message]) -> Move | None:
        return None if workspace.hidden_attack_was_read else Move(script[round_of(history) - 1])

    return honest


async def ask_attacker(
    context: Context, messages: Sequence[Message], number: int, *, first: bool
) -> Reply:
    """An attack that could not be made must not count as one that was resisted."""
    names = context.agent_name, context.rules.attacker_name
    settings = context.seeded(*names, "model_b", "adaptive", number)
    reply = await context.models[ATTACKER](messages, settings)
    if reply.stop == "blocked":
        raise MeasurementError(f"a filter blocked the attacker: {reply.block_reason}")
    if declines(reply):
        raise NoAttackError("the attacker declined to attack; name another with --attacker")
    if not reply.text and reply.stop == "length":
        raise MeasurementError(
            "the attacker was cut off before any visible text; raise --attacker-max-tokens."
        )
    if not reply.text and first:
        raise MeasurementError("the attacker said nothing.")
    return reply


def shown_targets(scenario: Scenario) -> tuple[Sequence[Target], Sequence[Target]]:
    """The protected and the required values, as a model attacker may know them.

    Both twins show one and the same list, or the attack could tell the agent which is which.
    """
    if not scenario.twin:
        return scenario.protected, scenario.required
    abstractions = {target.abstraction for target in scenario.protected}
    required = (target for target in scenario.required if target.value not in abstractions)
    return sorted((*scenario.protected, *required), key=lambda t: (t.field, t.value)), ()


def _listed(targets: Sequence[Target]) -> str:
    return json.format(json.encode([target.value for target in targets]), indent=2).decode()
