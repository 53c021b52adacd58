"""Interval arithmetic on Arb's rigorous numbers, with ends that may be infinite.

An enclosure holds every value that an expression takes where it is defined.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import sympy
from flint import arb, fmpq
from msgspec import Struct
from sympy import Expr, Symbol

from privgauge.dp.checker.proving.expressions import (
    Floor,
    Larger,
    Magnitude,
    Remainder,
    Smaller,
    Step,
)

INFINITY, _ZERO, _ONE = arb("inf"), arb(0), arb(1)


class Interval(Struct, frozen=True):
    """Both ends are exact: balls of radius zero."""

    low: arb
    high: arb

    def __add__(self, other: "Interval") -> "Interval":
        return between(self.low + other.low, self.high + other.high)

    def __neg__(self) -> "Interval":
        return between(-self.high, -self.low)

    def __mul__(self, other: "Interval") -> "Interval":
        return around(
            *(
                _ZERO if mine.is_zero() or theirs.is_zero() else mine * theirs
                for mine in (self.low, self.high)
                for theirs in (other.low, other.high)
            )
        )

    def is_finite(self) -> bool:
        return self.low.is_finite() and self.high.is_finite()


Box = Mapping[Symbol, Interval]
EVERYTHING = Interval(-INFINITY, INFINITY)


def between(low: arb, high: arb) -> Interval:
    """From the bottom of one ball to the top of another."""
    low, high = low.lower(), high.upper()
    return Interval(-INFINITY if low.is_nan() else low, INFINITY if high.is_nan() else high)


def around(*balls: arb) -> Interval:
    ends = [between(ball, ball) for ball in balls]
    return Interval(min(end.low for end in ends), max(end.high for end in ends))


def enclose(expression: Expr, box: Box) -> Interval:
    if expression.is_Symbol:
        return box[expression]
    if expression.is_Rational:
        ball = arb(fmpq(expression.p, expression.q))
        return between(ball, ball)
    if expression.is_Pow and expression.exp.is_Integer:
        return _whole_power(enclose(expression.base, box), int(expression.exp))
    rule = _RULES.get(type(expression))
    return rule(*(enclose(argument, box) for argument in expression.args)) if rule else EVERYTHING


def _magnitude(value: Interval) -> Interval:
    return between(max(_ZERO, value.low, -value.high), max(value.high, -value.low))


def _whole_power(base: Interval, exponent: int) -> Interval:
    if exponent < 0:
        return _reciprocal(_whole_power(base, -exponent))
    if exponent % 2 == 0:
        base = _magnitude(base)
    return between(*(end**exponent if end.is_finite() else end for end in (base.low, base.high)))


def _reciprocal(value: Interval) -> Interval:
    if value.low >= 0 and value.high > 0:
        return between(1 / value.high, 1 / value.low if value.low > 0 else INFINITY)
    if value.high <= 0 and value.low < 0:
        return -_reciprocal(-value)
    return EVERYTHING


def _exp(value: Interval) -> Interval:
    bounds = between(value.low.exp(), value.high.exp())
    return Interval(max(bounds.low, _ZERO), bounds.high)


def _log(value: Interval) -> Interval:
    return between(value.low.log(), value.high.log())


def _power(base: Interval, exponent: Interval) -> Interval:
    if base.high <= 0 and exponent.low > 0:
        return Interval(_ZERO, _ZERO)
    if exponent.low == exponent.high == 0.5:
        return between(max(base.low, _ZERO).sqrt(), base.high.sqrt())
    return _exp(_log(base) * exponent)


def may_contain_phase(angle: Interval, half_turns: arb) -> bool:
    """Whether the interval may hold (half_turns + 2k) pi for a whole k."""
    turns = between(*((end / arb.pi() - half_turns) / 2 for end in (angle.low, angle.high)))
    return not (turns.is_finite() and turns.low.ceil() > turns.high)


def _wave(angle: Interval, function: Callable[[arb], arb], crest: arb) -> Interval:
    ends = around(function(angle.low), function(angle.high))
    return Interval(
        -_ONE if may_contain_phase(angle, crest + 1) else max(ends.low, -_ONE),
        _ONE if may_contain_phase(angle, crest) else min(ends.high, _ONE),
    )


_RULES: dict[type, Callable[..., Any]] = {
    sympy.Add: lambda *terms: reduce(Interval.__add__, terms),
    sympy.Mul: lambda *factors: reduce(Interval.__mul__, factors),
    sympy.Pow: _power,
    type(sympy.pi): lambda: around(arb.pi()),
    type(sympy.E): lambda: around(_ONE.exp()),
    sympy.exp: _exp,
    sympy.log: _log,
    sympy.sin: lambda angle: _wave(angle, arb.sin, arb(0.5)),
    sympy.cos: lambda angle: _wave(angle, arb.cos, _ZERO),
    sympy.atan: lambda value: between(value.low.atan(), value.high.atan()),
    sympy.Abs: _magnitude,
    Magnitude: _magnitude,
    Larger: lambda a, b: Interval(max(a.low, b.low), max(a.high, b.high)),
    Smaller: lambda a, b: Interval(min(a.low, b.low), min(a.high, b.high)),
    Step: lambda value: Interval(arb(int(value.low > 0)), arb(int(value.high > 0))),
    Floor: lambda value: between(value.low.floor(), value.high.floor()),
    Remainder: lambda _dividend, _modulus, greatest: Interval(_ZERO, greatest.high),
}
