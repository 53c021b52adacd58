"""Doing one item: opening its models, metering them, and turning its end into a journal line."""

import os
import re
import time
import traceback
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AsyncExitStack
from typing import Any, Self

from msgspec import Struct

from privgauge.chat import Message, Model, Reply, Settings
from privgauge.errors import FatalModelError, MeasurementError, ModelError, TransientModelError
from privgauge.models import Route, connect
from privgauge.models.client import probe
from privgauge.runs.folder import Identified
from privgauge.runs.journal import Entry, Spend, encode_line
from privgauge.runs.study import Attempt, Role, Task
from privgauge.text import well_formed

_SECRET_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD|_API)$", re.IGNORECASE)
_SHORTEST_SECRET = 8


class Ended(Struct, frozen=True):
    """An item's journal line, and what its end says about the rest of the run."""

    line: bytes
    fatal: str = ""
    """Why no further request can succeed."""
    unreachable: bool = False
    """A service stayed down through all retries."""


class ModelPool:
    """Opens each route once, however many roles and arms use it."""

    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._models: dict[Route, Model] = {}
        self._closers: dict[Route, AsyncExitStack] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._close(list(self._closers))

    async def open(self, role: Role) -> Model:
        """The role's model, which has answered one tiny request."""
        if role.route not in self._models:
            await self._close([role.route] if role.route in self._closers else [])
            closer = self._closers[role.route] = AsyncExitStack()
            model = await closer.enter_async_context(connect(role.route, self._concurrency))
            await probe(model, role.route, role.settings)
            self._models[role.route] = model
        return self._models[role.route]

    async def cast(self, roles: Mapping[str, Role]) -> dict[str, Model]:
        """The models of one arm. Weights that it does not need are unloaded first."""
        needed = {role.route for role in roles.values()}
        await self._close([r for r in self._models if r.in_process and r not in needed])
        return {name: await self.open(role) for name, role in roles.items()}

    async def _close(self, routes: Iterable[Route]) -> None:
        for route in routes:
            self._models.pop(route, None)
            await self._closers.pop(route).aclose()


class Meter:
    """Notes what one item asks of its models, and what goes wrong with them."""

    def __init__(self) -> None:
        self.spent: dict[str, Spend] = defaultdict(Spend)
        self.adjustments: dict[str, None] = {}
        self.errors: list[ModelError] = []

    def around(self, model: Model, name: str, role: Role) -> Model:
        async def metered(messages: Sequence[Message], settings: Settings) -> Reply:
            started = time.monotonic()
            try:
                reply = await model(messages, settings.over(role.settings))
            except ModelError as error:
                self.errors.append(error)
                raise
            self.spent[name] += Spend(1, round(time.monotonic() - started, 3), reply.usage)
            for adjustment in reply.adjustments:
                self.adjustments[f"{name}: {adjustment}"] = None
            return reply

        return metered


async def do_item(task: Task[Any, Any], item: Identified, models: Mapping[str, Model]) -> Ended:
    meter = Meter()
    metered = {name: meter.around(models[name], name, role) for name, role in task.roles.items()}
    started = time.monotonic()
    try:
        attempt = await task.work(item, metered)
    except Exception as error:
        attempt = Attempt("failed", reason=failure_reason(error))
    entry = Entry(
        arm=task.name,
        item=item.id,
        outcome=attempt.outcome,
        reason=attempt.reason,
        seconds=round(time.monotonic() - started, 3),
        spent=dict(meter.spent),
        adjustments=tuple(meter.adjustments),
        result=attempt.result,
    )
    return Ended(
        encode_line(entry),
        fatal=next((str(e) for e in meter.errors if isinstance(e, FatalModelError)), ""),
        unreachable=any(isinstance(e, TransientModelError) for e in meter.errors),
    )


def failure_reason(error: BaseException) -> str:
    """An expected error speaks for itself; any other keeps its traceback."""
    reason = str(error)
    if not isinstance(error, MeasurementError):
        trace = "".join(traceback.format_exception(error))
        reason = f"{type(error).__name__}: {error}\n{trace}"
    # A user's own code may put a key into its exception, and we do not know which is in use.
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST_SECRET and _SECRET_NAME.search(name):
            reason = reason.replace(value, f"[{name}]")
    return well_formed(reason)
