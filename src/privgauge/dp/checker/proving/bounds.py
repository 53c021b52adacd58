"""What a rule gives."""

from collections.abc import Callable, Iterator

from msgspec import Struct
from sympy import Expr

from privgauge.dp.checker.proving.expressions import show
from privgauge.dp.checker.proving.extremes import simplified


class Bound(Struct, frozen=True):
    """Neighbours move an expression by at most `value`. Each step names its rule."""

    value: Expr
    steps: tuple[str, ...]


Bounds = Iterator[Bound]
BestBound = Callable[[Expr], Bound]


def conclude(rule: str, argument: str, subject: Expr, value: Expr, *premises: Bound) -> Bound:
    value = simplified(value)
    step = f"{rule}: {argument}. So {show(subject)} moves by at most {show(value)}."
    earlier = dict.fromkeys(line for premise in premises for line in premise.steps)
    return Bound(value, (*earlier, step))
