"""Score the exact checkers on public data: `python scripts/bench_checkers.py DATA_FOLDER`.

The checkers were developed on the even-numbered rows, so the odd ones are reported apart.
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
PARTS = {"even": slice(0, None, 2), "odd": slice(1, None, 2), "all": slice(None)}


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


def first_refuted(row: Row) -> int | None:
    checks = Checker().steps(row.get("problem") or row["input"], row["steps"])
    return next((i for i, check in enumerate(checks) if check.status == "refuted"), None)


def score_steps(pairs: list[tuple[int | None, int | None]]) -> str:
    hits = [guess == label for guess, label in pairs if label is not None]
    alarms = [guess is not None for guess, label in pairs if label is None]
    f1 = 100 * harmonic_mean([mean(hits), 1 - mean(alarms)])
    return f"F1 {f1:.1f}, first error found {share(hits)}, sound flagged {share(alarms)}"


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
    folder = parser.parse_args().folder
    for name in SOLUTIONS:
        rows, started = read(folder / name), cpu_seconds()
        pairs = [(first_refuted(row), first_error(row)) for row in rows]
        print(f"{name}: {len(rows) / (cpu_seconds() - started):.0f} solutions a CPU second")
        for part, chosen in PARTS.items():
            print(f"  {part}: {score_steps(pairs[chosen])}")
    for name, references, replies in answer_sets(folder):
        print(name)
        for part in ("even", "odd"):
            print(f"  {part}: {score_answers(references[PARTS[part]], replies[PARTS[part]])}")


if __name__ == "__main__":
    main()
