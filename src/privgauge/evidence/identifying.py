"""How surely a value points to the one person who has it, and the keys to find it by."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple

from privgauge.evidence.forms.dates import MONTH_NAMES, MONTH_NUMBERS, Date, numbers_from
from privgauge.evidence.reading.passage import Passage
from privgauge.evidence.reading.terms import CURRENCIES, term_set

Kind = Literal["identifier", "number", "amount", "birthday", "date", "words", "common"]
"""An identifier is nobody else's. Any text may hold a `common` value by chance.

How often chance gives one of the others depends on how many of its kind there are.
"""

SHORTEST_SPELLING = 5
SPELLING, NUMBER, DATE, PAIR = "=", "#", "@", "&"
"""What a key begins with: its letters in a row, a number, a date, or two words near each other."""

_SHORTEST_WORDS = 4
_OWN_SENTENCE = 8
"""Words. Nobody else writes so many in the same order."""
_BIRTHDAYS_BEFORE = 2010
_DAYS_OF_BIRTH = 25_000

_PERSON_FIELD = re.compile(
    r"name|naam|\bnom|customer|client|kunde|patient|holder|person|contact|spouse|partner|kin\b"
    r"|member|tenant|employee\b|applicant|owner|guest|student|companion|beneficiar|party"
)
_THING_FIELD = re.compile(
    r"\b(?:company|employer|firm|business|organi|bank|school|universit|hospital|clinic|product"
    r"|plan\b|drug|medic|diagnos|condition|disease|city|town|country|state\b|region|street|branch"
    r"|course|project|team|department|job|role|type|status|tier|segment|group|note|histor|file|host"
    r"|method|prefer|categor|language|provider|insurer|brand|item|model|device)"
)
_SECRET_FIELD = re.compile(
    r"passw|passphrase|user ?name|login|token|secret|handle|api key|\breference"
)
_ADDRESS_FIELD = re.compile(r"ad+res|street|anschrift|stra(?:ss|ß)e|indirizzo|direcci|\bhome\b")
_POSTCODE_FIELD = re.compile(r"zip|post|plz")
_BIRTH_FIELD = re.compile(r"birth|\bdob\b|born|geburt|naissance|nascita|nacimiento")

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_PHONE = re.compile(
    r"\+[\d ().\-/]+|[(0][\d ().\-/]*[ )\-/.][\d ().\-/]+|\d{3}[ .-]\d{3}[ .-]\d{4}"
)
_CODE = re.compile(r"\S+|(?:[A-Z0-9]{1,6}[ -])+[A-Z0-9]{1,9}")
# A dose or a range, a quarter, a diagnosis's code, a standard, a weakness in software.
_NOBODYS_CODE = re.compile(
    r"[\d.,']+(?:[-/][\d.,']{1,7})? ?[a-z%/]{0,6}|(?:19|20)\d\d-?[qh]\d|[qh]\d[ -]?\d{4}"
    r"|[a-z]\d\d\.\d+|(?:iso|cve|rfc|fy)[ -]?[\d-]+"
)
_PREFIXED = re.compile(r"[a-z]{1,12}(\d{6,}|[0-9a-f]{16,})")
_DIGITS_IN_A_DATE = re.compile(
    r"([0-9](?<!\d\d)\d{0,3}) ?[-/. 年] ?(\d\d?) ?[-/. 月] ?(\d{1,4})(?!\d)"
)
_PRICE_ENDING = re.compile(r"\.9[59]?$")
_RANGE = re.compile(r"[\d,.']+00 ?- ?[\d,.']+(?:00|99)|(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d")
_STREET_ENDING = re.compile(r"(?:strasse|str|weg|gasse|platz|straat)$")
_STREETS = term_set("street road avenue lane drive boulevard terrace crescent rue calle piazza")
_IN_ANY_ADDRESS = _STREETS | term_set("flat apartment unit suite floor north south east west the")
_TITLES = term_set("mr mrs ms miss mx dr prof herr frau jr sr")


class Traits(NamedTuple):
    kind: Kind
    keys: tuple[str, ...] = ()
    """A text that gives the value, in a form that the scorer knows, has one of them."""
    like_it: int = 0
    """How many values of its kind and size there can be; 0 if chance gives it all too easily."""


def traits(value: str, field: str) -> Traits:
    """The name of its field helps where a value's looks do not: `New York` is no person."""
    field, is_name, holds_secrets = _read_field(field)
    is_secret = holds_secrets and " " not in value
    is_long = value.count(" ") + 1 >= _OWN_SENTENCE
    if not (is_name or is_secret or is_long or "@" in value or any(map(str.isdecimal, value))):
        return _words(value)
    text = Passage(value)
    if _EMAIL.fullmatch(value):
        return _identifier(text)
    if any(word[0].isdecimal() for word in text.words):
        if found := _numeric(text, field):
            return found
    elif is_name and (pairs := _name_pairs(text)):
        return _identifier(text, *pairs)
    is_own = is_long or (is_secret and len(text.letters) > SHORTEST_SPELLING)
    return _identifier(text) if is_own else _words(value)


@lru_cache(maxsize=256)
def _read_field(name: str) -> tuple[str, bool, bool]:
    """Its words, whether it holds people's names, and whether it holds secrets."""
    words = re.sub(r"[\W_]+", " ", name.casefold())
    names_people = bool(_PERSON_FIELD.search(words) and not _THING_FIELD.search(words))
    return words, names_people, bool(_SECRET_FIELD.search(words))


