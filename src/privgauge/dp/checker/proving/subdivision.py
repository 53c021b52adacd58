"""Rigorous numerical bounds, by cutting a box into cells."""

import heapq
from collections.abc import Iterator
from itertools import count, islice

from flint import arb
from sympy import Expr, Symbol

from privgauge.dp.checker.proving.budget import take_step
from privgauge.dp.checker.proving.expressions import derivative
from privgauge.dp.checker.proving.intervals import INFINITY, Box, Interval, around, enclose

_MOST_CELLS = 400
_TOLERANCE = 1e-13


def greatest_value(expression: Expr, box: Box) -> arb:
    """An upper bound, within 13 digits of the maximum unless the cells run out."""
    bound = INFINITY
    for bound, reached in islice(_narrowing(expression, box), _MOST_CELLS):
        if bound - reached <= _TOLERANCE * abs(reached):
            break
    return bound


def is_below_zero(expression: Expr, box: Box, cells: int) -> bool:
    """Whether the cells show that the expression is negative on the whole box."""
    for bound, reached in islice(_narrowing(expression, box), cells):
        if bound < 0 or not reached < 0:
            return bound < 0
    return False


def _narrowing(expression: Expr, box: Box) -> Iterator[tuple[arb, arb]]:
    """Pairs of an upper bound and the greatest value seen, cutting the highest cell each time."""
    slopes = {symbol: derivative(expression, symbol) for symbol in box if expression.has(symbol)}
    order = count()
    cells: list[tuple[arb, int, Box]] = []
    reached = -INFINITY
    fresh = [box]
    while True:
        for cell in fresh:
            take_step()
            cell, bound, middle = _examine(expression, slopes, cell)
            reached = max(reached, middle)
            heapq.heappush(cells, (-bound, next(order), cell))
        lowered, _, cell = heapq.heappop(cells)
        yield (-lowered).upper(), reached
        symbol = max(slopes, key=lambda symbol: _share(cell[symbol], box[symbol]))
        low, cut, high = cell[symbol].low, _middle(cell[symbol]), cell[symbol].high
        if not low < cut < high:
            return
        fresh = [{**cell, symbol: Interval(low, cut)}, {**cell, symbol: Interval(cut, high)}]


def _examine(
    expression: Expr, slopes: dict[Symbol, Expr | None], cell: Box
) -> tuple[Box, arb, arb]:
    """The part of a cell that holds its maximum, a bound on that, and the value at its middle."""
    direct = enclose(expression, cell)
    steepness = {
        symbol: enclose(slope, cell) for symbol, slope in slopes.items() if slope is not None
    }
    # A finite value and slope rule out a pole, so that the mean value theorem applies.
    smooth = {
        symbol: slope
        for symbol, slope in steepness.items()
        if direct.is_finite() and slope.is_finite() and cell[symbol].is_finite()
    }
    for symbol, slope in smooth.items():
        if slope.low >= 0 or slope.high <= 0:
            end = cell[symbol].high if slope.low >= 0 else cell[symbol].low
            cell = {**cell, symbol: Interval(end, end)}
    centre = {symbol: around(_middle(side)) for symbol, side in cell.items()}
    at_centre = enclose(expression, centre)
    bound = min(direct.high, enclose(expression, cell).high)
    if len(smooth) == len(slopes):
        spread = (slope * (cell[symbol] + -centre[symbol]) for symbol, slope in smooth.items())
        bound = min(bound, sum(spread, at_centre).high)
    return cell, bound, at_centre.low


def _middle(side: Interval) -> arb:
    if side.is_finite():
        return side.low if side.low == side.high else ((side.low + side.high) / 2).mid()
    if side.low.is_finite():
        return (side.low + 3 * abs(side.low) + 1).mid()
    return (side.high - 3 * abs(side.high) - 1).mid() if side.high.is_finite() else arb(0)


def _share(side: Interval, whole: Interval) -> float:
    """How much of its whole side a cell's side still is, with infinite sides squeezed."""
    if whole.is_finite():
        return (
            float((side.high - side.low) / (whole.high - whole.low))
            if side != around(side.low)
            else 0
        )
    return float(side.high.atan() - side.low.atan())
