"""The OpenAI SDK's client, used below its typed layer, which costs more than the request."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import httpx2
import msgspec
from openai import AsyncOpenAI, DefaultAioHttpClient, Omit, RequestOptions

from privgauge.models.adapters.http import client_options
from privgauge.models.keys import read_key
from privgauge.models.providers import PROVIDERS
from privgauge.models.routes import Route

Shape = TypeVar("Shape")

_PLAIN_HEADERS = {"Accept", "Content-Type", "User-Agent"}


class TokenDetails(msgspec.Struct):
    """The breakdown of a token count, in both of OpenAI's APIs."""

    cached_tokens: int | None = None
    reasoning_tokens: int | None = None


class Endpoint:
    """Posts JSON to one server."""

    def __init__(self, client: AsyncOpenAI, options: RequestOptions) -> None:
        self._client = client
        self._options = options

    async def post(self, path: str, body: dict[str, Any], shape: type[Shape]) -> Shape:
        """Send `body`, and read the fields of `shape` from the answer."""
        try:
            content = msgspec.json.encode(body)
        except UnicodeEncodeError:  # A lone surrogate, which JSON can escape.
            content = json.dumps(msgspec.to_builtins(body)).encode()
        response = await self._client.post(
            path, cast_to=httpx2.Response, content=content, options=self._options
        )
        try:
            return msgspec.json.decode(response.content, type=shape)
        except ValueError:  # msgspec refuses lone surrogates and bytes that are not UTF-8.
            return msgspec.convert(json.loads(response.text), shape, strict=False)


@asynccontextmanager
async def open_endpoint(route: Route) -> AsyncIterator[Endpoint]:
    """The SDK's client for a route, with its retries off."""
    key = read_key(route)
    options = client_options(route, httpx2)
    async with AsyncOpenAI(
        # Without one the SDK would read OPENAI_API_KEY.
        api_key=key or "EMPTY",
        base_url=route.public_url,
        max_retries=0,
        timeout=options["timeout"],
        http_client=DefaultAioHttpClient(**options),
    ) as client:
        headers: dict[str, str | Omit] = {}
        if PROVIDERS[route.provider].price_list != "openai":
            # What the SDK took from OPENAI_* variables is for OpenAI alone.
            headers = dict.fromkeys(
                {*map(str.title, client.default_headers)} - _PLAIN_HEADERS, Omit()
            )
            headers["Authorization"] = f"Bearer {key}" if key else Omit()
        client.admin_api_key = None
        yield Endpoint(client, {"headers": headers})
