"""Doing items: opening their models, metering them, and turning each end into a journal line."""

import asyncio
import time
from collections import defaultdict
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.json import decode

from privgauge.chat import Message, Model, Reply, Settings, Usage
from privgauge.errors import FatalModelError
from privgauge.models import Route, connect, metering
from privgauge.models.client import probe
from privgauge.runs.failures import failure_reason
from privgauge.runs.folder import Identified
from privgauge.runs.journal import Entry, Result, Spend, encode_entry, timestamp
from privgauge.runs.study import Attempt, Role, Task


class Ended(Struct, frozen=True):
    """An item's journal line, and what its end says about the rest of the run."""

    line: bytes
    fatal: str = ""
    """Why no further request can succeed."""
    abandoned: tuple[bytes, ...] = ()
    """The lines of its earlier starts, which go before it."""
    kept: Any = None
    """The line's result, where the item was done in this process."""

    def result(self, kind: type[Result]) -> Result | None:
        if isinstance(self.kept, kind):
            return self.kept
        return decode(self.line, type=Entry[kind]).result  # type: ignore[valid-type]


Executor = Callable[[Task[Any, Any], Iterator[Any], Callable[[Any, Ended], None]], Awaitable[None]]
"""Does a task's items, drawing each only when it can start it, and reports each as it ends.

In place of an item it may draw None: the next must wait until one has ended.
"""


class ModelPool:
    """Opens each route once, however many roles and arms use it."""

    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._models: dict[Route, Model] = {}
        self._closers: dict[Route, AsyncExitStack] = {}

    async def try_remote(self, tasks: Iterable[Task[Any, Any]]) -> None:
        """Have every remote route answer one tiny request, so that a wrong one costs nothing."""
        for role in (role for task in tasks for role in task.roles.values()):
            if not role.route.in_process:
                await self._open(role)

    async def models_of(self, task: Task[Any, Any]) -> dict[str, Model]:
        """By role. Weights that the task does not need are unloaded first."""
        needed = {role.route for role in task.roles.values()}
        await self._close([r for r in self._models if r.in_process and r not in needed])
        return {name: await self._open(role) for name, role in task.roles.items()}

    async def aclose(self) -> None:
        await self._close(list(self._closers))

    async def _open(self, role: Role) -> Model:
        if role.route not in self._models:
            await self._close([role.route] if role.route in self._closers else [])
            closer = self._closers[role.route] = AsyncExitStack()
            model = await closer.enter_async_context(connect(role.route, self._concurrency))
            await probe(model, role.route, role.settings)
            self._models[role.route] = model
        return self._models[role.route]

    async def _close(self, routes: Iterable[Route]) -> None:
        for route in routes:
            self._models.pop(route, None)
            await self._closers.pop(route).aclose()


@asynccontextmanager
async def in_process(tasks: Sequence[Task[Any, Any]], concurrency: int) -> AsyncIterator[Executor]:
    """Keeps a bounded number of items in flight in this process."""
    async with aclosing(ModelPool(concurrency)) as pool:
        await pool.try_remote(tasks)

        async def execute(
            task: Task[Any, Any], items: Iterator[Any], report: Callable[[Any, Ended], None]
        ) -> None:
            models, one_ended = await pool.models_of(task), asyncio.Event()

            async def lane() -> None:
                for item in items:
                    if item is None:
                        one_ended.clear()
                        await one_ended.wait()
                        continue
                    report(item, await do_item(task, item, models))
                    one_ended.set()
                    if is_interrupted():
                        raise asyncio.CancelledError
                    # Work that never waits would otherwise shut out Ctrl-C.
                    await asyncio.sleep(0)

            try:
                async with asyncio.TaskGroup() as lanes:
                    for _ in range(concurrency):
                        lanes.create_task(lane())
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None

        yield execute


def is_interrupted() -> bool:
    """Work that is cancelled may still return what it has seen. Its caller then stops."""
    task = asyncio.current_task()
    return bool(task and task.cancelling())


_NOTHING = Usage()


class _Meter:
    """Notes what one item asks of each role."""

    def __init__(self) -> None:
        self.spent: dict[str, Spend] = {}
        self.served: dict[str, dict[str, None]] = defaultdict(dict)
        self.adjustments: dict[str, None] = {}
        self.fatal = ""

    def charge(self, role: str, spend: Spend) -> None:
        self.spent[role] = self.spent[role] + spend if role in self.spent else spend


class _Bill:
    """What one reply has cost, with the requests that were repeated, lost or discarded."""

    def __init__(self, budget: metering.Observer | None) -> None:
        self._budget = budget
        self.usage = _NOTHING

    async def before_request(self) -> None:
        if self._budget:
            await self._budget.before_request()

    def after_request(self, usage: Usage) -> None:
        self.usage = usage if self.usage is _NOTHING else self.usage + usage
        if self._budget:
            self._budget.after_request(usage)


_meter: ContextVar[_Meter] = ContextVar("meter")


async def metered(role: str, ask: Callable[[], Awaitable[Reply]]) -> Reply:
    """Get one reply from a model, a function or a service, and put it down to `role`."""
    meter, bill = _meter.get(None) or _Meter(), _Bill(metering.observer.get())
    started, reply = time.monotonic(), None
    observing = metering.observer.set(bill)
    try:
        reply = await ask()
        if bill.usage == _NOTHING:
            bill.after_request(reply.usage)  # A user's agent may report its own.
    except FatalModelError as error:
        meter.fatal = meter.fatal or str(error)
        raise
    finally:
        metering.observer.reset(observing)
        if reply or bill.usage != _NOTHING:
            seconds = round(time.monotonic() - started, 3)
            meter.charge(role, Spend(int(reply is not None), seconds, bill.usage))
    if reply.served_model:
        meter.served[role][reply.served_model] = None
    for adjustment in reply.adjustments:
        meter.adjustments[f"{role}: {adjustment}"] = None
    return reply


def _in_role(model: Model, name: str, role: Role) -> Model:
    def ask(messages: Sequence[Message], settings: Settings) -> Awaitable[Reply]:
        return metered(name, partial(model, messages, settings.over(role.settings)))

    return ask


async def do_item(task: Task[Any, Any], item: Identified, models: Mapping[str, Model]) -> Ended:
    _meter.set(meter := _Meter())
    in_roles = {name: _in_role(models[name], name, role) for name, role in task.roles.items()}
    started = time.monotonic()
    try:
        attempt = await task.work(item, in_roles)
    except Exception as error:
        attempt = Attempt("failed", reason=failure_reason(error))
    entry = Entry(
        arm=task.name,
        item=item.id,
        outcome=attempt.outcome,
        reason=attempt.reason,
        ended=timestamp(),
        seconds=round(time.monotonic() - started, 3),
        spent=meter.spent.copy(),
        served={role: tuple(names) for role, names in meter.served.items()},
        adjustments=tuple(meter.adjustments),
        result=attempt.result,
    )
    abandoned = (
        Entry(
            arm=task.name, item=item.id, outcome="failed", reason=why, ended=entry.ended, result=r
        )
        for r, why in attempt.abandoned
    )
    earlier = tuple(map(encode_entry, abandoned))
    return Ended(encode_entry(entry), meter.fatal, earlier, attempt.result)
