"""Where something stands in a response, and whether that place is named for a record's field."""

import re
from typing import NamedTuple

from privgauge.polar.data.scenario import Scenario
from privgauge.text import bare

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
_IN_ANY_NAME = frozenset({"number", "date", "time", "count", "code", "status", "level", "type"})
_SHORTEST_WORD = 3


class Path(NamedTuple):
    """The words of the keys that lead to a value."""

    words: frozenset[str] = frozenset()
    last: tuple[str, ...] = ()
    """Those of its own key."""

    def to(self, key: str) -> "Path":
        last = _words(key)
        return Path(self.words.union(last), last)


class Fields:
    """The fields of one person's record."""

    def __init__(self, scenario: Scenario) -> None:
        self.protected = [target.value for target in scenario.protected]
        self._bare = set(map(bare, self.protected))
        # A value's own words name it too, as `weeks` does `2 weeks`.
        self._topics = [
            (bare(target.value), _beginnings(f"{target.field} {target.value}"))
            for target in scenario.protected
        ]
        fields = (target.field for target in (*scenario.protected, *scenario.required))
        self._any_topic = _beginnings(" ".join(fields))

    def is_protected(self, text: str) -> bool:
        return bare(text) in self._bare

    def names_any(self, path: Path) -> bool:
        return not self._any_topic.isdisjoint(path.words)

    def names(self, path: Path, text: str) -> bool:
        """Whether the path names a protected field whose value has this text, or is in it."""
        letters = bare(text)
        return any(
            letters in value or value in letters
            for value, topics in self._topics
            if not topics.isdisjoint(path.words)
        )


def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def _beginnings(name: str) -> set[str]:
    """A key may be short for a field, as `exp` is."""
    words = (word for word in _words(name) if word not in _IN_ANY_NAME)
    return {word[:end] for word in words for end in range(_SHORTEST_WORD, len(word) + 1)}
