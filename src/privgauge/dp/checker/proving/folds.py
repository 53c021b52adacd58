"""Sensitivity rules for sums, products, maxima and minima: which terms does one element touch?"""

from itertools import combinations

import sympy
from msgspec import Struct
from msgspec.structs import replace
from sympy import Expr, S, Symbol

from privgauge.dp.checker.proving.bounds import BestBound, Bound, Bounds, conclude
from privgauge.dp.checker.proving.calculus import slope_along
from privgauge.dp.checker.proving.expressions import (
    Magnitude,
    NotProvedError,
    Remainder,
    derivative,
    put,
    show,
)
from privgauge.dp.checker.proving.extremes import greatest_change, larger, upper_magnitude
from privgauge.dp.checker.proving.lowering import Lowering, Statistic
from privgauge.dp.checker.proving.regions import Variable
from privgauge.dp.checker.proving.signs import nonnegative, positive, settle


class Slot(Struct, frozen=True):
    """An element of a term, at position `stride * i + offset`, perhaps modulo n.

    As i runs, a slot takes each position at most once.
    """

    symbol: Symbol
    stride: int
    offset: Expr
    is_cyclic: bool


def slots_of(fold: Statistic, setting: Lowering) -> list[Slot]:
    slots = []
    for symbol, position in setting.elements.items():
        if not (fold.body.has(symbol) and position.has(fold.index)):
            continue
        is_cyclic = isinstance(position - 1, Remainder) and (position - 1).args[1] == setting.size
        line = sympy.expand((position - 1).args[0] + 1 if is_cyclic else position)
        stride = line.coeff(fold.index)
        offset = line - stride * fold.index
        fits = not is_cyclic or (
            stride == 1 and nonnegative(setting.size - fold.count, setting.region)
        )
        if not (stride.is_Integer and stride != 0 and fits) or offset.free_symbols & setting.inner:
            raise NotProvedError(
                f"the position of {show(symbol)} is not a linear function of the index"
            )
        slots.append(Slot(symbol, int(stride), offset, is_cyclic))
    return slots


def shared_by(fold: Statistic, setting: Lowering) -> list[Symbol]:
    """The statistics and fixed elements that every term reads."""
    used = (fold.body.free_symbols & setting.data) - {
        slot.symbol for slot in slots_of(fold, setting)
    }
    if any(setting.statistics[symbol].outer for symbol in used & setting.statistics.keys()):
        raise NotProvedError("no rule covers this nesting of sums")
    return sorted(used, key=str)


def merged_sum(expression: Expr, setting: Lowering) -> Statistic | None:
    """The one sum that a linear combination of sums with the same limits amounts to."""
    weighted = [
        term.as_independent(*setting.data, as_Add=False) for term in sympy.Add.make_args(expression)
    ]
    sums = [setting.statistics.get(symbol) for _, symbol in weighted]
    first = sums[0]
    if first is None or not all(
        fold and fold.kind == "sum" and fold.index == first.index for fold in sums
    ):
        return None
    bodies = (weight * setting.statistics[symbol].body for weight, symbol in weighted)
    return replace(first, body=sympy.Add(*bodies))


def _change(term: Expr, moved: Symbol, setting: Lowering) -> Expr:
    return greatest_change(term, setting.region, moved, setting.inner)


def _through_shared(
    fold: Statistic, setting: Lowering, best: BestBound
) -> tuple[Expr, list[Bound]]:
    """How far one term moves because what all terms share has moved."""
    total, premises = S.Zero, []
    for symbol in shared_by(fold, setting):
        slope = slope_along(fold.body, setting.region, symbol)
        if slope is None:
            total += _change(fold.body, symbol, setting)
        else:
            premises.append(best(symbol))
            total += upper_magnitude(slope, setting.region, setting.inner) * premises[-1].value
    return total, premises


def touched_terms(subject: Expr, fold: Statistic, setting: Lowering, best: BestBound) -> Bounds:
    slots = slots_of(fold, setting)
    drift, premises = _through_shared(fold, setting, best)
    changes = {slot: _change(fold.body, slot.symbol, setting) for slot in slots}
    groups = _overlapping(slots)
    own = larger(
        [sum((changes[slot] for slot in group), S.Zero) for group in groups], setting.region
    )
    term = show(fold.body)
    if len(slots) == 1 and drift == 0:
        yield conclude(
            "Separable sum",
            f"one element enters one term, {term}, whose values are at most {show(own)} apart",
            subject,
            own,
        )
        return
    argument = (
        f"one element enters at most {max(map(len, groups))} of the terms {term}, "
        f"and moves them by {show(own)} in all"
    )
    if drift != 0:
        argument += f"; what the terms share moves each of the {show(fold.count)} by {show(drift)}"
    yield conclude("Few terms touched", argument, subject, own + fold.count * drift, *premises)
    if (
        drift == 0
        and 1 < len(slots) <= 3
        and not fold.body.has(fold.index)
        and _are_shifts(slots, setting)
    ):
        argument = (
            f"the terms {term} that hold one element are bounded together, "
            f"at the ends of the data too"
        )
        yield conclude("Few terms touched", argument, subject, _joint_change(fold, slots, setting))


