"""Write a function of several folds in terms of the changed element and of "the rest"."""

from contextlib import suppress

import sympy
from sympy import Expr, Symbol

from privgauge.dp.checker.proving import algebra
from privgauge.dp.checker.proving.bounds import Bound, Bounds, conclude
from privgauge.dp.checker.proving.calculus import is_regular
from privgauge.dp.checker.proving.expressions import Larger, NotProvedError, Smaller, put, show
from privgauge.dp.checker.proving.extremes import greatest_change, lower, upper
from privgauge.dp.checker.proving.folds import is_over_all, shared_by
from privgauge.dp.checker.proving.lowering import Lowering
from privgauge.dp.checker.proving.regions import Region, Variable
from privgauge.dp.checker.proving.signs import nonnegative

_MOST_RESTS = 3
_CHANGED = Symbol("t#")
_JOIN = {"sum": sympy.Add, "prod": sympy.Mul, "max": Larger, "min": Smaller}


class _Focus:
    def __init__(self, setting: Lowering) -> None:
        self.setting = setting
        self.rests: dict[tuple[str, Expr], Variable] = {}

    def rewrite(self, expression: Expr) -> Expr:
        used = sorted(expression.free_symbols & self.setting.data, key=str)
        return put(expression, {symbol: self._fold(symbol) for symbol in used})

    def _fold(self, symbol: Symbol) -> Expr:
        setting = self.setting
        fold = setting.statistics.get(symbol)
        if fold is None or fold.kind not in _JOIN or not is_over_all(fold, setting):
            raise NotProvedError("not every part treats the elements one by one")
        shared = shared_by(fold, setting)
        if not shared:
            return self._split(fold.kind, fold.body)
        if fold.kind != "sum":
            raise NotProvedError("the terms share a statistic")
        total = sympy.S.Zero
        for term in sympy.Add.make_args(algebra.expanded(fold.body)):
            weight, own = term.as_independent(*(setting.inner - set(shared)), as_Add=False)
            if own.has(*shared):
                raise NotProvedError("the terms do not factor")
            total += self.rewrite(weight) * (setting.size if own == 1 else self._split("sum", own))
        return total

    def _split(self, kind: str, term: Expr) -> Expr:
        if (kind, term) not in self.rests:
            ends = self.setting.fold_range(kind, term, self.setting.size - 1)
            self.rests[kind, term] = Variable(Symbol(f"r{len(self.rests) + 1}"), *ends)
        own = put(term, dict.fromkeys(term.free_symbols & self.setting.data, _CHANGED))
        return _JOIN[kind](own, self.rests[kind, term].symbol)


def changed_and_rest(subject: Expr, setting: Lowering) -> Bounds:
    focus = _Focus(setting)
    rewritten = focus.rewrite(subject)
    if len(focus.rests) > _MOST_RESTS:
        return
    changed = Variable(_CHANGED, setting.data_low, setting.data_high)
    region = setting.region.plus(*focus.rests.values(), changed)
    meanings = [
        f"{rest.symbol} for the {kind} of {show(term)} over the others"
        for (kind, term), rest in focus.rests.items()
    ]
    for share, link in _proportions(focus):
        with suppress(NotProvedError):
            linked = put(rewritten, link)
            yield _bound(
                subject, linked, region.plus(share), setting, [*meanings, *_said(link, share)]
            )
    yield _bound(subject, rewritten, region, setting, meanings)


def _proportions(focus: _Focus) -> list[tuple[Variable, dict[Expr, Expr]]]:
    """If g = q h with h >= 0, the sum of g is the sum of h times a number in the range of q."""
    setting = focus.setting
    sums = [(term, rest.symbol) for (kind, term), rest in focus.rests.items() if kind == "sum"]
    found = []
    for (top, numerator), (bottom, denominator) in (sums, sums[::-1]) if len(sums) == 2 else ():
        ratio = top / bottom
        if not nonnegative(bottom, setting.region) or ratio.as_numer_denom()[1].free_symbols:
            continue
        with suppress(NotProvedError):
            ends = (bound(ratio, setting.region, setting.inner) for bound in (lower, upper))
            share = Variable(Symbol("q#"), *ends)
            found.append((share, {numerator: share.symbol * denominator}))
    return found


def _said(link: dict[Expr, Expr], share: Variable) -> list[str]:
    within = f"with q in [{show(share.low)}, {show(share.high)}]"
    return [f"{show(rest)} = {show(value)} {within}" for rest, value in link.items()]


def _bound(
    subject: Expr, rewritten: Expr, region: Region, setting: Lowering, meanings: list[str]
) -> Bound:
    kept = set(setting.names.values())
    free = frozenset(variable.symbol for variable in region.variables) - kept
    if not all(
        is_regular(rewritten, region, symbol)
        for symbol in sorted(free & rewritten.free_symbols, key=str)
    ):
        raise NotProvedError("the rewritten function may be undefined")
    moving = rewritten
    if rewritten.is_polynomial(*free):
        moving = algebra.expanded(rewritten).as_independent(_CHANGED, as_Add=True)[1]
    argument = (
        f"write t for the changed element, {', '.join(meanings)}; "
        f"it is then {show(rewritten)}, and only t moves"
    )
    return conclude(
        "One element against the rest",
        argument,
        subject,
        greatest_change(moving, region, _CHANGED, free),
    )
