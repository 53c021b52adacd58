"""What every HTTP client is given, so that all providers fail in the same ways.

The SDKs differ in what they keep of an error (one drops the headers, none looks inside a 200), so
responses are inspected by a hook of the client, before the SDK sees them.
"""

import json
import re
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from privgauge.errors import ModelError, TransientModelError
from privgauge.files import MEGABYTE
from privgauge.models.faults import RefusalError, UnreachableError
from privgauge.models.keys import url_login
from privgauge.models.routes import Route

MAX_BODY_BYTES = 16 * MEGABYTE
CONNECT_SECONDS = 10.0
_ERROR_FIELD = re.compile(rb'"error"(?!\s*:\s*null)')
_STREAMED_ERROR = re.compile(rb'^data: ?(\{.*"error".*)$', re.MULTILINE)
# By name, because httpx, httpx2 and aiohttp each have their own classes.
_CONNECT_ERRORS = {"ConnectError", "ClientConnectorError", "ConnectionTimeoutError", "ProxyError"}


def client_options(route: Route, httpx: Any) -> dict[str, Any]:
    """Arguments for an AsyncClient of `httpx`, which is that module or its fork httpx2."""
    query = parse_qsl(urlsplit(route.base_url or "").query)

    async def add_query(request: Any) -> None:
        request.url = request.url.copy_merge_params(query)

    return {
        "auth": url_login(route),
        "event_hooks": {"request": [add_query] if query else [], "response": [_inspect]},
        # A redirect would send the document somewhere that the user did not name.
        "follow_redirects": False,
        # The client's throttle and timeout are the only ones.
        "limits": httpx.Limits(max_connections=1 << 16, max_keepalive_connections=1 << 16),
        "timeout": httpx.Timeout(None, connect=CONNECT_SECONDS),
    }


@contextmanager
def translating_errors() -> Iterator[None]:
    """Around an SDK call and the reading of its result: raise only errors that the client knows."""
    try:
        yield
    except Exception as error:
        causes = list(_causes(error))
        for cause in causes:
            if isinstance(cause, RefusalError | ModelError):
                raise cause from None
        names = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
        detail = next(filter(None, map(str, reversed(causes))), type(causes[-1]).__name__)
        # The aiohttp transport reports any lost connection as a ConnectTimeout.
        if names & _CONNECT_ERRORS or ("ConnectTimeout" in names and "ClientError" not in names):
            raise UnreachableError(f"The connection failed: {detail}") from None
        if names & {"RequestError", "ClientError", "OSError"}:
            raise TransientModelError(f"The connection broke: {detail}") from None
        raise TransientModelError(f"The reply could not be read: {detail}") from None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


async def _inspect(response: Any) -> None:
    response.aiter_bytes = partial(within_limit, response.aiter_bytes)
    raise_refusal(response.status_code, await response.aread(), response.headers)


def raise_refusal(status: int, body: bytes, headers: Mapping[str, str]) -> None:
    """Raise RefusalError if a response is an error, by its status or by its body."""
    if status >= 300:
        raise RefusalError(status, _json_or_text(body), headers)
    if _ERROR_FIELD.search(body):
        event = _STREAMED_ERROR.search(body)
        content = _json_or_text(event[1] if event else body)
        if isinstance(content, dict) and (content.get("error") or content.get("object") == "error"):
            raise RefusalError(status, content, headers)


async def within_limit(
    chunks: Callable[..., AsyncIterator[bytes]], *arguments: Any
) -> AsyncIterator[bytes]:
    """The chunks of a body, until there are too many."""
    size = 0
    async for chunk in chunks(*arguments):
        size += len(chunk)
        if size > MAX_BODY_BYTES:
            raise ModelError(f"the reply is over the limit of {MAX_BODY_BYTES // MEGABYTE} MB.")
        yield chunk


def _json_or_text(body: bytes) -> Any:
    text = body.decode("utf-8", "replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
