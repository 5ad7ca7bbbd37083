"""Several servers for one model. LiteLLM's router picks one for each attempt, and rests those that fail."""

import time
from collections.abc import Sequence

from evolution.models.calls import Ask, Reply, Transient
from evolution.models.hosted import HostedBackend

REST_SECONDS = 30


class RoutedBackend:
    """The call itself is the chosen back end's, so that requests, errors and counts are as with one server."""

    def __init__(self, servers: Sequence[HostedBackend]) -> None:
        from litellm import Router

        self._servers = {server.identity.address: server for server in servers}
        self.identity = servers[0].identity.model_copy(update={"address": ",".join(sorted(self._servers))})
        self._failed = dict.fromkeys(self._servers, 0.0)
        self._router = Router(
            [
                {"model_name": "model", "model_info": {"id": address}, "litellm_params": {"model": "openai/model"}}
                for address in self._servers
            ]
        )

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return next(iter(self._servers.values())).price(input_tokens, output_tokens)

    def answer(self, ask: Ask) -> Reply:
        from litellm.types.router import RouterRateLimitError

        try:
            address = self._router.get_available_deployment("model")["model_info"]["id"]
        except RouterRateLimitError:
            address = min(self._failed, key=self._failed.__getitem__)  # All are resting.
        try:
            return self._servers[address].answer(ask)
        except Transient as error:
            rest = error.retry_after or (1 if error.overloaded else REST_SECONDS)
            self._failed[address] = time.monotonic()
            self._router.health().cooldowns.add_deployment_to_cooldown(address, error, 503, rest)
            raise
