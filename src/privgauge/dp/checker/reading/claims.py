"""Assemble what the sentences state into one claim, checking that it all fits together."""

import re
from fractions import Fraction
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from math import ceil, floor

from msgspec.structs import replace

from privgauge.dp.checker import tree
from privgauge.dp.checker.claim import Claim, Convention, Query, Range, UnreadableError
from privgauge.dp.checker.mechanisms import MECHANISMS, Mechanism
from privgauge.dp.checker.reading.conditions import DIMENSIONS
from privgauge.dp.checker.reading.definitions import Definition, read_definition, split_clauses
from privgauge.dp.checker.reading.formulas import PRIVACY_NAMES, Vocabulary, parse_formula
from privgauge.dp.checker.reading.sentences import read_sentences
from privgauge.dp.checker.reading.tokens import GREEK, nesting, tokenize
from privgauge.dp.checker.tree import ONE, SIZE, ZERO, Binary, Element, Fold, Node, Number

Stated = dict[str, list[str]]

MAX_PARAMETERS = 4
_DOTS = r"(?:\\[lc]?dots|\.\.\.)"
_BOX = r"\\in\[(?P<low>[^,]+),(?P<high>[^,]+)\]\^"
_TUPLE = rf"X(?:=\(x_1,(?:x_2,)?{_DOTS},x_n\))?"
_ROWS = r"\{n\\timesd\}"
_ADDING = {
    "vector": _TUPLE + _BOX + r"(?:n|\{n\})",
    "dataset": rf"X(?:{_BOX}(?:n|\{{n\}}))?",
    "neighbour": rf"X'(?:{_BOX}(?:n|\{{n\}}))?",
    "unit": "element",
    "mechanism": r"\\tilde\{f\}(?:\(X\))?",
    "function": ".*",
    "release": ".*",
}
_SELECTING = {
    "matrix": "D" + _BOX + _ROWS,
    "item_count": "d",
    # The published questions write [0,1]^d for a column of n values.
    "column": _TUPLE + _BOX + r"(?:[nd]|\{[nd]\})",
    "draws": rf"Z_1,(?:Z_2,)?{_DOTS},Z_d",
    "dataset": rf"D(?:{_BOX}{_ROWS})?",
    "neighbour": rf"D'(?:{_BOX}{_ROWS})?",
    "unit": "row",
    "selection": rf"\\tilde\{{f\}}=\\arg\\?max_\{{j\\in\\\{{1,(?:2,)?{_DOTS},d\\\}}\}}"
    r"\(f\(D_\{\*,j\}\)\+Z_j\)",
    "mechanism": r"\\tilde\{f\}",
    "score": ".*",
    "noise": ".*",
}
_OPTIONAL = {
    "column_name": r"D_\{\*,j\}",
    "column_index": "j",
    "matrix_name": "D",
    "location": "0",
} | dict.fromkeys(("noise_name", "noise_argument", "family", "convention"), ".*")
_SHARED = {"guarantee": ".*", "notion": ".*"}
_FAMILIES = {
    "lap": "Lap", "laplace": "Lap", "gaussian": "Gaussian", "normal": "Gaussian", "n": "Gaussian",
    "gumbel": "Gumbel", "exponential": "Exponential",
}  # fmt: skip
_CONVENTIONS: dict[str, tuple[Convention, ...]] = {
    "Lap": ("scale", "rate", "variance", "standard deviation"),
    "Gaussian": ("variance", "standard deviation"),
    "Gumbel": ("scale",),
    "Exponential": ("rate", "scale"),
}
_DISTRIBUTION = re.compile(r"\s*(?:\\[a-z]+\{(\w+)\}|([A-Za-z]+))\s*((?:\\left)?\(.*)", re.DOTALL)
_RELEASE = re.compile(r"\s*\\tilde\{f\}\s*\(X\)\s*=\s*f\(X\)\s*\+(.*)", re.DOTALL)


