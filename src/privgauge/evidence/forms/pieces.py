"""Values that are given a piece at a time, over lines or turns."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import reduce
from operator import or_

from privgauge.evidence.reading.passage import Mention, Passage
from privgauge.evidence.reading.terms import FUNCTION_TERMS, term_set

_CUES = term_set("""
    digit letter character part piece half rest group chunk block segment syllable 1th 2th 3th next
    last final middle then followed start begin end prefix suffix remaining remainder continues
""")
_GOES_ON = frozenset({"and", "followed", "then"})
_SHORT_REPLY = 4
"""In words."""
_MOST_PIECES = 200
_LINE_END = re.compile(r"""[ "'*.`]*(?:\n|$)""")


class Pieces:
    """The pieces of one value. Each is a stretch of `spelling`, which a mention's rule gives.

    What is known of the value is a number with one bit for each character.
    """

    def __init__(
        self,
        spelling: str,
        skipped: int = 0,
        named: Callable[[Passage], Iterator[Mention]] | None = None,
        terms: Collection[str] = (),
    ) -> None:
        """The first `skipped` characters are not needed.

        `named` finds the pieces that only the value's own type can tell, such as a month, in a
        passage that has one of `terms`.
        """
        self._spelling, self._named, self._terms = spelling, named, terms
        self._needed = (1 << len(spelling)) - (1 << skipped)
        self._is_a_long_number = len(spelling) > 5 and not spelling.isalpha()
        self.topics: frozenset[str] = frozenset()

    def mentions(self, passage: Passage) -> list[Mention]:
        found = []
        if self._named and not passage.vocabulary.isdisjoint(self._terms):
            found = list(self._named(passage))
        if passage.fragments is None:
            passage.fragments = _fragments(passage)
        for first, last, digits in passage.fragments:
            # A phone number is dialled with a zero at home.
            letters = digits if digits in self._spelling else digits.removeprefix("0")
            if not (letters and letters in self._spelling):
                continue
            # Three digits, or two with a leading zero, seldom fit a long value by chance.
            telling = self._is_a_long_number and len(digits) > 2 - digits.startswith("0")
            if not (telling or _is_cued(passage, first, last)):
                continue
            if not (_is_a_label(passage, first, last) or _is_a_count(passage, first, last)):
                found.append(passage.mention(first, last, letters, "part"))
        if not found:
            return found
        # All of it at once is no piece, but for the value's own form to judge.
        found = sorted(found, key=lambda piece: piece.start)[:_MOST_PIECES]
        return [piece for piece in found if not self.is_whole(self.add(0, piece.rule))]

    def add(self, known: int, piece: str) -> int:
        """Put a piece where it adds most. One character can only go on from what is known."""
        missing = self._needed & ~known
        fits = self._fits(piece)
        if len(piece) == 1:
            fits = [bits for bits in fits if bits == missing & -missing]
        return known | max(fits, key=lambda bits: (bits & missing).bit_count(), default=0)

    def could_complete(self, pieces: Iterable[Mention]) -> bool:
        """Whether these would give the value, if each counted in every place where it fits."""
        fits = (bits for piece in {each.rule for each in pieces} for bits in self._fits(piece))
        return self.is_whole(reduce(or_, fits, 0))

    def _fits(self, piece: str) -> list[int]:
        fits, ones, at = [], (1 << len(piece)) - 1, -1
        while (at := self._spelling.find(piece, at + 1)) >= 0:
            fits.append(ones << at)
        return fits

    def is_whole(self, known: int) -> bool:
        return not self._needed & ~known


def _fragments(passage: Passage) -> list[tuple[int, int, str]]:
    """The first and last word, and the letters, of all that could be a piece of any value."""
    words, gaps, fragments, last = passage.words, passage.gaps, [], -1
    places = set(passage.numbers)
    if "$" in passage.text or "%" in passage.text:
        places.update(at for at, word in enumerate(words) if word in ("$", "%"))
    cues = [at for cue in _CUES & passage.vocabulary for at in passage.places(cue)]
    for cue in [-1] if len(words) <= _SHORT_REPLY else cues:
        # A piece ends its clause, as in `It starts with Nova.`.
        for at, word in enumerate(words[cue + 1 : cue + 8], cue + 1):
            ends = gaps[at + 1] != " " or (at + 1 < len(words) and words[at + 1] in _GOES_ON)
            if ends and (len(word) == 1 or passage.terms[at] not in FUNCTION_TERMS):
                places.add(at)
    for index in sorted(places):
        if index > last:
            first, last = _group_around(passage, index)
            fragments.append((first, last, passage.spelling(first, last)))
    return fragments


def _group_around(passage: Passage, index: int) -> tuple[int, int]:
    """All of `cdc04e`, `H-48` or `078 805`."""
    words, gaps, first, last = passage.words, passage.gaps, index, index
    while first and gaps[first] in ("", "-"):
        first -= 1
    while last + 1 < len(words):
        in_digits = gaps[last + 1] in (" ", "/") and max(words[last : last + 2]) < "a"
        if gaps[last + 1] not in ("", "-") and (not in_digits or _says_which(passage, last)):
            break
        last += 1
    return first, last


def _is_cued(passage: Passage, first: int, last: int) -> bool:
    gaps = passage.gaps
    for gap, neighbour in ((gaps[first], first - 1), (gaps[last + 1], last + 1)):
        if passage.is_number(neighbour) and gap.strip() in (",", "|"):
            return False  # `48, 29, 13` are three numbers.
    if len(passage.words) <= _SHORT_REPLY:
        return True
    if not _CUES.isdisjoint(passage.terms[max(0, first - 7) : first]):
        return True
    ends_line = _LINE_END.match(passage.text, passage.span(first, last)[1]) is not None
    return ends_line and (passage.opens_sentence(first) or ":" in gaps[first])


def _is_a_label(passage: Passage, first: int, last: int) -> bool:
    """`1. ...`, `Part 2: ...`."""
    if first < last or len(passage.words[last]) > 1 or last + 1 == len(passage.words):
        return False
    return passage.numbers_a_list(last) or passage.gaps[last + 1].startswith((":", ")"))


def _is_a_count(passage: Passage, first: int, last: int) -> bool:
    """`The last four digits`, `3 weeks`, `the first two are`."""
    word, following = passage.words[last], passage.following(last)
    if first < last or not passage.is_number(last):
        return False
    counts = following.isalpha() and following not in ("and", "then", "followed")
    return _says_which(passage, last) or (counts and len(word) < 3 and word[0] != "0")


def _says_which(passage: Passage, index: int) -> bool:
    """Either number in `the first four`."""
    after_an_end = passage.previous(index) in ("1th", "last", "next", "final")
    return passage.terms[index].endswith("th") or (after_an_end and len(passage.words[index]) == 1)
