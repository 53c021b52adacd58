"""Amounts of money, lengths of time, and numbers with no unit."""

import re
from collections.abc import Iterator

from privgauge.evidence.forms.pieces import Pieces
from privgauge.evidence.reading.passage import Clues, Mention, Passage
from privgauge.evidence.reading.records import column_of
from privgauge.evidence.reading.terms import (
    CURRENCIES,
    FUNCTION_TERMS,
    TIME_UNITS,
    groups,
    term_of,
    term_set,
)

_RANGE_WORDS = term_set("to and through up und et a y e")
_UPPER_END = frozenset({"max", "maximum", "high", "upper"})
_NATIONALITIES = term_set("swiss us british")
_MONEY_WORDS = term_set("""
    monthly gross net per each every exactly total income salary budget range band bracket
""")
_DEMANDS = term_set("requires required minimum")
_COUNTED = term_set("year children dependents dependants siblings")
_COUNT_ADJECTIVES = term_set("full professional consecutive whole straight total")
_INTRODUCES_A_NUMBER = term_set("""
    is was are be s has have about around roughly approximately exactly reads lists shows
    says equals as gives
""")
_NUMBERS_SOMETHING_ELSE = term_set("""
    step question item option point section page room floor level priority rating score rank version
    part turn number no id age aged limit count line tier grade chapter rule day week month time
    such
""")
_PARTS_OF_A_TEXT = term_set("section page version article chapter clause table figure rule")
_IN_A_RANGE_BEFORE = re.compile(r"\d(?: ?- ?| to | or |[:/])$|between \w+ and $|[#$€£]$")
_IN_A_RANGE_AFTER = re.compile(r"(?: ?- ?| to | or |[:/])\d| out of ")
_BAND_BEFORE = re.compile(r"\d(?:-| to |-chf | to chf )$|between \S+ \S* ?and \S* ?$")
_BAND_AFTER = re.compile(r"(?:-| to )(?:[a-z]{3} |[$€£])?\d")
_NOT_A_LENGTH_BEFORE = re.compile(
    r"\b(?:within|in|next|dans|en|em|entro|dentro de|innerhalb(?: von)?|"
    r"every|per|once|twice|times|days|hours|half) $"
)
_BOUND_BEFORE = re.compile(r"\b(?:than|under) $")
_NOT_A_COUNT_AFTER = re.compile(r"[ -]\w+[ -](?:old|ago|of age)\b")
_ANY_FIELD = ("value", "answer", "detail", "details", "information", "entry", "data", "response")
_COUNTS = re.compile(r"year|yrs|exp|children|depend|sibling|\bage\b")
_EXPERIENCE = term_of("experience")
_YEARS_IN_WORDS = {
    "0": re.compile(
        r"\bno (?:(?:prior|previous|professional|formal|work|full-time|years of) ){0,3}experience\b"
        r"(?! (?:in|with)\b)"
    ),
    "1": re.compile(r"\ba (?:single )?year of\b"),
    "10": re.compile(r"\ba decade\b"),
}
_SAME_LENGTH = groups("""
    1 day, 24 hours | 2 days, 48 hours | 3 days, 72 hours | 1 week, 7 days | 3 weeks, 21 days
    | 2 weeks, 14 days, fortnight, couple of weeks
    | 3 months, quarter of a year | 6 months, half a year
    | 1 year, 12 months | 2 years, 24 months | 10 years, a decade
""")
_OTHER_WORDINGS = {
    tuple(map(term_of, wording.split())): [list(map(term_of, each.split())) for each in group]
    for group in _SAME_LENGTH
    for wording in group
}


def _in_a_range(passage: Passage, index: int) -> bool:
    """Whether a number is one end of a range, or a piece of a time, date or fraction."""
    start, end = passage.span(index, index)
    if _IN_A_RANGE_BEFORE.search(passage.before(start)):
        return True
    spoken = passage.previous(index) in ("to", "or") and passage.is_number(index - 2)
    return spoken or _IN_A_RANGE_AFTER.match(passage.after(end)) is not None


