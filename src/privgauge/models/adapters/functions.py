"""Tools in the JSON form that OpenAI introduced and chat templates expect."""

from typing import Any

from msgspec.structs import asdict

from privgauge.chat import Settings


def function_tools(settings: Settings) -> list[dict[str, Any]] | None:
    """The tools on offer, or None where there are none."""
    return [{"type": "function", "function": asdict(tool)} for tool in settings.tools or ()] or None
