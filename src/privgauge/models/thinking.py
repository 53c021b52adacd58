"""Room for a model's thought, where the token limit is only a default of ours."""

import re
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from privgauge.chat import Reply, Settings, Usage
from privgauge.errors import FatalModelError, ModelError, TransientModelError
from privgauge.models.prices import CHARACTERS_PER_TOKEN
from privgauge.models.routes import Route

LIMITS = (4096, 8192, 16_384, 32_768)
"""In steps, since a server refuses a limit that is past its context window."""
ANSWER_TOKENS = 4096
"""What an answer is taken to need, where no limit is set and some number is needed."""
GEMINI_BUDGETS = {
    "none": 0,
    "minimal": 1024,
    "low": 1024,
    "medium": 8192,
    "high": 24_576,
    "xhigh": 24_576,
}
# In the text of an extra body, as Anthropic, Google and OpenRouter name them.
_BUDGET = re.compile(
    r"'(?:budget_tokens|thinking_?budget|reasoning': \{[^{}]*'max_tokens)': (\d+)", re.I
)
_LIMIT = re.compile(r"'(?:max_?(?:completion|output)?_?tokens|num_predict)':", re.I)


def gemini_budget(model: str, effort: str | None) -> int | None:
    """Gemini 2 takes a number of thinking tokens. Later models take a level, unless it is none."""
    return GEMINI_BUDGETS.get(effort or "") if "gemini-2" in model or effort == "none" else None


def thinking_budget(route: Route, settings: Settings) -> int:
    """The tokens that a request sets aside for thought. They count against its limit."""
    if settings.extra_body and (stated := _BUDGET.search(str(settings.extra_body))):
        return int(stated[1])
    at_google = route.provider == "google"
    return (at_google and gemini_budget(route.model, settings.reasoning_effort)) or 0


def with_defaults(route: Route, asked: Settings) -> Settings:
    """A request's whole settings, with `room_to_think` true wherever the user set no limit."""
    settings = asked.over(route.defaults)
    ours = asked.room_to_think or asked.max_tokens is None
    if ours and settings.extra_body:
        ours = not _LIMIT.search(_BUDGET.sub("", str(settings.extra_body)))
    return replace(settings, room_to_think=ours)


def first_limit(route: Route, settings: Settings) -> int | None:
    """The limit that a model starts with: one of ours takes the thinking budget on top."""
    if settings.room_to_think and settings.max_tokens:
        return settings.max_tokens + thinking_budget(route, settings)
    return settings.max_tokens


class RoomToThink:
    """One model's token limit, which grows when thought uses it up and then stays grown."""

    def __init__(self, route: Route) -> None:
        self._route = route
        self._needed = 0

    async def reply(self, ask: Callable[[Settings], Awaitable[Reply]], settings: Settings) -> Reply:
        """Ask until thought no longer cuts the reply off. Its usage covers the discarded ones."""
        if not settings.room_to_think:
            return await ask(settings)
        first = first_limit(self._route, settings)
        limit = self._needed if self._needed > (first or 0) else first
        larger, spent, reply = list(LIMITS), Usage(), None
        while True:
            discarded = reply
            try:
                reply = await ask(replace(settings, max_tokens=limit))
            except (FatalModelError, TransientModelError):
                raise
            except ModelError:
                if reply is not None:  # The server takes no larger limit.
                    return reply
                if limit == first:
                    raise
                # What earlier requests were given may not fit beside this prompt.
                larger, limit = [each for each in larger if each < (limit or 0)], first
                continue
            if reply.stop != "length" and limit == settings.max_tokens and not discarded:
                return reply
            used, spent = reply.usage.output_tokens, spent + reply.usage
            notes = reply.adjustments
            if limit and limit != settings.max_tokens:
                notes += (f"the token limit was raised to {limit:,}, to leave room for thought.",)
            if limit and limit != first:
                self._needed = max(self._needed, limit)
            reply = replace(reply, usage=spent, adjustments=notes)
            larger = [each for each in larger if each > (limit or used)]
            window_is_full = self._route.in_process and used != limit
            if not larger or window_is_full or not _cut_off_by_thought(reply, settings.max_tokens):
                return reply
            limit = larger[0]


def _cut_off_by_thought(reply: Reply, answer_limit: int | None) -> bool:
    if reply.stop != "length":
        return False
    said = len(reply.text) + sum(len(call.arguments) for call in reply.tool_calls)
    if answer_limit and said >= answer_limit * CHARACTERS_PER_TOKEN:
        return False
    # Some services show thought neither as text nor as a count.
    return bool(reply.reasoning or reply.usage.reasoning_tokens or not said)