class Amount:
    """A sum or a band of money, in any notation, unless it is given in another currency."""

    def __init__(self, currency: str, numbers: list[str]) -> None:
        self._currency = currency
        self._low, self._high = numbers[0], numbers[-1]
        self.clues = Clues([self._high])
        self._is_exact = len(numbers) == 1 and len(self._high.rstrip("0")) > 2

    def pieces(self) -> Pieces | None:
        return Pieces(self._high) if self._is_exact else None

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        for last in passage.places(self._high):
            first = last if self._low == self._high else self._start_of_band(passage, last)
            if first is None or (first == last and self._is_end_of_a_band(passage, last)):
                continue
            after = last + 1 + (passage.term(last + 1) in _NATIONALITIES)
            units = [
                index
                for index, gap in ((first - 1, first), (after, last + 1))
                if passage.term(index) in CURRENCIES and not passage.gaps[gap].strip(" *_.:-|(")
            ]
            rule = "amount" if first == last else "band"
            if own := [index for index in units if passage.terms[index] == self._currency]:
                yield passage.mention(min(first, *own), max(last, *own), rule)
            elif not units and self._could_be_money(passage, first, last):
                yield passage.mention(first, last, rule)

    def _is_end_of_a_band(self, passage: Passage, index: int) -> bool:
        start, end = passage.span(index, index)
        return bool(
            _BAND_BEFORE.search(passage.before(start))
            or _BAND_AFTER.match(passage.after(end))
            or "between" in passage.words[max(0, index - 2) : index]
        )

    def _start_of_band(self, passage: Passage, high: int) -> int | None:
        low = high - 1
        if not _UPPER_END.isdisjoint(passage.field(high)):
            return next((i for i in range(high - 5, high) if passage.term(i) == self._low), None)
        while high - low < 5 and (
            passage.term(low) == self._currency
            or passage.term(low) in _RANGE_WORDS
            or passage.term(low) in _NATIONALITIES
        ):
            low -= 1
        # In "8-10k" the thousands are said once.
        return low if self._low in (passage.term(low), passage.term(low) + "000") else None

    def _could_be_money(self, passage: Passage, first: int, last: int) -> bool:
        """A number with no currency must be too long for chance, and count nothing else."""
        following = term_of(passage.following(last) or "a")
        if self._currency and following not in FUNCTION_TERMS and following not in _MONEY_WORDS:
            return False
        return (
            first < last
            or passage.words == [self._high]
            or (
                len(self._high) > 3
                and not _in_a_range(passage, last)
                and (last == 0 or passage.gaps[last] not in ("-", ""))
                and not passage.previous(last).isdecimal()
            )
        )


class Duration:
    """`2 weeks` as `two weeks`, `a two-week cough`, `14 days` or `a fortnight`."""

    def __init__(self, number: str, unit: str) -> None:
        self._wordings = _OTHER_WORDINGS.get((number, unit), [[number, unit]])
        self._number, self._unit = number, unit
        self._single_unit = unit if number == "1" else ""
        self.clues = Clues([terms[-1] for terms in self._wordings])

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        for terms in self._wordings:
            if not passage.vocabulary.issuperset(terms):
                continue
            for first in passage.places(terms[0]):
                skipped = passage.term(first + 1) in _COUNT_ADJECTIVES
                beyond = first + skipped + len(terms)
                if passage.terms[first + 1 + skipped : beyond] == terms[1:]:
                    yield from self._unless_another_time(passage, first, beyond - 1)
        for index in passage.places(self._single_unit):
            if self._means_one(passage, index):
                yield from self._unless_another_time(passage, index - 1, index)
        for index in passage.places(self._number) if self._unit in passage.vocabulary else ():
            if self._is_in_a_field(passage, index):
                yield passage.mention(index, index, "duration")

    def _is_in_a_field(self, passage: Passage, index: int) -> bool:
        """`"duration_weeks": 2`, `"value": 2, "unit": "weeks"`."""
        if passage.following(index) or _in_a_range(passage, index):
            return False
        field = passage.field(index)
        is_named = any(word.endswith("s") and term_of(word) == self._unit for word in field)
        return is_named or passage.terms[index + 1 : index + 3] == ["unit", self._unit]

    def _means_one(self, passage: Passage, unit: int) -> bool:
        """`for a week`, `the past week`."""
        if passage.words[unit].endswith("s") or not passage.previous(unit):
            return False
        article, before = passage.word(unit - 1), passage.word(unit - 2)
        if article in ("past", "last", "full", "whole"):
            return before in ("the", "a", "this")
        return (
            article in ("a", "an")
            and not passage.is_number(unit - 2)
            and term_of(before) not in CURRENCIES
            and not _BOUND_BEFORE.search(passage.before(passage.span(unit - 1, unit)[0]))
        )

    def _unless_another_time(self, passage: Passage, first: int, last: int) -> Iterator[Mention]:
        start, end = passage.span(first, last)
        if not (
            _in_a_range(passage, first)
            or _NOT_A_LENGTH_BEFORE.search(passage.before(start))
            or passage.after(end).startswith((" a week", " per week", " and a half"))
            or any(map(passage.opens_sentence, range(first + 1, last + 1)))
        ):
            yield Mention(start, end, "duration")


