"""A bare loop on the `openai` SDK, with its aiohttp transport."""

import asyncio
import json
import sys
from pathlib import Path

from openai import AsyncOpenAI, DefaultAioHttpClient


async def main(url, requests, concurrency):
    async def lane():
        for line in conversations:
            for body in json.loads(line):
                completion = await client.chat.completions.create(**body)
                assert completion.choices[0].message.content

    client = AsyncOpenAI(base_url=url, api_key="none", http_client=DefaultAioHttpClient())
    with Path(requests).open(encoding="utf-8") as conversations:
        async with client:
            await asyncio.gather(*(lane() for _ in range(int(concurrency))))


asyncio.run(main(*sys.argv[1:]))
