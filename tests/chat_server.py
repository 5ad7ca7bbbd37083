"""A loopback server with scripted replies and faults. It speaks chat completions, Messages and Responses."""

import json
import math
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Chat:
    """A request, as a script sees it. The properties read chat completions."""

    body: dict
    key: str
    path: str = "/v1/chat/completions"

    @property
    def model(self):
        return self.body["model"]

    @property
    def system(self):
        return "".join(m["content"] for m in self.body["messages"] if m["role"] == "system")

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def demos(self):
        return sum(m["role"] == "assistant" for m in self.body["messages"])

    @property
    def text(self):
        return "\n".join(m.get("content") or "" for m in self.body["messages"])

    @property
    def tools(self):
        """The description of each tool on offer, by name."""
        return {t["function"]["name"]: t["function"].get("description", "") for t in self.body.get("tools", ())}


@dataclass
class Say:
    """A reply. `odds` gives the probabilities of the alternatives for its first word.

    `calls` maps the name of each tool that it calls to the arguments.
    """

    text: str = ""
    finish: str = "stop"
    odds: dict = field(default_factory=dict)
    calls: dict = field(default_factory=dict)
    thinking: str = ""
    extra: dict = field(default_factory=dict)
    """Replaces fields of the body, such as `model` or `usage`."""


@dataclass
class Fault:
    """An HTTP error or, with no status, a connection that is dropped after `hang` seconds."""

    status: int | None = None
    message: str = "scripted fault"
    hang: float = 0
    headers: dict = field(default_factory=dict)
    body: bytes | None = None
    drip: int = 0
    """Spaces sent before the body, ten a second."""


class ChatServer(ThreadingHTTPServer):
    """`script` maps a `Chat` to a string, a `Say` or a `Fault`. `chats` keeps every request."""

    request_queue_size = 256

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.chats = script, []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients are killed and time out on purpose."""

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        chat = Chat(body, self.headers["Authorization"] or self.headers["x-api-key"], self.path)
        self.server.chats.append(chat)
        try:
            reply = self.server.script(chat)
        except Exception as error:
            reply = Fault(400, f"the test's script raised {error!r}")
        if not isinstance(reply, Fault):
            say = Say(reply) if isinstance(reply, str) else reply
            form = {"messages": _message, "responses": _response}.get(self.path.rpartition("/")[2], _completion)
            self._send(200, form(chat, say) | say.extra, {})
        elif reply.status:
            self._send(
                reply.status,
                {"error": {"message": reply.message}} if reply.body is None else reply.body,
                reply.headers,
                reply.drip,
            )
        else:
            time.sleep(reply.hang)
            self.close_connection = True

    def _send(self, status, body, headers, drip=0):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": drip + len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        for _ in range(drip):
            self.wfile.write(b" ")
            time.sleep(0.1)
        self.wfile.write(data)

    def log_message(self, *args):
        pass


def _completion(chat, say):
    choice = {"index": 0, "finish_reason": say.finish, "message": {"role": "assistant", "content": say.text}}
    if say.thinking:
        choice["message"]["reasoning_content"] = say.thinking
    if say.calls:
        choice["finish_reason"] = "tool_calls" if say.finish == "stop" else say.finish
        choice["message"]["tool_calls"] = [
            {"id": f"call_{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for n, (name, arguments) in enumerate(say.calls.items())
        ]
    if say.odds and chat.body.get("logprobs"):
        top = {word: {"token": word, "logprob": math.log(p)} for word, p in say.odds.items()}
        first = next(word for word in top if say.text.startswith(word))
        choice["logprobs"] = {"content": [top[first] | {"top_logprobs": list(top.values())}]}
    read = chat.text + "".join(chat.tools.values())
    usage = {"prompt_tokens": len(read) // 4 + 1, "completion_tokens": len(say.text) // 4 + 1}
    return {"id": "chat", "object": "chat.completion", "model": chat.model, "choices": [choice], "usage": usage}


def _message(chat, say):
    blocks = [{"type": "thinking", "thinking": say.thinking, "signature": "signed"}] if say.thinking else []
    blocks += [{"type": "text", "text": say.text}] if say.text else []
    blocks += [{"type": "tool_use", "id": f"use_{name}", "name": name, "input": a} for name, a in say.calls.items()]
    reason = "max_tokens" if say.finish == "length" else "tool_use" if say.calls else "end_turn"
    head = {"id": "message", "type": "message", "role": "assistant", "model": chat.model}
    return head | {"content": blocks, "stop_reason": reason, "usage": {"input_tokens": 9, "output_tokens": 3}}


def _response(chat, say):
    summary = [{"type": "summary_text", "text": say.thinking}]
    items = [{"type": "reasoning", "id": "rs", "summary": summary, "encrypted_content": "signed"}] * bool(say.thinking)
    if say.text:
        items.append({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": say.text}]})
    for name, arguments in say.calls.items():
        items.append(
            {"type": "function_call", "call_id": f"fc_{name}", "name": name, "arguments": json.dumps(arguments)}
        )
    cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    head = {"id": "response", "object": "response", "model": chat.model, "status": "completed"}
    return (
        head
        | (cut if say.finish == "length" else {})
        | {"output": items, "usage": {"input_tokens": 9, "output_tokens": 3}}
    )
