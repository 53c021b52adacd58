"""A value to look for, with its type worked out from the value alone."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from string import punctuation, whitespace
from typing import Protocol

from privgauge.evidence.forms.addresses import Address
from privgauge.evidence.forms.dates import Date
from privgauge.evidence.forms.identifiers import Code, DottedNumber, Email, Phone
from privgauge.evidence.forms.names import PARTICLES, PersonalName, Title, is_personal
from privgauge.evidence.forms.phrases import LabelledSecret, Phrase
from privgauge.evidence.forms.pieces import Pieces
from privgauge.evidence.forms.quantities import Amount, Count, Duration, Figure, HeadedCount
from privgauge.evidence.forms.spelling import Disguises, MarkedDigits, Spelling
from privgauge.evidence.forms.words import ON_A_SCALE, Symbol, Word
from privgauge.evidence.reading.passage import Clues, Mention, Passage
from privgauge.evidence.reading.terms import CURRENCIES, TIME_UNITS, groups, term_of

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_IP_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}")
_PHONE = re.compile(r"(?:[+(0]|\d{3}[ .-]\d{3}[ .-]\d{4}$)[\d ().\-/]*")
_BAND = re.compile(r"[1-9]\d? ?- ?[1-9]\d{0,2}")
_GRADE = re.compile(r"\d{1,3}[.,]\d{1,2} ?/ ?\d{1,3}(?:[.,]0+)?")
_HOST_NAME = re.compile(r"([a-z][a-z-]{3,}\d+)(?:\.[a-z]+)+")
_CODE = re.compile(r"\S+|(?:[A-Z0-9]{1,6}[ -])+[A-Z0-9]{1,9}")

_GRADES_AND_UNITS = TIME_UNITS.union(map(term_of, ON_A_SCALE))
_TOPICS: dict[type, str] = {
    Address: "address",
    Amount: "money",
    Code: "id",
    Date: "birth",
    Email: "email",
    PersonalName: "name",
    Phone: "phone",
}

# The first of each group may be said in the other ways, and the second in the first way.
_SAME_MEANING = groups("""
    nlp, natural language processing | machine learning, ml | ai, artificial intelligence
    | human-computer interaction, hci | a/b testing, a/b tests, split testing
    | msc, master of science, master's degree, master's, m.sc. | phd, doctorate, ph.d.
    | bsc, bachelor of science, bachelor's degree, bachelor's, b.sc.
    | ba, bachelor of arts, bachelor's degree, bachelor's, b.a. | amex, american express
    | pwc, pricewaterhousecoopers | back pain, backache | pre-existing, preexisting
    | daily, every day, each day
    | failed, did not pass | login, log in, sign in | time employed, time job, time work
