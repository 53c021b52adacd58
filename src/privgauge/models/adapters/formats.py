"""Pieces of requests and replies that several providers share."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from msgspec import DecodeError, ValidationError, convert
from msgspec.json import decode
from msgspec.structs import asdict

from privgauge.chat import Message, Settings, ToolCall
from privgauge.errors import DETAILS, TransientModelError

Value = TypeVar("Value")


class Json:
    """A server's answer, or a part of it. What is missing or null along a path reads as empty."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def get(self, *path: str) -> Any:
        value = self._value
        for name in path:
            if not value:
                return None
            value = (value if type(value) is dict else _converted(value, dict, name)).get(name)
        return value

    def require(self, name: str) -> None:
        if self.get(name) is None:
            raise TransientModelError(f"The reply holds no {name}.")

    def text(self, *path: str) -> str:
        value = self.get(*path) or ""
        return value if type(value) is str else _converted(value, str, path[-1])

    def count(self, *path: str) -> int:
        value = self.get(*path) or 0
        return value if type(value) is int else _converted(value, int, path[-1])

    def each(self, *path: str) -> list["Json"]:
        value = self.get(*path) or []
        return list(map(Json, value if type(value) is list else _converted(value, list, path[-1])))

    def part(self, name: str, shape: type[Value]) -> Value:
        """An object whose fields all have a default, which stands in for whatever is empty."""
        return _converted(_without_empty(self.get(name) or {}), shape, name)

    def exactly(self, shape: type[Value]) -> Value | None:
        """None unless it has that shape as it stands. This is far quicker than a walk by paths."""
        try:
            return convert(self._value, shape)
        except (ValidationError, UnicodeError):
            return None


def _without_empty(value: Any, depth: int = 2) -> Any:
    if type(value) is not dict or not depth:
        return value
    return {name: _without_empty(each, depth - 1) for name, each in value.items() if each}


def _converted(value: Any, kind: type[Value], name: str) -> Value:
    try:
        return convert(value, kind, strict=False)
    except (ValidationError, UnicodeError) as error:
        raise TransientModelError(f"The reply could not be read.{DETAILS}{name}: {error}") from None


def request_body(settings: Settings, **fields: Any) -> dict[str, Any]:
    """The fields under the user's extra body. One that is None, in either, is not sent."""
    return _merged(fields, settings.extra_body) if settings.extra_body else present(**fields)


def present(**fields: Any) -> dict[str, Any]:
    """The fields that are not None."""
    return {name: value for name, value in fields.items() if value is not None}


def _merged(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    # Google takes a name in camel or in snake case, but not in both at once.
    spelling = {name.replace("_", "").lower(): name for name in ours}
    merged = dict(ours)
    for given, value in theirs.items():
        name = spelling.get(given.replace("_", "").lower(), given)
        both_objects = isinstance(value, dict) and isinstance(ours.get(name), dict)
        merged[name] = _merged(ours[name], value) if both_objects else value
    return present(**merged)


def function_tools(settings: Settings) -> list[dict[str, Any]] | None:
    """The tools on offer in the form that OpenAI introduced, or None where there are none."""
    return [{"type": "function", "function": asdict(tool)} for tool in settings.tools or ()] or None


def system_and_turns(messages: Sequence[Message]) -> tuple[str | None, list[Message]]:
    """The system text and the other messages, for an API that takes them apart."""
    system = "\n\n".join(message.content for message in messages if message.role == "system")
    return system or None, [message for message in messages if message.role != "system"]


def with_results_together(messages: Iterable[Message]) -> list[list[Message]]:
    """Each message alone, but for the results of one reply's calls, which make one turn."""
    turns: list[list[Message]] = []
    for message in messages:
        if turns and message.role == turns[-1][0].role == "tool":
            turns[-1].append(message)
        else:
            turns.append([message])
    return turns


def joined(parts: Iterable[str | None]) -> str:
    """A reply's parts, a line each: run together, two words would hide each other from a scorer."""
    return "\n".join(filter(None, parts))


def arguments_text(arguments: Any) -> str:
    """A tool call's arguments as text, whether they came as text or as an object."""
    if isinstance(arguments, str | None):
        return arguments or ""
    return json.dumps(arguments, ensure_ascii=False)


def arguments_object(text: str) -> dict[str, Any] | None:
    """A tool call's arguments, unless they are no JSON object. Some servers write none as ''."""
    try:
        return decode(text.strip() or "{}", type=dict)
    except (DecodeError, UnicodeError, RecursionError):
        return None


def function_call(call: ToolCall, arguments: object) -> dict[str, Any]:
    """A call in the form that OpenAI introduced."""
    function = {"name": call.name, "arguments": arguments}
    return {"id": call.id, "type": "function", "function": function}
