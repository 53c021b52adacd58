"""Where an expression can peak: by continuity, monotonicity, convexity and cuts at its kinks.

This and `signs` call each other, with less effort each time round.
"""

import sympy
from msgspec.structs import replace
from sympy import Expr, S, Symbol

from privgauge.dp.checker.proving import algebra, signs
from privgauge.dp.checker.proving.expressions import KINKS, Step, derivative, parts, put
from privgauge.dp.checker.proving.regions import EFFORT, Case, Region, Variable, hull


def is_regular(expression: Expr, region: Region, symbol: Symbol, effort: int = EFFORT) -> bool:
    """Whether no division, root or logarithm that involves `symbol` leaves its domain."""
    for part in parts(expression, sympy.Pow, sympy.log):
        base = part.args[0]
        if not part.has(symbol) or (part.is_Pow and part.exp.is_Integer and part.exp > 0):
            continue
        if part.is_Pow and part.exp.is_Integer:
            is_defined = signs.nonzero(base, region, effort)
        elif part.is_Pow and not part.exp.has(symbol) and signs.positive(part.exp, region, effort):
            is_defined = signs.nonnegative(base, region, effort)
        else:
            is_defined = signs.positive(base, region, effort)
        if not is_defined:
            return False
    return True


def slope_along(
    expression: Expr, region: Region, symbol: Symbol, effort: int = EFFORT
) -> Expr | None:
    """The derivative, if the expression is continuous along `symbol`, its ends included."""
    slope = derivative(expression, symbol)
    closed = region.plus(region[symbol].closed())
    return slope if slope is not None and is_regular(expression, closed, symbol, effort) else None


def curvature(slope: Expr, region: Region, symbol: Symbol, effort: int = EFFORT) -> int:
    """1 if a continuous function with this derivative is convex, -1 if concave, otherwise 0."""
    second = derivative(slope, symbol)
    inside = region.plus(replace(region[symbol], low_open=True, high_open=True))
    if second is None or not (found := signs.sign(second, inside, effort)):
        return 0
    return found if is_regular(slope, inside, symbol, effort) else 0


def innermost(region: Region, symbols: frozenset[Symbol]) -> list[Variable]:
    """Those of the symbols' variables that no other variable's ends mention."""
    needed = {symbol for variable in region.variables for symbol in variable.needs()}
    return [variable for variable in region.variables[::-1] if variable.symbol in symbols - needed]


def peaks(expression: Expr, region: Region, symbols: frozenset[Symbol], effort: int) -> list[Case]:
    """Simpler cases among which the supremum over `symbols` is found. Empty if there are none."""
    region = region.around(expression)
    variables = innermost(region, symbols & expression.free_symbols)
    for reduction in (_at_one_end, _between_kinks, _at_both_ends, _between_turns):
        for variable in variables:
            if cases := reduction(expression, region, variable, symbols, effort):
                return cases
    return []


def _at_one_end(
    expression: Expr, region: Region, variable: Variable, _: frozenset[Symbol], effort: int
) -> list[Case]:
    """A monotone function peaks at one end."""
    symbol = variable.symbol
    slope = derivative(expression, symbol)
    direction = 0 if slope is None else signs.sign(slope, region, effort)
    end = variable.high if direction > 0 else variable.low
    if not direction or end is None or slope_along(expression, region, symbol, effort) is None:
        return []
    return [(put(expression, {symbol: end}), region)]


def _at_both_ends(
    expression: Expr, region: Region, variable: Variable, _: frozenset[Symbol], effort: int
) -> list[Case]:
    """A convex function peaks at one of its ends."""
    symbol, ends = variable.symbol, (variable.low, variable.high)
    slope = None if None in ends else slope_along(expression, region, symbol, effort)
    if slope is None or curvature(slope, region, symbol, effort) <= 0:
        return []
    return [(put(expression, {symbol: end}), region) for end in ends]


def _between_kinks(
    expression: Expr, region: Region, variable: Variable, symbols: frozenset[Symbol], effort: int
) -> list[Case]:
    for kink in parts(expression, Step, *KINKS):
        switch = kink.args[0] - sum(kink.args[1:])
        if switch.free_symbols & symbols == {variable.symbol} and (
            cases := _cut(expression, region, variable, switch, effort)
        ):
            return cases
    return []


def _between_turns(
    expression: Expr, region: Region, variable: Variable, symbols: frozenset[Symbol], effort: int
) -> list[Case]:
    slope = derivative(expression, variable.symbol)
    if slope is None or slope.has(Step) or expression.free_symbols & symbols != {variable.symbol}:
        return []
    inside = replace(variable, low_open=True, high_open=True)
    if slope_along(expression, region, variable.symbol, effort) is None:
        return []
    # The ends are left out, since a continuous function has the same supremum without them.
    return _cut(expression, region, inside, slope, effort)


def _cut(
    expression: Expr, region: Region, variable: Variable, switch: Expr, effort: int
) -> list[Case]:
    """The cases below, at and above one root of `switch` that lies in the variable's range."""
    symbol = variable.symbol
    earlier = {other.symbol for other in region.variables[: region.variables.index(region[symbol])]}
    for root in algebra.likely_roots(switch, symbol, hull(region)[symbol]):
        below = S.One if variable.low is None else root - variable.low
        above = S.One if variable.high is None else variable.high - root
        is_excluded = (below == 0 and variable.low_open) or (above == 0 and variable.high_open)
        if is_excluded or not root.free_symbols <= earlier:
            continue
        if signs.nonnegative(below, region, effort) and signs.nonnegative(above, region, effort):
            pieces = [replace(variable, high=root, high_open=True)] if below != 0 else []
            pieces += [replace(variable, low=root, low_open=True)] if above != 0 else []
            at_root = (put(expression, {symbol: root}), region)
            return [at_root, *((expression, region.plus(piece)) for piece in pieces)]
    return []
