"""The floor: post each conversation's requests in order, and read the replies."""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp


async def main(url, requests, concurrency):
    async def lane():
        for line in conversations:
            for body in json.loads(line):
                async with session.post(f"{url}/chat/completions", json=body) as response:
                    assert (await response.json())["choices"][0]["message"]["content"]

    with Path(requests).open(encoding="utf-8") as conversations:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(lane() for _ in range(int(concurrency))))


asyncio.run(main(*sys.argv[1:]))