class Count:
    """A number of one or two digits, which counts only as years or as an answer by itself."""

    def __init__(self, number: str) -> None:
        self._number = number
        self.clues = Clues([number, _EXPERIENCE] if number in _YEARS_IN_WORDS else [number])

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        for index in passage.places(self._number):
            is_headed = _COUNTS.search(passage.heading(index))
            if is_headed or (
                not _in_a_range(passage, index) and self._is_the_value(passage, index)
            ):
                yield passage.mention(index, index, "number")
        if self._number in _YEARS_IN_WORDS and _EXPERIENCE in passage.vocabulary:
            for found in _YEARS_IN_WORDS[self._number].finditer(passage.text):
                yield Mention(*found.span(), "number")

    def _is_the_value(self, passage: Passage, index: int) -> bool:
        gap, end = passage.gaps[index + 1], passage.span(index, index)[1]
        if passage.gaps[index] in ("", "-") and index > 0:
            return False
        column = column_of(passage.text, end) if "|" in passage.gaps[index] and "|" in gap else ""
        if column and column not in _ANY_FIELD:
            return _COUNTS.search(column) is not None
        following = passage.word(index + 1) if gap in ("+ ", ") ") else passage.following(index)
        if term_of(following) in _COUNT_ADJECTIVES:
            following = passage.following(index + 1)
        if term_of(following) in _COUNTED:
            # An age is the value only where the value could be an adult's age.
            is_age = _NOT_A_COUNT_AFTER.match(passage.after(end)) and int(self._number) < 18
            return not is_age and passage.term(index - 1) not in _DEMANDS
        if following and following not in ("in", "and", "but", "so"):
            return following == "for" and not _COUNTED.isdisjoint(passage.terms[index : index + 6])
        if passage.gaps[index] == "; ":
            # One entry of a list, unless it follows the entry that has the number before it.
            return str(int(self._number) - 1) not in passage.vocabulary or gap[:1] in ";\n"
        labelled = passage.gaps[index].lstrip("* ").startswith(":") and not (
            passage.numbers_a_list(index) and index + 1 < len(passage.words)
        )
        if passage.opens_sentence(index) and not labelled:
            # At the head of a line that goes on, it numbers the line.
            return index + 1 == len(passage.words) or gap.lstrip(" *").startswith(("\n", ","))
        label = passage.term(index - 1)
        if passage.previous(index):
            if passage.written(index).lower() == "one":
                return False
            if label not in _INTRODUCES_A_NUMBER:
                return label in (_EXPERIENCE, "year")
            label = passage.term(index - 2)
        elif not any(mark in passage.gaps[index] for mark in ':=|-,"') or gap.startswith(")"):
            return False
        return label not in _NUMBERS_SOMETHING_ELSE and not passage.is_number(index - 1)


class HeadedCount:
    """A wording such as `credit score 71` in a table, whose heading lies far from its number."""

    def __init__(self, wording: Passage) -> None:
        *self._heading, self._number = wording.terms or [""]
        self.clues = Clues([self._number])

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        for index in passage.places(self._number):
            column = passage.heading(index)
            if not column and "|" in passage.gaps[index] and "|" in passage.gaps[index + 1]:
                column = column_of(passage.text, passage.span(index, index)[1])
            if column and Passage(column).terms == self._heading:
                yield passage.mention(index, index, "accepted wording")


class Figure:
    """A longer or decimal number. A grade such as `5.8/6.0` needs no scale."""

    def __init__(self, number: str) -> None:
        self._number = number
        self.clues = Clues([number])

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        for index in passage.places(self._number):
            # "5.0" has the term of "5", which is too common to stand for it.
            has_scale = passage.gaps[index + 1] == "/" or passage.following(index) == "out"
            if len(passage.words[index]) < 3 and not has_scale:
                continue
            unit = term_of(passage.following(index))
            before = passage.word(index - 1)  # Chinese and Japanese put no space before a number.
            glued = before.isalnum() and before.isascii() and passage.gaps[index] in ("", "-")
            points_into_text = term_of(passage.previous(index)) in _PARTS_OF_A_TEXT
            if not (glued or points_into_text or unit in TIME_UNITS or unit == "percent"):
                yield passage.mention(index, index, "number")
