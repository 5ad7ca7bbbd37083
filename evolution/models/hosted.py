"""Hosted models and local servers, by LiteLLM's names. DSPy routes them, and loads LiteLLM only where it must."""

import contextvars
import os
import re
import threading
from concurrent.futures import Future, wait
from typing import Any

import dspy
from dspy.clients.backend_selection import select_backend
from dspy.clients.costs import estimate_cost
from dspy.clients.model_metadata import model_info

from evolution.errors import Failure, InputError
from evolution.models import tools, wire
from evolution.models.backends import ROOM
from evolution.models.calls import Ask, Identity, Reply, Transient
from evolution.models.keys import Secrets

_OVERFLOW = re.compile("exceeds the available context size|maximum context length", re.IGNORECASE)


class HostedBackend:
    def __init__(self, name: str, api_base: str | None, timeout: float) -> None:
        # Otherwise DSPy and LiteLLM fetch a price list from the web and read keys from any .env file in reach.
        os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
        os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
        prefix, _, bare = name.partition("/")
        if not prefix or not bare:
            raise InputError(f"The model name {name!r} needs a provider, as in openai/NAME or local:PATH.gguf.")
        client: dict[str, Any] = {"api_base": api_base, "model_type": "chat"} if api_base else {}
        if api_base and prefix == "openai" and not os.environ.get("OPENAI_API_KEY"):
            client["api_key"] = "none"
        self._lm = dspy.LM(name, cache=False, num_retries=0, timeout=timeout, **client)
        self._timeout = timeout
        route = select_backend(self._lm)
        self._provider = route.resolution.provider if route.resolution else prefix
        self._bare = bare
        self._prices = model_info(self._provider, bare)
        self._secrets = Secrets(os.environ)
        address = api_base or route.clients.get("base_url") or os.environ.get(f"{prefix.upper()}_API_BASE") or prefix
        if "@" in address or "?" in address:
            raise InputError(
                "A server's address is recorded, so it may not hold a login or a query. Use a key variable."
            )
        self.identity = Identity(
            name=name, address=address.rstrip("/"), room=ROOM, window=self._prices.get("max_input_tokens")
        )

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        rates = self._prices.get("input_cost_per_token"), self._prices.get("output_cost_per_token")
        return None if None in rates else float(input_tokens * rates[0] + output_tokens * rates[1])

    def answer(self, ask: Ask) -> Reply:
        return tools.natively(self._answer, ask)

    def _answer(self, ask: Ask) -> Reply:
        try:
            response = self._send(wire.to_request(ask, self.identity.name))
        except dspy.LMError as error:
            if isinstance(error, dspy.ContextWindowExceededError) or _OVERFLOW.search(str(error)):
                return wire.overflowed()
            # `from None`: the original message may quote the key.
            raise self._translate(error) from None
        if _is_hollow(response):
            raise Transient(f"{self._where} keeps sending no reply ({self._excerpt(str(response.provider_data))}).")
        # Looking up a model that has no price scans the whole price list, on every call.
        cost = estimate_cost(response, provider=self._provider, requested_model=self._bare)[0] if self._prices else None
        reply = wire.to_reply(response, ask, cost)
        if cost is None:
            cost = self.price(reply.input_tokens, reply.output_tokens)
        written = reply.model_dump_json(exclude={"tokens"})
        if (redacted := self._secrets.redact(written)) != written:
            reply = Reply.model_validate_json(redacted)
        return reply.model_copy(update={"cost": cost})

    def _send(self, request: Any) -> Any:
        """DSPy's time-out is for each read, so a server that drips bytes would hold a run for ever."""
        outcome: Future[Any] = Future()

        def send() -> None:
            try:
                outcome.set_result(self._lm(request))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=contextvars.copy_context().run, args=(send,), daemon=True).start()
        if not wait([outcome], self._timeout).done:
            raise Transient(f"{self._where} keeps taking over {self._timeout:g} s. If it needs to, raise --timeout.")
        return outcome.result()

    @property
    def _where(self) -> str:
        return f"{self.identity.name} at {self.identity.address}"

    def _excerpt(self, message: str) -> str:
        return self._secrets.redact(message).strip().partition("\n")[0][:300]

    def _translate(self, error: Any) -> Exception:
        where = self._where
        cause = (f"HTTP {error.status}: " if error.status else "") + self._excerpt(error.message)
        garbled = type(error) is dspy.LMProviderError and error.status in (None, 200)
        if garbled or dspy.is_retryable_lm_error(error):
            overloaded = error.status in (429, 503, 529)
            return Transient(f"{where} keeps failing ({cause}).", error.retry_after, overloaded=overloaded)
        if isinstance(error, dspy.LMAuthError | dspy.LMNotConfiguredError):
            variable = self.identity.name.partition("/")[0].upper() + "_API_KEY"
            return Failure(f"{where} has no valid key ({cause}). Check {variable}.")
        return Failure(f"{where} refused the request ({cause}).")


def _is_hollow(response: Any) -> bool:
    """Whether a server reported an outage under HTTP 200. DSPy reads that as an empty reply, which would be scored."""
    choices = (response.provider_data or {}).get("choices")
    if choices:
        return choices[0].get("finish_reason") == "error" or not choices[0].get("message")
    return not (response.message.text or response.tool_calls) and not response.usage.input_tokens
