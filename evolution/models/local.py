"""A GGUF model served in this process by llama.cpp."""

import json
import os
import secrets
import threading
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from dspy import lm15

from evolution.errors import Failure
from evolution.models import tools, weights, wire
from evolution.models.calls import Ask, Identity, Reply, Turn

MOST_SLOTS = 8
"""Each slot holds a whole window in memory, and more than these add little speed."""

_starting = threading.Lock()


class LocalBackend:
    def __init__(self, source: str, *, window: int, room: int, slots: int = 1) -> None:
        self._path, self._window, self._slots = weights.locate(source), window, min(slots, MOST_SLOTS)
        name = self._path.name if source.endswith(".gguf") else source
        self.identity = Identity(
            name=f"local:{name}", address=weights.fingerprint(self._path), room=room, window=window
        )

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    def answer(self, ask: Ask) -> Reply:
        return (tools.natively if ask.tools and self._knows_tools else tools.as_text)(self._answer, ask)

    @cached_property
    def _knows_tools(self) -> bool:
        return "tools" in weights.chat_template(self._path)

    def _answer(self, ask: Ask) -> Reply:
        body: dict[str, Any] = {
            "messages": [_message(turn) for turn in ask.turns],
            "max_tokens": ask.max_tokens,
            "temperature": ask.temperature,
            "seed": ask.sample % 2**31,
        }
        if ask.top_logprobs:
            body |= {"logprobs": True, "top_logprobs": ask.top_logprobs}
        if ask.tools:
            body["tools"] = [tools.chat_form(tool) for tool in ask.tools]
        elif ask.name_only:
            body["stop"] = [tools.AFTER_NAME]
        try:
            with _starting:
                server = _server(self._path, self._window, self._slots)
            result = server.handle_chat_completions(body)
        except RuntimeError as error:
            raise Failure(f"llama.cpp cannot run {self._path}: {error}") from error
        if "choices" in result:
            return wire.to_reply(lm15.response_from_openai_chat(result | {"model": self.identity.name}), ask, 0.0)
        if "exceed_context_size" in str(result):
            return wire.overflowed()
        raise Failure(f"llama.cpp failed on {self._path}: {result}")


def _message(turn: Turn) -> dict[str, Any]:
    extras = {
        "tool_call_id": turn.call_id,
        "reasoning_content": "".join(thought.text for thought in turn.thinking),
        "tool_calls": [
            {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": json.dumps(c.arguments)}}
            for c in turn.tool_calls
        ],
    }
    return {"role": turn.role, "content": turn.content} | {name: value for name, value in extras.items() if value}


@cache
def _server(path: Path, window: int, slots: int) -> Any:
    # OpenMP's default is to spin for so long that one other busy process slows a call tenfold or more.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.n_ctx = window * slots
    params.n_parallel = slots
    if hasattr(os, "sched_getaffinity") and (cores := len(os.sched_getaffinity(0))) < (os.cpu_count() or 0):
        # llama.cpp counts the machine's cores, not those that this process may use.
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = cores
    params.cache_ram_mib = 2048
    params.slot_prompt_similarity = 0  # Always look for a better prefix in that cache.
    params.verbosity = -1
    params.warmup = False
    # The library always opens a loopback port. Calls here bypass it, and the key shuts everyone else out.
    params.api_keys = [secrets.token_hex()]
    params.ui = False
    return xllamacpp.Server(params)
