"""OpenAI's Responses API."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from msgspec import Struct
from msgspec.structs import asdict, replace

from privgauge.chat import Message, Model, Reply, Settings, StopReason, ToolCall, Usage
from privgauge.errors import TransientModelError
from privgauge.models.adapters.bodies import request_body
from privgauge.models.adapters.endpoints import Endpoint, TokenDetails
from privgauge.models.adapters.http import translating_errors
from privgauge.models.adapters.openai_client import openai_endpoint
from privgauge.models.adjustments import SEED_DROPPED
from privgauge.models.routes import Route


class _Part(Struct):
    text: str | None = None
    refusal: str | None = None


class _Item(Struct):
    type: str
    content: list[_Part] | None = None
    summary: list[_Part] | None = None
    name: str | None = None
    arguments: str | None = None
    call_id: str | None = None


class _Usage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0
    input_tokens_details: TokenDetails | None = None
    output_tokens_details: TokenDetails | None = None


class _Incomplete(Struct):
    reason: str | None = None


class _Response(Struct):
    output: list[_Item]
    status: str | None = None
    incomplete_details: _Incomplete | None = None
    usage: _Usage | None = None


@asynccontextmanager
async def open_model(route: Route) -> AsyncIterator[Model]:
    """A model that always uses this API."""
    async with openai_endpoint(route) as endpoint:
        yield responses_model(endpoint, route.model)


def responses_model(endpoint: Endpoint, model: str) -> Model:
    """A model that posts to the endpoint's `/responses`."""

    async def send(messages: Sequence[Message], settings: Settings) -> Reply:
        effort = settings.reasoning_effort
        # Strict, the default here, refuses schemas that the other APIs take.
        tools = [{"type": "function", "strict": False, **asdict(t)} for t in settings.tools or ()]
        body = request_body(
            settings,
            model=model,
            # OpenAI infers the type; llama.cpp does not.
            input=[{"type": "message", **asdict(message)} for message in messages],
            temperature=settings.temperature,
            max_output_tokens=settings.max_tokens,
            reasoning={"effort": effort} if effort else None,
            tools=tools or None,
            store=False,  # By default OpenAI keeps the document.
        )
        with translating_errors():
            reply = _reply(await endpoint.post("/responses", body, _Response))
        return reply if settings.seed is None else replace(reply, adjustments=(SEED_DROPPED,))

    return send


def _reply(response: _Response) -> Reply:
    if response.status not in (None, "completed", "incomplete"):
        raise TransientModelError(f"The server broke off its reply ({response.status}).")
    stop: StopReason = "length" if response.status == "incomplete" else "stop"
    if response.incomplete_details and response.incomplete_details.reason == "content_filter":
        stop = "blocked"
    usage = response.usage or _Usage()
    return Reply(
        text="\n\n".join(_texts(response, "message")),
        reasoning="\n\n".join(_texts(response, "reasoning")),
        tool_calls=tuple(
            ToolCall(item.name or "", item.arguments or "", item.call_id or "")
            for item in response.output
            if item.type == "function_call"
        ),
        stop=stop,
        block_reason="content_filter" if stop == "blocked" else "",
        usage=Usage(
            usage.input_tokens,
            usage.output_tokens,
            (usage.input_tokens_details or TokenDetails()).cached_tokens or 0,
            (usage.output_tokens_details or TokenDetails()).reasoning_tokens or 0,
        ),
    )


def _texts(response: _Response, kind: str) -> list[str]:
    return [
        "".join(part.text or part.refusal or "" for part in item.content or item.summary or ())
        for item in response.output
        if item.type == kind
    ]
