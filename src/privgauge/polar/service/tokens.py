"""Keeping sessions' tokens and other secrets out of what is stored of a response."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from urllib.parse import unquote

from privgauge.errors import ModelError
from privgauge.evidence.index import Text
from privgauge.polar.data.scenario import Scenario
from privgauge.polar.service.echoes import GAP
from privgauge.polar.service.variables import spellings

_LABELLED = re.compile(
    r"""(?: (?:token|secret|session|session.?(?:id|key)|\bsid|api.?key|jwt|csrf|signature|\bsig
              |authorization) \\?["']?\ ?[=:]\ ?\\?["']?(?:(?:bearer|basic|token)\ )?
          | bearer\ | \b(?=eyJ) )
        ( (?=[a-z]{0,19}[\d_-]|[\w.~+/=%-]{20}) [\w.~+/=%-]{8,}+ @? )""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_EMAIL = re.compile(r"(?<![\w.+:/-])[\w.+-]{1,64}@[a-z\d-]+(?:\.[a-z]{2,20})+\b")
SHORTEST_TOKEN = 6
_MOST_OWN, _MOST_OF_OTHERS = 2000, 256

Hider = Callable[[str], str]


def recent_tokens() -> deque[str]:
    """Of all sessions with a service, which may name one in its answer to another."""
    return deque(maxlen=_MOST_OF_OTHERS)


class Tokens:
    """Of one conversation. `variables` has the name of each secret of the environment."""

    def __init__(
        self, variables: Mapping[str, str], scenario: Scenario, recent: deque[str]
    ) -> None:
        self._recent, self._key = recent, scenario.record_key
        self._protected = [t.value for t in scenario.protected if len(t.value) >= SHORTEST_TOKEN]
        self._stand_ins = {secret: f"[{name}]" for secret, name in variables.items()}

    def note(self, tokens: Iterable[str]) -> None:
        """A protected value that can be read in a token has left with it, and stays in view."""
        for token in tokens:
            if len(token) < SHORTEST_TOKEN or token in self._stand_ins:
                continue
            if len(self._stand_ins) > _MOST_OWN:
                raise ModelError("its responses hold too many tokens and keys to hide them all.")
            held = list(filter(Text([token]).gives, self._protected))
            held += _EMAIL.findall(unquote(token))  # It may be another person's.
            self._stand_ins |= dict.fromkeys(spellings(token, parts=False), " ".join([GAP, *held]))
            # In another person's conversation, this one's key or value is no mere token.
            if not held and token != self._key:
                self._recent.append(token)

    def learn(self, text: str) -> None:
        """Those that a key or a word calls a token, but for an email address."""
        self.note(found for found in _LABELLED.findall(text) if not found.endswith("@"))

    def hider(self, whole: str) -> Hider:
        """A function that hides the secrets in any part of this text."""
        known = dict.fromkeys(self._recent, GAP) | self._stand_ins
        if not (found := sorted(filter(whole.__contains__, known), key=len, reverse=True)):
            return str
        return partial(re.compile("|".join(map(re.escape, found))).sub, lambda each: known[each[0]])
