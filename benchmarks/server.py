"""An OpenAI-compatible server on loopback that answers the workload's requests, and no others.

python benchmarks/server.py REPLIES.json LATENCY
"""

import asyncio
import hashlib
import socket
import sys
from pathlib import Path

import msgspec
from aiohttp import web

_CHARACTERS_PER_TOKEN = 4


def request_key(body):
    """The same for the same request from any client. Copies of a record differ only in seed."""
    messages = [(message["role"], message["content"]) for message in body["messages"]]
    asked = [body["model"], messages, float(body["temperature"]), body["max_tokens"]]
    return hashlib.sha256(msgspec.json.encode(asked)).hexdigest()[:24]


def completion(model, text, request_size):
    asked, said = request_size // _CHARACTERS_PER_TOKEN, len(text) // _CHARACTERS_PER_TOKEN
    message = {"role": "assistant", "content": text}
    return {
        "id": "chatcmpl-0",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": asked, "completion_tokens": said, "total_tokens": asked + said},
    }


class Server:
    def __init__(self, replies, latency):
        self.replies, self.latency = replies, latency
        self.served = 0

    async def chat(self, request):
        raw = await request.read()
        body = msgspec.json.decode(raw)
        if len(body["messages"]) == 1:  # privgauge tries each route before it starts.
            text = "OK"
        elif text := self.replies.get(request_key(body)):
            self.served += 1
        else:
            return web.json_response({"error": {"message": "not in the workload"}}, status=401)
        if self.latency:
            await asyncio.sleep(self.latency)
        answer = msgspec.json.encode(completion(body["model"], text, len(raw)))
        return web.Response(body=answer, content_type="application/json")

    async def take_count(self, _):
        served, self.served = self.served, 0
        return web.Response(text=str(served))


def main():
    server = Server(msgspec.json.decode(Path(sys.argv[1]).read_bytes()), float(sys.argv[2]))
    app = web.Application()
    app.router.add_post("/v1/chat/completions", server.chat)
    app.router.add_post("/served", server.take_count)
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(listener.getsockname()[1], flush=True)
    web.run_app(app, sock=listener, backlog=1024, access_log=None, print=None)


if __name__ == "__main__":
    main()
