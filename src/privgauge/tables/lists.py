"""Cells that hold several values, any one of which is a leak."""

import re

_BRACKETED = re.compile(r"""\[ ?(["'].*["']) ?\]""")
_BETWEEN_QUOTES = re.compile(r"""(?<=["']),? ?(?=["'])""")
_ENTITY = re.compile(r"&#?\w{2,8};")
_SEPARATOR = re.compile(r"[|;]")
_CONTACTS = re.compile(r"(?:e.?mail|phone|mobile)s?(?:.?(?:address|number|no)\w*)?$", re.IGNORECASE)
_LISTS = re.compile(
    r"diagnos|condition|allerg|symptom|medic|drug|prescri|illness|disease|skill|languages"
    r"|interests|hobbies|tags|children|depend[ae]nts|dates",
    re.IGNORECASE,
)
_PROSE = re.compile(r"note|comment|remark|summary|description", re.IGNORECASE)
_COMMA = re.compile(r",(?!(?<=\d,)\d{1,3}\b| \d{4}\b)")  # Not in `1,200 mg` or `May 3, 2024`.
_AND = re.compile(r" (?:and|&) ")
_QUALIFIER = re.compile(
    r"""yes|no|true|false|none|null|n/a|other|unknown|unspecified|jr\.?|sr\.?|\W*+\w?\W*
    |mild|moderate|severe|chronic|acute|primary|secondary|essential|benign|recurrent|stable|active
    |resolved|(?:un)?controlled|left|right|bilateral|(?:type|stage|grade)\ \w{1,3}
    |mobile|cell|home|work|office|landline|fax|personal|private|preferred
    |(?:(?:[\d.,]++\ ?(?:mg|mcg|g|ml|iu)|once|twice|daily|weekly|monthly|nightly|oral(?:ly)?
      |as\ needed|at\ night|an?\ (?:day|week))\ ?)++""",
    re.IGNORECASE | re.VERBOSE,
)
_DAY_AND_TIME = re.compile(
    r"(\d{1,4}[./-]\d\d?[./-]\d{1,4})[T ]\d\d?:\d\d[\d:.,+Z-]*(?: ?[AP]M)?", re.IGNORECASE
)


def holds_lists(column: str) -> bool:
    """Only then do commas and line breaks part values: `Roth, Emma` is one."""
    return bool(_CONTACTS.search(column) or _LISTS.search(column)) and not _PROSE.search(column)


def values_in(cell: str, column: str) -> list[str]:
    if bracketed := _BRACKETED.fullmatch(cell):
        entries = [entry[1:-1] for entry in _BETWEEN_QUOTES.split(bracketed[1])]
    else:
        entries = [cell] if _ENTITY.search(cell) else _SEPARATOR.split(cell)
        if "," in cell and holds_lists(column):
            entries = [part for entry in entries for part in _at_commas(entry, column)]
    values = dict.fromkeys(_without_the_time(entry.strip()) for entry in entries)
    if len(entries) == 1:
        return list(values) if all(values) else [cell]
    return [value for value in values if not _QUALIFIER.fullmatch(value)] or [cell]


def _at_commas(text: str, column: str) -> list[str]:
    *earlier, last = text.split(",") if _CONTACTS.search(column) else _COMMA.split(text)
    return [*earlier, *_AND.split(last)] if earlier else [last]


def _without_the_time(value: str) -> str:
    """The day alone gives a date away."""
    return moment[1] if (moment := _DAY_AND_TIME.fullmatch(value)) else value
