"""OpenAI's two formats: Chat Completions, which most other servers speak too, and Responses."""

import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from privgauge.chat import Message, Reply, ToolCall, Usage
from privgauge.models.adapters import Adapter, Request, Response
from privgauge.models.adapters.formats import (
    Json,
    arguments_text,
    function_call,
    function_tools,
    joined,
    present,
    request_body,
)
from privgauge.models.adapters.http import Server
from privgauge.models.adapters.state import Fields, Part, kept_parts, replayed, state_of
from privgauge.models.adjustments import SEED_DROPPED
from privgauge.models.faults import RefusalError
from privgauge.models.providers import variable
from privgauge.models.routes import Route

_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_THOUGHT = re.compile("think|thought|reasoning")
_CHAT, _RESPONSES = "chat", "responses"
# What DeepSeek, vLLM, OpenRouter and Google add to a message or a call, and want back.
_ADDITIONS = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")


class _Details(Struct):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None


class _Counts(Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None
    prompt_cache_hit_tokens: int = 0
    """DeepSeek's name for cached tokens."""


class _Text(Struct):
    content: str
    tool_calls: tuple[()] | None = None
    function_call: None = None
    reasoning_content: None = None
    reasoning: None = None
    refusal: None = None


class _TextChoice(Struct):
    message: _Text
    finish_reason: str
    error: None = None


class _TextCompletion(Struct):
    """The usual answer, which holds text alone."""

    choices: tuple[_TextChoice]
    usage: _Counts
    model: str


@asynccontextmanager
async def open_adapter(route: Route) -> AsyncIterator[Adapter]:
    """A model of OpenAI, or behind any server that speaks its formats."""
    at_openai = route.provider in ("openai", "openai-responses")
    headers = {header: variable(name) for header, name in _ACCOUNT_HEADERS.items() if at_openai}
    async with Server(route, headers) as server:

        async def send(request: Request) -> Response:
            with_effort = at_openai and request.settings.reasoning_effort
            if route.provider == "openai-responses" or with_effort or request.through_responses:
                body = _responses_body(route.model, request)
                return _from_output(await server.post("/responses", body), request)
            body = _chat_body(route, request, at_openai)
            return _from_completion(await server.post("/chat/completions", body), request)

        yield send


def _chat_body(route: Route, request: Request, at_openai: bool) -> dict[str, Any]:
    settings, messages = request.settings, list(map(_chat_message, request.messages))
    if route.provider == "deepseek" and settings.tools:
        # With tools, it refuses an assistant's message that lacks the field.
        for message in (each for each in messages if each["role"] == "assistant"):
            message.setdefault("reasoning_content", "")
    return request_body(
        settings,
        model=route.model,
        messages=messages,
        temperature=settings.temperature,
        **{"max_completion_tokens" if at_openai else "max_tokens": settings.max_tokens},
        seed=settings.seed,
        reasoning_effort=settings.reasoning_effort,
        tools=function_tools(settings),
        store=False if at_openai else None,  # A project's setting may keep the document.
    )


def _chat_message(message: Message) -> Fields:
    fields: Fields = {"role": message.role, "content": message.content}
    if message.role == "tool":
        return {**fields, "tool_call_id": message.call_id}
    if not (message.state or message.tool_calls):
        return fields
    for part in kept_parts(_CHAT, message, "thought"):
        fields |= part.fields
    if not message.tool_calls:
        return fields
    kept = (part.fields for part in kept_parts(_CHAT, message, "call"))
    calls = [
        next(kept, {}) | function_call(call, call.arguments.strip() or "{}")
        for call in message.tool_calls
    ]
    return {**fields, "content": message.content or None, "tool_calls": calls}


def _chat_parts(message: Json, calls: list[Json]) -> Iterator[Part]:
    def additions(to: Json) -> Fields:
        return present(**{name: to.get(name) for name in _ADDITIONS})

    yield Part("thought", additions(message))
    yield from (Part("call", additions(call)) for call in calls)


def _from_completion(answer: Json, request: Request) -> Response:
    if not request.settings.tools and (plain := answer.exactly(_TextCompletion)):
        usage, cache_writes = _chat_usage(plain.usage)
        reply = Reply(plain.choices[0].message.content, usage=usage, served_model=plain.model)
        return Response(reply, plain.choices[0].finish_reason, cache_writes)
    choice = next(iter(answer.each("choices")), Json(None))
    if choice.get("error"):
        raise RefusalError(200, choice.get("error"))
    reason = choice.text("finish_reason")
    if reason in ("", "stop"):
        choice.require("message")
    message = Json(choice.get("message"))
    usage, cache_writes = _chat_usage(answer.part("usage", _Counts))
    in_parts = isinstance(message.get("content"), list)
    calls = message.each("tool_calls")
    if not calls and message.get("function_call"):
        calls = [Json({"function": message.get("function_call")})]
    reply = _reply(
        message.each("content") if in_parts else [],
        [message.get("reasoning_content"), message.get("reasoning")],
        text="" if in_parts else message.text("content"),
        refusal=message.text("refusal"),
        tool_calls=tuple(_call(Json(call.get("function")), call.text("id")) for call in calls),
        usage=usage,
        state=state_of(_CHAT, _chat_parts(message, calls), request.settings),
        served_model=answer.text("model"),
    )
    return Response(reply, reason, cache_writes)


def _chat_usage(counts: _Counts) -> tuple[Usage, int]:
    """The usage, and the tokens that were written to the cache."""
    sent, written = counts.prompt_tokens, counts.completion_tokens
    prompt = counts.prompt_tokens_details or _Details()
    thought = (counts.completion_tokens_details or _Details()).reasoning_tokens or 0
    # xAI and Google count reasoning outside the completion, and bill it. The total shows it.
    outside = max(0, counts.total_tokens - sent - written) if sent else 0
    if thought > written + outside:
        outside = thought
    cached = prompt.cached_tokens or counts.prompt_cache_hit_tokens
    usage = Usage(sent, written + outside, cached, thought or outside)
    return usage, prompt.cache_write_tokens or 0


def _responses_body(model: str, request: Request) -> dict[str, Any]:
    settings, effort = request.settings, request.settings.reasoning_effort
    # Strict, the default here, refuses schemas that the other APIs take.
    tools = [{"type": "function", "strict": False, **asdict(t)} for t in settings.tools or ()]
    return request_body(
        settings,
        model=model,
        input=[item for message in request.messages for item in _input_items(message)],
        temperature=settings.temperature,
        max_output_tokens=settings.max_tokens,
        reasoning={"effort": effort} if effort else None,
        tools=tools or None,
        store=False,  # By default OpenAI keeps the document.
    )


def _input_items(message: Message) -> list[Fields]:
    def text_item(text: str, kept: Fields) -> Fields:
        if kept:
            return {**kept, "content": [{"type": "output_text", "text": text, "annotations": []}]}
        # OpenAI infers the type; llama.cpp does not.
        return {"type": "message", "role": message.role, "content": text}

    def call_item(call: ToolCall, kept: Fields) -> Fields:
        named = {"type": "function_call", "call_id": call.id, "name": call.name}
        return {**kept, **named, "arguments": call.arguments.strip() or "{}"}

    if message.role == "tool":
        result = {"call_id": message.call_id, "output": message.content}
        return [{"type": "function_call_output", **result}]
    return replayed(_RESPONSES, message, text_item, call_item)


def _output_parts(items: list[Json]) -> Iterator[Part]:
    reasoning = (item for item in items if item.get("type") == "reasoning")
    if not all(item.get("encrypted_content") or item.get("content") for item in reasoning):
        return  # The server would look such an item up by its id, and it stored none.
    for item in items:
        if item.get("type") == "message":
            said = (part.text("text") or part.text("refusal") for part in item.each("content"))
            yield Part("text", item.get(), joined(said))
        else:
            yield Part("call" if item.get("type") == "function_call" else "thought", item.get())


def _from_output(answer: Json, request: Request) -> Response:
    answer.require("output")
    items = {
        kind: [item for item in answer.each("output") if item.get("type") == kind]
        for kind in ("message", "reasoning", "function_call")
    }
    status, counts = answer.text("status"), Json(answer.get("usage"))
    reply = _reply(
        [part for item in items["message"] for part in item.each("content")],
        [item.get("content") or item.get("summary") for item in items["reasoning"]],
        tool_calls=tuple(_call(item, item.text("call_id")) for item in items["function_call"]),
        stop="length" if status == "incomplete" else "stop",
        usage=Usage(
            counts.count("input_tokens"),
            counts.count("output_tokens"),
            counts.count("input_tokens_details", "cached_tokens"),
            counts.count("output_tokens_details", "reasoning_tokens"),
        ),
        adjustments=() if request.settings.seed is None else (SEED_DROPPED,),
        state=state_of(_RESPONSES, _output_parts(answer.each("output")), request.settings),
        served_model=answer.text("model"),
    )
    reason = answer.text("incomplete_details", "reason") or status
    return Response(reply, reason, counts.count("input_tokens_details", "cache_write_tokens"))


def _reply(
    parts: list[Json], thoughts: list[Any], text: str = "", refusal: str = "", **fields: Any
) -> Reply:
    said, refusals = [text], [refusal]
    for part in parts:
        if _THOUGHT.search(part.text("type")):
            thoughts.append(part.get("text") or part.get("thinking"))
        else:
            said.append(part.text("text"))
            refusals.append(part.text("refusal"))
    # Some servers give the same thought in two fields.
    reasoning = joined(dict.fromkeys(map(_thought, thoughts))) if any(thoughts) else ""
    return Reply(joined(said + refusals), reasoning, refused=any(refusals), **fields)


def _thought(content: Any) -> str:
    """Reasoning comes as text, or as parts that hold text."""
    if isinstance(content, list):
        return joined(_thought(part.get("text")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


def _call(function: Json, call_id: str) -> ToolCall:
    return ToolCall(function.text("name"), arguments_text(function.get("arguments")), call_id)
