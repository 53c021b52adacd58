"""Values to try for a claim's parameters, each confirmed to lie in its range."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from flint import arb

from privgauge.dp.checker.claim import Range
from privgauge.dp.checker.refuting.datasets import decimal
from privgauge.dp.checker.refuting.rigorous import NoValueError, Value, exact, order, value_of

Assignment = tuple[tuple[str, Fraction], ...]

_SHARES = (0.5, 0, 1, 0.25, 0.75, 1e-9, 1 - 1e-9, 0.1, 0.9, 0.4, 0.6, 1e-3, 1 - 1e-3)
_DISTANCES = (
    1,
    0.5,
    2,
    0,
    0.1,
    0.75,
    10,
    0.25,
    0.01,
    100,
    1.5,
    4,
    0.9,
    1e-3,
    1e3,
    1e-6,
    1e6,
    1e-12,
    1e12,
)
_ANYWHERE = (0.5, 0, 1, 0.25, 0.75, 2, -1, 10, -10, 1e3, -1e3, 1e9, -1e9)


def as_values(assignment: Assignment, **sizes: int) -> dict[str, Value]:
    return {name: exact(value) for name, value in (dict(assignment) | sizes).items()}


@lru_cache(maxsize=4096)
def assignments(
    ranges: tuple[Range, ...],
    known: Assignment,
    size: int,
    most: int,
    hints: tuple[float, ...] = (),
) -> list[Assignment]:
    """Up to `most` ways to extend `known` over the ranges, the plainest first."""
    ranked: list[tuple[int, Assignment]] = [(0, known)]
    for stated in ranges:
        extended = [
            (rank + place, (*assignment, (stated.name, value)))
            for rank, assignment in ranked
            for place, value in enumerate(
                islice(_choices(stated, as_values(assignment, n=size), hints), most)
            )
        ]
        ranked = sorted(extended, key=lambda entry: entry[0])[:most]
    return [assignment for _, assignment in ranked]


def _choices(
    stated: Range, values: dict[str, Value], hints: tuple[float, ...]
) -> Iterator[Fraction]:
    try:
        low, high = (
            None if end is None else value_of(end, values) for end in (stated.low, stated.high)
        )
    except NoValueError:
        return
    guesses = (guess for guess in (*_guesses(low, high), *hints) if abs(guess) < 1e300)
    rounded = (Fraction(round(guess)) if stated.whole else decimal(guess, 14) for guess in guesses)
    for value in dict.fromkeys(rounded):
        with suppress(NoValueError):
            if _is_above(exact(value), low, stated.low_open) and _is_above(
                high, exact(value), stated.high_open
            ):
                yield value


def _guesses(low: Value | None, high: Value | None) -> list[float]:
    start, end = (None if value is None else float(arb(value)) for value in (low, high))
    if start is not None and end is not None:
        return [start + share * (end - start) for share in _SHARES]
    if start is not None:
        return [start + distance for distance in _DISTANCES]
    return list(_ANYWHERE) if end is None else [end - distance for distance in _DISTANCES]


def _is_above(upper: Value | None, lower: Value | None, strictly: bool) -> bool:
    return upper is None or lower is None or order(upper, lower) >= int(strictly)
