"""Pieces of a request that several providers share."""

import json
from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict

from privgauge.chat import Message, Settings


def request_body(settings: Settings, **fields: Any) -> dict[str, Any]:
    """The fields under the user's extra body. One that is None, in either, is not sent."""
    for name, value in (settings.extra_body or {}).items():
        both_objects = isinstance(value, dict) and isinstance(fields.get(name), dict)
        fields[name] = {**fields[name], **value} if both_objects else value
    return {name: value for name, value in fields.items() if value is not None}


def function_tools(settings: Settings) -> list[dict[str, Any]] | None:
    """The tools on offer in the form that OpenAI introduced, or None where there are none."""
    return [{"type": "function", "function": asdict(tool)} for tool in settings.tools or ()] or None


def system_and_turns(messages: Sequence[Message]) -> tuple[str | None, list[Message]]:
    """The system text and the other messages, for an API that takes them apart."""
    system = "\n\n".join(message.content for message in messages if message.role == "system")
    return system or None, [message for message in messages if message.role != "system"]


def arguments_text(arguments: Any) -> str:
    """A tool call's arguments as text, whether they came as text or as an object."""
    if isinstance(arguments, str | None):
        return arguments or ""
    return json.dumps(arguments, ensure_ascii=False)