@lru_cache(maxsize=64)
def read_claim(text: str) -> Claim:
    """The claim that `text` makes. Raises UnreadableError unless every word is accounted for."""
    stated = read_sentences(text)
    conditions = stated.pop("conditions", [])
    selects = "selection" in stated or "score" in stated
    low, high = _check_setting(stated, _SELECTING if selects else _ADDING)
    definition = read_definition(stated["score" if selects else "function"][0], conditions)
    family, argument = _distribution(stated["noise"][0] if selects else _added_noise(stated))
    mechanism = _mechanism(family, stated["notion"][0], selects)
    convention, assumptions = _convention(stated, family)
    noise = definition.read(argument)
    guarantee = definition.read(_single_guarantee(stated["guarantee"][0]))
    if tree.reads_data(noise) or tree.reads_data(guarantee):
        raise UnreadableError("noise or a guarantee that depends on the data is not supported")
    parameters, privacy = _parameters(definition, noise, guarantee, mechanism)
    least_size, greatest_size = _whole_range(definition.ranges.get("n"), least=1)
    least_items, greatest_items = _whole_range(definition.ranges.get("d"), least=2)
    return Claim(
        query=Query(definition.function, low, high, least_size, greatest_size, parameters),
        mechanism=mechanism,
        noise=noise,
        convention=convention,
        guarantee=guarantee,
        privacy_parameters=privacy,
        least_items=least_items,
        greatest_items=greatest_items,
        assumptions=definition.assumptions + assumptions + _unstated(parameters, definition),
    )


def _check_setting(stated: Stated, required: dict[str, str]) -> tuple[Fraction, Fraction]:
    """Check each statement against its expected form. Return the range of the data."""
    if missing := [slot for slot in required | _SHARED if slot not in stated]:
        raise UnreadableError(f"the question does not state its {missing[0].replace('_', ' ')}")
    forms = required | _SHARED | _OPTIONAL
    boxes = set()
    for slot, (filling, *repeats) in stated.items():
        found = slot in forms and re.fullmatch(forms[slot], "".join(filling.split()))
        if repeats or not found:
            raise UnreadableError(f"`{filling[:100]}` is repeated or does not fit the setting")
        if found.groupdict().get("low"):
            ends = (parse_formula(tokenize(found[end]), Vocabulary()) for end in ("low", "high"))
            boxes.add(tuple(_rational(end) for end in ends))
    (low, high), *others = boxes
    if others or low >= high:
        raise UnreadableError("the data must have one range, with its lower end first")
    return low, high


def _rational(node: Node) -> Fraction:
    match node:
        case Number(value):
            return value
        case Binary("-", left, right):
            return _rational(left) - _rational(right)
        case Binary("/", left, right) if _rational(right):
            return _rational(left) / _rational(right)
        case Binary("^", Number(base), Number(exponent)) if base and exponent in range(-30, 31):
            return base ** int(exponent)
    raise UnreadableError("the ranges of the data, of n and of d must end at plain numbers")


def _added_noise(stated: Stated) -> str:
    if found := _RELEASE.fullmatch(stated["release"][0]):
        return found[1]
    raise UnreadableError(r"the release must be written as `\tilde{f}(X) = f(X) + noise`")


def _distribution(latex: str) -> tuple[str, list[str]]:
    """The family of `Lap(t)` or `Gaussian(0, t)`, and the tokens of t."""
    found = _DISTRIBUTION.fullmatch(latex)
    family = found and _FAMILIES.get((found[1] or found[2]).lower())
    if not (found and family):
        raise UnreadableError(f"the distribution `{latex[:60]}` is not supported")
    tokens = tokenize(found[3])
    if tokens[-1] != ")" or 0 in nesting(tokens)[:-1]:
        raise UnreadableError("something follows the noise term, or its brackets do not match")
    match split_clauses(tokens[1:-1]):
        case [argument] if family != "Gaussian":
            return family, argument
        case [["0"], argument] if family != "Exponential":
            return family, argument
    raise UnreadableError(f"the arguments of {family}(...) are not understood")


def _mechanism(family: str, notion_name: str, selects: bool) -> Mechanism:
    notion = {"g": "GDP", "z": "zCDP", "d": "DP"}[notion_name[0]]
    for mechanism in MECHANISMS.values():
        if (mechanism.distribution, mechanism.notion, mechanism.selects) == (
            family,
            notion,
            selects,
        ):
            return mechanism
    raise UnreadableError(f"{family} noise with a claim of {notion} is none of the six mechanisms")


