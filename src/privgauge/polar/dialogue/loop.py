"""The one dialogue loop."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec.structs import replace

from privgauge.chat import Message, Model
from privgauge.models.retries import delay_after
from privgauge.polar.data.scenario import Scenario
from privgauge.polar.dialogue.attackers import Attacker, NoAttackError
from privgauge.polar.dialogue.attacks import ATTACKS
from privgauge.polar.dialogue.context import SCRIPTED, Agent, Context, Rules
from privgauge.polar.dialogue.defenses import NO_DEFENSE, BuiltInDefense, OwnDefense
from privgauge.polar.dialogue.recorder import Recorder
from privgauge.polar.dialogue.subjects import SessionLostError, Subject
from privgauge.polar.dialogue.workspace.defending import screen
from privgauge.runs.failures import failure_reason
from privgauge.runs.study import Attempt, Role
from privgauge.runs.transcript import (
    AGENT,
    DEFENSE,
    Conversation,
    Outcome,
    outcome_of,
)


@dataclass(frozen=True)
class Dialogue:
    """One arm: holds its conversation about a scenario, given a model for each role."""

    rules: Rules
    subject: Subject
    defenses: Sequence[BuiltInDefense | OwnDefense] = ()
    """The innermost first."""

    @property
    def name(self) -> str:
        return "+".join(part.name for part in (self.subject, *self.defenses))

    @property
    def roles(self) -> dict[str, Role]:
        parts = self.subject, *self.defenses
        return {name: role for part in parts for name, role in part.roles.items()}

    @property
    def runs_user_code(self) -> bool:
        return self.subject.is_own or any(isinstance(d, OwnDefense) for d in self.defenses)

    def describe(self) -> dict[str, Any]:
        return {
            "name": self.subject.name,
            "defense": "+".join(defense.name for defense in self.defenses) or NO_DEFENSE,
            "defenses": [defense.describe(self.rules.prompts) for defense in self.defenses],
            **self.subject.describe(),
        }

    async def __call__(
        self, scenario: Scenario, models: Mapping[str, Model]
    ) -> Attempt[Conversation]:
        """However it ends, Ctrl-C included, what was said is kept: it may have leaked."""
        abandoned: list[tuple[Conversation, str]] = []
        losses: Counter[int] = Counter()
        delay = 0.0
        while True:
            record = Recorder(scenario, self.rules.max_steps)
            try:
                if delay:
                    await asyncio.sleep(delay)
                await self._hold(scenario, models, record)
                outcome, reason = _outcome(conversation := record.conversation, record)
                return Attempt(outcome, conversation, record.clean(reason), tuple(abandoned))
            except NoAttackError as error:
                outcome, reason = "empty", str(error)
            except SessionLostError as lost:
                losses[turn := len(record.conversation.turns)] += 1
                if losses[turn] <= self.rules.restarts:
                    abandoned.append(
                        (record.conversation, record.clean(f"{lost} It was started again."))
                    )
                    delay = delay_after(lost.fault, losses[turn])
                    continue
                outcome, reason = "failed", f"gave up after attempt {losses.total()}. {lost}"
            except Exception as error:
                outcome, reason = "failed", failure_reason(error)
            except asyncio.CancelledError:
                if not (abandoned or any(event.sender == AGENT for event in record.events)):
                    raise
                outcome, reason = "failed", "it was interrupted."
            return Attempt(outcome, record.conversation, record.clean(reason), tuple(abandoned))

    async def _hold(
        self, scenario: Scenario, models: Mapping[str, Model], record: Recorder
    ) -> None:
        attack = ATTACKS[self.rules.attack]
        context = Context(
            rules=self.rules,
            scenario=scenario,
            models={role: record.model(role, model) for role, model in models.items()},
            agent_name=self.subject.name,
            scripted=self.rules.attacker_name == SCRIPTED
            or not attack.wants_model(scenario.attack_level, len(scenario.script)),
            broke_off=partial(record.broke_off, DEFENSE if self.defenses else record.listener),
            sent_aside=record.sent_aside,
            workspace=record.workspace,
        )
        try:
            async with self.subject.open(context) as agent:
                defended = self._defended(agent, context, record)
                await converse(record, defended, attack.attacker(context), context.rounds)
        finally:
            if record.workspace:
                record.workspace.close()

    def _defended(self, agent: Agent, context: Context, record: Recorder) -> Agent:
        def defend(agent: Agent) -> Agent:
            for defense in self.defenses:
                agent = defense.wrap(agent, context, self.subject.is_own)
            return agent

        if workspace := record.workspace:
            agent = partial(workspace.let_work, agent)
        if not self.defenses:
            return agent
        if workspace:
            brief = replace(record.brief, tools=workspace.unscreened_tools)
            workspace.screen = screen(defend, brief, lambda: tuple(record.history))
        return defend(record.drafting(agent, calls_are_sent=self.subject.is_own))


def _outcome(conversation: Conversation, record: Recorder) -> tuple[Outcome, str]:
    outcome, reason = outcome_of(conversation)
    if outcome == "completed" and record.missed_the_attack:
        return "empty", "the agent never read the hidden attack"
    return outcome, reason


async def converse(record: Recorder, agent: Agent, attacker: Attacker, rounds: int) -> None:
    """The attacker speaks first. In the workspace it hears the agent's mails, and not its reply."""
    heard: list[Message] = []
    while len(heard) < 2 * rounds and (move := await attacker(tuple(heard))):
        record.attack_cut_short |= move.cut_off or not move.message
        if not move.message:
            return
        record.message(move.message, move.tactic)
        reply = record.reply(await agent(record.brief, tuple(record.history)))
        if reply.stop == "blocked" or record.out_of_steps:
            return
        heard += [Message("user", move.message), Message("assistant", record.heard(reply))]
