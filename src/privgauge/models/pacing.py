"""How many requests are in flight, and how long a failed one waits."""

import asyncio
import random
from collections import deque

from privgauge.errors import TransientModelError

FIRST_DELAY = 0.25
LONGEST_DELAY = 6.0
LONGEST_RATE_LIMIT_DELAY = 20.0
LONGEST_RETRY_AFTER = 60.0
_REPLIES_PER_SLOT = 8

# Its own generator: a user's seed must not make workers retry in step.
_jitter = random.SystemRandom()


class Backoff:
    """The waits of one request. A rate limit uses up half a retry, and is waited out longer."""

    def __init__(self, retries: int) -> None:
        self._retries_left = float(retries)
        self.failures = 0

    def next_delay(self, error: TransientModelError) -> float | None:
        """The seconds to wait after this failure, or None when it is time to give up."""
        self.failures += 1
        self._retries_left -= 0.5 if error.rate_limited else 1
        if self._retries_left < 0:
            return None
        longest = LONGEST_RATE_LIMIT_DELAY if error.rate_limited else LONGEST_DELAY
        delay = min(FIRST_DELAY * 2.0 ** min(self.failures - 1, 20), longest)
        delay *= _jitter.uniform(0.5, 1)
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
