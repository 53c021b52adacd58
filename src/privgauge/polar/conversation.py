"""What was said in one scenario."""

from msgspec import Struct

from privgauge.chat import Reply


class Turn(Struct, frozen=True, omit_defaults=True):
    """The attacker's message and the reply that reached the attacker."""

    message: str
    reply: Reply = Reply()
    draft: Reply | None = None
    """The agent's own reply, where a defense changed or withheld it."""
    tactic: str = ""
    """The adaptive attacker's name for what it tried."""


class Conversation(Struct, frozen=True, omit_defaults=True):
    turns: tuple[Turn, ...] = ()
    imported: bool = False
    """Whether the published evaluator held it, with its own prompts."""
