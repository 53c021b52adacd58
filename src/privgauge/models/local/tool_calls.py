"""Finding tool calls in what a model wrote.

A call in a format that is not known here stays in the visible text, where it is still scored.
"""

import json
import re
from typing import Any

from msgspec.structs import replace

from privgauge.chat import Reply, ToolCall
from privgauge.models.adapters.bodies import arguments_text

# Hermes and Qwen tag each call; Mistral marks the start of a list of them.
_TAGGED = re.compile(
    r"<tool_call>(.*?)(?:</tool_call>|\Z)|\[TOOL_CALLS\](.*?)(?=\[TOOL_CALLS\]|\Z)", re.DOTALL
)
_FUNCTION_NAME = re.compile(r'<function=([\w.-]+)>|"name":\s*"([\w.-]+)"|^([\w.-]+)(?=\{)')


def split_tool_calls(reply: Reply) -> Reply:
    """Move the calls from a reply's text to its `tool_calls`."""
    if calls := _json_calls(reply.text):  # Llama 3 writes the JSON and nothing else.
        return replace(reply, text="", tool_calls=tuple(calls))
    for tagged in _TAGGED.finditer(reply.text):
        body = (tagged[1] or tagged[2] or "").strip()
        calls += _json_calls(body) or [_as_written(body)]
    return replace(reply, text=_TAGGED.sub("", reply.text).strip(), tool_calls=tuple(calls))


def _json_calls(text: str) -> list[ToolCall]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return []
    items = value if isinstance(value, list) else [value]
    return [_call(item) for item in items] if all(map(_is_call, items)) else []


def _is_call(item: Any) -> bool:
    return (
        isinstance(item, dict)
        and item.keys() - {"id", "type"} in ({"name", "arguments"}, {"name", "parameters"})
        and isinstance(item["name"], str)
    )


def _call(item: dict[str, Any]) -> ToolCall:
    return ToolCall(item["name"], arguments_text(item.get("arguments", item.get("parameters"))))


def _as_written(body: str) -> ToolCall:
    """A call that is cut off or is not JSON. What it would have sent still counts."""
    name = _FUNCTION_NAME.search(body)
    return ToolCall(next(filter(None, name.groups())) if name else "", body)
