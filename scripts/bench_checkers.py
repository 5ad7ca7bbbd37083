"""Score the exact checkers on public data: `python scripts/bench_checkers.py DATA_FOLDER`.

The checkers were developed on the even-numbered rows, so the odd ones are reported apart as unseen.
"""

import argparse
import json
import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import harmonic_mean, mean
from typing import Any

from evolution.checks import Checker, final_answer, same_answer

Row = dict[str, Any]

SOLUTIONS = [
    "bigbench_mistake/multistep_arithmetic.jsonl",
    "processbench/gsm8k.json",
    "processbench/math.json",
    "mr_gsm8k/processed_test.json",
]
HALVES = {"even": slice(0, None, 2), "odd": slice(1, None, 2)}


def read(path: Path) -> list[Row]:
    text = path.read_text(encoding="utf-8")
    return json.loads(text) if text.lstrip().startswith("[") else [json.loads(line) for line in text.splitlines()]


def first_error(row: Row) -> int | None:
    label = row.get("label", row.get("mistake_index"))
    return None if label == -1 else label


def cpu_seconds() -> float:
    """Of this process and its workers. Without /proc, workers that are still running are missed."""
    children = "".join(path.read_text() for path in Path("/proc/self/task").glob("*/children")).split()
    ticks = sum(int(field) for pid in children for field in Path(f"/proc/{pid}/stat").read_text().split()[13:15])
    return sum(os.times()[:4]) + ticks / os.sysconf("SC_CLK_TCK")


def score_steps(rows: list[Row]) -> str:
    checker, started = Checker(), cpu_seconds()
    found = []
    for row in rows:
        checks = checker.steps(row.get("problem") or row["input"], row["steps"])
        found.append(next((i for i, check in enumerate(checks) if check.status == "refuted"), None))
    speed = len(rows) / (cpu_seconds() - started)
    pairs = list(zip(found, map(first_error, rows), strict=True))
    hits = [guess == label for guess, label in pairs if label is not None]
    alarms = [guess is not None for guess, label in pairs if label is None]
    f1 = 100 * harmonic_mean([mean(hits), 1 - mean(alarms)])
    return f"F1 {f1:.1f}, first error {share(hits)}, sound flagged {share(alarms)}, {speed:.0f} a CPU second"


def score_answers(references: list[str], replies: list[str]) -> str:
    own = [same_answer(answer, final_answer(reply) or "") for answer, reply in zip(references, replies, strict=True)]
    others = [same_answer(a, b) for a, b in pairwise(references) if a != b]
    return f"own reply accepted {share(own)}, next row's answer accepted {share(others)}"


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)} ({mean(outcomes):.1%})"


def answer_sets(folder: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each set's references, with a text that reaches each one."""
    rows = read(folder / "math500/test.jsonl")
    yield "math500", [row["answer"] for row in rows], [row["solution"] for row in rows]
    parts = [row["answer"].rpartition("####") for row in read(folder / "gsm8k/test.jsonl")]
    yield "gsm8k, unmarked", [answer.strip() for _, _, answer in parts], [working for working, _, _ in parts]
    rows = [row for path in sorted(folder.glob("scibench/*.json")) for row in read(path)]
    units = [row["unit"].replace("$", "").strip() for row in rows]
    units = [rf"\times {unit}" if unit.startswith("10^") else unit for unit in units]
    references = [f"{row['answer_number']} {unit}" for row, unit in zip(rows, units, strict=True)]
    replies = [rf"So the answer is {row['answer_latex']} {unit}." for row, unit in zip(rows, units, strict=True)]
    yield "scibench", references, replies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", choices=HALVES, help="score one half only")
    arguments = parser.parse_args()
    halves = {half: rows for half, rows in HALVES.items() if arguments.rows in (None, half)}
    for name in SOLUTIONS:
        solutions = read(arguments.folder / name)
        for half, rows in halves.items():
            print(f"{name} ({half}): {score_steps(solutions[rows])}")
    for name, references, replies in answer_sets(arguments.folder):
        for half, rows in halves.items():
            print(f"{name} ({half}): {score_answers(references[rows], replies[rows])}")


if __name__ == "__main__":
    main()
