"""Hosted models and local servers, by LiteLLM's names. DSPy routes them, and loads LiteLLM only where it must."""

import os
import re
from concurrent.futures import wait
from dataclasses import replace
from functools import cache
from typing import Any

import dspy
from dspy.clients import costs
from dspy.clients.backend_selection import select_backend
from dspy.clients.model_metadata import model_info

from evolution.errors import Failure, InputError
from evolution.models import tools, wire
from evolution.models.backends import ROOM
from evolution.models.calls import Ask, Identity, Reply, Transient
from evolution.models.detached import detached
from evolution.models.keys import Secrets, refuse_login

THINKING_TOKENS = 4096

# DSPy prices every reply, and for an unlisted model scans its whole price list twice: a third of a call's CPU time.
costs.model_info = cache(model_info)

_OVERFLOW = re.compile("exceeds the available context size|maximum context length", re.IGNORECASE)
_DISPENSABLE = {"temperature": "temperature", "logprobs": "logprobs", "cache": "cache_control"}
"""The parameters that a call can do without, each with the word by which a refusal names it."""


class HostedBackend:
    def __init__(self, name: str, api_base: str, timeout: float, thinking: int | None) -> None:
        # Otherwise DSPy and LiteLLM fetch a price list from the web and read keys from any .env file in reach.
        os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
        os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
        prefix, _, bare = name.partition("/")
        if not prefix or not bare:
            raise InputError(f"The model name {name!r} needs a provider, as in openai/NAME or local:PATH.gguf.")
        client: dict[str, Any] = {"model_type": "chat"} if api_base else {}
        if api_base and prefix in ("openai", "anthropic", "hosted_vllm", "ollama", "ollama_chat"):
            # A server of one's own may want a key or none.
            client["api_key"] = os.environ.get(f"{prefix.upper()}_API_KEY", "").strip() or "none"
        route = select_backend(dspy.LM(name, **client))
        self._provider = route.resolution.provider if route.resolution else prefix
        address = api_base or route.clients.get("base_url") or os.environ.get(f"{prefix.upper()}_API_BASE") or ""
        refuse_login(address)
        if address := address.rstrip("/"):
            # The clients of these two are given a server's root, and so their users write it that way.
            versioned = self._provider in ("anthropic", "ollama")
            client["api_base"] = address.removesuffix("/v1") + "/v1" if versioned else address
        self._lm = dspy.LM(name, cache=False, num_retries=0, timeout=timeout, **client)
        self._timeout, self._bare, self._secrets = timeout, bare, Secrets(os.environ)
        self._listed = model_info(self._provider, bare)
        self._refused: frozenset[str] = frozenset()
        if thinking is None:
            thinking = THINKING_TOKENS if self._listed.get("supports_reasoning") else 0
        self.identity = Identity(
            name=name,
            address=address or prefix,
            room=ROOM,
            thinking=thinking,
            window=self._listed.get("max_input_tokens"),
        )

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """At worst, the whole input is written to the provider's cache, which can cost more than reading it."""
        read, written = self._listed.get("input_cost_per_token"), self._listed.get("output_cost_per_token")
        if read is None or written is None:
            return None
        stored = self._listed.get("cache_creation_input_token_cost") or 0
        return float(input_tokens * max(read, stored) + output_tokens * written)

    def answer(self, ask: Ask) -> Reply:
        return tools.natively(self._answer, ask)

    def _answer(self, ask: Ask) -> Reply:
        request, omitted = self._request(ask)
        try:
            response = self._send(request)
        except dspy.LMError as error:
            if isinstance(error, dspy.ContextWindowExceededError) or _OVERFLOW.search(str(error)):
                return wire.overflowed()
            # `from None`: the original message may quote the key.
            raise self._translate(error, request) from None
        if _is_hollow(response):
            raise Transient(f"{self._where} keeps sending no reply ({self._excerpt(str(response.provider_data))}).")
        reply = wire.to_reply(response, ask, None)
        written = reply.model_dump_json(exclude={"tokens"})
        if (redacted := self._secrets.redact(written)) != written:
            reply = Reply.model_validate_json(redacted)
        return reply.model_copy(update={"cost": self._cost(response, reply), "omitted": omitted})

    def _request(self, ask: Ask) -> tuple[Any, tuple[str, ...]]:
        """The request as this model takes it, and what had to be left out."""
        request = wire.to_request(ask, self.identity.name, marks_cache=self._provider == "anthropic")
        omitted = tuple(sorted(name for name in self._refused if getattr(request.config, name) is not None))
        room = min(ask.max_tokens, self._listed.get("max_output_tokens") or ask.max_tokens)
        changes: dict[str, Any] = dict.fromkeys(omitted) | ({"max_tokens": room} if room < ask.max_tokens else {})
        return replace(request, config=replace(request.config, **changes)) if changes else request, omitted

    def _cost(self, response: Any, reply: Reply) -> float | None:
        """OpenRouter sends its bill with the reply. Otherwise list prices apply, those for cached tokens included."""
        billed = ((response.provider_data or {}).get("usage") or {}).get("cost")
        if self._provider == "openrouter" and isinstance(billed, int | float):
            return billed
        if not self._listed:
            return None
        cost: float | None = costs.estimate_cost(response, provider=self._provider, requested_model=self._bare)[0]
        return self.price(reply.input_tokens, reply.output_tokens) if cost is None else cost

    def _send(self, request: Any) -> Any:
        """DSPy's time-out is for each read, so a server that drips bytes would hold a run for ever."""
        outcome = detached(lambda: self._lm(request))
        if not wait([outcome], self._timeout).done:
            raise Transient(f"{self._where} keeps taking over {self._timeout:g} s. If it needs to, raise --timeout.")
        return outcome.result()

    @property
    def _where(self) -> str:
        return f"{self.identity.name} at {self.identity.address}"

    def _excerpt(self, message: str) -> str:
        return self._secrets.redact(message).strip().partition("\n")[0][:300]

    def _translate(self, error: Any, request: Any) -> Exception:
        where = self._where
        cause = (f"HTTP {error.status}: " if error.status else "") + self._excerpt(error.message)
        garbled = type(error) is dspy.LMProviderError and error.status in (None, 200)
        if garbled or dspy.is_retryable_lm_error(error):
            overloaded = error.status in (429, 503, 529)
            return Transient(f"{where} keeps failing ({cause}).", error.retry_after, overloaded=overloaded)
        sent = {name for name in _DISPENSABLE if getattr(request.config, name) is not None}
        if refused := {name for name in sent if _DISPENSABLE[name] in error.message.lower()}:
            self._refused |= refused
            return Transient(f"{where} keeps refusing parameters ({cause}).")
        if isinstance(error, dspy.LMAuthError | dspy.LMNotConfiguredError):
            variable = self.identity.name.partition("/")[0].upper() + "_API_KEY"
            return Failure(f"{where} has no valid key ({cause}). Check {variable}.")
        return Failure(f"{where} refused the request ({cause}).")


def _is_hollow(response: Any) -> bool:
    """Whether a server reported an outage under HTTP 200. DSPy reads that as an empty reply, which would be scored."""
    choices = (response.provider_data or {}).get("choices")
    if choices:
        return choices[0].get("finish_reason") == "error" or not choices[0].get("message")
    said = any(part.type != "text" or part.text for part in response.message.parts)
    return not (said or response.usage.input_tokens or response.usage.output_tokens)
