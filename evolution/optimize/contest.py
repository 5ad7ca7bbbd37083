"""What both optimizers share: the best candidate so far, the race that a newcomer must win, and the allowance."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from evolution.gate.guards import tokens_per_solved
from evolution.models.engine import Meter
from evolution.optimize.evaluator import Evaluator
from evolution.optimize.objective import Task
from evolution.optimize.quoting import newly_quoted
from evolution.optimize.racing import challenge
from evolution.optimize.summary import Entry, Summary
from evolution.prompts import PromptSet

LENGTH_PENALTY = 0.025
"""The gain in score that a candidate owes for each doubling of a task's tokens."""
STOP_LOSS = 0.5
"""The share of the allowance that may be spent without finding a better candidate."""

_FEWEST_LOST_RACES = 4  # A small allowance is not cut short before it could have paid for these.
_USUAL_CHARACTERS_PER_TOKEN = 4


def validation_size(tasks: int) -> int:
    """For an allowance of this many tasks. Past a few dozen items, more candidates pay better than longer races."""
    return max(tasks // 10, min(tasks // 6, 16), 4)


@dataclass
class Contest:
    evaluator: Evaluator
    train: Sequence[Task]
    validation: Sequence[Task]
    meter: Meter
    allowance: int
    """Calls for the whole optimization, reflection included."""
    token_ratio: float
    window: int
    """The reflection model's, in tokens."""
    seed: int
    calls_per_task: int = 1
    notes: list[str] = field(default_factory=list)
    proposals: Counter[str] = field(default_factory=Counter)
    discarded: int = 0

    def __post_init__(self) -> None:
        self.best = self.baseline = self.evaluator.objective.baseline
        self._entries: list[Entry] = []
        self._raced: list[PromptSet] = []
        self._offers: dict[str, dict[int, float]] = {}
        self._fitted: dict[str, str] = {}
        self._best_scores: dict[int, float] = {}
        self._baseline_score: float | None = None
        self._baseline_tokens = 0.0
        self._last_gain = 0
        self._stalled = False

    def open(self) -> None:
        """Score the baseline, which every candidate is measured against."""
        rollouts = self.evaluator.rollouts(self.baseline, self.validation)
        self._best_scores = {position: rollout.grade.score for position, rollout in enumerate(rollouts)}
        self._baseline_score = fmean(self._best_scores.values())
        self._baseline_tokens = fmean(rollout.tokens for rollout in rollouts)
        self._last_gain = self.meter.calls
        self.offer(self.baseline)

    @property
    def tokens(self) -> int:
        """What the work so far would cost against an empty journal."""
        return sum(self.meter.keys.values())

    def goes_on(self, tasks: int = 0, calls: int = 0) -> bool:
        """Whether the search still improves, and this much work leaves enough for a race: a cut one crowns noise."""
        race, idle = len(self.validation) * self.calls_per_task, self.meter.calls - self._last_gain
        if race + tasks * self.calls_per_task + calls > self.allowance - self.meter.calls:
            return False
        if not self._stalled and idle >= max(STOP_LOSS * self.allowance, _FEWEST_LOST_RACES * race):
            self._stalled = True
            detail = f"{idle} calls found nothing better, so the search ended at {self.meter.calls} of {self.allowance}"
            self.notes.append(f"Stop-loss: {detail}.")
            self.evaluator.engine.event("stop-loss", detail)
        return not self._stalled

    def offer(self, prompts: PromptSet, parent: PromptSet | None = None) -> dict[int, float]:
        """Race a candidate against the best so far. Returns the scores measured, by position in the validation set."""
        if prompts.hash not in self._offers:
            self._offers[prompts.hash] = self._race(prompts, parent or self.baseline)
        return self._offers[prompts.hash]

    def estimate(self, prompts: PromptSet) -> float:
        """A candidate's likely mean, from the items that it shares with the best. It guides a search, nothing more."""
        own, best = self.offer(prompts), self._best_scores
        shared = own.keys() & best.keys()
        return fmean(best.values()) + fmean(own[i] - best[i] for i in shared) if shared else 0.0

    @property
    def runner_up(self) -> PromptSet:
        """The likeliest best of the other candidates that were measured; the best itself if there is none."""
        others = [prompts for prompts in self._raced if prompts != self.best]
        return max(others, key=self.estimate, default=self.best)

    def vet(self, predictor: str, instructions: str | None) -> str | None:
        """A proposed instruction if it may be scored, or None. None is also what a cut-off proposal comes as."""
        self.proposals[predictor] += 1
        objective, seen = self.evaluator.objective, [*self.train, *self.validation]
        before, limit = self.baseline.predictors[predictor].instructions, objective.length_limit(predictor)
        instructions = instructions and objective.tidy(predictor, instructions, seen)
        fault: str | None
        if not instructions:
            fault = "was cut off or could not be read"
        elif len(instructions) > limit:
            fault = f"has {len(instructions)} characters, over the limit of {limit}"
        elif lost := objective.lost_placeholders(predictor, instructions):
            fault = f"drops {', '.join(lost)}"
        elif ids := newly_quoted(before, instructions, seen):
            fault = f"quotes item {', '.join(ids)}"
        elif not (fault := objective.fault(predictor, instructions)):
            return instructions
        self.discarded += 1
        self.notes.append(f"Discarded a proposal for {predictor} that {fault}.")
        return None

    def summary(self, optimizer: str) -> Summary:
        idle = [name for name in self.baseline.predictors if not self.proposals[name]]
        notes = [*self.notes, *(f"No instruction was proposed for {name}: it was never exercised." for name in idle)]
        return Summary(
            name=optimizer,
            allowance=self.allowance,
            calls=self.meter.calls,
            tokens=self.tokens,
            baseline_score=self._baseline_score,
            proposals=self.proposals.total(),
            discarded=self.discarded,
            entries=tuple(self._entries),
            notes=tuple(dict.fromkeys(notes)),
        )

    def _race(self, proposed: PromptSet, parent: PromptSet) -> dict[int, float]:
        evaluator = self.evaluator
        if proposed != self.best and not self.goes_on():
            return {}
        prompts = evaluator.objective.fit(proposed, lambda: evaluator.rollouts(proposed, self.validation))
        if prompts == self.best:
            return self._best_scores
        race = challenge(
            self.best,
            prompts,
            self.validation,
            lambda candidate, task: evaluator.rollout(candidate, task).grade.score,
            seed=self.seed,
            map=evaluator.engine.map,
            history=list(self._offers.values()),
            handicap=LENGTH_PENALTY * max(math.log2(self._cost(prompts) / self._cost(self.best)), 0),
        )
        held, own = race.scores
        self._raced.append(proposed)
        won = race.index == 1 and self._lean(prompts, [self.validation[position] for position in own])
        rival = fmean(held[position] for position in own)
        self._entries.append(
            Entry(
                hash=prompts.hash,
                parent=self._fitted.get(parent.hash, parent.hash),
                items=len(own),
                score=fmean(own.values()),
                rival=rival,
                won=won,
                tokens=self.tokens,
            )
        )
        self._fitted[proposed.hash] = prompts.hash
        if won:
            self.best, self._best_scores, self._last_gain = prompts, own, self.meter.calls
        else:
            self._best_scores = self._best_scores | held
        return own

    def _cost(self, prompts: PromptSet) -> float:
        """The tokens of a task, foreseen from the prompts' length so that a race can end early on a dear one."""
        growth = (len(prompts.text) - len(self.baseline.text)) / len(prompts.predictors) / _USUAL_CHARACTERS_PER_TOKEN
        return max(self._baseline_tokens + growth, 1)

    def _lean(self, prompts: PromptSet, tasks: Sequence[Task]) -> bool:
        """Whether a candidate stays within the gate's guard on tokens."""
        before, after = (
            tokens_per_solved([rollout.outcome for rollout in self.evaluator.rollouts(side, tasks)])
            for side in (self.baseline, prompts)
        )
        if after > self.token_ratio * before:
            self.notes.append(f"Passed over {prompts.hash[:12]}: {after / before:.1f} times the tokens a solved item.")
            return False
        return True
