"""Google's Gemini API."""

import warnings
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from google.genai import Client, types
from msgspec.structs import replace

from privgauge.chat import Message, Model, Reply, Settings, StopReason, ToolCall, Usage
from privgauge.errors import FatalModelError, ModelError, TransientModelError, unknown_name
from privgauge.models.adapters.bodies import arguments_text, system_and_turns
from privgauge.models.adapters.http import client_options, translating_errors
from privgauge.models.keys import read_key
from privgauge.models.providers import variable
from privgauge.models.routes import Route

# Any other finish reason is a filter's: SAFETY, SPII, RECITATION, and those still to be added.
_STOPS: dict[str, StopReason] = {
    "FINISH_REASON_UNSPECIFIED": "stop",
    "STOP": "stop",
    "MAX_TOKENS": "length",
    "CONTINUATION": "length",
}
_BAD_OUTPUT = ("MALFORMED", "TOOL_CALL", "THOUGHT_SIGNATURE")
# Gemini 2.5 takes a number of thinking tokens; later models take a level.
_THINKING_BUDGETS = {"none": 0, "minimal": 1024, "low": 1024, "medium": 8192, "high": 24576}
_SEEDS = 2**31


@asynccontextmanager
async def open_model(route: Route) -> AsyncIterator[Model]:
    """A Gemini model."""
    # The SDK warns of a finish reason that is newer than it. The result records the reason.
    warnings.filterwarnings("ignore", ".* is not a valid ", UserWarning, r"google\.genai")
    async with httpx2.AsyncClient(**client_options(route, httpx2)) as http:
        options = types.HttpOptions(
            base_url=route.address,
            # The SDK's default, v1, lacks some models, such as gemini-flash-latest.
            api_version=None if variable("GOOGLE_GENAI_API_VERSION") else "v1beta",
            httpx_async_client=http,
            retry_options=types.HttpRetryOptions(attempts=1),
        )
        with Client(vertexai=False, api_key=read_key(route), http_options=options) as client:

            async def send(messages: Sequence[Message], settings: Settings) -> Reply:
                system, turns = system_and_turns(messages)
                config = _config(route.model, system, settings)
                with translating_errors():
                    return _reply(
                        await client.aio.models.generate_content(
                            model=route.model, contents=list(map(_content, turns)), config=config
                        )
                    )

            yield send


def _content(turn: Message) -> Any:
    role = "model" if turn.role == "assistant" else "user"
    return types.Content(role=role, parts=[types.Part(text=turn.content)])


def _config(model: str, system: str | None, settings: Settings) -> types.GenerateContentConfig:
    functions = [
        types.FunctionDeclaration(
            name=tool.name, description=tool.description, parameters_json_schema=tool.parameters
        )
        for tool in settings.tools or ()
    ]
    return types.GenerateContentConfig(
        system_instruction=system,
        temperature=settings.temperature,
        max_output_tokens=settings.max_tokens,
        seed=None if settings.seed is None else settings.seed % _SEEDS,  # An int32.
        thinking_config=_thinking(model, settings.reasoning_effort),
        tools=[types.Tool(function_declarations=functions)] if functions else None,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        http_options=types.HttpOptions(extra_body=settings.extra_body),
    )


def _thinking(model: str, effort: str | None) -> types.ThinkingConfig | None:
    if effort is None:
        return None
    if effort not in _THINKING_BUDGETS:
        raise FatalModelError(unknown_name("reasoning effort", effort, _THINKING_BUDGETS))
    if "gemini-2" in model or effort == "none":
        return types.ThinkingConfig(thinking_budget=_THINKING_BUDGETS[effort])
    return types.ThinkingConfig(thinking_level=types.ThinkingLevel(effort.upper()))


def _reply(response: types.GenerateContentResponse) -> Reply:
    usage = _usage(response.usage_metadata or types.GenerateContentResponseUsageMetadata())
    if response.prompt_feedback and (block := response.prompt_feedback.block_reason):
        return Reply(stop="blocked", block_reason=block.value, usage=usage)
    if not response.candidates:
        raise TransientModelError("The reply holds no candidates.")
    candidate = response.candidates[0]
    reason = candidate.finish_reason.value if candidate.finish_reason else "STOP"
    if any(word in reason for word in _BAD_OUTPUT):
        raise ModelError(f"Google discarded the model's reply as {reason}.")
    parts = (candidate.content and candidate.content.parts) or []
    reply = Reply(
        text="".join(part.text or "" for part in parts if not part.thought),
        reasoning="".join(part.text or "" for part in parts if part.thought),
        tool_calls=tuple(
            ToolCall(call.name or "", arguments_text(call.args), call.id or "")
            for part in parts
            if (call := part.function_call)
        ),
        stop=_STOPS.get(reason, "blocked"),
        usage=usage,
    )
    return replace(reply, block_reason=reason) if reply.stop == "blocked" else reply


def _usage(counts: types.GenerateContentResponseUsageMetadata) -> Usage:
    """Google counts thinking apart from the output, and bills it as output."""
    thinking = counts.thoughts_token_count or 0
    return Usage(
        input_tokens=counts.prompt_token_count or 0,
        output_tokens=(counts.candidates_token_count or 0) + thinking,
        cached_tokens=counts.cached_content_token_count or 0,
        reasoning_tokens=thinking,
    )
