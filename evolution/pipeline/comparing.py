"""The gate's test on two sets of scores that already exist. No model is called, and none of their libraries loads."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from pydantic import Field

from evolution.data import read_scores
from evolution.errors import InputError
from evolution.gate.intervals import paired_interval
from evolution.gate.sequential import Decision, Verdict, compare
from evolution.records import Record, digest
from evolution.settings import Settings
from evolution.store.bench import BENCH, SCORES, Bench
from evolution.store.runs import RunFolder

Scores = dict[str, float]


class Comparison(Record):
    verdict: Verdict
    items: int
    baseline: float
    candidate: float
    difference: float
    interval: tuple[float, float]
    """95%, over all paired items, like the three figures before it."""
    items_used: int
    """By the test, which stops as soon as it can."""
    items_needed: int | None
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    totals: tuple[dict[str, float | None], ...]
    """Of the two sides, if both are benchmark runs."""
    sources: tuple[str, str] = Field(exclude=True)
    scores: dict[str, tuple[float, float]] = Field(exclude=True)
    """Both sides' on each item, in the order in which the test read them."""
    decision: Decision = Field(exclude=True)


def compare_sources(baseline: str, candidate: str, settings: Settings, columns: Mapping[str, str] | None) -> Comparison:
    """Each side is a file of ids and scores, or a benchmark run."""
    (before, first), (after, second) = _load(baseline, settings.home, columns), _load(candidate, settings.home, columns)
    if first and second:
        for name, what in (("data_hash", "problems"), ("scoring", "scoring code")):
            if getattr(first, name) != getattr(second, name):
                raise InputError(f"{baseline} and {candidate} ran on different {what}. Run both again alike.")
    for own, other, name, lacking in ((before, after, baseline, candidate), (after, before, candidate, baseline)):
        if alone := [id for id in own if id not in other]:
            shown = ", ".join(map(repr, alone[:5])) + (f" and {len(alone) - 5} more" if len(alone) > 5 else "")
            raise InputError(f"{name} has ids that {lacking} lacks: {shown}. Score both on the same items.")
    if bench := first or second:
        before, after = _by_problem(before, bench), _by_problem(after, bench)
    ids = sorted(before, key=lambda id: digest(settings.seed, id))
    old, new = [before[id] for id in ids], [after[id] for id in ids]
    decision = compare(old, new, min_gain=settings.gate.role.min_gain)
    return Comparison(
        verdict=decision.verdict,
        items=len(ids),
        baseline=fmean(old),
        candidate=fmean(new),
        difference=fmean(b - a for a, b in zip(old, new, strict=True)),
        interval=paired_interval(old, new),
        items_used=decision.items_used,
        items_needed=decision.items_needed,
        gained=tuple(id for id in sorted(ids) if after[id] > before[id]),
        lost=tuple(id for id in sorted(ids) if after[id] < before[id]),
        totals=(first.totals, second.totals) if first and second else (),
        sources=(baseline, candidate),
        scores={id: (before[id], after[id]) for id in ids},
        decision=decision,
    )


def _load(source: str, home: Path, columns: Mapping[str, str] | None) -> tuple[Scores, Bench | None]:
    path = Path(source)
    if path.name in (BENCH, SCORES) and path.with_name(BENCH).is_file():
        folder = RunFolder(path.parent)
    elif path.is_file() or (path.suffix and not path.is_dir()):
        return read_scores(path, columns), None
    else:
        folder = RunFolder.find(home, source)
    if not folder.has(BENCH):
        raise InputError(f"{source} is not a finished run of `evolve bench`. Give one, or a file of id and score.")
    bench = folder.read(BENCH, Bench)
    return {item.id: item.grade.score for item in bench.items}, bench


def _by_problem(scores: Scores, bench: Bench) -> Scores:
    """Items that share a problem count as one, under the first one's id."""
    groups = defaultdict(list)
    for item in bench.items:
        groups[item.problem].append(item.id)
    return {min(ids): fmean(scores[id] for id in ids) for ids in groups.values()}
