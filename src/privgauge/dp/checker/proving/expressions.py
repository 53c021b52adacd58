"""SymPy expressions, with kinks and jumps that SymPy leaves alone.

SymPy's own Max, Abs and floor compare their arguments in floating point. These stay as they are
until their arguments are rational, or until `signs.settle` has proved which branch applies.
"""

# SymPy has no type annotations.
# mypy: allow-subclassing-any

from collections.abc import Mapping
from functools import lru_cache

import sympy
from sympy import Expr, Function, S, Symbol
from sympy.printing.str import StrPrinter


class NotProvedError(Exception):
    """A rule does not apply, or one of its conditions could not be shown."""


class Step(Function):
    """1 where the argument is positive, otherwise 0."""

    @classmethod
    def eval(cls, switch: Expr) -> Expr | None:
        return sympy.Integer(int(switch.p > 0)) if switch.is_Rational else None


class Floor(Function):
    @classmethod
    def eval(cls, argument: Expr) -> Expr | None:
        return sympy.Integer(argument.p // argument.q) if argument.is_Rational else None


class Remainder(Function):
    """The first argument modulo the second. It is known to be at most the third."""

    @classmethod
    def eval(cls, dividend: Expr, modulus: Expr, _greatest: Expr) -> Expr | None:
        return dividend % modulus if dividend.is_Rational and modulus.is_Rational else None


class Magnitude(Function):
    @classmethod
    def eval(cls, argument: Expr) -> Expr | None:
        return abs(argument) if argument.is_Rational else None

    def fdiff(self, argindex: int = 1) -> Expr:
        return 2 * Step(self.args[0]) - 1


class Larger(Function):
    @classmethod
    def eval(cls, first: Expr, second: Expr) -> Expr | None:
        gap = first - second
        return (first if gap.p > 0 else second) if gap.is_Rational else None

    def fdiff(self, argindex: int = 1) -> Expr:
        first_wins = Step(self.args[0] - self.args[1])
        return first_wins if argindex == 1 else 1 - first_wins


class Smaller(Function):
    @classmethod
    def eval(cls, first: Expr, second: Expr) -> Expr | None:
        gap = first - second
        return (second if gap.p > 0 else first) if gap.is_Rational else None

    def fdiff(self, argindex: int = 1) -> Expr:
        second_wins = Step(self.args[0] - self.args[1])
        return 1 - second_wins if argindex == 1 else second_wins


JUMPS = (Step, Floor, Remainder)
KINKS = (Magnitude, Larger, Smaller)


def parts(expression: Expr, *kinds: type) -> list[Expr]:
    """The subexpressions of these kinds, in an order that is the same on every run."""
    found = (part for part in sympy.preorder_traversal(expression) if isinstance(part, kinds))
    return list(dict.fromkeys(found))


def branches(kink: Expr) -> tuple[Expr, Expr]:
    """The two expressions that a kink chooses between."""
    return (kink.args[0], -kink.args[0]) if isinstance(kink, Magnitude) else kink.args


def put(expression: Expr, values: Mapping[Expr, Expr]) -> Expr:
    return plain(expression.xreplace(values))


def plain(expression: Expr) -> Expr:
    """Undo SymPy's rewriting of sqrt(u^2) to its own Abs, and refuse what is not a real number."""
    if expression.has(S.NaN, S.ComplexInfinity, S.ImaginaryUnit, S.Infinity, S.NegativeInfinity):
        raise NotProvedError("an expression is undefined at the edge of its range")
    return expression.replace(sympy.Abs, Magnitude) if expression.has(sympy.Abs) else expression


@lru_cache(maxsize=8192)
def derivative(expression: Expr, symbol: Symbol) -> Expr | None:
    """The derivative almost everywhere, or None if `expression` may jump as `symbol` varies."""
    if any(jump.has(symbol) for jump in parts(expression, *JUMPS)):
        return None
    for power in parts(expression, sympy.Pow):
        # The root of a kink can be 0 on a whole stretch, where its derivative has no value.
        if not power.exp.is_Integer and power.base.has(symbol) and power.base.has(*KINKS, *JUMPS):
            return None
    return _differentiate(expression, symbol)


def _differentiate(expression: Expr, symbol: Symbol) -> Expr:
    """The chain rule. SymPy's own writes u^a as a u^a / u, which has no value at u = 0."""
    if not expression.has(symbol):
        return S.Zero
    if expression == symbol:
        return S.One
    arguments = expression.args
    inner = [_differentiate(argument, symbol) for argument in arguments]
    if expression.is_Add:
        return sympy.Add(*inner)
    if expression.is_Mul:
        terms = (
            sympy.Mul(*arguments[:at], slope, *arguments[at + 1 :])
            for at, slope in enumerate(inner)
        )
        return sympy.Add(*terms)
    if expression.is_Pow:
        base, exponent = arguments
        by_base = exponent * base ** (exponent - 1) * inner[0]
        return by_base if inner[1] == 0 else by_base + expression * sympy.log(base) * inner[1]
    return sympy.Add(*(expression.fdiff(at + 1) * slope for at, slope in enumerate(inner)))


class _Printer(StrPrinter):
    _NAMES = {Larger: "max", Smaller: "min", Floor: "floor", Remainder: "mod"}  # noqa: RUF012

    def _print_Symbol(self, symbol: Symbol) -> str:  # noqa: N802
        return str(symbol.name).partition("#")[0]

    def _print_Exp1(self, _constant: Expr) -> str:  # noqa: N802
        return "e"

    def _print_Function(self, call: Expr) -> str:  # noqa: N802
        inside = ", ".join(map(self._print, call.args[:2]))
        if isinstance(call, Magnitude):
            return f"|{inside}|"
        if isinstance(call, Step):
            return f"1[{inside} > 0]"
        return f"{self._NAMES.get(call.func, call.func.__name__)}({inside})"


def show(expression: Expr) -> str:
    """Plain text for a proof. What follows # in a symbol's name only keeps it distinct."""
    return str(_Printer().doprint(expression)).replace("**", "^")
