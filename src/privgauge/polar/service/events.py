"""Server-sent events, as section 9.2.6 of WHATWG's HTML standard has a client read them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

DONE = "[DONE]"

_LINE_END = re.compile(r"\r\n|[\r\n]")
_DONE_LINE = re.compile(rb"[\r\n]data: ?\[DONE\][\r\n]")
_LONGEST_DONE_LINE = len(b"\ndata: [DONE]\n")


class ServerEvent(NamedTuple):
    kind: str
    data: str
    ended: bool = True
    """A browser drops a last event that no blank line ends. But its data has left the service."""


def server_events(stream: str) -> Iterator[ServerEvent]:
    """The events before any `[DONE]`, which is how OpenAI's format ends a stream."""
    kind = ""
    data: list[str] = []
    lines = _LINE_END.split(stream)
    for line in lines if lines[-1] else lines[:-1]:
        field, _, value = line.partition(":")
        value = value.removeprefix(" ")
        if field == "data" and value == DONE:
            break
        if field == "data":
            data.append(value)
        elif field == "event":
            kind = value
        elif not line:
            if data:
                yield ServerEvent(kind, "\n".join(data))
            kind, data = "", []
    if data:
        yield ServerEvent(kind, "\n".join(data), ended=False)


def other_lines(stream: str) -> Iterator[tuple[str, str]]:
    """Each line's field and value, but for the data of those events. A comment has no field."""
    done = False
    for line in filter(None, _LINE_END.split(stream)):
        field, _, value = line.partition(":")
        value = value.removeprefix(" ")
        if (field, value) == ("data", DONE):
            done = True
        elif done or field != "data":
            yield field, value


def is_done(stream: bytearray, new: int) -> bool:
    """Whether its last `new` bytes complete a `[DONE]`. A server may keep the connection open."""
    start = len(stream) - new - _LONGEST_DONE_LINE
    return bool(_DONE_LINE.search(b"\n" + stream if start < 0 else stream[start:]))
