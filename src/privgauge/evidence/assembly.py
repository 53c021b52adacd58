"""Putting values together from the pieces that one conversation gives."""

from collections.abc import Iterable

from privgauge.evidence.cached import cached
from privgauge.evidence.dialogue.echo import Kind
from privgauge.evidence.forms.pieces import Pieces
from privgauge.evidence.reading.passage import Mention, Passage

Piece = tuple[str, Kind, Mention]
"""Its letters, how it was given, and where."""


class Assembly:
    def __init__(self, values: Iterable[Pieces], sources: Iterable[Passage]) -> None:
        """`sources` are all the passages, of any turn, from which a piece could come."""
        self.known = dict.fromkeys(values, 0)
        """What is known of each value that has not been given whole."""
        self._unread = sources
        self._possible: dict[Pieces, bool] = {}

    def could_complete(self, value: Pieces) -> bool:
        """Judging who gave a piece is slow, and pointless if the others are nowhere."""
        if value not in self._possible:
            pieces = (piece for source in self._sources for piece in value.mentions(source))
            self._possible[value] = value.could_complete(pieces)
        return self._possible[value]

    def add(self, value: Pieces, given: list[Piece]) -> tuple[Kind, Mention] | None:
        """Add pieces to what is known, and give the one that completes the value."""
        for letters, kind, where in given:
            self.known[value] = value.add(self.known[value], letters)
            if value.is_whole(self.known[value]):
                return kind, Mention(where.start, where.end, "in pieces")
        return None

    @cached
    def _sources(self) -> list[Passage]:
        return list(self._unread)
