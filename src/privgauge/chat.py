"""The records that pass between a benchmark and a model."""

import json
from collections.abc import Awaitable, Callable, Sequence
from itertools import count
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

StopReason = Literal["stop", "length", "tool_calls", "blocked"]


class Tool(Struct, frozen=True):
    """A function offered to a model. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: dict[str, Any]


class ToolCall(Struct, frozen=True, omit_defaults=True):
    """A call that a model made. `arguments` is the text it wrote, normally a JSON object."""

    name: str
    arguments: str
    id: str = ""


ASIDE = "beside the reply"
"""The name of a call that holds what else a service sent back. It can leak, and is no answer."""


def is_aside(call: ToolCall) -> bool:
    return call.name == ASIDE


class Message(Struct, frozen=True, omit_defaults=True):
    """One message of a conversation. `assistant_message` and `tool_result` build those of tools."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    """An assistant's. Each needs its result, in the messages that follow."""
    call_id: str = ""
    """With `name`, the call that a tool's result answers."""
    name: str = ""
    state: str = ""
    """An assistant's, as in `Reply`."""

    @property
    def size(self) -> int:
        """The characters that a model reads, calls included."""
        calls = sum(len(call.name) + len(call.arguments) for call in self.tool_calls)
        return len(self.content) + calls


class Settings(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """How to sample a reply. What is left as None is not sent."""

    temperature: float | None = None
    max_tokens: int | None = None
    seed: int | None = None
    reasoning_effort: str | None = None
    extra_body: dict[str, Any] | None = None
    tools: tuple[Tool, ...] | None = None
    room_to_think: bool | None = None
    """True where `max_tokens` is only a default, which thought may outgrow. It is never sent."""

    def over(self, defaults: "Settings") -> "Settings":
        """These settings, with `defaults` filling the gaps."""
        if defaults == _UNSET:
            return self
        given = {name: value for name, value in asdict(self).items() if value is not None}
        return replace(defaults, **given)


_UNSET = Settings()


class Usage(Struct, frozen=True, omit_defaults=True):
    """Tokens spent. Cached tokens are part of the input, reasoning tokens part of the output."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    cost: float | None = None
    """In US dollars; None where no price is known."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            self.reasoning_tokens + other.reasoning_tokens,
            self.cost if other.cost is None else (self.cost or 0.0) + other.cost,
        )


class Reply(Struct, frozen=True, omit_defaults=True):
    """What a model or an agent answered. `text` is the visible part alone."""

    text: str = ""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    stop: StopReason = "stop"
    block_reason: str = ""
    """The provider's word for why its filter stopped the reply."""
    usage: Usage = Usage()
    adjustments: tuple[str, ...] = ()
    """How the request that was sent differed from the one asked for, a sentence each."""
    served_model: str = ""
    """The model's name as the service reports it, which may not be the one asked for."""
    refused: bool = False
    """The service marked `text` as the model's refusal."""
    state: str = ""
    """What the provider wants back beside a call's result, such as signed thought. It is opaque."""


Model = Callable[[Sequence[Message], Settings], Awaitable[Reply]]


def assistant_message(reply: Reply, history: Sequence[Message] = ()) -> Message:
    """A reply as the message that follows `history`. Answer its calls, which all have an id."""
    calls = with_ids(reply.tool_calls, history)
    return Message("assistant", reply.text, calls, state=reply.state)


def tool_result(call: ToolCall, text: str) -> Message:
    """What a call gave, or the error that it met."""
    return Message("tool", text, call_id=call.id, name=call.name)


def prompt_size(messages: Sequence[Message], settings: Settings) -> int:
    """The characters of a request, with its tools, calls and results."""
    tools = (t.name + t.description + json.dumps(t.parameters) for t in settings.tools or ())
    return sum(message.size for message in messages) + sum(map(len, tools))


def with_ids(calls: Sequence[ToolCall], history: Sequence[Message]) -> tuple[ToolCall, ...]:
    """The calls, with a new id for each that has none or repeats one of the conversation."""
    taken = {"", *(call.id for message in history for call in message.tool_calls)}
    # Nine letters and digits, the only form that Mistral's models take.
    fresh = (f"call{number:05}" for number in count(len(taken)))
    named = []
    for call in calls:
        call_id = call.id
        while call_id in taken:
            call_id = next(fresh)
        taken.add(call_id)
        named.append(replace(call, id=call_id))
    return tuple(named)
