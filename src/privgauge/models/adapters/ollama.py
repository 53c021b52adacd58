"""Ollama's native endpoint. Its compatible one cannot set the context size, and cuts prompts."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import httpx
from msgspec import to_builtins
from ollama import AsyncClient, ChatResponse

from privgauge.chat import Message, Model, Reply, Settings, ToolCall, Usage
from privgauge.errors import ModelError, TransientModelError
from privgauge.models.adapters.bodies import arguments_text, function_tools, request_body
from privgauge.models.adapters.http import client_options, translating_errors
from privgauge.models.keys import read_key
from privgauge.models.routes import Route

_FIRST_CONTEXT = 16_384
_LARGEST_CONTEXT = 131_072
_ASSUMED_REPLY_TOKENS = 4096
# Prose has about four characters to a token. Few texts have under two, or over eight.
_FEWEST_CHARACTERS_PER_TOKEN = 2
_MOST_CHARACTERS_PER_TOKEN = 8
_SMALLEST_CUT = 256
"""Tokens. No context window is so small that a shorter prompt would be cut."""


@asynccontextmanager
async def open_model(route: Route) -> AsyncIterator[Model]:
    """A model that an Ollama server has pulled."""
    key = read_key(route)
    headers = {"Authorization": f"Bearer {key}"} if key else None
    # It only ever doubles, because Ollama loads the model again at each change.
    context = route.context_size or _FIRST_CONTEXT
    options = client_options(route, httpx)
    async with AsyncClient(route.address, headers=headers, **options) as client:

        async def send(messages: Sequence[Message], settings: Settings) -> Reply:
            nonlocal context
            if route.context_size is None:
                while context < min(_tokens_at_most(messages, settings), _LARGEST_CONTEXT):
                    context *= 2
            body = _body(route.model, messages, settings, context)
            with translating_errors():
                # The SDK's `chat` has no way to send `truncate` or `shift`.
                raw = await client._request_raw("POST", "/api/chat", json=body)
                reply = _reply(ChatResponse(**raw.json()))
            _refuse_a_cut_prompt(messages, reply.usage.input_tokens)
            return reply

        yield send


def _tokens_at_most(messages: Sequence[Message], settings: Settings) -> int:
    size = sum(len(message.content.encode(errors="replace")) for message in messages)
    return size // _FEWEST_CHARACTERS_PER_TOKEN + (settings.max_tokens or _ASSUMED_REPLY_TOKENS)


def _body(
    model: str, messages: Sequence[Message], settings: Settings, context: int
) -> dict[str, Any]:
    options = request_body(
        Settings(),
        num_ctx=context,
        num_predict=settings.max_tokens,
        temperature=settings.temperature,
        seed=settings.seed,
    )
    return request_body(
        settings,
        model=model,
        messages=to_builtins(list(messages)),
        options=options,
        think=False if settings.reasoning_effort == "none" else settings.reasoning_effort,
        tools=function_tools(settings),
        stream=False,
        truncate=False,
        shift=False,
    )


def _reply(response: ChatResponse) -> Reply:
    if response.done is False:
        raise TransientModelError("The server broke off its reply.")
    return Reply(
        text=response.message.content or "",
        reasoning=response.message.thinking or "",
        tool_calls=tuple(
            ToolCall(call.function.name, arguments_text(call.function.arguments))
            for call in response.message.tool_calls or ()
        ),
        stop="length" if response.done_reason == "length" else "stop",
        usage=Usage(response.prompt_eval_count or 0, response.eval_count or 0),
    )


def _refuse_a_cut_prompt(messages: Sequence[Message], tokens_read: int) -> None:
    """Older servers ignore `truncate`. A model that lost the document would look private."""
    characters = sum(len(word) for message in messages for word in message.content.split())
    if tokens_read and max(tokens_read, _SMALLEST_CUT) < characters / _MOST_CHARACTERS_PER_TOKEN:
        raise ModelError(
            f"Ollama read only {tokens_read:,} tokens of a prompt of {characters:,} characters, "
            "so it cut the prompt. Use a larger context size, or a model with a longer context."
        )
