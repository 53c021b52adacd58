"""Posting JSON to a server that speaks one of OpenAI's formats."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import msgspec

from privgauge import __version__
from privgauge.models.adapters.http import CONNECT_SECONDS, raise_refusal, within_limit
from privgauge.models.keys import basic_credentials, read_key
from privgauge.models.routes import Route

Shape = TypeVar("Shape")


class TokenDetails(msgspec.Struct):
    """The breakdown of a token count, in both of OpenAI's APIs."""

    cached_tokens: int | None = None
    reasoning_tokens: int | None = None


class Endpoint:
    """Posts JSON to one server, through a function from a path and a body to the answer's body."""

    def __init__(self, exchange: Callable[[str, bytes], Awaitable[bytes]]) -> None:
        self._exchange = exchange

    async def post(self, path: str, body: dict[str, Any], shape: type[Shape]) -> Shape:
        """Send `body`, and read the fields of `shape` from the answer."""
        try:
            content = msgspec.json.encode(body)
        except UnicodeEncodeError:  # A lone surrogate, which JSON can escape.
            content = json.dumps(msgspec.to_builtins(body)).encode()
        answer = await self._exchange(path, content)
        try:
            return msgspec.json.decode(answer, type=shape)
        except ValueError:  # msgspec refuses lone surrogates and bytes that are not UTF-8.
            return msgspec.convert(json.loads(answer.decode(errors="replace")), shape, strict=False)


@asynccontextmanager
async def plain_endpoint(route: Route) -> AsyncIterator[Endpoint]:
    """Any server but OpenAI's own.

    OpenAI's SDK would add a second of imports and most of the CPU time of each request, and would
    send this server what it finds in the OPENAI_* variables.
    """
    url = urlsplit(route.base_url or "")
    root, query = (route.address or "").rstrip("/"), f"?{url.query}" if url.query else ""
    async with aiohttp.ClientSession(
        # The client's throttle and timeout are the only ones.
        connector=aiohttp.TCPConnector(limit=0, ssl=url.scheme != "https" or _certificates()),
        timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        # Not `trust_env`, which looks the proxy up again on a thread for every request.
        proxy=_proxy(route),
    ) as session:
        # With each request: a session's own headers would go to the proxy too.
        headers = _headers(route)

        async def exchange(path: str, content: bytes) -> bytes:
            async with session.post(
                root + path + query, data=content, headers=headers, allow_redirects=False
            ) as response:
                body = b"".join([part async for part in within_limit(response.content.iter_any)])
            raise_refusal(response.status, body, response.headers)
            return body

        yield Endpoint(exchange)


def _headers(route: Route) -> dict[str, str]:
    headers = {
        "Accept": "application/json",
        "Content-Type": "application/json",
        "User-Agent": f"privgauge/{__version__}",
    }
    if credentials := basic_credentials(route):
        headers["Authorization"] = f"Basic {credentials}"
    elif key := read_key(route):
        headers["Authorization"] = f"Bearer {key}"
    return headers


def _certificates() -> Any:
    """Trust what the providers' SDKs trust: the system's store, or SSL_CERT_FILE."""
    from httpx2 import create_ssl_context

    return create_ssl_context()


def _proxy(route: Route) -> str | None:
    url, proxies = urlsplit(route.address or ""), getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.netloc) or proxy_bypass(url.hostname or ""):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
