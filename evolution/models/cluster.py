"""CPU-heavy work on a Ray cluster. The journal and the budget stay with the driver."""

import logging
import os
import socket
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

from evolution.errors import EvolutionError, Failure, InputError
from evolution.models.calls import Ask, Backend, Identity, Reply, Transient

R = TypeVar("R")

RETRIES = 2
"""For work whose process or node dies. Its own errors are never retried."""

_joining = threading.Lock()


def offload(address: str, function: Callable[..., R], *arguments: Any) -> R:
    """Call a module's function on any node. That node has this package, but not the driver's files."""
    ray = join(address)
    try:
        result: R = ray.get(_task(ray).remote(function, *arguments))
    except ray.exceptions.RayError as error:
        raise _own(error) or Failure(f"The Ray cluster at {address} lost a task ({_cause(error)}).") from None
    return result


class Replicas:
    """A copy of a local model on each node that has CPUs. A call goes to the least busy."""

    def __init__(
        self, address: str, identity: Identity, load: Callable[..., Backend], calls: int, timeout: float
    ) -> None:
        self.identity, self._address, self._timeout = identity, address, timeout
        self._load, self._calls = load, calls
        self._busy: dict[Any, int] = {}
        self._lock = threading.Lock()

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    def answer(self, ask: Ask) -> Reply:
        ray = join(self._address)
        with self._lock:
            self._busy = self._busy or dict.fromkeys(self._start(ray), 0)
            replica = min(self._busy, key=self._busy.__getitem__)
            self._busy[replica] += 1
        try:
            reply: Reply = ray.get(replica.answer.remote(ask), timeout=self._timeout)
        except ray.exceptions.RayError as error:
            lost = Transient(f"The replicas at {self._address} keep failing ({_cause(error)}).")
            raise _own(error) or lost from None
        finally:
            with self._lock:
                self._busy[replica] -= 1
        return reply

    def _start(self, ray: Any) -> list[Any]:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        nodes = [node["NodeID"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
        if not nodes:
            raise Failure(f"The Ray cluster at {self._address} has no node with a CPU. Add one with `ray start`.")
        slots = max(self._calls // len(nodes), 1)
        # A replica claims no CPU, or a node that holds one could take no other work.
        kind = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=RETRIES, max_concurrency=slots)(_Replica)
        return [
            kind.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=True)).remote(
                self.identity, self._load, slots
            )
            for node in nodes
        ]


class _Replica:
    def __init__(self, identity: Identity, load: Callable[..., Backend], slots: int) -> None:
        # Loaded by the first call, through which an error reaches the driver in its own words.
        self._identity, self._backend = identity, cache(lambda: load(slots=slots))

    def answer(self, ask: Ask) -> Reply:
        if self._backend().identity.address != self._identity.address:
            raise Failure(f"A node has other weights for {self._identity.name}. Give it a copy of the driver's file.")
        return self._backend().answer(ask)


def join(address: str) -> Any:
    """Ray, connected to a cluster that is already running."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise InputError("--ray needs Ray. Install it with: pip install 'prompt-evolution[ray]'") from None
    with _joining:
        if not ray.is_initialized():
            try:
                if address != "auto":
                    # Ray itself would try an address at which nothing listens for a quarter of an hour.
                    server = urlsplit(address if "://" in address else f"//{address}")
                    socket.create_connection((server.hostname, server.port or 0), timeout=10).close()
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            except (OSError, ValueError, RuntimeError) as error:
                raise Failure(f"Cannot join a Ray cluster at {address} ({_cause(error)}). Check --ray.") from None
    return ray


@cache
def _task(ray: Any) -> Any:
    return ray.remote(max_retries=RETRIES, scheduling_strategy="SPREAD")(lambda function, *given: function(*given))


def _own(error: Exception) -> EvolutionError | None:
    cause = getattr(error, "cause", None)
    return cause if isinstance(cause, EvolutionError) else None


def _cause(error: Exception) -> str:
    cause = getattr(error, "cause", None) or error
    return f"{type(cause).__name__}: {str(cause).strip().partition(chr(10))[0][:200]}"
