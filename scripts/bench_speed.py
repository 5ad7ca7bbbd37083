"""The harness's own speed beside stock DSPy's, against a simulated server with 100 ms of latency."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import dspy
import simulated_server
from figures import print_table

from evolution.models.backends import Absent
from evolution.models.budget import Limits
from evolution.models.engine import Engine
from evolution.models.journal import Journal
from evolution.settings import Settings

LATENCY, IN_FLIGHT, CALLS = 0.1, 64, 2000
PREDICT = dspy.Predict("question -> answer")


def rate(work: Callable[[list[str]], object]) -> float:
    """Calls a second, after a round that loads libraries and opens connections."""
    work([f"warm {n}" for n in range(IN_FLIGHT)])
    started = time.perf_counter()
    work([f"question {n}" for n in range(CALLS)])
    return CALLS / (time.perf_counter() - started)


def through(engine: Engine) -> float:
    with engine.active():
        return rate(lambda questions: engine.map(lambda question: PREDICT(question=question), questions))


def stock(url: str, library: str) -> float:
    def evaluate(questions: list[str]) -> None:
        examples = [dspy.Example(question=question).with_inputs("question") for question in questions]
        result = dspy.Evaluate(devset=examples, metric=lambda _, p: p.answer == "4", num_threads=IN_FLIGHT)(PREDICT)
        assert result.score == 100

    with dspy.context(lm=dspy.LM("openai/m", "chat", api_base=url, api_key="none", cache=False, engine=library)):
        return rate(evaluate)


def seconds(*arguments: str) -> float:
    """The best of five runs of Python."""
    times = []
    for _ in range(5):
        started = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return min(times)


def main() -> None:
    os.environ["OPENAI_API_KEY"] = "none"
    url = simulated_server.start(LATENCY)
    backends = Settings(model="openai/m", api_base=url).connect()
    with tempfile.TemporaryDirectory() as home, Journal.of(Path(home), create=True) as journal:
        ours = through(Engine("paid", journal, backends, Limits(), IN_FLIGHT))
        replayed = through(Engine("paid", journal, {"task": Absent(backends["task"].identity)}, Limits(), 1))
    rates = {"ours, journal on": ours, "dspy.Evaluate, DSPy's engine": stock(url, "lm15")}
    rates |= {"dspy.Evaluate, LiteLLM": stock(url, "litellm"), "ours, from the journal": replayed}
    rows = [[name, f"{value:,.0f}", f"{value / ours:.2f}"] for name, value in rates.items()]
    print_table(f"{IN_FLIGHT} in flight (simulated server)", ["Caller", "Calls a second", "Of ours"], rows)
    helped, imported = seconds("-m", "evolution", "--help"), seconds("-c", "import litellm")
    print(f"\nevolve --help: {helped:.3f} s, 1/{imported / helped:.0f} of importing LiteLLM ({imported:.2f} s)")


if __name__ == "__main__":
    main()