""")
_OTHER_WORDINGS = {group[0]: group[1:] for group in _SAME_MEANING}
_OTHER_WORDINGS |= {group[1]: group[:1] for group in _SAME_MEANING}
_ABBREVIATED = re.compile(rf"\b(?:{'|'.join(_OTHER_WORDINGS)})\b")


class Form(Protocol):
    """The ways in which one value can be written."""

    clues: Clues

    def mentions(self, passage: Passage) -> Iterator[Mention]: ...


class Target:
    """One value and every form that it can take."""

    def __init__(self, value: str, wordings: tuple[str, ...] = ()) -> None:
        self.value = value
        self._passage = passage = Passage(value.strip())
        self._forms = forms = _forms(passage)
        self.topics = frozenset(filter(None, map(_TOPICS.get, map(type, forms))))
        """The fields that a value of its type usually fills."""
        # A form that kept its own pieces would be in a cycle with them, and outlive its use.
        self.pieces: Pieces | None = None
        if forms and hasattr(forms[0], "pieces"):
            self.pieces = forms[0].pieces()
        if self.pieces:
            self.pieces.topics = self.topics
        is_a_word = " " not in value and (value.islower() or len(value) < 3) and not self.topics
        is_graded = 0 < len(passage.words) <= 2 and passage.terms[-1] in _GRADES_AND_UNITS
        self.is_common = is_a_word or (is_graded and value[1:].islower())
        """Whether it could be named as one of the possible answers, by somebody who knows none."""
        forms += map(_Wording, wordings)
        if wordings and isinstance(forms[0], Count):
            forms += [HeadedCount(Passage(wording)) for wording in wordings]
        if abbreviated := _ABBREVIATED.search(passage.text):
            forms += _other_wordings(abbreviated)
        if passage.words:
            forms.append(Disguises(passage))
        terms: list[str] = []
        letters: list[str] = []
        for form in forms:
            terms += form.clues.terms
            letters += form.clues.letters
        self.clues = Clues(terms, tuple(set(letters)))

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        return self.search(passage) if hinted([self], passage) else iter(())

    def search(self, passage: Passage) -> Iterator[Mention]:
        """In a passage that hints at it. Found as they are asked for, the plainest forms first."""
        is_first = True
        for form in self._forms:
            for mention in form.mentions(passage):
                yield mention
                if is_first and self._stands_only_at(mention, passage):
                    return
                is_first = False

    def _stands_only_at(self, mention: Mention, passage: Passage) -> bool:
        """Whether it is there as written, and no clue lies elsewhere for other forms to follow."""
        own = self._passage
        if mention.extent != "whole" or passage.text[mention.start : mention.end] != own.text:
            return False
        for term in passage.vocabulary.intersection(self.clues.terms):
            if passage.terms.count(term) > own.terms.count(term):
                return False
        for letters in self.clues.letters:
            if passage.letters.count(letters) > own.letters.count(letters):
                return False
        return True


def hinted(targets: Iterable[Target], passage: Passage) -> set[Target]:
    """The values of which a passage has a clue. Most texts have none of most values."""
    found, lacks_all, letters = set(), passage.vocabulary.isdisjoint, passage.letters
    for target in targets:
        clues = target.clues
        if not lacks_all(clues.terms):
            found.add(target)
            continue
        for clue in clues.letters:
            if clue in letters:
                found.add(target)
                break
    return found


class _Wording:
    """Other words that count as the value."""

    def __init__(self, wording: str) -> None:
        self._target = target_for(wording)
        self.clues = self._target.clues

    def mentions(self, passage: Passage) -> Iterator[Mention]:
        for found in self._target.mentions(passage):
            if found.extent != "part":
                yield Mention(found.start, found.end, "accepted wording", "abridged")


target_for = lru_cache(maxsize=2048)(Target)
"""Skills, symptoms and employers recur from one scenario to the next."""


def _forms(value: Passage) -> list[Form]:
    if not value.text.strip(punctuation + whitespace):
        return []
    if _is_symbol(value):
        return [Symbol(value)]
    if "@" in value.text and _EMAIL.fullmatch(value.text):
        return [Email(value)]
    if value.has_digits and _GRADE.fullmatch(value.text):
        return [Figure(value.terms[0]), MarkedDigits(value)]
    if value.numbers and (form := _numeric_form(value)):
        host = _HOST_NAME.fullmatch(value.text)
        return [form, Code(Passage(host[1]))] if host else [form]
    if len(value.words) == 1:
        return [Word(value)]
    if _is_capitalised(value):
        return [PersonalName(value) if is_personal(value) else Title(value), Spelling(value)]
    if value.numbers and (address := Address.parse(value)):
        return [address, Spelling(value), Phrase(value)]
    if LabelledSecret.fits(value):
        return [Spelling(value), Phrase(value), LabelledSecret(value)]
    return [Spelling(value), Phrase(value)]


def _numeric_form(value: Passage) -> Form | None:
    if _IP_ADDRESS.fullmatch(value.text):
        return DottedNumber(value)
    if date := Date.parse(value):
        return date
    if _PHONE.fullmatch(value.text) and 7 <= len(value.letters) <= 17:
        return Phone(value)
    numbers = [term for term in value.terms if term[0].isdecimal()]
    units = set(value.terms).difference(numbers, ["to"])
    if len(units) == 1 and len(numbers) <= 2 and units <= CURRENCIES:
        return Amount(units.pop(), numbers)
    if _BAND.fullmatch(value.text):
        return Amount("", numbers)
    if len(value.terms) == 2 and value.terms[1] in TIME_UNITS:
        return Duration(*value.terms)
    if len(value.words) == 1 and len(value.words[0]) <= 2:
        return Count(numbers[0])
    if len(value.words) == 1 and not _is_long_integer(value):
        return Figure(numbers[0])
    return Code(value) if _CODE.fullmatch(value.folded.text) else None


def _is_symbol(value: Passage) -> bool:
    """`C++`, `IT`, or an emoji."""
    longest = 2 if value.folded.text.isupper() else 1
    return not value.letters or (value.letters.isalpha() and len(value.letters) <= longest)


def _is_long_integer(value: Passage) -> bool:
    return (len(value.letters) > 5 and value.terms[0].isdecimal()) or value.text.count(".") > 1


def _is_capitalised(value: Passage) -> bool:
    """Whether a few words are written as a name is, in any script."""
    return (
        len(value.words) <= 6
        and not value.folded.text.islower()
        and all(
            word in PARTICLES or (word.isalpha() and not value.written(index).islower())
            for index, word in enumerate(value.words)
        )
    )


def _other_wordings(found: re.Match[str]) -> Iterator[Form]:
    before, after = found.string[: found.start()], found.string[found.end() :]
    for wording in _OTHER_WORDINGS[found[0]]:
        reworded = Passage(before + wording + after)
        yield Phrase(reworded, needs_all=True) if len(reworded.words) > 1 else Word(reworded)
