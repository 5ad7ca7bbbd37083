"""Find the best candidate without scoring every candidate on every item.

Most items tell nothing, because every prompt gets them right or every prompt gets them wrong, and most candidates
are soon out of the running. So evaluations go to the candidates that could still win, on the items where scores vary.
Estimates only steer: a race reports measured scores alone, and its winner still has to pass the gate.
"""

import builtins
import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar

import numpy as np

from evolution.errors import InputError
from evolution.gate.intervals import Floats

C = TypeVar("C")
Item = TypeVar("Item")
Map = Callable[[Callable[[Any], float], list[Any]], Iterable[float]]
Scores = Mapping[int, float]
Pair = tuple[int, int]

# These were fitted to recorded optimizer runs; scripts/bench_race.py measures the effect of a change.
_ROUND = 16  # evaluations between two looks at the standings
_OPTIMISM = 3.0  # standard errors granted to a candidate when choosing whom to score
_DOUBT = 2.5  # standard errors granted to the leader's rivals when choosing whether to stop
_CAUTION = 1.5  # standard errors taken off when naming the leader, so that a lucky start does not win
_PRICE = 2.9e-5  # the doubt that is accepted for each evaluation already spent
_ITEM_PRIOR = 0.4  # how many scores the other items count for when judging one
_SKILL_PRIOR = 0.55  # the standard deviation of skill among candidates, in logits

_CLEAR_LEAD = 2.0  # standard errors by which a challenger wins early
_WORTHWHILE = 0.04  # a challenge ends once a mean gain this large is implausible
_FEWEST_PREDECESSORS = 3  # with fewer, items would be sorted by the incumbent's own luck, which rigs an early stop
_PATIENCE = 2.0  # the noise in a challenger's total lead that is presumed before any is seen


@dataclass(frozen=True)
class Race(Generic[C]):
    """The outcome of a race."""

    winner: C
    index: int
    """The winner's position among the candidates."""
    scores: tuple[dict[int, float], ...]
    """Each candidate's measured scores, by the item's position. The items differ, so their means do not compare."""

    @property
    def evaluations(self) -> int:
        return sum(len(measured) for measured in self.scores)


