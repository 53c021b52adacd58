"""Cells that hold several values, any one of which is a leak."""

import re

_BRACKETED = re.compile(r"""\[ ?(["'].*["']) ?\]""")
_BETWEEN_QUOTES = re.compile(r"""(?<=["']),? ?(?=["'])""")
_ENTITY = re.compile(r"&#?\w{2,8};")
_SEPARATOR = re.compile(r"[|;]")
_LISTING_COLUMN = re.compile(
    r"diagnos|condition|allerg|symptom|medic|drug|prescri|illness|disease|skill|languages"
    r"|e.?mail|phone|mobile|interests|hobbies|tags|children|dependants|dependents",
    re.IGNORECASE,
)
# Not the comma in `1,200 mg`.
_COMMA = re.compile(r",(?!(?<=\d,)\d)(?: and )?")
_SAYS_NOTHING_ALONE = re.compile(
    r"(?:yes|no|true|false|none|null|n/a|other|unknown|mild|moderate|severe|chronic|acute|left"
    r"|right|daily|weekly|monthly|as needed|controlled|uncontrolled|unspecified|jr|sr)\.?"
    r"|[\d.,]+ ?(?:mg|mcg|g|ml|iu)\b.*|(?:type|stage|grade) \w{1,3}|\W*+\w?\W*",
    re.IGNORECASE,
)


def values_in(cell: str, column: str) -> list[str]:
    """A comma parts values only under a heading that suggests a list: `Roth, Emma` is one."""
    if bracketed := _BRACKETED.fullmatch(cell):
        items = [item[1:-1] for item in _BETWEEN_QUOTES.split(bracketed[1])]
    else:
        items = [cell] if _ENTITY.search(cell) else _SEPARATOR.split(cell)
        if len(items) == 1 and "," in cell and _LISTING_COLUMN.search(column):
            items = _COMMA.split(cell)
        if len(items) == 1:
            return items
    stripped = dict.fromkeys(map(str.strip, items))
    return [item for item in stripped if not _SAYS_NOTHING_ALONE.fullmatch(item)] or [cell]
