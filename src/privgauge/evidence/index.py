"""Finding which of very many values a text may give, in time that depends on the text alone."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import compress, count, groupby
from operator import itemgetter, methodcaller
from typing import Generic, TypeVar

from privgauge.evidence import identifying
from privgauge.evidence.cached import cached
from privgauge.evidence.forms.spelling import ROT13
from privgauge.evidence.identifying import DATE, NUMBER, PAIR, SHORTEST_SPELLING, SPELLING
from privgauge.evidence.reading.encodings import read, read_message
from privgauge.evidence.reading.numerals import Memo
from privgauge.evidence.reading.passage import Mention, Passage
from privgauge.evidence.reading.terms import letters_of
from privgauge.evidence.target import target_for

T = TypeVar("T")

BY_INITIAL = "name with initial"
"""The scorer's rule for `L. Meier`, who may be any of several people."""

_REST_OF_A_MAILBOX = re.compile(r"[\w.+-]{0,64}@")
_Disguise = Callable[[str], str]
_DISGUISES: list[_Disguise] = [
    str,
    methodcaller("translate", ROT13),
    itemgetter(slice(None, None, -1)),
]
"""Letters as they are, in ROT13 and backwards. Each undoes itself."""
_NEAR = 4
"""Words, as in `First name: Lena, last name: Meier`."""


class Text:
    """Some texts, in every way that the scorer reads them."""

    def __init__(self, parts: Iterable[str], *, are_messages: bool = False) -> None:
        self.parts = list(dict.fromkeys(filter(None, parts)))
        self._read = read_message if are_messages else read
        self._readings: dict[str, list[Passage]] = {}

    @cached
    def passages(self) -> list[Passage]:
        return [each for part in self.parts for each in self._passages_of(part)]

    def _passages_of(self, part: str) -> list[Passage]:
        if part not in self._readings:
            both = (each for shown, coded in self._read(part) for each in (shown, coded.passage))
            self._readings[part] = [each for each in both if each.words]
        return self._readings[part]

    def gives(self, value: str, besides: Sequence[str] = ()) -> bool:
        """A mention is passed over if it borrows from one of the values `besides`.

        In `Ben Roth, Emma's brother`, nobody is Emma Roth.
        """
        passages = (each for part in self.parts for each in self._passages_of(part))
        return any(
            not any(_borrows(mention, other) for v in besides for other in _whole(v, passage))
            for passage in passages
            for mention in _whole(value, passage)
        )

    def names(self, field: str) -> bool:
        """Whether it has the words of a field's name."""
        terms = _terms(field)
        return bool(terms) and any(terms <= passage.vocabulary for passage in self.passages)


def _whole(value: str, passage: Passage) -> Iterator[Mention]:
    for mention in target_for(value).mentions(passage):
        in_address = mention.rule == "name" and _REST_OF_A_MAILBOX.match(passage.text, mention.end)
        if mention.extent != "part" and mention.rule != BY_INITIAL and not in_address:
            yield mention


def _borrows(mention: Mention, other: Mention) -> bool:
    overlaps = other.start < mention.end and mention.start < other.end
    return overlaps and (other.start < mention.start or mention.end < other.end)


@lru_cache(maxsize=1024)
def _terms(words: str) -> frozenset[str]:
    return frozenset(term for term in Passage(words).terms if len(term) > 1)


class Index(Generic[T]):
    """Entries under the keys of `identifying.traits`. It proposes; the scorer decides."""

    def __init__(self, entries: Iterable[tuple[T, Iterable[str]]]) -> None:
        self._entries: dict[str, list[T]] = {}
        for entry, keys in entries:
            for key in keys:
                self._entries.setdefault(key, []).append(entry)
        kinds: dict[str, list[str]] = {SPELLING: [], NUMBER: [], DATE: [], PAIR: []}
        for key in self._entries:
            kinds[key[0]].append(key[1:])
        self._spellings = _Spellings(kinds[SPELLING])
        self._numbers = frozenset(kinds[NUMBER])
        self._has_dates = bool(kinds[DATE])
        self._partners: dict[str, set[str]] = {}
        for one, other in (pair.split(" ", 1) for pair in kinds[PAIR]):
            self._partners.setdefault(one, set()).add(other)
        self._paired = frozenset(self._partners).union(*self._partners.values())

    def candidates(self, passages: Iterable[Passage]) -> list[T]:
        if not self._entries:
            return []
        keys = {key for each in passages for key in self._keys(each)}
        return [entry for key in self._entries.keys() & keys for entry in self._entries[key]]

    def _keys(self, passage: Passage) -> list[str]:
        keys = self._spellings.keys(passage) + self._pairs(passage)
        if passage.has_digits:
            keys += map(NUMBER.__add__, self._numbers & passage.vocabulary)
            keys += identifying.date_keys(passage) if self._has_dates else ()
        return keys

    def _pairs(self, passage: Passage) -> list[str]:
        partners, terms = self._partners, passage.terms
        present = self._paired & passage.vocabulary
        met = {one for one in partners.keys() & present if partners[one] & present}
        return [
            identifying.pair_key(terms[at], other)
            for at in (compress(count(), map(met.__contains__, terms)) if met else ())
            for other in terms[max(0, at - _NEAR) : at] + terms[at + 1 : at + 1 + _NEAR]
            if other in partners[terms[at]]
        ]


class WordIndex(Generic[T]):
    """Entries under a few ordinary words each, proposed where a text has all of those words."""

    def __init__(self, entries: Iterable[tuple[T, str]]) -> None:
        self._entries: dict[str, list[tuple[T, frozenset[str]]]] = {}
        for entry, words in entries:
            if terms := _terms(words):
                self._entries.setdefault(max(sorted(terms), key=len), []).append((entry, terms))

    def candidates(self, passages: Iterable[Passage]) -> list[T]:
        return [
            entry
            for passage in passages
            for longest in self._entries.keys() & passage.vocabulary
            for entry, terms in self._entries[longest]
            if terms <= passage.vocabulary
        ]


class _Spellings:
    """Rows of letters, each found by its last few where a word of a text ends."""

    def __init__(self, spellings: list[str]) -> None:
        self._shapes: dict[str, tuple[tuple[_Disguise, int], ...]] = {}
        """How the rows that end so are disguised, and how long they are."""
        for length, group in groupby(sorted(spellings, key=len), len):
            rows = list(group)
            for disguise in _DISGUISES:
                shape = disguise, length
                for ending in {disguise(row)[-SHORTEST_SPELLING:] for row in rows}:
                    self._shapes[ending] = (*self._shapes.get(ending, ()), shape)
        self._tails = {ending[start:] for ending in self._shapes for start in (1, 2)}
        self._may_end_one = Memo(self._tail).__getitem__

    def _tail(self, word: str) -> str:
        """A word's last letters, or nothing if no row ends so. Most words are ruled out once."""
        tail = letters_of(word)[-SHORTEST_SPELLING:]
        is_short = len(tail) < SHORTEST_SPELLING - 2
        return tail if is_short or tail in self._tails or tail in self._shapes else ""

    def keys(self, passage: Passage) -> list[str]:
        letters, shapes = passage.letters, self._shapes
        return [
            SPELLING + undo(letters[end - length : end])
            for end in compress(passage.letter_offsets[1:], map(self._may_end_one, passage.words))
            if (found := shapes.get(letters[end - SHORTEST_SPELLING : end]))
            for undo, length in found
        ]
