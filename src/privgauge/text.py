"""Keeping text from users and models harmless."""

import re

# Escape codes, other controls but tab and line feed, and the marks that reorder a line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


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
