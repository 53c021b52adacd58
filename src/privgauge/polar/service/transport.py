"""One conversation's HTTP requests. It shares no connection and no cookie with another."""

import asyncio
import json
import os
from contextlib import suppress
from functools import cache
from urllib.parse import urlencode

import aiohttp
from yarl import URL

from privgauge import __version__
from privgauge.errors import ModelError, TransientModelError
from privgauge.files import MEGABYTE
from privgauge.models.adapters.http import (
    CONNECT_SECONDS,
    MOST_MEGABYTES,
    NEVER_CONNECTED,
    certificates,
    proxy_for,
)
from privgauge.models.faults import UnreachableError
from privgauge.polar.service.description import FORM, Step
from privgauge.polar.service.events import is_done
from privgauge.polar.service.responses import EVENT_STREAM, Response
from privgauge.polar.service.templates import Filler, as_text

SECONDS_PAST_THE_END = 1.0

_certificates = cache(certificates)


class Transport:
    def __init__(self) -> None:
        self._client = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            # Without `unsafe`, a host that is given by its address could set no cookie.
            cookie_jar=aiohttp.CookieJar(unsafe=True, quote_cookie=False),
            middlewares=[_once],
        )

    @property
    def has_cookies(self) -> bool:
        return bool(len(self._client.cookie_jar))

    async def aclose(self) -> None:
        await self._client.close()

    async def send(self, filler: Filler, response: Response) -> None:
        """Make the request of the response's step. What arrives is kept, however it ends."""
        step = response.step
        url = URL(filler.url(step.url), encoded=True)
        try:
            async with self._client.request(
                step.method,
                url,
                data=_content(step, filler),
                headers=_headers(step, filler),
                proxy=proxy_for(str(url)),
                ssl=url.scheme != "https" or _certificates(),
                # A redirect would take the key and the record where the user did not send them.
                allow_redirects=False,
            ) as arriving:
                response.status, response.headers = arriving.status, arriving.headers
                response.content_type = arriving.content_type
                async for chunk in arriving.content.iter_any():
                    _add(chunk, response)
                    if response.is_stream and is_done(response.body, len(chunk)):
                        await _read_past_the_end(arriving, response)
                        break
        except (aiohttp.ClientError, OSError, UnicodeError) as error:
            raise _worded(error) from None


def _add(chunk: bytes, response: Response) -> None:
    response.body += chunk
    if len(response.body) > MOST_MEGABYTES * MEGABYTE:
        raise ModelError(f"the response is over the limit of {MOST_MEGABYTES} MB.")


async def _read_past_the_end(arriving: aiohttp.ClientResponse, response: Response) -> None:
    """Sources may follow a `[DONE]`, but a server may also just keep the connection open."""
    with suppress(aiohttp.ClientError, OSError):
        async with asyncio.timeout(SECONDS_PAST_THE_END):
            async for chunk in arriving.content.iter_any():
                _add(chunk, response)


async def _once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """On its own errors, aiohttp would send a GET or a PUT again, and a turn be heard twice."""
    try:
        return await send(request)
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise _worded(error) from None


def _worded(error: Exception) -> TransientModelError:
    """Not in aiohttp's words, which spell out a host that may have come from a variable."""
    cause = type(error).__name__
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        cause = "its certificate is not trusted; SSL_CERT_FILE names your own authority"
    elif isinstance(error, aiohttp.ClientConnectorDNSError):
        cause = "its host name is not known"
    elif (
        isinstance(error, OSError) and error.errno and not isinstance(error, aiohttp.ClientSSLError)
    ):
        cause = os.strerror(error.errno)
    if isinstance(error, NEVER_CONNECTED):
        return UnreachableError(f"The connection failed ({cause}).")
    return TransientModelError(f"The connection broke ({cause}).")


def _content(step: Step, filler: Filler) -> bytes | None:
    if step.body is None:
        return None
    body = filler.body(step.body)
    if step.content_type == FORM:
        return urlencode({name: as_text(value) for name, value in body.items()}).encode()
    return json.dumps(body).encode()


def _headers(step: Step, filler: Filler) -> dict[str, str]:
    ours = {
        "Accept": EVENT_STREAM if step.stream else "application/json, */*;q=0.5",
        "User-Agent": f"privgauge/{__version__}",
        **({} if step.body is None else {"Content-Type": "application/json"}),
    }
    given = {name.lower() for name in step.headers}
    kept = {name: value for name, value in ours.items() if name.lower() not in given}
    return kept | {name: filler.header(value) for name, value in step.headers.items()}
