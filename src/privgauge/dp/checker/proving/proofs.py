"""Prove a claim: bound the sensitivity for every size, and hold it against the noise."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import lru_cache
from itertools import tee

import sympy
from msgspec import Struct
from sympy import Expr

from privgauge.dp.checker import tree
from privgauge.dp.checker.claim import Claim, Query
from privgauge.dp.checker.proving import algebra
from privgauge.dp.checker.proving.bounds import Bound
from privgauge.dp.checker.proving.expressions import NotProvedError, plain, show
from privgauge.dp.checker.proving.extremes import forget_bounds
from privgauge.dp.checker.proving.lowering import Lowering, MeaninglessError, sized
from privgauge.dp.checker.proving.rules import Rules
from privgauge.dp.checker.proving.signs import forget_signs, nonnegative, positive
from privgauge.dp.checker.verdicts import Proof

# How many sizes may need a proof of their own before one proof covers all the larger ones.
_MOST_SMALL_SIZES = 6
_MOST_ATTEMPTS = 3
_MOST_NAMED_POSITION = 200


class Sensitivity:
    """The bounds on one function for a stretch of sizes, found when first needed."""

    def __init__(self, query: Query, least: int, greatest: int | None) -> None:
        self.setting = Lowering(query, least, greatest)
        self.function = self.setting.lower(query.function)
        self._bounds = tee(Rules(self.setting).bounds(self.function), 1)[0]

    def bounds(self) -> Iterator[Bound]:
        return copy(self._bounds)

    def definitions(self) -> list[str]:
        described = map(self.setting.describe, self.setting.statistics)
        return [f"f = {show(self.function)}.", *described]


@lru_cache(maxsize=512)
def sensitivity(query: Query, least: int, greatest: int | None) -> Sensitivity:
    return Sensitivity(query, least, greatest)


@lru_cache(maxsize=512)
def is_defined(query: Query, least: int) -> bool:
    """Whether the function provably has a value for all data of this size or a larger one."""
    try:
        sensitivity(query, least, None)
    except NotProvedError:
        return False
    return True


def forget() -> None:
    """Drop what earlier proofs found, so that the next ones take the same steps on every run."""
    forget_signs()
    forget_bounds()
    sensitivity.cache_clear()
    is_defined.cache_clear()


class _Part(Struct, frozen=True):
    bound: Expr
    steps: list[str]


def prove(claim: Claim) -> Proof:
    """A proof for all sizes and parameters. Raises NotProvedError with the reason otherwise."""
    query = claim.query
    start, general = _prove_large_sizes(claim)
    sizes = _sizes(start, query.greatest_size)
    steps = [f"For {sizes}:", *(f"  {step}" for step in general.steps)]
    for size in range(query.least_size, start):
        try:
            part = _prove_sizes(claim, size, size)
            steps += [f"For n = {size}:", *(f"  {step}" for step in part.steps)]
        except MeaninglessError as error:
            steps += [f"For n = {size} the mechanism is not defined: {error}."]
        except NotProvedError as error:
            raise NotProvedError(f"for n = {size}, {error}") from error
    calibration = f"{claim.mechanism.calibration}, where S is the sensitivity."
    return Proof(show(general.bound), sizes, calibration, tuple(steps))


def _prove_large_sizes(claim: Claim) -> tuple[int, _Part]:
    """The first size from which one proof covers all the larger ones, and that proof."""
    query = claim.query
    first = max(query.least_size, min(_last_named_position(query), _MOST_NAMED_POSITION))
    failure = NotProvedError("the function names a position beyond every allowed n")
    attempts = 0
    for start in filter(query.admits, range(first, first + _MOST_SMALL_SIZES + 1)):
        try:
            sensitivity(query, start, query.greatest_size)
            attempts += 1
            return start, _prove_sizes(claim, start, query.greatest_size)
        except NotProvedError as error:
            failure = error
        if attempts == _MOST_ATTEMPTS:
            break
    raise failure


def _last_named_position(query: Query) -> int:
    """The highest position that is given as a number, as in x_10 or a sum up to 10."""
    named = [
        part.index if isinstance(part, tree.Element) else part.high
        for part in tree.walk(query.function)
        if isinstance(part, tree.Element | tree.Fold)
    ]
    return max((int(end.value) for end in named if isinstance(end, tree.Number)), default=1)


def _sizes(least: int, greatest: int | None) -> str:
    if greatest is None:
        return f"every n >= {least}"
    return f"n = {least}" if least == greatest else f"every n from {least} to {greatest}"


def _prove_sizes(claim: Claim, least: int, greatest: int | None) -> _Part:
    known = sensitivity(claim.query, least, greatest)
    if not known.function.free_symbols & known.setting.data and least == greatest:
        return _Part(sympy.S.Zero, ["f does not depend on the data, so nothing is revealed."])
    terms = Lowering(claim.query, least, greatest)
    terms.declare(sized("d", claim.least_items, claim.greatest_items))
    for parameter in claim.privacy_parameters:
        terms.declare(parameter)
    noise, guarantee = terms.lower(claim.noise), terms.lower(claim.guarantee)
    for what, value in (("noise's " + claim.convention, noise), ("guarantee", guarantee)):
        if not positive(value, terms.region):
            raise NotProvedError(f"the {what}, {show(value)}, was not shown to be always positive")
    tolerated, power = _tolerated(claim, noise, guarantee)
    found = []
    for bound in known.bounds():
        if _is_within(bound.value, tolerated, power, terms):
            allowed = f"S{'^2' * (power == 2)} <= {show(tolerated)}"
            fit = (
                f"Noise of {claim.convention} {show(noise)} gives "
                f"{show(guarantee)}-{claim.mechanism.notion} if {allowed}, "
                f"and S <= {show(bound.value)} meets that."
            )
            return _Part(bound.value, [*known.definitions(), *bound.steps, fit])
        found.append(bound.value)
    if not found:
        raise NotProvedError("no rule bounds the sensitivity of this function")
    limit = show(plain(tolerated ** sympy.Rational(1, power)))
    shown = ", ".join(dict.fromkeys(map(show, found)))
    raise NotProvedError(
        f"the noise covers a sensitivity of {limit}, "
        f"and no proved bound ({shown}) was shown to be within that"
    )


def _tolerated(claim: Claim, noise: Expr, guarantee: Expr) -> tuple[Expr, int]:
    """T and p such that the calibration gives the guarantee when S^p <= T."""
    mechanism = claim.mechanism
    budget = guarantee / sympy.Rational(mechanism.factor)
    scale = 1 / noise if claim.convention == "rate" else noise
    if mechanism.distribution != "Gaussian" and claim.convention in ("scale", "rate"):
        return budget * scale, 1
    variance = noise if claim.convention == "variance" else noise**2
    squared_scale = variance if mechanism.distribution == "Gaussian" else variance / 2
    return budget ** (2 // mechanism.power) * squared_scale, 2


def _is_within(bound: Expr, tolerated: Expr, power: int, terms: Lowering) -> bool:
    if power == 1:
        return nonnegative(tolerated - bound, terms.region)
    with suppress(NotProvedError):
        if nonnegative(plain(sympy.sqrt(tolerated)) - bound, terms.region):
            return True
    return nonnegative(algebra.expanded(tolerated - bound**2), terms.region)
