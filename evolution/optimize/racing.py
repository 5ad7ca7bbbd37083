"""Find the best candidate without scoring every candidate on every item."""

import builtins
import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from evolution.errors import InputError

C = TypeVar("C")
I = TypeVar("I")  # noqa: E741
Map = Callable[[Callable[[Any], float], list[Any]], Iterable[float]]


@dataclass(frozen=True)
class Race(Generic[C]):
    """The outcome of a race."""

    winner: C
    index: int
    """The winner's position among the candidates."""
    scores: tuple[dict[int, float], ...]
    """For each candidate, its measured scores by the item's position. Nothing in it is inferred."""

    @property
    def evaluations(self) -> int:
        return sum(len(measured) for measured in self.scores)


def race(
    candidates: Sequence[C],
    items: Sequence[I],
    score: Callable[[C, I], float],
    *,
    seed: int = 0,
    budget: int | None = None,
    map: Map = builtins.map,
) -> Race[C]:
    """Pick the candidate with the highest mean score, in at most `budget` evaluations. Ties go to the earlier."""
    if len(candidates) == 0 or len(items) == 0:
        raise InputError("A race needs at least one candidate and one item.")
    scores: tuple[dict[int, float], ...] = tuple({} for _ in candidates)
    alive, left = list(range(len(candidates))), math.inf if budget is None else budget
    for seen, item in enumerate(random.Random(seed).sample(range(len(items)), len(items)), 1):
        if len(alive) == 1 or len(alive) > left:
            break
        left -= len(alive)
        results = map(lambda pair: score(candidates[pair[0]], items[pair[1]]), [(c, item) for c in alive])
        for c, result in zip(alive, results, strict=True):
            scores[c][item] = float(result)
        table = np.array([list(scores[c].values()) for c in alive])
        behind = table[table.sum(axis=1).argmax()] - table
        if seen >= 4:
            alive = [c for c, gap in zip(alive, behind, strict=True) if gap.sum() <= 1.35 * np.linalg.norm(gap)]
    best = max(alive, key=lambda c: sum(scores[c].values()))
    return Race(candidates[best], best, scores)


def challenge(
    incumbent: C,
    challenger: C,
    items: Sequence[I],
    score: Callable[[C, I], float],
    *,
    seed: int = 0,
    budget: int | None = None,
    map: Map = builtins.map,
) -> Race[C]:
    """Race a newcomer against the best so far, which keeps its place on a tie. Keep the seed, to reuse its scores."""
    return race([incumbent, challenger], items, score, seed=seed, budget=budget, map=map)
