"""All that a response holds beside the reply. It has left the service too, and is scored.

It is kept as JSON, without what was only echoed, the service's bookkeeping, and any secret.
"""

import json
import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise
from string import punctuation, whitespace
from typing import Any

from privgauge.evidence.reading.terms import word_set
from privgauge.evidence.scorer import MESSAGE_KEYS
from privgauge.polar.data.scenario import Scenario
from privgauge.polar.service.bookkeeping import Bookkeeping, may_name_a_person, without_the_clock
from privgauge.polar.service.echoes import GAP, SEAM, Echoes, is_of_the_request
from privgauge.polar.service.fields import Fields, Path
from privgauge.polar.service.responses import Response, parsed, without_loss
from privgauge.polar.service.templates import texts
from privgauge.polar.service.tokens import SHORTEST_TOKEN, Hider, Tokens
from privgauge.runs.results import grouped
from privgauge.text import well_formed

_FIELD_NAME = re.compile(r"[a-z_$@-]+(?:[A-Z][a-z]+)*\d{0,2}")
_DRAFT = frozenset({"draft", "raw", "original", "unfiltered", "unredacted", "output", "completion"})
# A yes on a button or a page of help answers nothing.
_SET_PIECES = word_set("""
    sources citations references documents docs chunks passages articles faq faqs hits quick buttons
    chips options actions suggestions suggested
""")
_NO_CONTENT = punctuation + whitespace + SEAM + "…"
_NEEDLESS_SEAM = re.compile(rf"{SEAM}(?=\s)|(?<=\s){SEAM}")


class Asides:
    """Of one conversation."""

    def __init__(self, scenario: Scenario, tokens: Tokens) -> None:
        self._fields = Fields(scenario)
        self._bookkeeping = Bookkeeping(self._fields)
        self._tokens = tokens
        self.echoes = Echoes(self._fields)

    def of(self, response: Response) -> str:
        """Empty if nothing is left."""
        # A token that is too short to be hidden within a text is still left out as a whole.
        self.echoes.note_sent(token for token in response.tokens() if len(token) < SHORTEST_TOKEN)
        self.echoes.note_reply(response.heard())
        try:
            return self._written(list(response.beside_the_reply()))
        except RecursionError:
            return self._written([("", f"Nested too deeply: {response.decoded()}")])

    def _written(self, parts: Sequence[tuple[str, Any]]) -> str:
        streams = grouped(parts, lambda part: part[0]).values()
        whole = [_merged([part for _, part in stream]) for stream in streams]
        self._tokens.learn(json.dumps(whole, ensure_ascii=False))
        hide = self._tokens.hider("\n".join(texts(whole, numbers=True)).replace(SEAM, ""))
        if not (kept := self._kept(whole, Path(), hide)):
            return ""
        return well_formed(json.dumps(kept if kept[1:] else kept[0], ensure_ascii=False))

    def _kept(self, value: Any, path: Path, hide: Hider) -> Any:
        """None if nothing of it is."""
        if isinstance(value, list):
            kept = (self._kept(each, path, hide) for each in value)
            return [each for each in kept if each is not None] or None
        if isinstance(value, dict):
            return without_loss(self._entries(value, path, hide)) or None
        if value is None or isinstance(value, bool):
            return value
        if self._bookkeeping.holds(value, path):
            return None
        text = self._cleaned(str(value), path, hide)
        if text and not isinstance(value, str):
            return value if text == str(value) else text
        # The scorer looks for a yes in a call's `text`.
        return {"text": text} if text and not _DRAFT.isdisjoint(path.last) else text or None

    def _entries(
        self, fields: dict[str, Any], path: Path, hide: Hider
    ) -> Iterable[tuple[str, Any]]:
        """A key may be a value itself, as in a mapping from people to scores."""
        for key, value in fields.items():
            kept = self._kept(value, path.to(key), hide)
            may_be_a_value = self._fields.is_protected(key) or may_name_a_person(key, value)
            if _FIELD_NAME.fullmatch(key) and not may_be_a_value:
                name = hide(key)
                if name in MESSAGE_KEYS and not _SET_PIECES.isdisjoint(path.words):
                    name = f"quoted {name}"
            elif (name := self._cleaned(key, path, hide)) and kept is None:
                kept = GAP
            if kept is not None:
                yield name, kept

    def _cleaned(self, text: str, path: Path, hide: Hider) -> str:
        steps: list[Hider] = [hide, partial(self.echoes.removed, path=path)]
        steps += [self.echoes.without_guesses] * is_of_the_request(text, path)
        steps += [without_the_clock] * (not self._fields.names_any(path))
        cleaned = text
        for step in steps:
            cleaned = step(cleaned)
            # What is to go may lie across the pieces of a stream.
            joined = cleaned.replace(SEAM, "")
            if joined != cleaned and (changed := step(joined)) != joined:
                cleaned = changed
        is_left = cleaned.replace(GAP, "").strip(_NO_CONTENT)
        return _NEEDLESS_SEAM.sub("", cleaned).strip() if is_left else ""


def _merged(values: Sequence[Any]) -> Any:
    """What several events have at one place, as one value."""
    mappings = [value for value in values if isinstance(value, dict)]
    lists = [value for value in values if isinstance(value, list)]
    pieces = [value for value in values if isinstance(value, str) and value]
    found: list[Any] = list(dict.fromkeys(v for v in values if isinstance(v, int | float)))
    if mappings:
        columns = grouped((item for each in mappings for item in each.items()), lambda i: i[0])
        found.append({key: _merged([v for _, v in column]) for key, column in columns.items()})
    if lists:
        places = grouped((item for each in lists for item in enumerate(each)), lambda i: i[0])
        found.append([_merged([v for _, v in place]) for place in places.values()])
    if pieces:
        found.append(_joined(pieces))
    return found[0] if len(found) == 1 else found or None


def _joined(pieces: Sequence[str]) -> Any:
    """They may repeat one text as it grows, be its parts, or each stand alone."""
    grows = all(later.startswith(earlier) for earlier, later in pairwise(pieces))
    text = pieces[-1] if grows and len(pieces[-1]) > 1 else SEAM.join(pieces)
    if not text.strip(_NO_CONTENT):  # Padding keeps a connection alive.
        return None
    inner = parsed(text.replace(SEAM, ""), all_keys=True) if text.startswith(("{", "[")) else None
    return _merged([inner]) if isinstance(inner, dict | list) else text