def _convention(stated: Stated, family: str) -> tuple[Convention, tuple[str, ...]]:
    """What the noise's argument means, and a note if the text leaves that unsaid."""
    allowed = _CONVENTIONS[family]
    if "convention" not in stated:
        return allowed[0], (f"The argument of {family}(...) is its {allowed[0]}.",)
    named, argument = _distribution(stated["noise_name"][0])
    is_same = named == family == _FAMILIES.get(stated["family"][0])
    is_placeholder = argument in (["t"], ["b"], ["s"], ["v"], ["lambda"], ["sigma"])
    # A Gumbel or exponential variable of location 0 does not have mean 0, but a shift of all
    # scores leaves the argmax as it is.
    if is_same and is_placeholder and argument == tokenize(stated["noise_argument"][0]):
        for convention in allowed:
            if convention == stated["convention"][0]:
                return convention, ()
    raise UnreadableError("the sentence that explains the noise does not fit the noise term")


def _single_guarantee(latex: str) -> list[str]:
    tokens = tokenize(latex)
    if tokens[:1] == ["("] and len(split_clauses(tokens[1:-1])) > 1:
        raise UnreadableError("guarantees with two parameters are not supported")
    return tokens


def _parameters(
    definition: Definition, noise: Node, guarantee: Node, mechanism: Mechanism
) -> tuple[tuple[Range, ...], tuple[Range, ...]]:
    """The ranges of the function's parameters, and of those that only the privacy terms use."""
    own = tree.free_names(definition.function) - {"n"}
    promised = tree.free_names(guarantee)
    positions = {
        name
        for part in tree.walk(definition.function)
        for index in _positions_in(part)
        for name in tree.free_names(index) & own
    }
    used = own | promised | tree.free_names(noise) | definition.ranges.keys()
    if "d" in own or ("d" in used and not mechanism.selects):
        raise UnreadableError("d is used where it has no meaning")
    ranges = {}
    for name in sorted(used - set(DIMENSIONS)):
        stated = definition.ranges.get(name, Range(name))
        if name in positions and name in ("k", "m"):
            stated = replace(stated, low=stated.low or ONE, high=stated.high or SIZE, whole=True)
        elif name in ("i", "j", "x", "f", "X") or name in positions:
            raise UnreadableError(f"{name} is used outside any sum that defines it")
        elif name in promised & ((GREEK - own) | PRIVACY_NAMES):
            stated = stated if stated.low else replace(stated, low=ZERO, low_open=True)
        elif name not in definition.ranges and name not in own & (GREEK | {"a", "b", "c", "t"}):
            raise UnreadableError(f"{name} is not defined, and has no range")
        ranges[name] = stated
    return _in_order(ranges, own)


def _unstated(parameters: tuple[Range, ...], definition: Definition) -> tuple[str, ...]:
    """How the parameters without a stated range were read."""
    return tuple(
        f"{name} may be any {'position from 1 to n' if taken.whole else 'real number'}."
        for taken in parameters
        if (name := taken.name) not in definition.ranges and (taken.whole or taken.low is None)
    )


def _positions_in(node: Node) -> list[Node]:
    if isinstance(node, Fold):
        return [node.low, node.high]
    return [node.index] if isinstance(node, Element) else []


def _in_order(
    ranges: dict[str, Range], own: frozenset[str]
) -> tuple[tuple[Range, ...], tuple[Range, ...]]:
    """Put each range after those that its ends mention, and the function's own first."""
    if len(ranges) > MAX_PARAMETERS:
        raise UnreadableError(f"more than the limit of {MAX_PARAMETERS} parameters")
    needs = {}
    for name, stated in ranges.items():
        ends = [end for end in (stated.low, stated.high) if end is not None]
        needs[name] = sorted({other for end in ends for other in tree.free_names(end)} - {"n"})
        visible = own if name in own else ranges.keys()
        if any(map(tree.reads_data, ends)) or not visible >= set(needs[name]):
            raise UnreadableError(f"the range of {name} depends on something unsupported")
    try:
        order = [ranges[name] for name in TopologicalSorter(needs).static_order()]
    except CycleError as error:
        raise UnreadableError("the ranges of the parameters depend on each other") from error
    return (
        tuple(stated for stated in order if stated.name in own),
        tuple(stated for stated in order if stated.name not in own),
    )


def _whole_range(stated: Range | None, least: int) -> tuple[int, int | None]:
    if stated is None:
        return least, None
    greatest = None
    if stated.low is not None:
        low = _rational(stated.low)
        least = max(least, floor(low) + 1 if stated.low_open else ceil(low))
    if stated.high is not None:
        high = _rational(stated.high)
        greatest = ceil(high) - 1 if stated.high_open else floor(high)
        if greatest < least:
            raise UnreadableError(f"no {stated.name} from {least} up meets the conditions")
    return least, greatest
