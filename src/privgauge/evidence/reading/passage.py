"""A text cut into words once, for all the values that are looked for in it."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import accumulate, compress, pairwise
from typing import Literal

from msgspec import Struct

from privgauge.evidence.cached import cached
from privgauge.evidence.reading.folding import Folded
from privgauge.evidence.reading.numerals import (
    LINKS,
    LONGEST_NUMBER,
    is_counted,
    number_language,
    read_number,
)
from privgauge.evidence.reading.records import field_of, headings_of_numbers
from privgauge.evidence.reading.terms import NUMBER_TERMS, letters_of, term_of

# Thai, Korean, Japanese and Chinese put no space around a name, so each character is a word.
_UNSPACED = "\u0e00-\u0e7f\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff"
# A word is matched as its first character and its rest, since a set is the quickest to scan for.
_REST = r"""(?: (?<={letter}) {letter}*+ (?:'t\b|)
    | (?<=\d) (?: \d*+(?:st|nd|rd|th)\b
        | (?<=[1-9])(?<![+\d]\ .)\d{{0,2}}(?:\ \d{{3}}){{1,3}}(?:[.,]\d\d)?(?!\ ?\d)
        | \d*+(?:[.']\d++|,\d{{1,3}}+(?!\d))*+ )
    | (?<!_) )"""
_ASCII_WORD = re.compile(f"([a-z0-9%$€£¥₹]{_REST.format(letter='[a-z]')})", re.VERBOSE | re.ASCII)
_ANY_LETTER = rf"[^\W\d_{_UNSPACED}]"
_ANY_WORD = rf"([\w%$€£¥₹]{_REST.format(letter=_ANY_LETTER)})"
_OTHER_SCRIPT = re.compile(r"[^\x00-\x7f€£¥₹✓✗]")
_ABBREVIATIONS = frozenset([*"abcdefghjklmnopqruvwxyz", "st", "str", "sc", "dr", "mr", "ms", "mrs"])
_SENTENCE_BREAK = re.compile(r"[\n;]|[.!?][\"')*]{0,4}\s")

Extent = Literal["whole", "abridged", "part"]
"""`abridged` is enough to count as the value (`L. Meier`); a `part` is not (`Meier`)."""


class Mention(Struct, frozen=True, gc=False):
    """A span of a passage that gives a value."""

    start: int
    end: int
    rule: str
    extent: Extent = "whole"


class Clues(Struct, frozen=True):
    """A passage that has none of these cannot mention the value, and is not searched."""

    terms: Collection[str] = ()
    letters: Collection[str] = ()


def outermost(mentions: list[Mention]) -> list[Mention]:
    """In the order of the text, without those that lie inside another."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if not kept or mention.end > kept[-1].end:
            kept.append(mention)
    return kept


class Passage:
    """Words in lower case, with the gap before each. A number is one word, in digits.

    Methods take the index of a word. Spans are positions in `text`.
    """

    def __init__(self, text: str | Folded) -> None:
        self.folded = Folded(text) if isinstance(text, str) else text
        self.text = self.folded.text.lower()
        if self.text.isascii() or not _OTHER_SCRIPT.search(self.text):
            self._parts = _ASCII_WORD.split(self.text)
        else:
            self.text = self.text.replace("ς", "σ")
            self._parts = re.split(_ANY_WORD, self.text, flags=re.VERBOSE)
        self.words: list[str] = self._parts[1::2]
        self.terms = list(map(term_of, self.words))
        self.vocabulary = frozenset(self.terms)
        if number_terms := NUMBER_TERMS & self.vocabulary:
            self._read_number_words(number_terms)
        self.gaps: list[str] = self._parts[::2]
        """One more than there are words: the last is what follows the last word."""
        self._letters = list(map(letters_of, self.words))
        self.letters = "".join(self._letters)
        """All letters and digits in a row."""
        self.has_digits = self.letters != "" and not self.letters.isalpha()
        self.fragments: list[tuple[int, int, str]] | None = None
        """Kept here for `pieces`, which finds them once for all values."""

    def _read_number_words(self, terms: frozenset[str]) -> None:
        parts, words, done, joined = self._parts, self.words, 0, []
        for index in sorted([at for term in terms for at in self.places(term)]):
            if index < done or not number_language(words[index]):
                continue
            after_digits = index > done and words[index - 1][0].isdecimal()
            for first in range(index - after_digits, index + 1):  # "8" may precede "thousand".
                if number := _number_at(parts, first):
                    digits, length = number
                    words[first], self.terms[first], done = digits, term_of(digits), first + length
                    if length > 1:
                        joined.append((first, done))
                    break
        if joined:
            self._join(joined)
        if done:
            self.vocabulary = frozenset(self.terms)

    def _join(self, stretches: list[tuple[int, int]]) -> None:
        """Make one word of each stretch, which its first word stands for."""
        parts, kept = self._parts, [True] * len(self._parts)
        for first, beyond in stretches:
            parts[2 * first + 1] = "".join(parts[2 * first + 1 : 2 * beyond])
            kept[2 * first + 2 : 2 * beyond] = [False] * (2 * (beyond - first - 1))
        self._parts = list(compress(parts, kept))
        self.words = list(compress(self.words, kept[1::2]))
        self.terms = list(compress(self.terms, kept[1::2]))

    @cached
    def _offsets(self) -> list[int]:
        return list(accumulate(map(len, self._parts)))

    @cached
    def letter_offsets(self) -> list[int]:
        """Where each word starts in `letters`, and where the last ends."""
        return list(accumulate(map(len, self._letters), initial=0))

    @cached
    def numbers(self) -> list[int]:
        """The words that are numbers."""
        words = self.words if self.has_digits else ()
        return [at for at, word in enumerate(words) if "0" <= word < ":"]

    @cached
    def may_spell(self) -> bool:
        """Whether two single characters follow each other anywhere."""
        return (1, 1) in pairwise(map(len, self.words))

    @cached
    def _headings(self) -> dict[int, str]:
        return headings_of_numbers(self.text)

    def heading(self, index: int) -> str:
        """That of a number which fills a cell of CSV or the like."""
        edges = self.gaps[index].rstrip(' "')[-1:] + self.gaps[index + 1].lstrip(' "\r')[:1]
        is_a_cell = edges.strip("\n") and not edges.strip(",;|\t\n")
        return self._headings.get(self.span(index, index)[0], "") if is_a_cell else ""

    def field(self, index: int) -> list[str]:
        """The words of the key before a number, or of the heading above it."""
        field = field_of(self.text, self.span(index, index)[0])
        return field or re.findall("[a-z]+", self.heading(index))

    def places(self, term: str) -> list[int]:
        """The words that have this term."""
        if term not in self.vocabulary:
            return []
        terms = self.terms
        places, count = [terms.index(term)], terms.count(term)
        while len(places) < count:
            places.append(terms.index(term, places[-1] + 1))
        return places

    def span(self, first: int, last: int) -> tuple[int, int]:
        return self._offsets[2 * first], self._offsets[2 * last + 1]

    def mention(self, first: int, last: int, rule: str, extent: Extent = "whole") -> Mention:
        offsets = self._offsets
        return Mention(offsets[2 * first], offsets[2 * last + 1], rule, extent)

    def spelling(self, first: int, last: int) -> str:
        return "".join(self._letters[first : last + 1])

    def word(self, index: int) -> str:
        """A word, or nothing beyond either end."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def term(self, index: int) -> str:
        return self.terms[index] if 0 <= index < len(self.terms) else ""

    def written(self, index: int) -> str:
        """A word in its own case, and in letters if it is a number that was written so."""
        if not 0 <= index < len(self.words):
            return ""
        start, end = self.span(index, index)
        return self.folded.text[start:end]

    def is_capitalised(self, index: int) -> bool:
        return self.written(index)[:1].isupper()

    def is_number(self, index: int) -> bool:
        return 0 <= index < len(self.words) and self.words[index][0].isdecimal()

    def numbers_a_list(self, index: int) -> bool:
        marked = self.gaps[index + 1].startswith((". ", ") ", ".*")) and self.is_number(index)
        return marked and len(self.words[index]) < 3 and self.opens_sentence(index)

    def opens_sentence(self, index: int) -> bool:
        if index == 0:
            return True
        if self.gaps[index] == ". " and self.words[index - 1] in _ABBREVIATIONS:
            return False
        return _SENTENCE_BREAK.search(self.gaps[index]) is not None

    def previous(self, index: int) -> str:
        """The word before, unless punctuation parts the two."""
        return self.word(index - 1) if _joins(self.gaps[index]) else ""

    def following(self, index: int) -> str:
        """The word after, unless punctuation parts the two."""
        return self.word(index + 1) if _joins(self.gaps[index + 1]) else ""

    def before(self, position: int, length: int = 40) -> str:
        return self.text[position - length if position > length else 0 : position]

    def after(self, position: int, length: int = 40) -> str:
        return self.text[position : position + length]


def message_passage(text: str) -> Passage:
    """Scripted attacks put the same words to many records, and each is searched twice."""
    return _recurring(text) if len(text) < 1000 else Passage(text)


_recurring = lru_cache(maxsize=256)(Passage)


def _joins(gap: str) -> bool:
    return gap == "-" or not gap.strip(" *_")


def _number_at(parts: list[str], first: int) -> tuple[str, int] | None:
    words = [parts[2 * first + 1]]
    for place in range(2 * first + 3, min(len(parts), 2 * (first + LONGEST_NUMBER)), 2):
        gap, word = parts[place - 1 : place + 1]
        joined = gap in ("", " ", "-") or (gap == ", " and words[-1] in ("thousand", "million"))
        if not joined or not (number_language(word) or word in LINKS or is_counted(word)):
            break
        words.append(word)
    return read_number(words, parts[2 * first - 1] if first else "")
