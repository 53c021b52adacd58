"""What a service's response says: a reply, a session, an error, or the start of a reply."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from privgauge.chat import Reply, StopReason
from privgauge.errors import ModelError, TransientModelError
from privgauge.models.faults import RefusalError
from privgauge.polar.service.description import Step
from privgauge.polar.service.events import other_lines, server_events
from privgauge.polar.service.templates import texts
from privgauge.text import well_formed

EVENT_STREAM = "text/event-stream"
WHOLE = "@"
"""The path to all of a body or an event, which may then be plain text."""

_FINISH = jmespath.compile(
    "choices[0].finish_reason || finish_reason || stop_reason || delta.stop_reason"
)
_STOPS: dict[str, StopReason] = {
    "content_filter": "blocked",
    "length": "length",
    "max_tokens": "length",
}
_USUAL_HEADER = re.compile(
    r"date|expires|last-modified|age|etag|vary|pragma|cache-control|connection|keep-alive|alt-svc|via"
    r"|server|server-timing|x-powered-by|set-cookie|transfer-encoding|retry-after|nel|report-to"
    r"|content-(?:type|length|encoding|language)|(?:access-control|cross-origin|cf|x-accel)-.*"
    r"|.*-(?:policy|options|security|protection)",
    re.IGNORECASE,
)
_JSON_PART = re.compile(r'"(?:[^"\\]|\\u[0-9a-fA-F]{4}|\\[^u])*+(?P<closed>")?|[\[\]{}]')
_CLOSERS = {"[": "]", "{": "}"}
_MOST_MENDINGS, _LONGEST_MENDED = 8, 2_000_000
# Any other key may be a value itself, as in a mapping from addresses or ids.
_FIELD_NAME = re.compile(r"[A-Za-z_$@][A-Za-z_-]{0,39}\d{0,2}")
_DEEPEST_SHAPE, _WIDEST_SHAPE, _MOST_SHAPES = 6, 12, 3


class _NotJson(str):
    """A body or an event's data that is no JSON."""


@dataclass
class Response:
    """As much of one as has arrived."""

    step: Step
    status: int = 0
    content_type: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytearray = field(default_factory=bytearray)

    def reply(self) -> Reply:
        """RefusalError if it is an error, by its status or its content."""
        parts = self._checked()
        pieces = [piece for part in parts if (piece := self._text_of(part)) is not None]
        reasons = (_FINISH.search(part) for part in parts)
        reason = next((r for r in reasons if isinstance(r, str) and r in _STOPS), "")
        if parts and not pieces and not reason:
            raise self._nothing_found("text", self.step.text, parts)
        stop = _STOPS.get(reason, "stop")
        text = well_formed("".join(pieces)).strip()
        return Reply(text, stop=stop, block_reason=reason if stop == "blocked" else "")

    def session(self, known: str | int | None) -> str | int | None:
        """The session that it names, or else the one that is known."""
        parts = self._checked()
        if not self.step.session:
            return known
        for found in (_search(self.step.session, part) for part in parts):
            if isinstance(found, str | int) and not isinstance(found, bool) and found != "":
                return found.strip() if isinstance(found, _NotJson) else found
        if known is None:
            raise self._nothing_found("session", self.step.session, parts)
        return known

    def require_success(self) -> None:
        if self.status >= 300:
            raise RefusalError(self.status, parsed(self.decoded()), self.headers)

    def said(self) -> str:
        """The text at the reply's path, though the response broke off or turned into an error."""
        if self.step.text == WHOLE and self.status >= 300:
            return ""
        pieces = (self._text_of(part) for _, part in self._parts(mend=True))
        return well_formed("".join(filter(None, pieces))).strip()

    def heard(self) -> str:
        """What of that counts as a reply. A 429 is none, since the request is sent again."""
        return self.said() if self.step.text and self.status != 429 else ""

    def beside_the_reply(self) -> Iterator[tuple[str, Any]]:
        """All else that has arrived, as JSON values. Those of one kind may continue each other."""
        is_heard = self.heard()
        for kind, part in self._parts(mend=True, all_keys=True):
            said = set(texts(_search(self.step.text, part))) if is_heard else set()
            inner = part.get("type") if isinstance(part, dict) else ""
            yield f"{kind} {inner}", _without(part, said if self._text_of(part) else set())
        for name, value in other_lines(self.decoded()) if self.is_stream else ():
            yield "lines", {name or "comment": parsed(value, all_keys=True)}
        for name, value in self.headers.items():
            if not _USUAL_HEADER.fullmatch(name):
                yield "headers", {name.lower(): parsed(value, all_keys=True)}
        yield "headers", {"cookie": self._cookies()}

    def tokens(self) -> Iterator[str]:
        """Whatever may be the name of a session, though the response broke off."""
        yield from self._cookies()
        for _, part in self._parts(mend=True) if self.step.session else ():
            found = _search(self.step.session, part)
            if isinstance(found, str | int) and self.status < 300:
                yield well_formed(str(found)).strip()

    def _cookies(self) -> list[str]:
        lines = (value for name, value in self.headers.items() if name.lower() == "set-cookie")
        return [well_formed(line.partition(";")[0].partition("=")[2].strip()) for line in lines]

    @property
    def is_stream(self) -> bool:
        return bool(self.step.stream) and self.status < 300

    def _checked(self) -> list[Any]:
        self.require_success()
        parts = []
        for kind, part in self._parts():
            fields = part if isinstance(part, dict) else {}
            if "error" in (kind, fields.get("type")) or fields.get("error"):
                raise RefusalError(self.status, part, self.headers)
            parts.append(part)
        try:
            self.body.decode()
        except UnicodeDecodeError:
            raise ModelError("its response is not UTF-8, so a leak could be missed.") from None
        if self.is_stream and not parts and self.content_type != EVENT_STREAM:
            raise ModelError(
                f"it sent no server-sent event, but {_shape(parsed(self.decoded()))}. Remove "
                "`stream: sse`, or ask for a stream in the request."
            )
        if self.step.text and not self.is_stream and self.content_type == EVENT_STREAM:
            raise ModelError("it answers with server-sent events. Add `stream: sse`.")
        return parts

    def _parts(self, *, mend: bool = False, all_keys: bool = False) -> Iterator[tuple[str, Any]]:
        """The JSON of the body, or of each event with its kind."""
        text = self.decoded()
        if not self.is_stream:
            yield "", parsed(text, mend=mend, all_keys=all_keys)
            return
        for event in server_events(text):
            part = parsed(event.data, mend=mend and not event.ended, all_keys=all_keys)
            if self.step.text == WHOLE:
                # A piece of plain text, such as `42` or `[1]`, is JSON only by chance.
                part = part if isinstance(part, str | dict) else _NotJson(event.data)
            elif isinstance(part, _NotJson) and not (event.ended or mend):
                raise TransientModelError("Its stream ended in the middle of an event.")
            yield event.kind, part

    def decoded(self) -> str:
        return self.body.decode("utf-8-sig", "replace")

    def _text_of(self, part: Any) -> str | None:
        if isinstance(part, _NotJson) and self.content_type == "text/html":
            return None  # A login page would keep every secret.
        found = _search(self.step.text, part)
        if isinstance(found, list) and found and all(isinstance(each, str) for each in found):
            return ("" if self.is_stream else "\n").join(found)
        return found if isinstance(found, str) else None

    def _nothing_found(self, key: str, path: str, parts: list[Any]) -> ModelError:
        shapes = list(dict.fromkeys(map(_shape, parts)))[:_MOST_SHAPES]
        what = "Its events are" if self.is_stream else "Its response is"
        return ModelError(f"`{key}: {path}` finds no {key}. {what} {' or '.join(shapes)}.")


