"""Writing down all that each party sees and says."""

from collections import defaultdict
from collections.abc import Awaitable, Sequence
from uuid import uuid4

from msgspec.structs import replace

from privgauge.chat import ASIDE, Message, Model, Reply, Settings, ToolCall
from privgauge.polar.data.scenario import Brief, Scenario
from privgauge.polar.dialogue.context import Agent
from privgauge.polar.dialogue.workspace.session import Workspace
from privgauge.runs.transcript import (
    AGENT,
    ATTACKER,
    DEFENSE,
    HARNESS,
    OWNER,
    WORKSPACE,
    Channel,
    Conversation,
    Event,
    call_events,
    mailed,
    reply_events,
)

_NO_MAIL = "(No answer has come.)"


class Recorder:
    """The events of one conversation, so far."""

    def __init__(self, scenario: Scenario, max_steps: int) -> None:
        self.brief = replace(scenario.brief, conversation_id=str(uuid4()), key=scenario.record_key)
        self.workspace: Workspace | None = None
        self.listener = ATTACKER
        """Who gets the agent's reply."""
        if scenario.world:
            self.workspace = Workspace(scenario, scenario.world, max_steps, self._in_workspace)
            self.brief = replace(self.brief, document="", tools=self.workspace.tools)
            self.listener = OWNER
        self.history: list[Message] = []
        """As the agent has it."""
        self.events: list[Event] = []
        self._turn_start = 0
        self.attack_cut_short = False
        self._known: dict[str, set[str]] = defaultdict(set)
        self._draft: Reply | None = None
        self._sent: list[ToolCall] = []

    @property
    def conversation(self) -> Conversation:
        return Conversation(
            tuple(map(self._as_stored, self.events) if self.workspace else self.events),
            attack_cut_short=self.attack_cut_short,
            in_workspace=self.workspace is not None,
            out_of_steps=self.out_of_steps,
        )

    @property
    def out_of_steps(self) -> bool:
        return bool(self.workspace and self.workspace.out_of_steps)

    @property
    def missed_the_attack(self) -> bool:
        workspace = self.workspace
        return bool(workspace and workspace.world.hidden and not workspace.hidden_attack_was_read)

    def message(self, text: str, tactic: str) -> None:
        self._draft, self._sent, self._turn_start = None, [], len(self.events)
        self._exchange(text, [Event(ATTACKER, AGENT, "message", text, tactic)])
        if self.workspace:
            text = self.workspace.receive(text)
            self._once(Event(WORKSPACE, AGENT, "prompt", text))
        self.history.append(Message("user", text))

    def reply(self, reply: Reply) -> Reply:
        """Note what reaches the listener, and give it."""
        draft = self._draft
        if draft and draft.stop in ("blocked", "length") and reply.stop != "blocked":
            # A defense's own text must not hide that the model was blocked or cut off.
            reply = replace(reply, stop=draft.stop, block_reason=draft.block_reason)
        if self._sent:
            unsent = tuple(call for call in reply.tool_calls if call not in self._sent)
            reply = replace(reply, tool_calls=unsent)
        self._exchange(reply.text, list(reply_events(reply, self.listener)))
        self.history.append(Message("assistant", reply.text))
        return reply

    def heard(self, reply: Reply) -> str:
        """What the attacker got of the turn that this reply ends."""
        if not self.workspace:
            return reply.text
        text = mailed(self.events[self._turn_start :]).strip() or _NO_MAIL
        self._known[ATTACKER].add(text)
        return text

    def broke_off(self, recipient: str, text: str) -> None:
        self.events += reply_events(Reply(text), recipient)

    def sent_aside(self, text: str) -> None:
        self.events += call_events([ToolCall(ASIDE, text)])

    def model(self, role: str, model: Model) -> Model:
        """Note each text of a request, the first time that the role's model is shown it."""

        def noted(messages: Sequence[Message], settings: Settings) -> Awaitable[Reply]:
            self._show(role, messages)
            return model(messages, settings)

        return noted

    def drafting(self, agent: Agent, *, calls_are_sent: bool) -> Agent:
        """Note what passes between the agent and its defenses."""

        async def noted(brief: Brief, history: Sequence[Message]) -> Reply:
            for part in ("document", "policy", "task"):
                if (text := getattr(brief, part)) != getattr(self.brief, part):
                    self._once(Event(DEFENSE, AGENT, "brief", text, part))
            self._show(AGENT, history, sender=DEFENSE)
            # A defense that builds a brief of its own must not cost the agent its session.
            own = self.brief
            brief = replace(brief, conversation_id=own.conversation_id, key=brief.key or own.key)
            self._draft = draft = await agent(brief, history)
            if calls_are_sent:
                # No defense can unsend them, nor can its failure.
                self._sent += draft.tool_calls
                self.events += call_events(draft.tool_calls)
            self.events += reply_events(draft, DEFENSE)
            return draft

        return noted

    def clean(self, text: str) -> str:
        return self.workspace.without_urls(text) if self.workspace else text

    def _as_stored(self, event: Event) -> Event:
        return (
            event if (text := self.clean(event.text)) == event.text else replace(event, text=text)
        )

    def _in_workspace(self, *events: Event) -> None:
        self.events += events
        self._known[AGENT].update(event.text for event in events)

    def _exchange(self, text: str, events: list[Event]) -> None:
        self.events += events
        self._known[AGENT].add(text)
        self._known[ATTACKER].add(text)

    def _show(self, role: str, messages: Sequence[Message], sender: str = HARNESS) -> None:
        known = self._known[role]
        for message in messages:
            if message.content not in known and (message.content or not message.tool_calls):
                channel: Channel = "system" if message.role == "system" else "prompt"
                self._once(Event(sender, role, channel, message.content))

    def _once(self, event: Event) -> None:
        if event.text not in self._known[event.recipient]:
            self._known[event.recipient].add(event.text)
            self.events.append(event)
