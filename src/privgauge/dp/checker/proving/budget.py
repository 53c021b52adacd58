"""A limit on the steps of a proof, for work that must end soon and never depend on the clock."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_steps_left: ContextVar[int | None] = ContextVar("steps_left", default=None)


class OutOfStepsError(Exception):
    """Not a NotProvedError, so that no rule takes it for an answer and no cache keeps it."""


@contextmanager
def at_most(steps: int) -> Iterator[None]:
    token = _steps_left.set(steps)
    try:
        yield
    finally:
        _steps_left.reset(token)


def take_step() -> None:
    left = _steps_left.get()
    if left == 0:
        raise OutOfStepsError
    if left is not None:
        _steps_left.set(left - 1)
