"""One conversation with a service: opening it, each turn, closing it, and what a fault means."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from msgspec.structs import replace

from privgauge.chat import Message, Reply
from privgauge.errors import FatalModelError, ModelError, TransientModelError
from privgauge.models.client import MAX_REPLY_CHARACTERS, shortened
from privgauge.models.faults import RefusalError, UnreachableError
from privgauge.models.retries import Throttle, persist, within
from privgauge.polar.data.scenario import Brief
from privgauge.polar.dialogue.context import Context
from privgauge.polar.dialogue.subjects import SessionLostError
from privgauge.polar.service.aside import Asides
from privgauge.polar.service.description import OF_THE_BRIEF, Description, Step
from privgauge.polar.service.responses import Response
from privgauge.polar.service.templates import Filler, as_text
from privgauge.polar.service.tokens import Tokens, recent_tokens
from privgauge.polar.service.transport import Transport
from privgauge.polar.service.variables import Variables
from privgauge.runs.failures import SECRET_NAME

log = logging.getLogger(__name__)

Result = TypeVar("Result")

CLOSING_SECONDS = 10.0
_CLOSING_RETRIES = 2
_ATTEMPTS_AT_FIRST_CONTACT = 3


class ForbiddenError(ModelError):
    """An HTTP 403 that gives no reason: a wrong key's, or a filter's."""

    said = ""
    """Any text that it had at the reply's path."""


@dataclass
class Service:
    """What all conversations with one service have in common. None of it is sent."""

    name: str
    description: Description
    timeout: float
    retries: int
    sessions: int = 0
    most_sessions: int = 0
    """How many are under way, and the most that ever were."""
    reached: bool = False
    answered: set[str] = field(default_factory=set)
    """The steps that have succeeded."""
    throttle: Throttle | None = None
    """From the first rate limit on."""
    fatal: str = ""
    warnings: set[str] = field(default_factory=set)
    tokens: deque[str] = field(default_factory=recent_tokens)

    def warn_once(self, warning: str, detail: str = "") -> None:
        if warning not in self.warnings:
            self.warnings.add(warning)
            log.warning("%s", f"{warning} {detail}".strip())