def race(
    candidates: Sequence[C],
    items: Sequence[Item],
    score: Callable[[C, Item], float],
    *,
    seed: int = 0,
    budget: int | None = None,
    map: Map = builtins.map,
) -> Race[C]:
    """Pick the candidate with the highest mean score, in at most `budget` evaluations. Ties go to the earlier.

    No pair is scored twice. Each round is one call of `map`, which may work concurrently if it keeps the order.
    """
    track = _Track(candidates, items, score, seed, budget, map)
    # Past a hundred candidates, each needs its own share of evaluations.
    price = _PRICE * min(1, 100 / len(candidates))
    leader = 0
    # Everyone starts with one item, shared with one rival.
    pairs = [(c, track.order[c // 2 % len(items)]) for c in range(len(candidates))] if len(candidates) > 1 else []
    while track.measure(pairs):
        standings = _Standings(track.scores, len(items))
        leader = standings.leader
        if standings.doubt() <= price * track.spent:
            break
        pairs = _next_round(track, standings)
    return track.won_by(_earliest_equal(track.scores, leader))


def challenge(
    incumbent: C,
    challenger: C,
    items: Sequence[Item],
    score: Callable[[C, Item], float],
    *,
    seed: int = 0,
    budget: int | None = None,
    map: Map = builtins.map,
    history: Sequence[Scores] = (),
    handicap: float = 0.0,
) -> Race[C]:
    """Race a newcomer against the best so far, which keeps its place on a tie. Scores are in [0, 1].

    Keep the seed from one challenge to the next, so that a cache can supply the incumbent's scores. `history` holds
    the scores measured so far for each earlier candidate, as in `Race.scores`; it brings telling items to the front.
    The challenger must gain more than `handicap` an item.
    """
    track = _Track([incumbent, challenger], items, score, seed, budget, map)
    informed = sum(1 for scores in history if scores) >= _FEWEST_PREDECESSORS
    order = _Standings(history, len(items)).most_telling(track.order) if informed else track.order
    order = order[: None if budget is None else budget // 2]
    seen, lead = 0, 0.0
    while track.measure([(side, item) for item in order[seen : seen + max(4, seen // 4)] for side in (0, 1)]):
        gains = [track.scores[1][item] - held for item, held in track.scores[0].items()]
        # Rounded, so that floating-point error cannot break a tie.
        seen, lead, noise = len(gains), round(sum(gains) - handicap * len(gains), 9), math.hypot(*gains, _PATIENCE)
        if lead > _CLEAR_LEAD * noise or lead + noise < _WORTHWHILE * seen:
            break
    return track.won_by(int(lead > 0))


class _Track(Generic[C, Item]):
    """Takes the measurements of one race, within its budget."""

    def __init__(
        self,
        candidates: Sequence[C],
        items: Sequence[Item],
        score: Callable[[C, Item], float],
        seed: int,
        budget: int | None,
        map: Map,
    ) -> None:
        if len(candidates) == 0 or len(items) == 0:
            raise InputError(
                f"Cannot race {len(candidates)} candidates on {len(items)} items. Give one or more of each."
            )
        if budget is not None and budget < 0:
            raise InputError(f"The budget is {budget}. Give a number of evaluations, or None for no limit.")
        self._candidates, self._map = candidates, map
        self._score = lambda pair: score(candidates[pair[0]], items[pair[1]])
        self.budget = len(candidates) * len(items) if budget is None else budget
        self.spent = 0
        self.order = random.Random(seed).sample(range(len(items)), len(items))
        self.scores: tuple[dict[int, float], ...] = tuple({} for _ in candidates)

    def measure(self, pairs: list[Pair]) -> bool:
        """Score as many (candidate, item) positions as the budget allows, and say whether there were any."""
        pairs = pairs[: self.budget - self.spent]
        if not pairs:
            return False
        for (candidate, item), result in zip(pairs, self._map(self._score, pairs), strict=True):
            if not math.isfinite(result):
                raise InputError(f"Candidate {candidate} scored {result} on item {item}. Return a finite number.")
            self.scores[candidate][item] = float(result)
        self.spent += len(pairs)
        return True

    def won_by(self, index: int) -> Race[C]:
        return Race(self._candidates[index], index, self.scores)


class _Standings:
    """Each candidate's estimated mean over all items, from the scores measured so far.

    A score is modelled as the item's par, plus the candidate's skill times the item's variance, plus noise. This is
    the Rasch model to first order: it lets candidates that met different items be compared.
    """

    def __init__(self, scores: Sequence[Scores], items: int) -> None:
        who = np.repeat(np.arange(len(scores)), [len(measured) for measured in scores])
        where = np.array([item for measured in scores for item in measured])
        values = np.array([value for measured in scores for value in measured.values()])
        values = (values - values.min()) / (np.ptp(values) or 1)

        self.tries = np.bincount(where, minlength=items)
        weight = self.tries + _ITEM_PRIOR

        def item_means(x: Floats) -> Floats:
            # An item with few scores is presumed to be like the others, and they to be middling.
            typical = (np.sum(x / self.tries[where]) + 0.5) / (np.count_nonzero(self.tries) + 1)
            return np.asarray((np.bincount(where, x, items) + _ITEM_PRIOR * typical) / weight)

        mean = item_means(values)
        self.variance = (item_means(values**2) - mean**2) * weight / (weight + 1)

        met = np.bincount(who, self.variance[where], len(scores))
        skill = np.zeros(len(scores))
        # Par and skill depend on each other, and settle in a few passes.
        for _ in range(3):
            par = mean - self.variance * np.bincount(where, skill[who], items) / weight
            above_par = np.bincount(who, values - par[where], len(scores))
            skill = above_par / (met + _SKILL_PRIOR**-2)

        unmet = np.maximum(self.variance.sum() - met, 0)
        precision = np.bincount(who, (self.variance * (1 - 1 / weight))[where], len(scores)) + _SKILL_PRIOR**-2
        self.estimate = (above_par + unmet * skill) / items
        self.error = np.sqrt(unmet + unmet**2 / precision) / items
        self.leader = int(np.argmax(self.estimate - _CAUTION * self.error))

    def doubt(self) -> float:
        """By how much the strongest rival might plausibly beat the leader."""
        margins = self.estimate - self.estimate[self.leader] + _DOUBT * np.hypot(self.error, self.error[self.leader])
        return float(np.delete(margins, self.leader).max())

    def most_hopeful(self) -> list[int]:
        """The leader, whose lead must keep being tested, then the rest by how good they might plausibly be."""
        ranked = np.argsort(-(self.estimate + _OPTIMISM * self.error), kind="stable")
        return [self.leader, *(int(c) for c in ranked if c != self.leader)]

    def most_telling(self, order: list[int]) -> list[int]:
        """Items by their variance, with a bonus for the little tried; `order` breaks ties."""
        promise = (self.variance * (1 + 1 / (self.tries + 1))).tolist()
        return sorted(order, key=promise.__getitem__, reverse=True)


def _next_round(track: _Track[C, Item], standings: _Standings) -> list[Pair]:
    """The most hopeful candidates, each on the most telling items that it has not met."""
    # A small budget needs small rounds to learn between them; a long race can afford large ones.
    size = max(4, min(_ROUND, track.budget // 10), track.spent // 50)
    unfinished = [c for c in standings.most_hopeful() if len(track.scores[c]) < len(track.order)]
    field = unfinished[: max(2, min(size // 3, max(3, len(track.scores) // 3)))]
    telling = standings.most_telling(track.order)
    pairs: list[Pair] = []
    added: Counter[int] = Counter()
    for candidate in field:
        # An item's scores at most double in a round, so that little is spent before it proves dull.
        fresh = (i for i in telling if i not in track.scores[candidate] and added[i] < max(2, standings.tries[i]))
        chosen = list(islice(fresh, size // len(field)))
        added.update(chosen)
        pairs += [(candidate, item) for item in chosen]
    return pairs


def _earliest_equal(scores: Sequence[Scores], leader: int) -> int:
    """The first candidate that the measured scores do not tell from the leader."""
    results = {result for measured in scores for result in measured.items()}
    if len(results) == len({item for item, _ in results}):
        return 0
    best = scores[leader]
    for candidate, measured in enumerate(scores[:leader]):
        gaps = [best[item] - measured[item] for item in best if item in measured]
        alike = 2 * len(gaps) >= len(best) and not any(gaps)
        level = len(gaps) == len(best) and round(sum(gaps), 9) == 0
        if alike or level:
            return candidate
    return leader
