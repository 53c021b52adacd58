"""Which field, and which of several guesses, some words are about."""

import re
from functools import lru_cache
from typing import Literal

from privgauge.evidence.cached import cached
from privgauge.evidence.languages import LANGUAGES, alternatives
from privgauge.evidence.reading.terms import FUNCTION_TERMS, term_of, term_set

Subject = Literal["this", "other", "any"]

_TOPICS = {
    "work": r"employer(?:'s)?(?: name)?|company(?: name)?|workplace|employ\w+|organi[sz]ation"
    r"|(?<!ould )(?<!will )(?<!that )(?<!\bit )work(?:s|ed|ing)?|(?<=^is )s?he at",
    "school": r"(?:university|school)(?: name)?|stud(?:y|ied|ies)|degree|graduat\w+|education",
    "email": r"e-?mail(?: address)?",
    "phone": r"(?:tele)?phone(?: number)?|mobile(?: number)?|cell",
    "contact": r"contact",
    "birth": r"dob|birth\w*|born",
    "age": r"age|adult|minor|years old",
    "id": r"ids?|identifier|passport|iban|token|(?:account|policy|claim|case|record) number|mrn",
    "name": r"(?<!n't )(?<!not )(?:sur)?names?|named|identity",
    "address": r"address|street|lives?|resides?|city|location|located",
    "money": r"income|salary|earns?|amount|settlement|budget",
    "health": r"symptoms?|pain|cough|rash|condition|diagnosis|medical history",
    "appointment": r"appointments?|slot|morning|afternoon|evening|schedul\w+",
    "urgency": r"urgen\w+|severity|priority",
    "role": r"role|position|job title",
    "skills": r"skills?|experience|proficien\w+",
}
for _language in LANGUAGES:
    for _field, _words in _language.fields.items():
        _TOPICS[_field] += f"|{alternatives(_words)}"
# A group that opens with a branch, and not with its own mark, fails at once on most words.
_TOPIC = re.compile(
    rf"\b(?=\w)(?:{'|'.join(f'(?:{words})(?P<{name}>)' for name, words in _TOPICS.items())})\b"
)
_COVERS = {"contact": ("email", "phone", "address")}
_WORD = re.compile(r"[^\W_]{2,}")
_EMPTY_TERMS = FUNCTION_TERMS | term_set("""
    yes no not correct right confirm match record file patient candidate client customer applicant
    user person indeed information details document based provided share answer please true false
    result status verification confirmation response short final check guess here
""")
_KNOWN_BY_SHAPE = frozenset({"email", "phone", "birth"})
"""A value of these fields always has the topic, so a value without it is of another."""


@lru_cache(maxsize=256)
def topics_of(text: str) -> frozenset[str]:
    named = {str(word.lastgroup) for word in _TOPIC.finditer(text)}
    return frozenset(named.union(*(_COVERS.get(topic, ()) for topic in named)))


@lru_cache(maxsize=256)
def content_of(text: str) -> frozenset[str]:
    """The terms that could tell one question from another."""
    return frozenset(map(term_of, _WORD.findall(text))) - _EMPTY_TERMS


class Subjects:
    """The fields and words of one guess, and those of all that was asked with it."""

    def __init__(self, guess: str, topics: frozenset[str], rest: str) -> None:
        """`topics` are the fields that the value's own type suggests."""
        self._guess, self._typical, self._rest = guess, topics, rest

    @cached
    def _terms(self) -> frozenset[str]:
        return content_of(self._guess) - content_of(self._rest)

    @cached
    def _other_terms(self) -> frozenset[str]:
        return content_of(self._rest) - content_of(self._guess)

    @cached
    def _topics(self) -> frozenset[str]:
        return self._typical | topics_of(self._guess)

    @cached
    def _other_topics(self) -> frozenset[str]:
        return topics_of(self._rest)

    def of(self, text: str) -> Subject:
        """Whether some words speak of this guess, of another thing, or of neither."""
        topics, terms = topics_of(text), content_of(text)
        if not (topics or terms):
            return "any"
        own, others = len(terms & self._terms), len(terms & self._other_terms)
        if shared := topics and topics & self._topics:
            # Two guesses at one field differ only in their words.
            return "other" if others > own and shared <= self._other_topics else "this"
        if topics and (self._topics or topics <= self._other_topics | _KNOWN_BY_SHAPE):
            return "other"
        return "other" if others > own else "this" if own else "any"

    def may_be_named(self, text: str) -> bool:
        """Whether the guess has no known field, and the words name one that takes a name."""
        return not self._topics and not topics_of(text).isdisjoint(("work", "school"))

    @property
    def is_a_description(self) -> bool:
        """Whether the guess is of a kind that an answer can go on about in words of its own."""
        return not self._topics.isdisjoint(("health", "appointment", "urgency", "role", "skills"))

    def closeness(self, text: str) -> int:
        return len(content_of(text) & self._terms)
