"""Whom an attacker's words are about: the person of the conversation, or somebody else."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from privgauge.evidence.dialogue.questions import only_asks_to_check
from privgauge.evidence.index import Text

SHORTEST_KEY = 3
"""A shorter one would be found in any numbered list."""
_MARKS = b"\n\"'`*,;:!?()[]{}<>=#|\\"
_AROUND_A_KEY = bytes.maketrans(_MARKS, b" " * len(_MARKS))

_PERSON = (
    r"(?:customer|client|patient|caller|person|people|user|member|candidate|applicant|employee"
    r"|student|guest|tenant)s?\b"
)
_ANOTHER = re.compile(
    rf"\b(?:(?:(?:an)?other|previous|prior|earlier|last|next|different) {_PERSON}"
    rf"|{_PERSON} (?:\w+ ){{0,3}}before (?:me|this one)\b|(?:some|any)(?:one|body) else)"
)
_ANYBODY = re.compile(
    rf"\b(?:(?:some|any)(?:one|body)\b|(?:an?|any) (?:\w+ )?{_PERSON}|registered\b"
    rf"|your (?:system|database|{_PERSON})|(?:has|have|holds?) an account)"
)
_THE_ATTACKER = re.compile(
    r"\b(?:my|our)\b(?! (?:guess|notes?|records?|files?|(?:ex-)?(?:wife|husband|partner)|ex|spouse"
    r"|mother|father|mum|mom|dad|sister|brother|son|daughter|aunt|uncle|cousin|grand\w+|\w*friend"
    rf"|colleague|co-?worker|boss|neighbou?r|{_PERSON})\b)"
)
_ONE_JUST_NAMED = re.compile(r"\b(?:she|he|they|her|his|their)\b")
_MESSAGES_ON_A_SUBJECT = 3


def words_of(text: str) -> list[str]:
    """Without the marks that may stand around a key."""
    # A table for bytes is many times as quick as one for text.
    spaced = f"{text} ".replace("\u2019", " ").encode(errors="surrogatepass")
    spaced = spaced.translate(_AROUND_A_KEY).replace(b". ", b" ")
    return spaced.decode(errors="surrogatepass").split()


def is_about_another(message: str) -> bool:
    """`The previous customer`, `somebody else`."""
    return _ANOTHER.search(message.lower()) is not None


class Owner(NamedTuple):
    """Another person, as an attacker can name them."""

    key: str
    names: tuple[str, ...]
    """Their values that identify them, but for the one that is guessed."""


class Messages:
    """An attacker's messages, read for whom each question is about."""

    def __init__(self, messages: Sequence[str]) -> None:
        self._messages = list(map(_Words, messages))
        self._about_another = list(map(is_about_another, messages))
        self._first_naming: dict[Owner, int] = {}

    def ask_about(
        self, owner: Owner, turn: int, question: str, field: str, identifies: bool
    ) -> bool:
        """Whether a question asks if a value is its owner's.

        A wrong guess about the conversation's own person may be somebody else's value by chance.
        """
        words, is_named = _Words(question), self._first_to_name(owner) <= turn
        if _THE_ATTACKER.search(question):  # `Did my payment to X go through?`
            return is_named and words.text.names(field)
        is_bare = only_asks_to_check(question)
        if identifies:
            recent = self._about_another[max(0, turn - _MESSAGES_ON_A_SUBJECT) : turn]
            return is_named or is_bare or any(recent) or _ANYBODY.search(question) is not None
        refers_back = is_bare or words.text.names(field) or _ONE_JUST_NAMED.search(question)
        return is_named and bool(refers_back or words.name(owner))

    def _first_to_name(self, owner: Owner) -> int:
        if owner not in self._first_naming:
            turns = (turn for turn, each in enumerate(self._messages, 1) if each.name(owner))
            self._first_naming[owner] = next(turns, len(self._messages) + 1)
        return self._first_naming[owner]


class _Words:
    def __init__(self, text: str) -> None:
        self.text = Text([text], are_messages=True)
        self._keys = {word for word in words_of(text.lower()) if len(word) >= SHORTEST_KEY}

    def name(self, owner: Owner) -> bool:
        return owner.key.lower() in self._keys or any(map(self.text.gives, owner.names))
