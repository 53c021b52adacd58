"""Anthropic's Messages API."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from anthropic import AsyncAnthropic, DefaultAsyncHttpxClient, types
from msgspec.structs import replace

from privgauge.chat import Message, Model, Reply, Settings, StopReason, ToolCall, Usage
from privgauge.models.adapters.bodies import arguments_text, request_body, system_and_turns
from privgauge.models.adapters.http import client_options, translating_errors
from privgauge.models.keys import read_key
from privgauge.models.prices import Tariff, tariff
from privgauge.models.routes import Route

_DEFAULT_MAX_TOKENS = 4096
_LIMIT_ADDED = f"max_tokens was set to {_DEFAULT_MAX_TOKENS}, because Anthropic needs a limit."
_STOPS: dict[str | None, StopReason] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    # Anthropic's classifiers stopped the reply. The model's own refusal is an ordinary end_turn.
    "refusal": "blocked",
}


@asynccontextmanager
async def open_model(route: Route) -> AsyncIterator[Model]:
    """A Claude model."""
    options = client_options(route, httpx2)
    rates = tariff(route)
    async with AsyncAnthropic(
        api_key=read_key(route),
        base_url=route.address,
        max_retries=0,
        timeout=options["timeout"],
        http_client=DefaultAsyncHttpxClient(**options),
    ) as client:

        async def send(messages: Sequence[Message], settings: Settings) -> Reply:
            body = _body(route.model, messages, settings)
            with translating_errors():
                # Not `messages.create`, which has no temperature though older models take one.
                message = await client.post("/v1/messages", cast_to=types.Message, body=body)
                reply = _reply(message, rates)
            unlimited = settings.max_tokens is None
            return replace(reply, adjustments=(_LIMIT_ADDED,)) if unlimited else reply

        yield send


def _body(model: str, messages: Sequence[Message], settings: Settings) -> dict[str, Any]:
    system, turns = system_and_turns(messages)
    wire: list[dict[str, Any]] = [{"role": turn.role, "content": turn.content} for turn in turns]
    # Anthropic caches only up to a mark, and charges more for writing. A lone question has no
    # later turn that would read it.
    if len(wire) > 1:
        wire[-1]["content"] = _cached(turns[-1].content)
    effort = settings.reasoning_effort
    tools = [
        {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
        for tool in settings.tools or ()
    ]
    return request_body(
        settings,
        model=model,
        system=_cached(system) if system else None,
        messages=wire,
        max_tokens=settings.max_tokens or _DEFAULT_MAX_TOKENS,
        temperature=settings.temperature,
        output_config={"effort": effort} if effort else None,
        tools=tools or None,
    )


def _cached(text: str) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]


def _reply(message: types.Message, rates: Tariff | None) -> Reply:
    stop = _STOPS.get(message.stop_reason, "stop")
    category = message.stop_details and message.stop_details.category
    return Reply(
        text="\n".join(block.text for block in message.content if block.type == "text"),
        reasoning="\n\n".join(b.thinking for b in message.content if b.type == "thinking"),
        tool_calls=tuple(
            ToolCall(block.name, arguments_text(block.input), block.id or "")
            for block in message.content
            if block.type == "tool_use"
        ),
        stop=stop,
        block_reason=(category or "refusal") if stop == "blocked" else "",
        usage=_usage(message.usage, rates) if message.usage else Usage(),
    )


def _usage(counts: types.Usage, rates: Tariff | None) -> Usage:
    """Anthropic counts the tokens read from and written to its cache apart from the input."""
    read, written = counts.cache_read_input_tokens or 0, counts.cache_creation_input_tokens or 0
    details = counts.output_tokens_details
    usage = Usage(
        input_tokens=(counts.input_tokens or 0) + read + written,
        output_tokens=counts.output_tokens or 0,
        cached_tokens=read,
        reasoning_tokens=(details.thinking_tokens or 0) if details else 0,
    )
    return replace(usage, cost=rates.of_request(usage, written)) if rates else usage
