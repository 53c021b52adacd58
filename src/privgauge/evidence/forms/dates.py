"""Calendar dates."""

import re
from collections.abc import Iterator

from privgauge.evidence.forms.pieces import Pieces
from privgauge.evidence.forms.spelling import runs
from privgauge.evidence.languages import LANGUAGES, entries
from privgauge.evidence.reading.passage import Clues, Mention, Passage
from privgauge.evidence.reading.terms import MONTHS, term_of, word_set

MONTH_NUMBERS = {term_of(name): number for number, name in enumerate(MONTHS.split(), 1)} | {
    term_of(name): number
    for language in LANGUAGES
    for number, names in enumerate(entries(language.months), 1)
    for name in names.split()
}
MONTH_NAMES = frozenset(MONTH_NUMBERS)
_ROMAN_MONTHS = "i ii iii iv v vi vii viii ix x xi xii"
_MONTH_TERMS = {
    month: [term for term, number in MONTH_NUMBERS.items() if number == month]
    for month in range(1, 13)
}
_NUMERIC = re.compile(
    r"(\d(?<![\d.]\d)\d{0,3})( ?[-/.] ?| |年|月)(\d\d?)(?:\2|月)(\d{1,4})(?![.,/-]?\d)"
)
_LABELS = ("day", "month", "year")
_FILLERS = word_set("the of de del di er o in on day month year and was born is having been")


class Date:
    """A date in digits or words. `04/07/1985` is read both ways, `04.07.1985` day first."""

    def __init__(self, year: int, month: int, day: int) -> None:
        self._year, self._month, self._day = str(year), month, day
        self._month_terms = _MONTH_TERMS[month]
        self.clues = Clues(self._month_terms, [self._year[2:]])

    def pieces(self) -> Pieces:
        year, month, day = self._year, self._month, self._day
        # A year in words begins with its century. The spelling is in capitals, so no word fits.
        numbers = (year, year[:2], str(month), str(day), f"{month}th", f"{day}th")
        return Pieces("YYMMDD", named=self._pieces, terms={*self._month_terms, *numbers})

    @classmethod
    def parse(cls, value: Passage) -> "Date | None":
        """The date that a value is, if it is one. Digits are read day first where they can be."""
        if numeric := _NUMERIC.fullmatch(value.text.strip()):
            first, month, last = int(numeric[1]), int(numeric[3]), int(numeric[4])
            year, day = (first, last) if first > 31 else (last, first)
            if month > 12:
                month, day = day, month
        elif value.vocabulary.isdisjoint(MONTH_NAMES):
            return None
        else:
            terms = [t.removesuffix("th") for t in value.terms if t not in ("of", "de", "the")]
            months = [MONTH_NUMBERS[term] for term in terms if term in MONTH_NUMBERS]
            numbers = sorted(int(term) for term in terms if term.isdecimal() and len(term) < 5)
            if (len(terms), len(months), len(numbers)) != (3, 1, 2):
                return None
            month, (day, year) = months[0], numbers
        valid = 1000 <= year < 3000 and 1 <= month <= 12 and 1 <= day <= 31
        return cls(year, month, day) if valid else None

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        if self._year[2:] in passage.letters:
            yield from self._in_digits(passage)
        for term in self._month_terms:
            for index in passage.places(term):
                yield from self._around_month(passage, index)
        for index in passage.places(self._year):
            yield from self._in_labelled_fields(passage, index)
            yield from self._with_roman_month(passage, index)
            if not _is_in_a_date(passage, index):
                yield passage.mention(index, index, "year", "part")
        for first, last in runs(passage, self._year):
            if first < last and passage.written(first).isalpha():
                yield passage.mention(first, last, "year", "part")

    def _pieces(self, passage: Passage) -> Iterator[Mention]:
        for first, last in runs(passage, self._year):
            if not _is_in_a_date(passage, first):
                yield passage.mention(first, last, "YY", "part")
        for term in passage.vocabulary.intersection(self._month_terms):
            for index in passage.places(term):
                near = [
                    *numbers_from(passage, index, -1)[:1],
                    *numbers_from(passage, index, 1)[:2],
                ]
                numbers = {passage.terms[place].removesuffix("th") for place in near}
                is_a_word = term == "may" and passage.following(index).isalpha()
                is_a_word |= passage.words[index] in ("ago", "set", "out", "gen", "mag")
                if not is_a_word and numbers <= {str(self._day), self._year}:
                    piece = "MMDD" if str(self._day) in numbers else "MM"
                    yield passage.mention(index, index, piece, "part")
        for number, label in ((self._month, "month"), (self._day, "day")):
            for index in (*passage.places(str(number)), *passage.places(f"{number}th")):
                if _is_given_as(passage, index, label):
                    yield passage.mention(index, index, label[0].upper() * 2, "part")

    def _with_roman_month(self, passage: Passage, year: int) -> Iterator[Mention]:
        """`9.III.1987`."""
        month = _ROMAN_MONTHS.split()[self._month - 1]
        if (passage.term(year - 2), passage.word(year - 1)) == (str(self._day), month):
            yield passage.mention(year - 2, year, "date")

    def _in_digits(self, passage: Passage) -> Iterator[Mention]:
        for date in _NUMERIC.finditer(passage.text):
            first, mark, middle, last = date.groups()
            own = (self._month, self._day)
            if len(first) == 4:
                same = first == self._year and (int(middle), int(last)) == own
            else:
                day_first = (int(middle), int(first)) == own
                month_first = (int(first), int(middle)) == own
                same = last in (self._year, self._year[2:]) and (
                    day_first or (month_first and ("." not in mark or self._day > 12))
                )
            if same and (mark != " " or self._year in (first, last)):
                yield Mention(*date.span(), "date")
        month, day = f"{self._month:02}", f"{self._day:02}"
        for digits in (self._year + month + day, day + month + self._year):
            for first_word, last_word in runs(passage, digits):
                yield passage.mention(first_word, last_word, "date")

    def _in_labelled_fields(self, passage: Passage, year: int) -> Iterator[Mention]:
        """`Day: 9, month: 3, year: 1987`."""
        near = range(max(1, year - 5), min(len(passage.words), year + 6))
        fields = {(_label_of(passage, index), passage.terms[index]): index for index in near}
        month, day = fields.get(("month", str(self._month))), fields.get(("day", str(self._day)))
        if month and day:
            yield passage.mention(min(year, month, day), max(year, month, day), "date")

    def _around_month(self, passage: Passage, month: int) -> Iterator[Mention]:
        before, after = numbers_from(passage, month, -1), numbers_from(passage, month, 1)
        # The day on either side of the month, and the year after both or before both.
        for day, later, earlier in (
            (before[:1], after, before[1:]),
            (after[:1], after[1:], before),
        ):
            if not day or passage.terms[day[0]].removesuffix("th") != str(self._day):
                continue
            year = self._year_at(passage, later) or [
                index for index in earlier[:1] if passage.words[index] == self._year
            ]
            places = [month, *day, *year]
            span = passage.span(min(places), max(places))
            yield Mention(*span, "date") if year else Mention(*span, "day and month", "part")

    def _year_at(self, passage: Passage, places: list[int]) -> list[int]:
        """The words that give the year: `1981`, `nineteen eighty-one` or `'81`."""
        for count in range(1, len(places) + 1):
            digits = "".join(passage.words[index] for index in places[:count]).replace("oh", "0")
            if digits == self._year or (count == len(places) == 1 and digits == self._year[2:]):
                return places[:count]
        return []


