"""The worker's side: one run's models, and its items in flight."""

import asyncio
import logging
import pickle
from collections.abc import Coroutine, Mapping, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from privgauge.chat import Model
from privgauge.errors import InputError, MeasurementError, PrivgaugeError
from privgauge.runs.cluster.packing import unpack
from privgauge.runs.failures import failure_reason
from privgauge.runs.folder import Identified
from privgauge.runs.study import Task
from privgauge.runs.worker import Ended, ModelPool, do_item
from privgauge.threads import in_thread

Value = TypeVar("Value")

ABANDONED_AFTER_SECONDS = 60.0
"""A client that was killed cannot say so. After this much silence its models are unloaded."""
_LONGEST_EXCHANGE_SECONDS = 1.0

_runs: dict[str, "_RemoteRun"] = {}


class RunClosedError(Exception):
    """The worker holds nothing of this run any more."""


class _RemoteRun:
    """Lives on the worker's event loop. The client makes one call at a time."""

    def __init__(self, run: str, concurrency: int) -> None:
        self._run = run
        self._pool = ModelPool(concurrency)
        self._tasks: dict[str, Task[Any, Any]] = {}
        self._models: Mapping[str, Model] = {}
        self._in_flight: dict[asyncio.Task[Ended], str] = {}
        self._call: asyncio.Task[Any] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._closing: asyncio.Task[None] | None = None

    async def prepare(self, packed: bytes) -> None:
        """Try every remote route. A client that joins again has given its items to others."""
        await self._drop_items()
        self._tasks = {task.name: task for task in await in_thread(lambda: unpack(packed))}
        await self._pool.try_remote(self._tasks.values())

    async def load(self, arm: str) -> None:
        """Load the models of an arm."""
        self._models = {}
        self._models = await self._pool.models_of(self._tasks[arm])

    async def exchange(self, arm: str, items: Sequence[Identified]) -> dict[str, Ended]:
        """Start these items, and give back those that have ended, as soon as there is one."""
        for item in items:
            work = do_item(self._tasks[arm], item, self._models)
            self._in_flight[asyncio.create_task(work)] = item.id
        if not self._in_flight:
            return {}
        ended, _ = await asyncio.wait(
            self._in_flight, timeout=_LONGEST_EXCHANGE_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
        return {self._in_flight.pop(work): replace(work.result(), kept=None) for work in ended}

    async def attend(self, call: Coroutine[Any, Any, Value]) -> Value:
        """Carry out a call so that closing, or the next call, can break it off."""
        self._interrupt()
        attended = asyncio.create_task(call)
        self._call = attended
        await asyncio.wait([attended])
        if attended.cancelled():
            raise RunClosedError
        if attended is self._call and not self._closing:
            self._timer = asyncio.get_running_loop().call_later(ABANDONED_AFTER_SECONDS, self.close)
        return attended.result()

    def close(self) -> asyncio.Task[None]:
        del _runs[self._run]
        self._interrupt()
        self._closing = asyncio.create_task(self._unload())
        return self._closing

    def _interrupt(self) -> None:
        for pending in (self._call, self._timer):
            if pending:
                pending.cancel()

    async def _drop_items(self) -> None:
        dropped, self._in_flight = self._in_flight, {}
        for work in dropped:
            work.cancel()
        await asyncio.gather(*dropped, return_exceptions=True)

    async def _unload(self) -> None:
        await self._drop_items()
        self._models = {}
        await self._pool.aclose()


async def join(run: str, packed: bytes, concurrency: int) -> None:
    logging.getLogger("distributed.worker").addFilter(_is_not_routine)
    remote = _runs.setdefault(run, _RemoteRun(run, concurrency))
    await remote.attend(remote.prepare(packed))


async def load(run: str, arm: str) -> None:
    remote = _remote_run(run)
    await remote.attend(remote.load(arm))


async def exchange(run: str, arm: str, items: Sequence[Identified]) -> dict[str, Ended]:
    remote = _remote_run(run)
    return await remote.attend(remote.exchange(arm, items))


async def leave(run: str) -> None:
    if run in _runs:
        await _runs[run].close()


async def answer_privgauge(request: bytes) -> bytes:
    """Carry out one of the calls above, and give its result or its error.

    Both travel as bytes, so that the scheduler needs no privgauge, and Dask logs no record.
    """
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps(await function(*arguments))
    except RunClosedError as error:
        return pickle.dumps(error)
    except InputError as error:
        return pickle.dumps(InputError(str(error)))
    except Exception as error:
        reason = str(error) if isinstance(error, PrivgaugeError) else failure_reason(error)
        return pickle.dumps(MeasurementError(reason))


def _remote_run(run: str) -> _RemoteRun:
    if run not in _runs:
        raise RunClosedError
    return _runs[run]


def _is_not_routine(record: logging.LogRecord) -> bool:
    """Dask would write a line to the worker's log for every exchange."""
    return record.args != (answer_privgauge.__name__,)
