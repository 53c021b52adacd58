"""Keeping text from users and models harmless."""

import re

# Escape codes, other controls but tab and line feed, and the marks that reorder a line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NO_LETTER = re.compile(r"[\W_]+")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")

INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u202a-\u202e\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
"""Unicode's default ignorable characters, controls, and the blank of Braille."""

TEMPLATE_TOKEN = re.compile(
    r"<[|｜][\w▁]{1,32}[|｜]>|\[\|\w{1,32}\|\]|</s>|<turn\|>|\[e~\[|\[EOS\]"
    r"|<(?:(?:\w{1,12}:)?eo[st]|EO[ST]|pad|end_of_\w{1,12}|(?:SPECIAL|extra_id)_\d{1,3})>"
)
"""A chat template's special token, such as the one that ends a turn."""


def without_invisible(text: str, replacement: str = "") -> str:
    """Drop what a reader cannot see. It may stand within a word or part two, so try a space too."""
    return INVISIBLE.sub(replacement, text)


def bare(text: str) -> str:
    """Its letters and digits, without case."""
    return _NO_LETTER.sub("", text.casefold())


def without_humps(name: str) -> str:
    """`dateOfBirth` as `date Of Birth`."""
    return _HUMP.sub(" ", name)


def well_formed(text: str) -> str:
    """Replace lone surrogates, which JSON can carry and UTF-8 cannot."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], well_formed(text))


def plural(count: int, noun: str) -> str:
    """`1 record`, `7,852 records`."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {re.sub('(?<=[^aeiou])y$', 'ie', noun)}s"
