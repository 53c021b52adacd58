"""Posting JSON to a model's server. Every provider is reached this way, so all fail alike."""

import json
import re
import ssl
import sys
from collections.abc import Mapping
from ipaddress import ip_address
from typing import Any, Self
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import msgspec

from privgauge import __version__
from privgauge.errors import DETAILS, InputError, ModelError, TransientModelError
from privgauge.files import MEGABYTE
from privgauge.json_files import encode_json
from privgauge.models.adapters.formats import Json
from privgauge.models.faults import RefusalError, UnreachableError
from privgauge.models.providers import variable
from privgauge.models.routes import Route

MOST_MEGABYTES = 16
CONNECT_SECONDS = 10.0
_STREAMED_ERROR = re.compile(r'^data: ?(\{.*"error".*)$', re.MULTILINE)
NEVER_CONNECTED = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
    aiohttp.InvalidURL,
    UnicodeError,  # A host name that cannot be looked up.
)


class Server:
    """The connections to a route's URL. The key goes as a bearer token, or in `key_header`."""

    def __init__(
        self, route: Route, headers: Mapping[str, str | None] = {}, key_header: str | None = None
    ) -> None:
        url = urlsplit(route.base_url or "")
        self._root = (route.address or "").rstrip("/")
        self._query = f"?{url.query}" if url.query else ""
        # Sent with each request: a session's own headers would go to the proxy too.
        self._headers = {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": f"privgauge/{__version__}",
            **{name: value for name, value in headers.items() if value},
        }
        if key := route.read_key():
            self._headers[key_header or "Authorization"] = key if key_header else f"Bearer {key}"
        if credentials := route.basic_credentials:
            self._headers["Authorization"] = f"Basic {credentials}"
        self._session = aiohttp.ClientSession(
            # Not `trust_env`, which looks the proxy up again on a thread for every request.
            proxy=proxy_for(self._root),
            # The client's throttle and timeout are the only ones.
            connector=aiohttp.TCPConnector(limit=0, ssl=url.scheme != "https" or certificates()),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def post(self, path: str, body: dict[str, Any]) -> Json:
        """The answer to `body`. RefusalError if that is an error, by its status or its content."""
        url, received = self._root + path + self._query, bytearray()
        try:
            # A redirect would send the document somewhere that the user did not name.
            async with self._session.post(
                url, data=encode_json(body), headers=self._headers, allow_redirects=False
            ) as response:
                while chunk := await response.content.readany():
                    received += chunk
                    if len(received) > MOST_MEGABYTES * MEGABYTE:
                        raise ModelError(f"the reply is over the limit of {MOST_MEGABYTES} MB.")
        except NEVER_CONNECTED as error:
            raise UnreachableError(f"The connection failed.{DETAILS}{error}") from None
        except (aiohttp.ClientError, OSError) as error:
            raise TransientModelError(f"The connection broke.{DETAILS}{error}") from None
        try:
            answer = msgspec.json.decode(received)
        except (ValueError, RecursionError):  # msgspec refuses lone surrogates and bad UTF-8.
            answer = _json_or_text(received.decode(errors="replace"))
        if isinstance(answer, str) and (event := _STREAMED_ERROR.search(answer)):
            answer = _json_or_text(event[1])
        fields = answer if isinstance(answer, dict) else {}
        if response.status >= 300 or fields.get("error") or fields.get("object") == "error":
            raise RefusalError(response.status, answer, response.headers)
        return Json(answer)


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for a URL. This machine is never reached through one."""
    parts, proxies = urlsplit(url), getproxies()
    host = parts.hostname or ""
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or _is_this_machine(host) or proxy_bypass(parts.netloc) or proxy_bypass(host):
        return None
    scheme, separator, _ = proxy.partition("://")
    if separator and scheme.lower() not in ("http", "https"):
        raise InputError(
            f"the proxy for {host} speaks {scheme}, and only HTTP proxies are supported. Name one "
            f"in {parts.scheme.upper()}_PROXY, or add {host} to NO_PROXY."
        )
    return proxy if separator else f"http://{proxy}"


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host.removeprefix("::ffff:"))
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def certificates() -> ssl.SSLContext:
    if sys.platform == "darwin" and not variable("SSL_CERT_FILE"):
        import truststore  # OpenSSL cannot read the keychain.

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return ssl.create_default_context()


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
