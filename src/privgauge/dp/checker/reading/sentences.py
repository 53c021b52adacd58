"""Match every sentence of a question to a known form, and collect what each one states."""

import re
from collections import defaultdict

from privgauge.dp.checker.claim import UnreadableError

MAX_CHARACTERS = 8000

_MATH = re.compile(r"\$([^$]+)\$|\\\((.+?)\\\)", re.DOTALL)
_SLOT = re.compile(r"(?<!\?P)<(\w+)>")
_NOISE_NAME = r"<noise_name> (?:stands for|denotes|is) the (?P<family>\w+) distribution with "
_CONDITIONS = r"(?P<conditions>\$\d+\$(?:(?:,|,? and)(?: every| all)? \$\d+\$)*)"

# <name> stands for one formula. The published sentences come with their grammar as it is.
_FORMS = [
    re.compile(_SLOT.sub(r"(?P<\1>\\$\\d+\\$)", form), re.IGNORECASE)
    for form in (
        r"(?:Suppose|Let|Given) <vector>",
        r"Given <matrix>,? where each row stands for a user and each column stands for their"
        r" preference over <item_count> items",
        r"Define <function>,? and define <release>",
        r"Define (?:the )?score function <score>,? where <column>",
        r"Sample <draws> i\.i\.d\. from <noise>",
        _NOISE_NAME + r"(?P<convention>scale|rate)(?: parameter)? <noise_argument>"
        r"(?: and location(?: parameter)? <location>)?",
        _NOISE_NAME + r"mean <location> and (?P<convention>variance|standard deviation|scale)"
        r" <noise_argument>",
        r"(?:The )?neighbou?ring datasets <dataset> and <neighbour> differ (?:in |by )?at most"
        r" one (?P<unit>element|row)",
        r"Return <selection>",
        r"<column_name> denotes the <column_index>-th column of (?:the )?matrix <matrix_name>",
        r"(?:Assume|Suppose|Here)(?: that)? " + _CONDITIONS,
        r"Does <mechanism> satisf(?:y|ies) <guarantee>-(?P<notion>differential privacy|DP"
        r"|Gaussian differential privacy|GDP|zero[ -]concentrated differential privacy|zCDP)"
        r"(?: for (?:every|all) " + _CONDITIONS + ")?",
    )
]


def read_sentences(text: str) -> dict[str, list[str]]:
    """For each slot of the forms above, the formulas or words that the text puts in it."""
    if len(text) > MAX_CHARACTERS:
        raise UnreadableError(f"the text is longer than the limit of {MAX_CHARACTERS} characters")
    formulas: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        formulas.append(found[1] or found[2])
        return f"${len(formulas) - 1}$"

    if "$" in _MATH.sub("", text):
        raise UnreadableError("a dollar sign has no partner")
    prose = " ".join(_MATH.sub(set_aside, text).split())
    stated: dict[str, list[str]] = defaultdict(list)
    for sentence in filter(None, re.split(r"(?<!i\.i\.d)[.?](?: |$)", prose)):
        for slot, filling in _match(sentence, formulas).items():
            numbers = re.findall(r"\$(\d+)\$", filling)
            stated[slot] += [formulas[int(at)] for at in numbers] or [filling.lower()]
    return dict(stated)


def _match(sentence: str, formulas: list[str]) -> dict[str, str]:
    for form in _FORMS:
        if found := form.fullmatch(sentence):
            slots = {slot: filling for slot, filling in found.groupdict().items() if filling}
            if "vector" in slots and not formulas[int(slots["vector"][1:-1])].count("X"):
                return {"conditions": slots["vector"]}
            return slots
    shown = re.sub(r"\$(\d+)\$", lambda found: f"${formulas[int(found[1])]}$", sentence)
    raise UnreadableError(f'this sentence is not understood: "{shown[:200]}"')