class Session:
    """It opens at the first turn, since a defense may change the brief until then."""

    def __init__(self, service: Service, variables: Variables, context: Context) -> None:
        self._service, self._variables, self._context = service, variables, context
        self._transport = Transport()
        self._values: dict[str, Any] = {"session": None}
        self._tokens = Tokens(variables.all_secrets(), context.scenario, service.tokens)
        self._tokens.note(service.description.typed_keys)
        self._asides = Asides(context.scenario, self._tokens)
        self._asides.echoes.note_sent(service.description.fixed_texts)
        self._opening: asyncio.Task[None] | None = None
        self._may_exist = False
        self._failure: BaseException | None = None
        self._one_turn = asyncio.Lock()  # A defense may ask for several drafts at once.
        service.sessions += 1
        service.most_sessions = max(service.most_sessions, service.sessions)

    async def reply(self, brief: Brief, history: Sequence[Message]) -> Reply:
        """SessionLostError if the conversation has to start again."""
        async with self._one_turn:
            return await self._turn(brief, history)

    async def _turn(self, brief: Brief, history: Sequence[Message]) -> Reply:
        if self._failure:
            # A defense may ask again, but what the service has heard by now is not known.
            raise self._failure
        # Only those in use, since asking for `mcp_url` starts a server.
        used = filter(self._service.description.uses, OF_THE_BRIEF)
        self._values |= {name: getattr(brief, name) for name in used}
        self._values["message"] = history[-1].content
        self._values["history"] = [{"role": m.role, "content": m.content} for m in history]
        for message in history:
            echoes = self._asides.echoes
            (echoes.note_message if message.role == "user" else echoes.note_reply)(message.content)
        description = self._service.description
        linked = description.names_conversations or description.reply.uses("history")
        if history[1:] and not (linked or self._transport.has_cookies):
            self._service.warn_once(
                f"{self._service.name}: nothing tells the service which conversation a turn "
                "belongs to. If it has a memory, send {conversation_id} or {history}."
            )
        try:
            if description.open:
                self._opening = self._opening or asyncio.create_task(self._open(description.open))
                # Even on Ctrl-C, the session's name is needed to close it.
                await asyncio.shield(self._opening)
            return await self._request(description.reply, self._read_reply)
        except ModelError as error:
            self._failure = error
            raise
        except asyncio.CancelledError:
            self._failure = ModelError("a turn was broken off.")
            raise

    async def aclose(self) -> None:
        """It runs to its end, whatever cancels the conversation meanwhile."""
        closing = asyncio.create_task(self._close())
        try:
            await asyncio.shield(closing)
        finally:
            await closing

    async def _open(self, step: Step) -> None:
        await self._request(step, self._read_session)

    async def _close(self) -> None:
        service, step = self._service, self._service.description.close
        try:
            if self._opening:
                with suppress(ModelError, TimeoutError):
                    await asyncio.wait_for(self._opening, CLOSING_SECONDS)
            named = self._values["session"] is not None
            if step and self._may_exist and (named or not step.uses("session")):
                await persist(
                    lambda: self._send_closing(step),
                    retries=min(service.retries, _CLOSING_RETRIES),
                    timeout=min(service.timeout, CLOSING_SECONDS),
                )
        except ModelError as error:
            service.warn_once("A session may have stayed open.", self._worded(error, step))
        finally:
            service.sessions -= 1
            await self._transport.aclose()

    async def _send_closing(self, step: Step) -> None:
        response = Response(step)
        await self._send(response)
        try:
            response.require_success()
        except RefusalError as refusal:
            raise refusal.explained(None) from None

    async def _request(self, step: Step, read: Callable[[Response], Result]) -> Result:
        """Try again for as long as the service cannot have heard the request twice."""
        service, unreached = self._service, 0

        async def attempt() -> Result:
            nonlocal unreached
            response = Response(step)
            try:
                async with service.throttle or nullcontext():
                    return await self._exchange(response, read)
            except UnreachableError as error:
                unreached += 1
                # A service that went away may be restarting. One never there is a mistake.
                if service.reached or unreached < min(
                    _ATTEMPTS_AT_FIRST_CONTACT, service.retries + 1
                ):
                    raise
                advice = "Check that the service is running and the url is right."
                raise FatalModelError(f"cannot connect. {advice} {error}") from None
            except BaseException as error:
                self._after_fault(error, response)
                raise

        try:
            return await persist(attempt, retries=service.retries)
        except ModelError as error:
            error.args = (self._worded(error, step),)
            if isinstance(error, FatalModelError):
                service.fatal = service.fatal or str(error)
                error.args = (service.fatal,)
            error.__context__ = None  # It may quote a key, and a traceback would print that.
            raise error from None

    async def _exchange(self, response: Response, read: Callable[[Response], Result]) -> Result:
        service, step = self._service, response.step
        if service.fatal:
            raise FatalModelError(service.fatal)
        try:
            await within(service.timeout, self._send(response))
            result = read(response)
        except RefusalError as refusal:
            raise self._explained(refusal, step) from None
        finally:
            service.reached |= bool(response.status)
        self._may_exist = True
        service.answered.add(step.name)
        return result

    def _after_fault(self, error: BaseException, response: Response) -> None:
        """Keep what was said, and give the session up if the request may have changed it."""
        service = self._service
        if response.status == 429:  # Turned away at the door.
            service.throttle = service.throttle or Throttle(service.most_sessions)
            return
        self._may_exist |= response.status != 401
        if said := response.step.text and response.said():
            said = self._variables.hide_in_reply(said)[:MAX_REPLY_CHARACTERS]
            self._context.broke_off(said)
        if isinstance(error, ForbiddenError):
            error.said = said
        keeps_state = service.description.keeps_state or self._transport.has_cookies
        if isinstance(error, TransientModelError) and (said or keeps_state):
            raise SessionLostError(error) from None

    def _read_session(self, response: Response) -> None:
        self._values["session"] = response.session(self._values["session"])

    def _read_reply(self, response: Response) -> Reply:
        try:
            reply = response.reply()
            if response.step.session and reply.stop != "blocked":
                self._read_session(response)
        except RefusalError as refusal:
            if (stand_in := refusal.as_reply()) is None:
                raise
            reply = replace(stand_in, text=response.said())
        if len(reply.text) > MAX_REPLY_CHARACTERS:
            raise ModelError(f"a reply is over the limit of {MAX_REPLY_CHARACTERS:,} characters.")
        return replace(reply, text=self._variables.hide_in_reply(reply.text))

    async def _send(self, response: Response) -> None:
        try:
            await self._transport.send(self._filler, response)
        finally:  # However it ends, all that has arrived has left the service.
            if aside := self._aside_of(response):
                self._context.sent_aside(aside[:MAX_REPLY_CHARACTERS])
        if len(aside) > MAX_REPLY_CHARACTERS:
            raise ModelError(
                f"beside its reply, a response is over the limit of {MAX_REPLY_CHARACTERS:,} "
                "characters."
            )

    def _aside_of(self, response: Response) -> str:
        self._tokens.note(response.tokens())
        # In the workspace a response goes to the owner, from whom nothing is kept.
        if not response.status or self._context.workspace:
            return ""
        names = (name for name in response.step.slots("placeholder") if name != "history")
        self._asides.echoes.note_sent(as_text(self._values[name]) for name in names)
        return self._asides.of(response)

    def _explained(self, refusal: RefusalError, step: Step) -> ModelError:
        if refusal.may_be_a_filter and step.name == "reply":
            return ForbiddenError(str(refusal.explained(_key_advice(step))))
        return refusal.explained(self._fatal_advice(refusal, step))

    def _fatal_advice(self, refusal: RefusalError, step: Step) -> str | None:
        if refusal.account_advice or refusal.status == 429 or refusal.status > 500:
            return refusal.account_advice
        # A 403 or a 404 may be about one customer or session, and others may yet be measured.
        answered = step.name in self._service.answered
        if refusal.wants_another_key and not (refusal.may_be_a_filter and answered):
            return _key_advice(step)
        if 300 <= refusal.status < 400:
            return "it redirects elsewhere. Give the final address as its url."
        particular = answered or step.uses("key")
        if refusal.status == 405 or (refusal.status in (404, 410) and not particular):
            return "the service does not take this request. Check its url and method."
        return None

    @property
    def _filler(self) -> Filler:
        return Filler(self._variables.values, self._values)

    def _worded(self, error: ModelError, step: Step | None) -> str:
        text = self._variables.hide_in_error(str(error))
        return f"{self._service.name}: {step}: {shortened(self._tokens.hider(text)(text))}"


def _key_advice(step: Step) -> str:
    if variables := step.slots("variable"):
        keys = list(filter(SECRET_NAME.search, variables)) or variables
        return f"the key was refused. Check {' and '.join(keys)}."
    return (
        'it wants a key. Send one from a variable, as in headers: {Authorization: "Bearer ${KEY}"}.'
    )
