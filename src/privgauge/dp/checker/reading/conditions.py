"""Comparisons, in their three uses: as events, as the limits of a fold, as parameter ranges."""

from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from privgauge.dp.checker.claim import Range, UnreadableError
from privgauge.dp.checker.tree import (
    ONE,
    SIZE,
    Binary,
    Comparison,
    Indicator,
    Name,
    Node,
    free_names,
)

DIMENSIONS = ("n", "d")


class Relation(Struct, frozen=True):
    """A chain such as `0 < a <= 1`, turned so that it ascends. It may be a lone term."""

    terms: tuple[Node, ...]
    comparisons: tuple[Comparison, ...] = ()


class Limits(Struct, frozen=True):
    index: str
    low: Node = ONE
    high: Node = SIZE


def as_event(relations: list[Relation]) -> Node:
    """1 where every relation is true, otherwise 0."""
    if not all(relation.comparisons for relation in relations):
        raise UnreadableError("a condition compares nothing")
    event, *others = (
        Indicator(comparison, left, right)
        for relation in relations
        for comparison, (left, right) in zip(
            relation.comparisons, pairwise(relation.terms), strict=True
        )
    )
    product: Node = event
    for other in others:
        product = Binary("*", product, other)
    return product


def as_indices(
    relations: list[Relation], upper: Node | None
) -> tuple[list[Limits], list[Relation]]:
    """What stands below a fold: its indices, and the conditions that its terms must meet."""
    if not any(relation.comparisons for relation in relations):
        return [limits for relation in relations for limits in _as_limits(relation, upper)], []
    is_filter = relations[0].comparisons == ("!=",)
    return _as_limits(relations[0], upper), relations if is_filter else relations[1:]


def _as_limits(relation: Relation, upper: Node | None) -> list[Limits]:
    """The indices that `i = 1`, `1 <= i <= n`, `i < j` or `i != j` introduce, outermost first."""
    i, j = Name("i"), Name("j")
    match relation.terms, relation.comparisons, upper:
        case (Name(index), low), ("=",), high if high is not None:
            return [Limits(index, low, high)]
        case (Name(index),), (), None:
            return [Limits(index)]
        case (low, Name(index), high), ("<" | "<=" as above, "<" | "<=" as below), None:
            return [Limits(index, _after(low, above), _before(high, below))]
        case (low, Name(first), Name(second), high), ("<=", "<" | "<=" as order, "<="), None:
            return _pairs(Limits(first, low, high), second, order)
        case terms, ("<" | "<=" as order,), None if terms == (i, j):
            return _pairs(Limits("i"), "j", order)
        case terms, ("!=",), None if terms == (i, j):
            return [Limits("i"), Limits("j")]
        case terms, ("!=",), None if terms == (j, i):
            return [Limits("j")]
    raise UnreadableError("the limits of a sum, product, maximum or minimum have an unknown form")


def _pairs(first: Limits, second: str, order: Comparison) -> list[Limits]:
    return [
        replace(first, high=_before(first.high, order)),
        Limits(second, _after(Name(first.index), order), first.high),
    ]


def _after(limit: Node, comparison: Comparison) -> Node:
    return Binary("+", limit, ONE) if comparison == "<" else limit


def _before(limit: Node, comparison: Comparison) -> Node:
    return Binary("-", limit, ONE) if comparison == "<" else limit


def as_ranges(relations: list[Relation]) -> dict[str, Range]:
    """The range of each name that the relations restrict."""
    ranges: dict[str, Range] = {}
    for relation in _share_ranges(relations):
        for stated in _ranges_in(relation):
            ranges[stated.name] = _combine(ranges.get(stated.name, Range(stated.name)), stated)
    return ranges


def _share_ranges(relations: list[Relation]) -> list[Relation]:
    """Read `a, b in [0, 1]` as two relations."""
    shared: list[Relation] = []
    for relation in reversed(relations):
        if not relation.comparisons and shared and len(shared[-1].terms) == 3:
            low, _, high = shared[-1].terms
            relation = replace(shared[-1], terms=(low, relation.terms[0], high))
        shared.append(relation)
    return shared[::-1]


def _ranges_in(relation: Relation) -> list[Range]:
    terms, comparisons = relation.terms, relation.comparisons
    names = {at: term.name for at, term in enumerate(terms) if isinstance(term, Name)}
    subjects = {at: name for at, name in names.items() if name not in DIMENSIONS} or names
    if comparisons == ("=",) and list(subjects) == [0]:
        return [Range(subjects[0], terms[1], terms[1])]
    inner = set(range(1, len(terms) - 1))
    ordered = comparisons and set(comparisons) <= {"<", "<="}
    if not (ordered and subjects and inner <= set(subjects)):
        raise UnreadableError("a condition is not a plain range of a parameter")
    high = None if len(terms) - 1 in subjects else terms[-1]
    if high is not None and free_names(high) & set(subjects.values()):
        raise UnreadableError("a condition bounds a parameter by itself")
    return [
        Range(
            name,
            low=terms[at - 1] if at else None,
            high=high,
            low_open=at > 0 and comparisons[at - 1] == "<",
            high_open=high is not None and "<" in comparisons[at:],
        )
        for at, name in subjects.items()
    ]


def _combine(known: Range, stated: Range) -> Range:
    if known == stated:
        return known
    if (known.low and stated.low) or (known.high and stated.high):
        raise UnreadableError(f"{known.name} is bounded twice on the same side")
    return Range(
        known.name,
        known.low or stated.low,
        known.high or stated.high,
        known.low_open or stated.low_open,
        known.high_open or stated.high_open,
    )