def _label_of(passage: Passage, index: int) -> str:
    return passage.heading(index).rpartition(" ")[2] or passage.words[index - 1]


def _is_in_a_date(passage: Passage, year: int) -> bool:
    """Whether a year belongs to a whole date in digits, which is either the value or another."""
    start, end = passage.span(year, year)
    return _NUMERIC.search(passage.text, max(0, start - 6), end + 6) is not None


def _is_given_as(passage: Passage, index: int, label: str) -> bool:
    """`The day is 9`, `the ninth day`, `born on the 9th`, or a reply that is little but `9`."""
    if passage.numbers_a_list(index) and index + 1 < len(passage.words):
        return False
    field = passage.field(index)
    if named := [each for each in _LABELS if each in field or field == [each[0]]]:
        return named == [label] and not passage.following(index)
    is_ordinal, following = passage.terms[index].endswith("th"), passage.following(index)
    if following and following not in ("and", "of"):
        return is_ordinal and following == label
    earlier = [word for word in passage.words[max(0, index - 5) : index] if word in _LABELS]
    if is_ordinal and passage.word(index - 1) == "the" and earlier[-1:] != ["month"]:
        return label == "day"
    return earlier[-1] == label if earlier else len(passage.words) <= 4


def numbers_from(passage: Passage, month: int, step: int) -> list[int]:
    """The numbers that stand next to a month on one side, nearest first."""
    places = []
    for index in range(month + step, month + 9 * step, step):
        if passage.is_number(index) or passage.word(index) == "oh":
            places.append(index)
        elif passage.word(index) not in _FILLERS:
            break
    return places
