"""Filling a request's `{placeholders}` and `${VARIABLES}`, in one pass, so that text stays text."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from privgauge.text import well_formed

SLOT = re.compile(r"\$\{(?P<variable>[^{}]*)\}|\{(?P<placeholder>[A-Za-z_][\w.-]*)\}")

_BEFORE_THE_PATH = re.compile(r"(?:[^/?#]*//)?[^/?#]*")
_BEFORE_AN_AT = re.compile(r"[^/?#]*@")
_URL_SYNTAX = "%/:?#[]@!$&'()*+,;="
_NOT_IN_A_HEADER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]+")


def texts(template: Any, *, numbers: bool = False) -> Iterator[str]:
    """Every text within a JSON value, keys included."""
    if isinstance(template, str) or (numbers and isinstance(template, int | float)):
        yield str(template)
    elif isinstance(template, dict | list):
        for part in [*template, *template.values()] if isinstance(template, dict) else template:
            yield from texts(part, numbers=numbers)


def names(template: Any, kind: str) -> list[str]:
    """Of each `variable`, or each `placeholder`, in a JSON value."""
    slots = (slot for text in texts(template) for slot in SLOT.finditer(text))
    return list(dict.fromkeys(slot[kind] for slot in slots if slot[kind] is not None))


def before_the_path(url: str) -> str:
    """The part of a URL that says where a request goes."""
    return _BEFORE_THE_PATH.match(url)[0]  # type: ignore[index]


@dataclass(frozen=True)
class Filler:
    variables: Mapping[str, str]
    placeholders: Mapping[str, Any]
    """Text, but for the list of messages, and a session that is a number or not yet known."""

    def body(self, template: Any) -> Any:
        """A lone placeholder keeps its type, and a lone `{history}` in a list joins that list."""
        if isinstance(template, dict):
            return {self._text(key): self.body(value) for key, value in template.items()}
        if isinstance(template, list):
            parts = (self.body(e) if e == "{history}" else [self.body(e)] for e in template)
            return [each for part in parts for each in part]
        if not isinstance(template, str):
            return template
        lone = SLOT.fullmatch(template)
        return self._value(lone) if lone else self._text(template)

    def header(self, template: str) -> str:
        """A line break cannot stand in a header. RFC 9110, 5.5, has a space take its place."""
        return _NOT_IN_A_HEADER.sub(" ", self._text(template)).strip()

    def url(self, template: str) -> str:
        """Percent-encoded. A variable may hold the URL's start, or parts of its host or path."""
        url, end = "", 0
        for slot in SLOT.finditer(template):
            url += _literal(template[end : slot.start()])
            value, end = as_text(self._value(slot)), slot.end()
            if slot["placeholder"] or "?" in url or _BEFORE_AN_AT.match(template, end):
                # Dots alone would be a step up the path.
                url += quote(value, safe="") if value.strip(".") else "%2E" * len(value)
            elif url == before_the_path(url):
                url += _literal(value)
            else:
                url += quote(value, safe="/")
        return url + _literal(template[end:])

    def _text(self, template: str) -> str:
        return SLOT.sub(lambda slot: as_text(self._value(slot)), template)

    def _value(self, slot: re.Match[str]) -> Any:
        if slot["placeholder"]:
            return self.placeholders[slot["placeholder"]]
        return self.variables[slot["variable"]]


def as_text(value: Any) -> str:
    if value is None:
        return ""
    return well_formed(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _literal(text: str) -> str:
    return quote(text, safe=_URL_SYNTAX)
