"""Trying again, waiting and slowing down, for any call that may fail for a while."""

import asyncio
import random
from collections import deque
from collections.abc import Awaitable, Callable
from typing import TypeVar

from privgauge.errors import TransientModelError

FIRST_DELAY = 0.25
LONGEST_DELAY = 6.0
LONGEST_RATE_LIMIT_DELAY = 20.0
LONGEST_RETRY_AFTER = 60.0
_REPLIES_PER_SLOT = 8

# Its own generator: a user's seed must not make workers retry in step.
_jitter = random.SystemRandom()

Result = TypeVar("Result")


async def persist(
    attempt: Callable[[], Awaitable[Result]],
    *,
    retries: int,
    timeout: float | None = None,
    sleep: Callable[[float], Awaitable[object]] = asyncio.sleep,
) -> Result:
    """Repeat `attempt` while it raises TransientModelError or takes over `timeout` seconds.

    A rate limit uses up half a retry, and is waited out longer. Any other error passes through.
    """
    retries_left, failures = float(retries), 0
    while True:
        try:
            return await (attempt() if timeout is None else within(timeout, attempt()))
        except TransientModelError as error:
            failures += 1
            retries_left -= 0.5 if error.rate_limited else 1
            if retries_left < 0:
                error.args = (f"gave up after attempt {failures}. {error}",)
                raise
            delay = delay_after(error, failures)
        await sleep(delay)


async def within(seconds: float | None, work: Awaitable[Result]) -> Result:
    """The result of `work`, or TransientModelError if it takes too long."""
    if seconds is None:
        return await work
    try:
        async with asyncio.timeout(seconds) as deadline:
            return await work
    except TimeoutError:
        if not deadline.expired():
            raise
        raise TransientModelError(f"no reply within {seconds:g} seconds.") from None


def delay_after(error: TransientModelError, failures: int) -> float:
    longest = LONGEST_RATE_LIMIT_DELAY if error.rate_limited else LONGEST_DELAY
    delay = min(FIRST_DELAY * 2.0 ** min(failures - 1, 20), longest) * _jitter.uniform(0.5, 1)
    if error.retry_after is not None and error.retry_after > 0:
        asked = min(error.retry_after, LONGEST_RETRY_AFTER)
        return max(delay, asked + _jitter.uniform(0, FIRST_DELAY))
    return delay


class Throttle:
    """A semaphore that loses a slot to each rate limit and regains one every eight replies.

    Against a real limit it settles where one request in nine is refused. Stray refusals, which
    would halve a TCP-like window again and again, leave it fully open.
    """

    def __init__(self, ceiling: int) -> None:
        self._ceiling = ceiling
        self._slots = float(ceiling)
        self._in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> None:
        if not self._waiting and self._in_flight + 1 <= self._slots:
            self._in_flight += 1
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():  # The slot was handed over in the same instant.
                self._in_flight -= 1
            self._admit()
            raise

    async def __aexit__(self, _type: object, error: BaseException | None, _trace: object) -> None:
        if error is None:
            self._slots = min(self._ceiling, self._slots + 1 / _REPLIES_PER_SLOT)
        elif isinstance(error, TransientModelError) and error.rate_limited:
            self._slots = max(1, self._slots - 1)
        self._in_flight -= 1
        self._admit()

    def _admit(self) -> None:
        while self._waiting and self._in_flight + 1 <= self._slots:
            turn = self._waiting.popleft()
            if not turn.cancelled():
                self._in_flight += 1
                turn.set_result(None)
