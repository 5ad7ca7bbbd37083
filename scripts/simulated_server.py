"""A chat server that only waits, in a process of its own, so that it takes no time from the caller being measured."""

import asyncio
import json
import multiprocessing
import re
import socket
import sys


def start(latency: float, admitted: int = sys.maxsize) -> str:
    """Its address. A call past the `admitted` in flight is refused."""
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    multiprocessing.Process(target=_serve, args=(listener, latency, admitted), daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}/v1"


def _serve(listener: socket.socket, latency: float, admitted: int) -> None:
    places = asyncio.Semaphore(admitted)

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while await reader.read(1):
            head = await reader.readuntil(b"\r\n\r\n")
            request = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
            status, body = 429, json.dumps({"error": {"message": "Too many requests"}})
            if not places.locked():
                async with places:
                    await asyncio.sleep(latency)
                status, body = 200, _reply(request)
            head = f"HTTP/1.1 {status} -\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
            writer.write((head + body).encode())

    async def listen() -> None:
        await (await asyncio.start_server(talk, sock=listener)).serve_forever()

    asyncio.run(listen())


def _reply(request: bytes) -> str:
    message = {"role": "assistant", "content": "<answer>4</answer>" if b"<answer>" in request else "4"}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    usage = {"prompt_tokens": 50, "completion_tokens": 5, "total_tokens": 55}
    return json.dumps({"id": "c", "model": "m", "choices": [choice], "usage": usage})
