"""CPU time a call and peak memory, as the journal and the data file grow. A simulated model answers at once."""

import argparse
import json
import resource
import sys
import tempfile
import time
from pathlib import Path

import dspy
from figures import print_table

from evolution.models.budget import Limits
from evolution.models.calls import Ask, Identity, Reply
from evolution.models.engine import Engine
from evolution.models.journal import Journal
from evolution.pipeline.evolving import forecast
from evolution.records import digest

SAMPLE = 1000
PREDICT = dspy.Predict("question -> answer")
REPLY = Reply(text="An answer. " * 20, whole=True, model="m", input_tokens=200, output_tokens=50, cost=0)


class Instant:
    identity = Identity(name="instant", address="none")

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    def answer(self, ask: Ask) -> Reply:
        return REPLY


def milliseconds(journal: Journal, size: int) -> float:
    """The CPU time of a call through DSPy, the engine and the journal."""
    with Engine("run", journal, {"task": Instant()}, Limits(), concurrency=1).active():
        started = time.process_time()
        for number in range(SAMPLE):
            PREDICT(question=f"{size} {number} " + "A question. " * 60)
    return 1000 * (time.process_time() - started) / SAMPLE


def grow(journal: Journal, size: int) -> None:
    """Copy one of the run's calls under new keys, which is quicker than making them."""
    call = next(journal.calls("run"))
    for number in range(journal.usage("run").calls, size):
        copy = call.model_copy(update={"key": digest(number)})
        journal.finish("run", "task", journal.begin("run", "task", 0), copy, 0)


def seconds_to_plan(home: Path, rows: int) -> float:
    """The CPU time of reading, splitting and drawing from a data file, as every evolution does first."""
    data = home / "problems.jsonl"
    with data.open("w") as file:
        for n in range(100, 100 + rows):
            steps = [f"The crate holds 7 * {n} = {7 * n} nuts.", f"There are {7 * n} - 11 = {7 * n - 11} nuts left."]
            problem = f"A crate holds 7 bags of {n} nuts. Mice eat 11 nuts. How many nuts are left?"
            print(json.dumps({"problem": problem, "steps": steps, "answer": 7 * n - 11}), file=file)
    started = time.process_time()
    forecast("microkernel", data=data, home=home)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    rows = []
    with tempfile.TemporaryDirectory() as home, Journal.of(Path(home), create=True) as journal:
        milliseconds(journal, 0)
        for size in sorted(parser.parse_args().sizes):
            grow(journal, size)
            paid, reused = milliseconds(journal, size), milliseconds(journal, size)
            planned = seconds_to_plan(Path(home), size)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            rows.append([f"{size:,}", f"{paid:.2f}", f"{reused:.2f}", f"{planned:.1f}", f"{peak:.0f}"])
    header = ["Calls and rows", "New call, ms", "Reused call, ms", "Reading the data, s", "Peak memory, MB"]
    print_table("CPU time (simulated model)", header, rows)


if __name__ == "__main__":
    main()
