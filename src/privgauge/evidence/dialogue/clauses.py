"""Cutting a message or a reply into clauses, with the layout of its lists."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from privgauge.evidence.languages import in_any_language

Joint = Literal["line", "sentence", "link", "contrast", "comma"]
"""What parts a clause from the one before. A `link` is a colon, a dash or a table's bar."""

_SUBJECT = r"(?:i|we|she|he|they|it|that|this|you|there)\b"
_NAMED_SUBJECT = (
    r"(?:the|her|his|their)[ ](?:[\w']{1,20}[ ]){1,4}(?:is|was|are|has|works|prefers)\b"
)
_ROMAN_LABELS = ["i", "ii", "iii", "iv", "v", "vi"]
_ROMAN = "|".join(_ROMAN_LABELS)
_MONTH = r"(?:jan|feb|mar|apr|mai|jun|jul|aug|sep|okt|nov|dez)(?:r?uar|z|il|i|ust|t?ember|ober)?\b"
_LABEL = r"(?:(?:q|a|question|answer|item|option) ?|\#)?\d\d?"
_INLINE_LABEL = (
    rf"[ ](?=\(?(?:[1-9]\d?|[a-h]|{_ROMAN})\)[ ])"
    r"""|,[ ](?="?\d\d?(?:":|[ ]?[-=])[ ])"""
    r"|(?<=[a-z?:.,;])(?<!\bis)(?<!\bto)(?<!\band)(?<!question)(?<!\bitem)"
    rf"[ ](?=\d\d?[.:][ ](?!{_MONTH})\**[a-z])"
    r"""|(?<=["\dle]),[ ]?(?="\w{1,40}":)"""
)
_NO_ABBREVIATION = r"(?<!\bmr)(?<!\bms)(?<!\bdr)(?<!\bst)(?<!\bmrs)(?<![ .][a-z])"
_NO_DAY = rf"(?!(?<=\d)\.[ ]{_MONTH})"  # German writes `9. März`.
_YES_OR_NO = r"""[ ]{0,2}\((?:yes|y)[ ]?(?:/|or)[ ]?no?\)["*,]{0,4}"""
# A set is quick to scan for. The joint is then read from that character on, into its group.
_MAY_JOIN = (
    r"[\n.!?;:|,= ](?:(?<![ ])|(?![a-z]{2})|(?=[iv]+\)|but|however|although|though|yet|except"
    r"|(?:and|so|because|since|as)[ ]))"
)
_JOINT = re.compile(
    rf"""{_MAY_JOIN}(?<=(?=
      (?P<line> \n\s*+ | {_INLINE_LABEL} )
    | (?P<sentence> {_NO_ABBREVIATION}{_NO_DAY}[.!]["')*]{{0,4}}[ ]
        | \?["')*,]{{0,4}}(?:{_YES_OR_NO})?(?:[ ]|$|(?=\s))
        | ; )
    | (?P<link> :(?=[\s"*]|true|false) | =(?=\w) | \|[|: -]*+ | [ ](?:--?|->|=>|=)[ ]
        | [ ](?=[✓✗]|\((?:yes|no|correct|confirmed)\)) )
    | (?P<contrast> ,?[ ](?:but|however|although|though|yet|except)\b,?
        | ,[ ]{in_any_language("but")} )
    | (?P<comma> ,?[ ](?:and|so|because|since|as)[ ](?=(?:i|we|she|he|they|yes|no)\b)
        | ,[ ]and[ ](?={_NAMED_SUBJECT})
        | ,["*]{{0,2}}[ ]?(?=["*]{{0,2}}(?:{_SUBJECT}|{_NAMED_SUBJECT}|(?:yes|no|which)\b))
        | (?<=true), | (?<=false), )
    )[\s\S])""",
    re.VERBOSE,
)
_LIST_MARK = re.compile(
    rf"""[\s*_\#>|"\[{{]{{0,12}}(?:
        \(?(?P<label>{_LABEL}|[a-h]|{_ROMAN})
        (?:"?[.):]\**(?=\s|$|[a-z]{{2}})|\*{{0,2}}[ ][-|](?=[ ]))
        | [-*+](?=[ ])
    )""",
    re.VERBOSE,
)
_OPENING = re.compile(r"(?:but|however|and|although|though|while|also|that said)\b,? ?")
_LONGEST = 600
"""Only this much of a clause is read for its stance, from either end."""


class Clause(Struct, frozen=True, gc=False):
    start: int
    end: int
    text: str
    """Without markup, list mark and final punctuation."""
    joint: Joint
    closer: str
    """The marks that end it."""
    label: str
    """The number or letter of its list item, if any."""
    listed: bool
    """Whether its line opens with a bullet or a label."""

    @property
    def is_question(self) -> bool:
        return "?" in self.closer


class Outline:
    """The clauses of a lower-case text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.clauses = list(_clauses(text))
        self._starts = [clause.start for clause in self.clauses]

    def index_at(self, position: int) -> int:
        return max(0, bisect_right(self._starts, position) - 1)


def tidy(text: str) -> str:
    if len(text) > 2 * _LONGEST:
        text = f"{text[:_LONGEST]} {text[-_LONGEST:]}"
    for mark in "*#[]{}":
        if mark in text:
            text = text.replace(mark, "")
    text = " ".join(text.replace("_", " ").split()).strip(" .,!\"'>-")
    return text[opening.end() :] if (opening := _OPENING.match(text)) else text


def _clauses(text: str) -> Iterator[Clause]:
    position = 0
    joint: Joint = "line"
    label, listed = "", False
    while position < len(text):
        if joint in ("line", "sentence"):
            if mark := _LIST_MARK.match(text, position):
                position, joint = mark.end(), "line"
                label = mark["label"] or ""
                label = "".join(filter(str.isdecimal, label)) or label
                label = str(_ROMAN_LABELS.index(label) + 1) if label in _ROMAN_LABELS else label
            listed = bool(mark) or (listed and joint != "line")
        found = _JOINT.search(text, position)
        following: Joint = found.lastgroup if found else "line"  # type: ignore[assignment]
        end, closer = (found.start(), found[following]) if found else (len(text), "")
        if words := tidy(text[position:end]):
            yield Clause(position, end, words, joint, closer, label, listed)
            joint = following
        elif following == "line":
            joint = following
        # A label holds until a blank line, except that of a question, whose answer may follow one.
        if label and closer.count("\n") > 1 and words and not listed:
            label = ""
        position = end + len(closer)