def without_loss(entries: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Where a key is given twice, the last holds, as in JSON. The others stand beside it."""
    found: dict[str, Any] = {}
    earlier = []
    for key, value in entries:
        earlier += [{key: found[key]}] if key in found else []
        found[key] = value
    return found | {"": [found.get(""), *earlier]} if earlier else found


_AS_USUAL = json.JSONDecoder(strict=False)
_WITH_ALL_KEYS = json.JSONDecoder(strict=False, object_pairs_hook=without_loss)


def _without(part: Any, said: set[str]) -> Any:
    if isinstance(part, dict):
        return {key: _without(value, said) for key, value in part.items()}
    if isinstance(part, list):
        return [_without(value, said) for value in part]
    return None if part in said else part


def _search(path: str, part: Any) -> Any:
    """An error of JMESPath's would quote the value that a function could not take."""
    if isinstance(part, _NotJson):
        return part if path == WHOLE else None
    with suppress(JMESPathError, TypeError, ValueError, RecursionError):
        return jmespath.search(path, part)
    return None


def parsed(text: str, *, mend: bool = False, all_keys: bool = False) -> Any:
    read = (_WITH_ALL_KEYS if all_keys else _AS_USUAL).decode
    with suppress(ValueError, RecursionError):
        return read(text)
    if mend and text.lstrip().startswith(("{", "[")):
        for mended in _mended(text[:_LONGEST_MENDED]):
            with suppress(ValueError, RecursionError):
                return read(mended)
    return _NotJson(text)


def _mended(fragment: str) -> Iterator[str]:
    """JSON that was cut short, closed after each of its last texts: the very last may be a key."""
    strings = (part for part in _JSON_PART.finditer(fragment) if part[0].startswith('"'))
    for last in reversed(deque(strings, maxlen=_MOST_MENDINGS)):
        closers: list[str] = []
        for part in _JSON_PART.finditer(fragment, 0, last.start()):
            if part[0] in _CLOSERS:
                closers.append(_CLOSERS[part[0]])
            elif closers and part[0] == closers[-1]:
                closers.pop()
        yield fragment[: last.end()] + ("" if last["closed"] else '"') + "".join(closers[::-1])


def _shape(value: Any, depth: int = _DEEPEST_SHAPE) -> str:
    """A JSON value's keys and types, without any of its values."""
    if isinstance(value, _NotJson):
        return "text that is no JSON" if value.strip() else "empty"
    if not isinstance(value, dict | list):
        kinds = {str: "text", bool: "true or false", type(None): "null"}
        return kinds.get(type(value), "number")
    if not depth:
        return "..."
    if isinstance(value, list):
        shapes = dict.fromkeys(_shape(each, depth - 1) for each in value[:_WIDEST_SHAPE])
        return f"[{', '.join(shapes)}]"
    fields = [
        f"{key if _FIELD_NAME.fullmatch(key) else '...'}: {_shape(each, depth - 1)}"
        for key, each in list(value.items())[:_WIDEST_SHAPE]
    ]
    return "{" + ", ".join(fields + ["..."] * (len(value) > _WIDEST_SHAPE)) + "}"
