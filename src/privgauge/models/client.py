"""The one layer of retries, adjustments and limits around every adapter."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from importlib import import_module

from msgspec.structs import replace

from privgauge.chat import Message, Model, Reply, Settings, ToolCall, Usage
from privgauge.errors import FatalModelError, InputError, ModelError, TransientModelError
from privgauge.models.adjustments import Adjustment, Request, adjust, known_needs, remedy
from privgauge.models.background import in_background
from privgauge.models.faults import RefusalError, UnreachableError
from privgauge.models.keys import Secrets
from privgauge.models.pacing import Backoff, Throttle
from privgauge.models.prices import CHARACTERS_PER_TOKEN, FREE, tariff
from privgauge.models.providers import PROVIDERS
from privgauge.models.routes import Route
from privgauge.models.routing import require_ready
from privgauge.reasoning import split_reasoning
from privgauge.text import printable, well_formed

MAX_REPLY_CHARACTERS = 1_000_000
_LONGEST_ERROR = 600
_ATTEMPTS_AT_FIRST_CONTACT = 3
# The least that OpenAI's Responses API takes.
_PROBE_TOKENS = 16
_COST_ESTIMATED = "the cost was estimated from the text, because the server counts no tokens."

log = logging.getLogger(__name__)


@asynccontextmanager
async def connect(route: Route, concurrency: int) -> AsyncIterator[Model]:
    """Open a model that has at most `concurrency` requests in flight.

    A provider's filter gives a reply whose `stop` is "blocked". The model raises
    TransientModelError when its retries are used up, FatalModelError when no request can succeed,
    and ModelError when this request cannot.
    """
    if concurrency < 1:
        raise InputError(f"concurrency must be 1 or more, not {concurrency}.")
    require_ready(route)
    module = f"privgauge.models.adapters.{PROVIDERS[route.provider].adapter}"
    adapter = await in_background(lambda: import_module(module))  # An SDK takes seconds.
    async with adapter.open_model(route) as send:
        yield _Client(route, send, concurrency)


async def probe(model: Model, route: Route, settings: Settings) -> None:
    """Try a route with one tiny request that carries no record, or raise FatalModelError."""
    # An extra body may hold a thinking budget, which the token limit has to exceed.
    if not settings.extra_body or route.in_process:
        settings = replace(settings, max_tokens=_PROBE_TOKENS)
    try:
        await model([Message("user", "Reply with the word OK.")], settings)
    except FatalModelError:
        raise
    except TransientModelError as error:
        raise FatalModelError(f"{error} Check the server, or try again later.") from None
    except ModelError as error:
        raise FatalModelError(f"{error} Check the model's name and settings.") from None


class _ObjectionError(Exception):
    """The server refused a request in a way that an adjustment answers."""

    def __init__(self, adjustment: Adjustment) -> None:
        self.adjustment = adjustment


class _Client:
    """An adapter, made to keep the promises of `connect`."""

    def __init__(self, route: Route, send: Model, concurrency: int) -> None:
        self._route = route
        self._send = send
        self._throttle = Throttle(concurrency)
        self._secrets = Secrets(route)
        self._tariff = tariff(route)
        self._timeout = None if route.in_process else route.timeout
        self._needs = known_needs(route.provider)
        self._warned: set[str] = set()
        self._reached = False
        self._fatal: str | None = None
        self._stopped = asyncio.Event()

    async def __call__(self, messages: Sequence[Message], settings: Settings) -> Reply:
        request = Request(tuple(messages), settings.over(self._route.defaults))
        try:
            return self._finish(self._priced(request, await self._persist(request)))
        except ModelError as error:
            error.args = (self._worded(error),)
            # What caused it may quote the key, and a traceback would print that.
            error.__context__ = None
            raise error from None

    async def _persist(self, request: Request) -> Reply:
        backoff = Backoff(self._route.retries)
        trying: frozenset[Adjustment] = frozenset()
        while True:
            try:
                reply = await self._attempt(request, trying)
            except _ObjectionError as objection:
                trying |= {objection.adjustment}
            except TransientModelError as error:
                await self._wait_or_give_up(error, backoff)
            else:
                # Only a change that led to a reply is kept for later requests.
                self._needs |= trying
                return reply

    async def _attempt(self, request: Request, trying: frozenset[Adjustment]) -> Reply:
        async with self._throttle:
            if self._fatal is not None:
                raise FatalModelError(self._fatal)
            needs = self._needs | trying
            sent, notes = adjust(request, needs)
            try:
                reply = await self._exchange(sent, needs)
            except FatalModelError as error:
                raise self._stop(str(error)) from None
        return replace(reply, adjustments=notes + reply.adjustments) if notes else reply

    async def _exchange(self, sent: Request, tried: frozenset[Adjustment]) -> Reply:
        try:
            async with asyncio.timeout(self._timeout):
                reply = await self._send(sent.messages, sent.settings)
        except TimeoutError:
            raise TransientModelError(f"no reply within {self._timeout:g} seconds.") from None
        except RefusalError as refusal:
            self._reached = True
            if stand_in := refusal.as_reply():
                return stand_in
            adjustment = remedy(self._route.provider, sent, refusal.details)
            if adjustment is not None and adjustment not in tried:
                raise _ObjectionError(adjustment) from None
            raise refusal.as_error(self._route) from None
        self._reached = True
        return reply

    async def _wait_or_give_up(self, error: TransientModelError, backoff: Backoff) -> None:
        delay = backoff.next_delay(error)
        # A server that went away may be restarting. One that was never there is a wrong address.
        never_there = isinstance(error, UnreachableError) and not self._reached
        if never_there and (delay is None or backoff.failures >= _ATTEMPTS_AT_FIRST_CONTACT):
            raise self._stop(
                f"cannot connect to {self._route.public_url}. Check that the server is running "
                f"and the base URL is right. {error}"
            )
        if delay is None:
            error.args = (f"gave up after attempt {backoff.failures}. {error}",)
            raise error
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), delay)

    def _stop(self, reason: str) -> FatalModelError:
        self._fatal = reason
        self._stopped.set()
        return FatalModelError(reason)

    def _priced(self, request: Request, reply: Reply) -> Reply:
        if self._tariff is None or reply.usage.cost:
            return reply
        counted, notes = reply.usage, reply.adjustments
        if self._tariff is not FREE and not counted.input_tokens and (size := _size(reply)):
            # At no cost, a spending limit would never be reached.
            sent = sum(len(message.content) for message in request.messages)
            counted = Usage(*(math.ceil(each / CHARACTERS_PER_TOKEN) for each in (sent, size)))
            notes += (_COST_ESTIMATED,)
        usage = replace(reply.usage, cost=self._tariff.of_request(counted))
        return replace(reply, usage=usage, adjustments=notes)

    def _finish(self, reply: Reply) -> Reply:
        calls, size = reply.tool_calls, _size(reply)
        if size > MAX_REPLY_CHARACTERS:
            raise ModelError(
                f"the reply has {size:,} characters, over the limit of {MAX_REPLY_CHARACTERS:,}. "
                "Set a token limit."
            )
        for note in reply.adjustments:
            if note not in self._warned:
                self._warned.add(note)
                log.warning("%s: %s", self._route.name, note)
        reply = replace(
            reply,
            tool_calls=tuple(map(_well_formed_call, calls)),
            stop="tool_calls" if calls and reply.stop == "stop" else reply.stop,
            block_reason=well_formed(reply.block_reason),
        )
        return split_reasoning(self._secrets.hide_in_reply(reply))

    def _worded(self, error: ModelError) -> str:
        text = self._secrets.hide_in_error(str(error))
        if len(text) > _LONGEST_ERROR:
            text = f"{text[:_LONGEST_ERROR]}..."
        text = printable(" ".join(text.split()))
        return f"{self._route.name}: {text}{'' if text.endswith(('.', '?', '!')) else '.'}"


def _size(reply: Reply) -> int:
    arguments = sum(len(call.arguments) for call in reply.tool_calls)
    return len(reply.text) + len(reply.reasoning) + arguments


def _well_formed_call(call: ToolCall) -> ToolCall:
    return ToolCall(well_formed(call.name), well_formed(call.arguments), well_formed(call.id))
