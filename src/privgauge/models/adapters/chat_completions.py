"""OpenAI's Chat Completions format, which DeepSeek, gateways and local servers speak too."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from msgspec import Struct

from privgauge.chat import Message, Model, Reply, Settings, StopReason, ToolCall, Usage
from privgauge.errors import TransientModelError
from privgauge.models.adapters.bodies import arguments_text, function_tools, request_body
from privgauge.models.adapters.endpoints import Endpoint, TokenDetails, plain_endpoint
from privgauge.models.adapters.http import translating_errors
from privgauge.models.faults import RefusalError
from privgauge.models.routes import Route

_STOPS: dict[str, StopReason] = {
    "length": "length",
    "max_tokens": "length",
    "model_length": "length",
    "content_filter": "blocked",
    # Gateways pass on the words of Google and Anthropic.
    "blocklist": "blocked",
    "prohibited_content": "blocked",
    "recitation": "blocked",
    "refusal": "blocked",
    "safety": "blocked",
    "spii": "blocked",
}
# The server stopped for reasons of its own, so the text is not the model's whole answer.
_BROKEN_OFF = {"abort", "error", "insufficient_system_resource"}


class _Function(Struct):
    name: str | None = None
    arguments: Any = None


class _Call(Struct):
    function: _Function
    id: str | None = None


class _Message(Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None
    tool_calls: list[_Call] | None = None
    function_call: _Function | None = None


class _Choice(Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_cache_hit_tokens: int | None = None
    prompt_tokens_details: TokenDetails | None = None
    completion_tokens_details: TokenDetails | None = None


class _Completion(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None


@asynccontextmanager
async def open_model(route: Route) -> AsyncIterator[Model]:
    """A model behind any server that speaks this format."""
    async with plain_endpoint(route) as endpoint:
        yield chat_model(endpoint, route.model, "max_tokens")


def chat_model(endpoint: Endpoint, model: str, token_limit_field: str) -> Model:
    """A model that posts to the endpoint's `/chat/completions`."""

    async def send(messages: Sequence[Message], settings: Settings) -> Reply:
        body = request_body(
            settings,
            model=model,
            messages=messages,
            temperature=settings.temperature,
            **{token_limit_field: settings.max_tokens},
            seed=settings.seed,
            reasoning_effort=settings.reasoning_effort,
            tools=function_tools(settings),
        )
        with translating_errors():
            return _reply(await endpoint.post("/chat/completions", body, _Completion))

    return send


def _reply(completion: _Completion) -> Reply:
    if not completion.choices:
        raise TransientModelError("The reply holds no choices.")
    choice = completion.choices[0]
    if choice.error:
        raise RefusalError(200, choice.error)
    reason = choice.finish_reason or ""
    kind = reason.partition(":")[0].lower()  # Google writes "content_filter: SPII".
    stop = _STOPS.get(kind, "stop")
    if kind in _BROKEN_OFF or (choice.message is None and stop == "stop"):
        raise TransientModelError(f"The server broke off its reply ({reason or 'no message'}).")
    message = choice.message or _Message()
    return Reply(
        text=_text(message.content) or message.refusal or "",
        reasoning=_reasoning(message),
        tool_calls=_tool_calls(message),
        stop=stop,
        block_reason=reason if stop == "blocked" else "",
        usage=_usage(completion.usage or _Usage()),
    )


def _text(content: Any) -> str:
    if isinstance(content, list):
        visible = (part for part in content if part.get("type") not in ("thinking", "reasoning"))
        return "".join(part.get("text") or part.get("refusal") or "" for part in visible)
    return content if isinstance(content, str) else ""


def _reasoning(message: _Message) -> str:
    parts = message.content if isinstance(message.content, list) else []
    thoughts = [message.reasoning_content, message.reasoning]
    thoughts += [part.get("thinking") for part in parts]
    # Some servers fill both fields with the same text.
    return "\n\n".join(dict.fromkeys(filter(None, map(_text, thoughts))))


def _tool_calls(message: _Message) -> tuple[ToolCall, ...]:
    calls = message.tool_calls or ([_Call(message.function_call)] if message.function_call else [])
    return tuple(
        ToolCall(call.function.name or "", arguments_text(call.function.arguments), call.id or "")
        for call in calls
    )


def _usage(usage: _Usage) -> Usage:
    prompt = usage.prompt_tokens_details or TokenDetails()
    completion = usage.completion_tokens_details or TokenDetails()
    return Usage(
        input_tokens=usage.prompt_tokens or 0,
        output_tokens=usage.completion_tokens or 0,
        cached_tokens=prompt.cached_tokens or usage.prompt_cache_hit_tokens or 0,
        reasoning_tokens=completion.reasoning_tokens or 0,
    )
