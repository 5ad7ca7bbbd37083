"""Precision at 3 of each stage of retrieval, and the time of a search among 10,000 lessons."""

import argparse
import json
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import fmean, median, quantiles
from typing import NamedTuple

from evolution.data import builtin, read_problems
from evolution.gate.intervals import paired_interval
from evolution.memory.index import Index
from evolution.memory.lessons import Lesson
from evolution.memory.recall import SHOWN
from evolution.memory.reranker import CANDIDATES, Reranker, rerank
from evolution.models.engine import Engine
from evolution.models.journal import Journal
from evolution.prover.lessons import worked_lesson
from evolution.settings import Settings

LESSONS, SEARCHES = 10_000, 200


class Labelled(NamedTuple):
    problem: str
    steps: Sequence[str]
    label: str


def by_template() -> list[Labelled]:
    return [Labelled(p.problem, p.steps, str(p.template)) for p in builtin("math")]


def by_subject(data: Path) -> list[Labelled]:
    rows = map(json.loads, (data / "math500" / "test.jsonl").read_text("utf-8").splitlines())
    return [Labelled(row["problem"], [row["solution"]], row["subject"]) for row in rows]


def precision(name: str, rows: list[Labelled], reranked: int, engine: Engine | None) -> None:
    """A fifth of the rows are queries, and the rest lessons. No label is in any lesson's text."""
    Random(0).shuffle(rows)
    queries, known = rows[: len(rows) // 5], rows[len(rows) // 5 :]
    index = Index([worked_lesson(row.problem, row.steps, "math") for row in known])
    labels = {lesson.id: row.label for lesson, row in zip(index.lessons, known, strict=True)}

    def share(found: Sequence[Lesson], query: Labelled) -> float:
        return sum(labels[lesson.id] == query.label for lesson in found[:SHOWN]) / SHOWN

    def stages(query: Labelled) -> dict[str, float]:
        ranked = {stage: [index.lessons[at] for at in best] for stage, best in index.rankings(query.problem).items()}
        ranked["fused"] = index.search(query.problem)
        chance = fmean(row.label == query.label for row in known)
        return {"chance": chance} | {stage: share(found, query) for stage, found in ranked.items()}

    def with_model(query: Labelled) -> dict[str, float]:
        found = rerank(reranker, query.problem, index.search(query.problem, most=CANDIDATES))
        return stages(query) | {"reranked": share(found, query)}

    report(name, [stages(query) for query in queries])
    if engine:
        reranker = Reranker()
        with engine.active():
            scores = engine.map(with_model, queries[:reranked])
        report(name, scores)
        low, high = paired_interval([s["fused"] for s in scores], [s["reranked"] for s in scores])
        print(f"  reranked minus fused, 95%: {low:+.2f} to {high:+.2f}")


def report(name: str, scores: list[dict[str, float]]) -> None:
    means = ", ".join(f"{stage} {fmean(score[stage] for score in scores):.2f}" for stage in scores[0])
    print(f"{name}, {len(scores)} queries: {means}", flush=True)


def speed(data: Path) -> None:
    """GSM8K's training problems, made up to the number with generated ones. The queries are its test problems."""
    problems = read_problems(data / "gsm8k" / "train.jsonl")
    problems += [problem for batch in range(5) for problem in builtin("math", batch)]
    lessons = [worked_lesson(problem.problem, problem.steps, "math") for problem in problems[:LESSONS]]
    started = time.process_time()
    index = Index(lessons)
    built, times = time.process_time() - started, []
    for query in read_problems(data / "gsm8k" / "test.jsonl")[:SEARCHES]:
        started = time.process_time()
        index.search(query.problem, "math", most=SHOWN)
        times.append(1000 * (time.process_time() - started))
    print(
        f"{len(lessons):,} lessons, in CPU time: indexed in {built:.1f} s; "
        f"a search takes {median(times):.1f} ms, and {quantiles(times, n=100)[-1]:.1f} ms at the 99th percentile"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with math500/test.jsonl and gsm8k/{train,test}.jsonl")
    parser.add_argument("--reranked", type=int, default=0, help="queries of each set that the model reranks")
    options = parser.parse_args()
    settings = Settings.load()
    with Journal.of(settings.home, create=bool(options.reranked)) as journal:
        engine = None
        if options.reranked:
            engine = Engine("bench-memory", journal, settings.connect(), settings.limits, settings.workers)
        if options.data:
            precision("MATH-500 by subject", by_subject(options.data), options.reranked, engine)
        precision("Built-in math by template", by_template(), options.reranked, engine)
    if options.data:
        speed(options.data)


if __name__ == "__main__":
    main()
