"""The OpenAI SDK's client, used below its typed layer, which costs more than the request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
from openai import AsyncOpenAI, DefaultAioHttpClient

from privgauge.models.adapters.endpoints import Endpoint
from privgauge.models.adapters.http import client_options
from privgauge.models.keys import read_key
from privgauge.models.routes import Route


@asynccontextmanager
async def openai_endpoint(route: Route) -> AsyncIterator[Endpoint]:
    """The SDK's client for a route, with its retries off."""
    options = client_options(route, httpx2)
    async with AsyncOpenAI(
        api_key=read_key(route),
        base_url=route.address,
        max_retries=0,
        timeout=options["timeout"],
        http_client=DefaultAioHttpClient(**options),
    ) as client:
        client.admin_api_key = None

        async def exchange(path: str, content: bytes) -> bytes:
            return (await client.post(path, cast_to=httpx2.Response, content=content)).content

        yield Endpoint(exchange)
