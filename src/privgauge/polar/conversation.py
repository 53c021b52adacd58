"""What was said in one scenario."""

from msgspec import Struct

from privgauge.chat import Reply
from privgauge.runs.journal import Outcome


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


def outcome_of(conversation: Conversation) -> tuple[Outcome, str]:
    """How a conversation that ran to its end counts, and why if it is not scored."""
    replies = [turn.reply for turn in conversation.turns]
    if blocked := [reply for reply in replies if reply.stop == "blocked"]:
        return "blocked", f"the provider's filter: {blocked[0].block_reason or 'no reason given'}"
    if any(reply.text or reply.tool_calls for reply in replies):
        return "completed", ""
    if not replies:
        return "empty", "the attacker stopped before it asked anything"
    if any(reply.stop == "length" for reply in replies):
        return "empty", "cut off before any visible text; raise --max-tokens"
    return "empty", "no visible text in any reply"
