"""Adaptive concurrency beside fixed, against a simulated server that admits 16 calls at a time."""

import time
from contextlib import nullcontext
from unittest.mock import patch

import simulated_server
from figures import print_table

from evolution.errors import Failure
from evolution.models.budget import Limits
from evolution.models.calls import Ask, Turn
from evolution.models.engine import Engine
from evolution.models.journal import Journal
from evolution.models.throttle import Throttle
from evolution.settings import Settings

LATENCY, ADMITTED, CALLS = 1.0, 16, 480


def measure(url: str, concurrency: int, *, adaptive: bool) -> list[str]:
    """Fixed concurrency is the same engine, retries and all, with its throttle taken out."""
    backends, journal = Settings(model="openai/m", api_base=url).connect(), Journal(None)
    asks = [Ask(turns=(Turn(role="user", content=f"question {n}"),), max_tokens=8) for n in range(CALLS)]
    backends["task"].answer(asks[0])  # Loads the libraries.
    engine, started, ending = Engine("run", journal, backends, Limits(), concurrency), time.perf_counter(), "finished"
    with nullcontext() if adaptive else patch.object(Throttle, "slot", lambda self: nullcontext()):
        try:
            engine.map(lambda ask: engine.ask("task", ask), asks)
        except Failure:
            ending = "stopped: a call was refused eight times"
    seconds, sent, served = time.perf_counter() - started, journal.usage("run").calls, len(list(journal.calls("run")))
    name = f"adaptive, from {concurrency}" if adaptive else f"fixed at {concurrency}"
    return [name, f"{served / seconds / (ADMITTED / LATENCY):.0%}", f"{1 - served / sent:.1%}", ending]


def main() -> None:
    url = simulated_server.start(LATENCY, ADMITTED)
    rows = [measure(url, 64, adaptive=True), *(measure(url, fixed, adaptive=False) for fixed in (8, 16, 64))]
    title = f"{CALLS} calls, {ADMITTED} admitted at a time, {LATENCY:g} s each (simulated server)"
    print_table(title, ["Concurrency", "Of the best possible throughput", "Requests refused", "Run"], rows)


if __name__ == "__main__":
    main()