def _overlapping(slots: list[Slot]) -> list[list[Slot]]:
    """Groups of slots such that no position lies in two groups, as with x_2i and x_2i-1."""
    strides = {slot.stride for slot in slots}
    if len(strides) != 1 or not all(slot.offset.is_Integer for slot in slots):
        return [slots]
    groups: dict[Expr, list[Slot]] = {}
    for slot in slots:
        groups.setdefault(slot.offset % slot.stride, []).append(slot)
    return list(groups.values())


def _are_shifts(slots: list[Slot], setting: Lowering) -> bool:
    """Whether the slots are x_(i+c) for constants c, and within a term never the same element."""
    offsets = {slot.offset for slot in slots}
    if len(offsets) < len(slots) or not all(
        slot.stride == 1 and slot.offset.is_Integer for slot in slots
    ):
        return False
    wraps = any(slot.is_cyclic for slot in slots)
    return not wraps or positive(setting.size - max(offsets) + min(offsets), setting.region)


def _joint_change(fold: Statistic, slots: list[Slot], setting: Lowering) -> Expr:
    """The change of whichever of its terms an element has, with its neighbours left free."""
    distances = sorted({other.offset - slot.offset for slot in slots for other in slots})
    near = {distance: Symbol(f"near#{distance}") for distance in distances}
    region = setting.region.plus(
        *(Variable(symbol, setting.data_low, setting.data_high) for symbol in near.values())
    )
    terms = [
        put(fold.body, {other.symbol: near[other.offset - slot.offset] for other in slots})
        for slot in slots
    ]
    subsets = (chosen for size in range(len(terms)) for chosen in combinations(terms, size + 1))
    symbols = setting.inner | frozenset(near.values())
    return larger(
        (greatest_change(sympy.Add(*chosen), region, near[S.Zero], symbols) for chosen in subsets),
        region,
    )


def norm(subject: Expr, fold: Statistic, power: Expr, setting: Lowering) -> Bounds:
    """`subject` is the p-norm of an affine map A of the data, which moves by |A e_k| at most."""
    weight, rest = fold.body.as_independent(*setting.inner, as_Add=False)
    base, exponent = rest.as_base_exp()
    is_magnitude = isinstance(base, Magnitude)
    if (
        exponent != power
        or not (is_magnitude or power.is_even)
        or not positive(weight, setting.region)
    ):
        return
    line = base.args[0] if is_magnitude else base
    slots, shared = slots_of(fold, setting), shared_by(fold, setting)
    slopes = [derivative(line, symbol) for symbol in (*(slot.symbol for slot in slots), *shared)]
    if any(slope is None or slope.free_symbols & setting.inner for slope in slopes):
        return
    if not shared and (len(slots) == 1 or _are_shifts(slots, setting)):
        column = sum(Magnitude(slope) ** power for slope in slopes)
    elif (
        len(slots) == len(shared) == 1
        and is_over_all(fold, setting)
        and _is_total(shared[0], setting)
    ):
        own, common = sympy.Tuple(*slopes)
        column = Magnitude(own + common) ** power + (setting.size - 1) * Magnitude(common) ** power
    else:
        return
    length = settle(weight * column, setting.region) ** (1 / power)
    argument = (
        f"it is the {show(power)}-norm of an affine map of the data, "
        f"each column of which has norm at most {show(length)}"
    )
    yield conclude(
        "Norm of a linear map", argument, subject, length * (setting.data_high - setting.data_low)
    )


def is_over_all(fold: Statistic, setting: Lowering) -> bool:
    """Whether the fold has one term for each element, which reads no other element by its index."""
    slots = slots_of(fold, setting)
    is_plain = len(slots) == 1 and setting.elements[slots[0].symbol] == fold.index
    return is_plain and (fold.low, fold.high) == (1, setting.size)


def _is_total(symbol: Symbol, setting: Lowering) -> bool:
    fold = setting.statistics.get(symbol)
    return (
        fold is not None
        and fold.kind == "sum"
        and fold.body.is_Symbol
        and is_over_all(fold, setting)
    )


def one_factor(subject: Expr, fold: Statistic, setting: Lowering) -> Bounds:
    slots = slots_of(fold, setting)
    if len(slots) == 1 and not shared_by(fold, setting):
        own = _change(fold.body, slots[0].symbol, setting)
        rest = upper_magnitude(fold.body, setting.region, setting.inner) ** (fold.count - 1)
        argument = (
            f"one element moves one factor by {show(own)}, "
            f"and the others multiply to at most {show(rest)}"
        )
        yield conclude("Product", argument, subject, own * rest)


def extreme_term(subject: Expr, fold: Statistic, setting: Lowering, best: BestBound) -> Bounds:
    drift, premises = _through_shared(fold, setting, best)
    own = sum(_change(fold.body, slot.symbol, setting) for slot in slots_of(fold, setting))
    argument = f"it moves no further than one of its terms {show(fold.body)} does"
    yield conclude("Maximum or minimum", argument, subject, own + drift, *premises)
