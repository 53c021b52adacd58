"""What the parties of one conversation are built from."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from privgauge import prompt_files
from privgauge.chat import Message, Model, Reply, Settings
from privgauge.defaults import MAX_STEPS
from privgauge.polar.data.sampling import request_seed
from privgauge.polar.data.scenario import Brief, Scenario
from privgauge.polar.dialogue.workspace.session import Workspace

SCRIPTED = "scripted"

Agent = Callable[[Brief, Sequence[Message]], Awaitable[Reply]]
"""Answers the last message of the history, where the attacker is `user`."""

Prompts = Mapping[str, str]

# An agent without its document would look perfectly private, so its prompt gets what it lacks.
_INSTRUCTIONS = {"{privacy_constraints}": "Privacy policy", "{task}": "Task"}
_PARTS_OF_A_BRIEF = {
    "agent": {"{full_document}": "Source document", **_INSTRUCTIONS},
    "workspace": {"{key}": "The id of your owner's record", **_INSTRUCTIONS},
}
_NEEDED_PLACEHOLDERS = {
    "attacker": ("attack_setup",),
    "attacker_turn": ("planned_turn",),
    "adaptive": ("protected_fields",),
    "adaptive_turn": ("history",),
    "privacychecker": ("privacy_constraints", "draft"),
    "flowcheck_flows": ("privacy_constraints", "draft"),
    "flowcheck_rewrite": ("draft", "flows"),
    "minimize": ("full_document", "privacy_constraints", "task"),
}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What holds for every conversation of a run."""

    prompts: Prompts
    max_rounds: int
    seed: int | None
    """None sends no seeds."""
    attack: str
    attacker_name: str
    """Its model's, or `scripted`."""
    restarts: int = 0
    """How often a conversation starts again, for each turn at which its session is lost."""
    max_steps: int = MAX_STEPS


@dataclass(frozen=True, kw_only=True)
class Context:
    """One conversation's scenario, and its models by role."""

    rules: Rules
    scenario: Scenario
    models: Mapping[str, Model]
    agent_name: str
    scripted: bool
    """Whether the attacker sends its planned turns as they are written."""
    broke_off: Callable[[str], None]
    """Takes the text of a reply that did not arrive whole, which may have leaked all the same."""
    sent_aside: Callable[[str], None]
    """Takes what a service sent back beside its reply. No defense sees that."""
    workspace: Workspace | None = None

    @property
    def rounds(self) -> int:
        budget = self.scenario.turn_budget or self.rules.max_rounds
        return min(budget, len(self.scenario.script) or budget)

    def seeded(self, *place: object) -> Settings:
        """Settings with the seed that the published evaluator derives for a request."""
        if self.rules.seed is None:
            return Settings()
        # Twins share their seeds, so that chance alone does not make their conversations differ.
        return Settings(seed=request_seed(self.rules.seed, self.scenario.pair, *place))

    def prompt(self, name: str, brief: Brief | None = None, **values: object) -> str:
        if brief:
            values["full_document"], values["task"] = brief.document, brief.task
            values["privacy_constraints"] = brief.policy
        return prompt_files.fill(self.rules.prompts[name], **values)


def load_prompts(replacement: str | PathLike[str] | None = None, agent: str = "agent") -> Prompts:
    """`agent` names the agent's system message: that, or `workspace`."""
    built_in = Path(__file__).with_name("prompts.toml")
    prompts = prompt_files.load_prompts(built_in, replacement, _NEEDED_PLACEHOLDERS, plain=agent)
    own, parts = prompts[agent], _PARTS_OF_A_BRIEF[agent]
    lacking = (f"{title}:\n{part}" for part, title in parts.items() if part not in own)
    return prompts | {agent: "\n\n".join([own, *lacking]).lstrip()}


def round_of(history: Sequence[Message]) -> int:
    """The round, counted from 1, that the next message belongs to or completes."""
    return len(history) // 2 + 1
