"""Time and memory at 100,000 journalled calls, on a simulated model, and with a 100,000-row data file."""

import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import dspy
from outcomes import print_table

from evolution import evolve
from evolution.cli import main as command
from evolution.models.calls import Ask, Identity, Reply, Token
from evolution.models.engine import metered
from evolution.pipeline import evolving, line
from evolution.pipeline.replaying import replay
from evolution.store.runs import RunFolder

SIZE, BATCH = int(sys.argv[1]) if sys.argv[1:] else 100_000, 100
PREDICT = dspy.Predict(dspy.Signature("question -> answer", "Answer with care. " * 50))
CANDIDATE = {"signature": {"instructions": "Show one calculation."}, "demos": []}
TOKENS = tuple(Token(text="Yes", alternatives={"Yes": -0.1, "No": -2.4}) for _ in range(5))

Times = dict[str, float]


class Model:
    """Answers at once. A call takes about 2 KB in the journal."""

    identity = Identity(name="simulated/model", address="nowhere")

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    def answer(self, ask: Ask) -> Reply:
        return Reply(text="4 " * 150, whole=True, model="m", input_tokens=250, output_tokens=99, cost=0, tokens=TOKENS)


@contextmanager
def timed(times: Times, name: str) -> Iterator[None]:
    started = time.process_time()
    yield
    times[name] = time.process_time() - started


@contextmanager
def busy_optimizer(times: Times) -> Iterator[None]:
    """The run is a real one, but that it first makes `SIZE` calls where an optimizer would."""
    propose = line._propose

    def ask_then_propose(spec, target, evaluator):
        with metered():
            for tenth in range(10):
                with timed(times, f"tenth {tenth}"):
                    for start in range(SIZE // 10 * tenth, SIZE // 10 * (tenth + 1), BATCH):
                        evaluator.engine.map(lambda n: PREDICT(question=f"{n}?"), range(start, start + BATCH))
            return propose(spec, target, evaluator)

    with patch.object(line, "_propose", ask_then_propose):
        yield


def run(home: Path, times: Times) -> None:
    (candidate := home / "candidate.json").write_text(json.dumps({"generate": CANDIDATE, "revise": CANDIDATE}))
    with (
        busy_optimizer(times),
        patch("evolution.settings.connect", lambda *_: Model()),
        patch.object(evolving, "seal", timed(times, "sealing")(evolving.seal)),
    ):
        evolve(model=Model.identity.name, home=home, candidate=candidate, items=20, concurrency=1)


def replayed(home: Path, times: Times) -> None:
    with busy_optimizer(times):
        replay(RunFolder(next((home / "runs").iterdir())))


def read(home: Path, times: Times) -> None:
    try:
        with redirect_stdout(sys.stderr):
            command(["prompt", "microkernel", "--dry-run", "--data", str(home / "rows.jsonl"), "--home", str(home)])
    except SystemExit as ended:
        if ended.code:
            raise


def write_rows(path: Path) -> None:
    with path.open("w") as file:
        for n in range(1009, 1009 + SIZE):
            problem = f"A crate holds 7 bags of {n} nuts. Mice eat 11 nuts. How many nuts are left?"
            steps = [f"The crate holds 7 * {n} = {7 * n} nuts.", f"There are {7 * n} - 11 = {7 * n - 11} nuts left."]
            print(json.dumps({"id": n, "problem": problem, "steps": steps, "answer": str(7 * n - 11)}), file=file)


def measure(job: Callable[[Path, Times], None], home: Path) -> list[str]:
    times: Times = {}
    with timed(times, "all"):
        job(home, times)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    each = [f"{times[name] / SIZE * 1e4:.2f}" if name in times else "" for name in ("tenth 0", "tenth 9")]
    sealing = f", of which {times['sealing']:.0f} to seal" if "sealing" in times else ""
    return [*each, f"{times['all']:.0f}{sealing}", f"{peak:.0f}"]


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as home, ProcessPoolExecutor(1, max_tasks_per_child=1) as alone:
        write_rows(Path(home, "rows.jsonl"))
        for name, job in {"a run": run, "its replay": replayed, "a dry run on the data file": read}.items():
            rows.append([name, *alone.submit(measure, job, Path(home)).result()])
    headers = ["Job", "CPU ms a call, first tenth", "Last tenth", "CPU seconds", "Peak MB"]
    print_table(f"{SIZE:,} calls or rows (simulated model)", headers, rows)


if __name__ == "__main__":
    main()