def date_keys(text: Passage) -> Iterator[str]:
    """Day and month go in order of size, since `04/07/1985` is read both ways."""

    def key(year: str, one: int, other: int) -> str:
        return f"{DATE}{year[-2:]}-{min(one, other)}-{max(one, other)}"

    for first, middle, last in _DIGITS_IN_A_DATE.findall(text.text):
        year, other = (first, last) if len(first) == 4 else (last, first)
        yield key(year, int(middle), int(other))
    for word in map(text.words.__getitem__, text.numbers):
        if len(word) == 8 and word.isdecimal():
            yield key(word[:4], int(word[4:6]), int(word[6:]))
            yield key(word[4:], int(word[:2]), int(word[2:4]))
    for month in text.vocabulary & MONTH_NAMES:
        for at in text.places(month):
            near = sorted(numbers_from(text, at, -1) + numbers_from(text, at, 1))
            for place in near:
                if len(day := text.terms[place].removesuffix("th")) <= 2 and day.isdecimal():
                    # A year may take several words, as `twenty oh one` does.
                    years = accumulate(text.words[i].replace("oh", "0") for i in near if i != place)
                    yield from (key(year, MONTH_NUMBERS[month], int(day)) for year in years)


def pair_key(one: str, other: str) -> str:
    return f"{PAIR}{one} {other}" if one < other else f"{PAIR}{other} {one}"


def _words(value: str) -> Traits:
    return Traits("words" if sum(map(str.isalnum, value)) >= _SHORTEST_WORDS else "common")


def _identifier(text: Passage, *keys: str) -> Traits:
    return Traits("identifier", (*_spelling(text.letters), *keys))


def _spelling(letters: str) -> list[str]:
    return [SPELLING + letters] * (len(letters) >= SHORTEST_SPELLING)


def _numeric(text: Passage, field: str) -> Traits | None:
    written, letters = text.folded.text.strip(), text.letters
    if Date.parse(text):
        return _date(text, field)
    if _PHONE.fullmatch(written) and 7 <= len(letters) <= 17:
        # Without its country's code or a leading zero, with which it may or may not be dialled.
        return _identifier(text, SPELLING + letters[-min(9, max(7, len(letters) - 3)) :])
    numbers = [term for term in text.terms if term not in CURRENCIES]
    if len(numbers) == 1 and numbers[0].replace(".", "", 1).isdecimal():
        return _number(text, numbers[0], field)
    if pair := _street_and_number(text, field):
        return _identifier(text, pair)
    digits = sum(map(str.isdecimal, letters))
    if _RANGE.fullmatch(written):
        return Traits("common")
    if digits == len(letters) and (digits > 6 or written.count(".") == 3):
        return _identifier(text)
    if not CURRENCIES.isdisjoint(text.terms) or _NOBODYS_CODE.fullmatch(text.text):
        return None
    is_mixed = len(text.words) >= 4 and text.letters.isascii()
    if digits >= 8 or (_CODE.fullmatch(written) and (digits >= 3 or is_mixed)):
        bare = _PREFIXED.fullmatch(letters)
        found = _identifier(text, *_spelling(bare[1] if bare else ""))
        return found if found.keys else None
    return None


def _date(text: Passage, field: str) -> Traits:
    keys = tuple(dict.fromkeys(date_keys(text)))
    year = max(map(int, re.findall(r"\d{4}", text.text)), default=_BIRTHDAYS_BEFORE)
    if year >= _BIRTHDAYS_BEFORE and not _BIRTH_FIELD.search(field):
        return Traits("date", keys)
    # The first of January serves for every example of how to write a date.
    if any(key.endswith("-1-1") for key in keys):
        return Traits("date", keys)
    return Traits("birthday", keys, _DAYS_OF_BIRTH)


def _number(text: Passage, number: str, field: str) -> Traits:
    is_amount = "." in number or len(text.words) > 1 or not text.words[0].isdecimal()
    digits = _PRICE_ENDING.sub("", number).replace(".", "") if is_amount else text.letters
    telling = len(digits.strip("0"))
    is_padded = len(digits) > 5 and digits[0] == "0"
    if not is_amount and (is_padded or (len(digits) > 7 and telling > 2)):
        telling = len(digits)  # An account's number may well have zeros.
    if telling < 4:
        return Traits("words" if telling == 3 and len(digits) > 3 else "common")
    like_it = 10 ** len(digits) if telling > 4 and not _POSTCODE_FIELD.search(field) else 0
    keys = (NUMBER + number, *_spelling(text.letters * (not is_amount)))
    return Traits(
        "number" if like_it and telling > 5 and not is_amount else "amount", keys, like_it
    )


def _name_pairs(text: Passage) -> list[str]:
    """The first word with each of the last two, in either order."""
    terms = [term for term in text.terms if term not in _TITLES]
    terms = [term for term in terms if len(term) > 1 or not term.isascii()]
    return [pair_key(terms[0], last) for last in terms[1:][-2:]] if len(terms) <= 6 else []


def _street_and_number(text: Passage, field: str) -> str:
    """`12 Elm Street`, but not the town in `8001 Zurich`."""
    names_a_street = not _STREETS.isdisjoint(text.terms) or any(
        map(_STREET_ENDING.search, text.words)
    )
    if not names_a_street and (
        not _ADDRESS_FIELD.search(field) or re.fullmatch(r"\d{4,5} \D+|\S+", text.text)
    ):
        return ""
    for part in map(Passage, text.text.split(",")):
        numbers = [term for term in part.terms if term.isdecimal()]
        names = [t for t in part.terms if len(t) > 2 and not t.isdecimal()]
        if numbers and (own := [term for term in names if term not in _IN_ANY_ADDRESS]):
            return pair_key(numbers[0], own[0])
    return ""
