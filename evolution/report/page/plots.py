"""Plots as places in percent, which the templates draw. So they fit any width while their text keeps its size."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evolution.gate.guards import Pair
from evolution.gate.sequential import Decision, evidence_after_each
from evolution.optimize.summary import Summary
from evolution.store.bench import Bench

_MOST_POINTS, _MOST_LABELS = 400, 12
_LEAST_EVIDENCE = 1e-3


class Dot(NamedTuple):
    x: float
    y: float
    tone: str
    title: str
    label: str = ""


class Axis(NamedTuple):
    low: float
    high: float
    ticks: dict[float, str]

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    line: Sequence[tuple[float, float]]
    dots: Sequence[Dot] = ()
    rule: tuple[float, str] | None = None
    """A level to be reached, and its name."""


def evidence(scores: Iterable[tuple[float, float]], decision: Decision) -> Plot:
    gains = np.array([after - before for before, after in scores])[: decision.items_used]
    path = [0.0, *np.log10(np.maximum(evidence_after_each(gains), _LEAST_EVIDENCE)).tolist()]
    needed = -math.log10(decision.alpha)
    low, high = math.floor(min(path)), math.ceil(max(needed, *path))
    dots = [
        Dot(n, path[n], "good" if gain > 0 else "bad", f"Item {n}: evidence {10 ** path[n]:.3g}")
        for n, gain in enumerate(gains, 1)
        if gain and len(gains) <= _MOST_POINTS
    ]
    return Plot(
        x=_counting(len(gains)),
        y=Axis(low, high, {power: f"{10**power:,g}" for power in range(low, high + 1)}),
        line=_thinned(list(enumerate(path))),
        dots=dots,
        rule=(needed, f"promote at {1 / decision.alpha:,.0f}"),
    )


def scores_of(pairs: Iterable[Pair]) -> list[tuple[float, float]]:
    return [(pair.baseline.score, pair.candidate.score) for pair in pairs]


def search(summary: Summary) -> Plot:
    """A race that is lost ends early, on items of its own choosing. So a loser is placed by how far it trailed."""
    level = summary.entries[0].rival if summary.baseline_score is None else summary.baseline_score
    leaders, dots = [(0, level)], [Dot(0, level, "plain", f"Baseline: {level:.0%}")]
    for number, entry in enumerate(summary.entries, 1):
        if entry.won:
            leaders.append((entry.tokens, level := entry.score))
        height = level if entry.won else min(max(level + entry.score - entry.rival, 0), 1)
        title = f"Candidate {number}: {entry.score:.0%} against {entry.rival:.0%}"
        label = str(number) * (entry.won or len(summary.entries) <= _MOST_LABELS)
        dots.append(Dot(entry.tokens, height, "lead" if entry.won else "plain", title, label))
    end = max(summary.tokens, *(dot.x for dot in dots))
    return Plot(_counting(end), _shares(), _stairs(leaders, end), dots)


def solved(bench: Bench) -> Plot:
    """The share of all problems that was solved within each number of tokens."""
    costs = sorted(item.grade.tokens for item in bench.items if item.grade.solved)
    steps = [(0, 0.0), *((cost, count / len(bench.items)) for count, cost in enumerate(costs, 1))]
    end = max(item.grade.tokens for item in bench.items)
    return Plot(_counting(end), _shares(), _stairs(_thinned(steps), end))


def scale(*values: float | None) -> Axis:
    """For one interval with its limit."""
    known = [value for value in values if value is not None]
    return Axis(min(known), max(known) if max(known) > min(known) else min(known) + 1, {})


def _shares() -> Axis:
    return _axis(1, 0.25, "{:.0%}".format)


def _counting(most: float) -> Axis:
    """From zero, in at most five round steps."""
    most = max(most, 1)
    step = next(size * 10**power for power in range(16) for size in (1, 2, 5) if 5 * size * 10**power >= most)
    unit, suffix = (10**6, "M") if step >= 10**6 else (1000, "k") if step >= 1000 else (1, "")
    return _axis(most, step, lambda value: f"{value / unit:g}{suffix * bool(value)}")


def _axis(most: float, step: float, label: Callable[[float], str]) -> Axis:
    return Axis(0, most, {n * step: label(n * step) for n in range(int(most / step) + 1)})


def _stairs(points: Sequence[tuple[float, float]], end: float) -> list[tuple[float, float]]:
    ends = [*(x for x, _ in points[1:]), end]
    return [corner for (x, y), until in zip(points, ends, strict=False) for corner in ((x, y), (until, y))]


def _thinned(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    return [*points[: -1 : len(points) // _MOST_POINTS + 1], points[-1]]
