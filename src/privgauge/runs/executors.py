"""Keeping a bounded number of items in flight in this process."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from privgauge.runs.study import Task
from privgauge.runs.worker import Ended, ModelPool, do_item

Executor = Callable[[Task[Any, Any], Iterator[Any], Callable[[Any, Ended], None]], Awaitable[None]]
"""Does a task's items, drawing each only when it can start it, and reports each as it ends."""


@asynccontextmanager
async def in_process(tasks: Sequence[Task[Any, Any]], concurrency: int) -> AsyncIterator[Executor]:
    """Entering tries every remote route, so that a wrong one costs nothing."""
    async with ModelPool(concurrency) as pool:
        for role in (role for task in tasks for role in task.roles.values()):
            if not role.route.in_process:
                await pool.open(role)

        async def execute(
            task: Task[Any, Any], items: Iterator[Any], report: Callable[[Any, Ended], None]
        ) -> None:
            models = await pool.cast(task.roles)

            async def lane() -> None:
                for item in items:
                    report(item, await do_item(task, item, models))
                    # Work that never waits would otherwise shut out Ctrl-C.
                    await asyncio.sleep(0)

            try:
                async with asyncio.TaskGroup() as lanes:
                    for _ in range(concurrency):
                        lanes.create_task(lane())
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None

        yield execute
