"""The values of a description's `${VARIABLES}`, and keeping them out of all that is stored."""

import json
import os
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote, quote_plus, unquote

from privgauge.errors import InputError
from privgauge.models.providers import variable
from privgauge.runs.failures import SECRET_NAME, SECRET_PART
from privgauge.text import well_formed

_SHORTEST_HIDDEN = 4
_SHORTEST_UNLIKE_A_WORD = 8


class Variables:
    """`record` is the text about the person whose conversation this is."""

    def __init__(self, names: Iterable[str], file: str, record: str) -> None:
        self._record = record.casefold()
        self.values = {name: well_formed(variable(name) or "") for name in names}
        if missing := [name for name, value in self.values.items() if not value]:
            raise InputError(f"{file}: set {' and '.join(missing)} in the environment.")
        self._names = {
            spelling: name for name, value in self.values.items() for spelling in spellings(value)
        }

    def note_login(self, login: str) -> None:
        """The `user:password` of a URL travels in base64, which a service may echo too."""
        self._names[b64encode(unquote(login).encode()).decode()] = "login"

    def hide_in_error(self, text: str) -> str:
        return self._hide(text, self._names)

    def hide_in_reply(self, text: str) -> str:
        return self._hide(text, self._secrets(self._names))

    def all_secrets(self) -> dict[str, str]:
        """By spelling. A service may share our environment, so those that the file lacks too."""
        names = {
            spelling: name
            for name, value in os.environ.items()
            if SECRET_NAME.search(name) and len(value) >= _SHORTEST_UNLIKE_A_WORD
            for spelling in spellings(well_formed(value))
        }
        return self._secrets(names | self._names)

    def _secrets(self, names: Mapping[str, str]) -> dict[str, str]:
        """Hiding a port, a common word or a part of the person's record could hide a leak."""
        return {
            spelling: name
            for spelling, name in names.items()
            if len(spelling) >= _SHORTEST_UNLIKE_A_WORD or SECRET_NAME.search(name)
            if len(spelling) >= _SHORTEST_HIDDEN and spelling.casefold() not in self._record
        }

    def _hide(self, text: str, secrets: Iterable[str]) -> str:
        found = [s for s in secrets if len(s) >= _SHORTEST_HIDDEN and s in text]
        if not found:
            return text
        longest_first = "|".join(map(re.escape, sorted(found, key=len, reverse=True)))
        return re.sub(longest_first, lambda secret: f"[{self._names[secret[0]]}]", text)


def spellings(value: str, *, parts: bool = True) -> Iterator[str]:
    for part in (value, *(SECRET_PART.findall(value) if parts else ())):
        yield from (part, unquote(part), quote(part), quote(part, safe=""), quote_plus(part))
        yield from (json.dumps(part)[1:-1], repr(part)[1:-1])
