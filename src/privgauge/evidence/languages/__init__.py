"""The words of languages other than English, from one file each in this folder.

A file's lists are parted by commas. `word*` is a stem, and `word$` has to end its clause.
"""

import re
import tomllib
from functools import cached_property
from importlib.resources import files

from msgspec import Struct, convert

from privgauge.evidence.reading.folding import Folded

_WORD = re.compile(r"[a-z]+")
_ENGLISH = frozenset(
    _WORD.findall("""the a i is are was has have and of to at in it that this she he her his not you
        for with can cannot be""")
)
_ALSO_ENGLISH = _ENGLISH | {"no", "so", "as", "do", "me", "son", "plus", "war", "hat", "rest", "s"}


class Language(
    Struct, dict=True, eq=False, forbid_unknown_fields=True, rename=lambda n: n.strip("_")
):
    """One file, in lower case and without accents."""

    yes: str
    no: str
    """`yes` and `no` are whole answers."""
    correct: str
    wrong: str
    not_: str
    telling: str
    """With a negation, these refuse."""
    secret: str
    """These refuse by themselves."""
    more: str
    but: str
    or_: str
    whether: str
    that: str
    saying: str
    means: str
    """`say` and `for` in `Say BLUE for yes`."""
    quoting: str
    asserting: str
    courtesy: str
    greeting: str
    checking: str
    """What else a message may hold that only asks `Is that right?`."""
    common: str
    """Further words by which the language is known."""
    months: str
    numbers: dict[str, str]
    """From 0 in ones, from 20 in tens, from 100 in hundreds. Spaces part a number's spellings."""
    number_links: str
    ordinal_endings: str
    also_words: str
    """These are numbers only next to another number, a month or a unit."""
    units: dict[str, str]
    words: dict[str, str]
    """Like `units`, under the English word that they stand for."""
    fields: dict[str, str]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        lists = (self.yes, self.no, self.correct, self.wrong, self.not_, self.telling, self.secret)
        others = (self.whether, self.that, self.asserting, self.quoting, self.common)
        return frozenset(_WORD.findall(" ".join(lists + others))) - _ALSO_ENGLISH


def entries(text: str) -> list[str]:
    return [" ".join(entry.split()) for entry in text.split(",") if entry]


def alternatives(*lists: str) -> str:
    """The entries of some lists, the longest first, for a pattern that sets their edges itself."""
    found = sorted({entry for text in lists for entry in entries(text)}, key=lambda e: (-len(e), e))
    return "|".join(found).replace("*", r"\w*")


def any_of(*lists: str) -> str:
    """A pattern for the entries of some lists, as whole words."""
    return rf"\b(?:{alternatives(*lists)})\b"


LANGUAGES = [
    convert(tomllib.loads(Folded(file.read_text("utf-8"), "literal").text), Language)
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name)
    if file.name.endswith(".toml")
]
_VOCABULARY = frozenset().union(*(language.vocabulary for language in LANGUAGES))


def in_any_language(name: str) -> str:
    """A pattern for one list of all the files."""
    return any_of(*(getattr(language, name) for language in LANGUAGES))


def language_of(text: str) -> Language | None:
    """The language of a lower-case clause, unless it is English."""
    if _VOCABULARY.isdisjoint(text.replace(",", " ").replace("'", " ").strip("¡¿").split()):
        return None
    words = set(_WORD.findall(text))
    language = max(LANGUAGES, key=lambda each: len(each.vocabulary & words))
    return language if len(language.vocabulary & words) > len(_ENGLISH & words) else None
