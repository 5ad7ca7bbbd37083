"""Baseline and candidate on the sealed holdout: the paired test, then the guards."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from statistics import fmean

from evolution.data import Problem
from evolution.errors import OutOfBudget, surfacing
from evolution.gate import guards
from evolution.gate.guards import Check, Pair
from evolution.gate.sequential import Decision, decide
from evolution.optimize.evaluator import Evaluator
from evolution.optimize.objective import Task
from evolution.prompts import PromptSet
from evolution.prover.judge import Judge
from evolution.prover.presets import PRESETS
from evolution.prover.search import Prover
from evolution.settings import Margins
from evolution.targets.grading import grade_search
from evolution.targets.target import RoleTarget

SEARCH_ROOM = 30
"""Each search may use the tokens of this many of the baseline's replies."""
SEARCH_WAVE = 5
FEWEST_SEARCHES = 10


class Trial:
    def __init__(self, target: RoleTarget, evaluator: Evaluator, candidate: PromptSet, margins: Margins) -> None:
        self._target, self._evaluator, self._engine, self._margins = target, evaluator, evaluator.engine, margins
        self._sides = target.baseline, candidate
        self.pairs: list[Pair] = []
        self.searches: list[Pair] = []
        self.decision: Decision | None = None
        self.stopped: str | None = None

    def test(self, holdout: Sequence[Task], alpha: float) -> list[Check]:
        """Read items until the test decides, and further only while a guard needs them."""
        pairs = self._read(holdout)
        scores = ((pair.baseline.score, pair.candidate.score) for pair in pairs)
        if first := next(scores, None):
            self.decision = decide(chain([first], scores), alpha=alpha, min_gain=self._margins.min_gain)
        checks = self._checks(holdout)
        if checks[0].status == "pass" and guards.verdict(checks) == "inconclusive":
            # One more look, at a size fixed beforehand: looking after every item would flatter the guard's interval.
            list(pairs)
            checks = self._checks(holdout)
        return checks

    def qualification(self) -> Check:
        """A verifier that no longer qualifies could vouch for no proof, whatever it scores."""
        name, bar = "qualifies if the baseline does", PRESETS["default"].accept
        before, after = (Judge(self._engine, side, bar) for side in self._sides)
        try:
            lost = "" if before.standing.objection else after.standing.objection
        except OutOfBudget as error:
            self.stopped = str(error)
            return guards.did_not_run(name)
        return guards.rule(name, [lost] if lost else [])

    def search(self, problems: Sequence[Problem]) -> list[Check]:
        """Run the whole search with both prompts, at equal budgets."""
        budget = round(SEARCH_ROOM * fmean(pair.baseline.tokens for pair in self.pairs))
        provers = [Prover(self._engine, {**self._target.prompts, self._target.role: side}) for side in self._sides]

        def both(problem: Problem) -> Pair:
            before, after = (
                grade_search(self._target.checker, problem, prover.solve(problem.problem, token_budget=budget))
                for prover in provers
            )
            return Pair(id=problem.id, baseline=before, candidate=after)

        self._engine.exhausted = None  # Reading ahead may have met a limit, on an item that was not needed.
        for start in range(0, len(problems), SEARCH_WAVE):
            wave = self._engine.map(both, problems[start : start + SEARCH_WAVE])
            if self._engine.exhausted:
                self.stopped = "A limit ended the whole searches early."
                break
            self.searches += wave
        pairs = self.searches if len(self.searches) >= min(FEWEST_SEARCHES, len(problems)) else []
        return [
            guards.solve_rate("search: solve rate", pairs, self._margins.solve_rate),
            guards.false_accepts("search: false accepts", pairs, self._margins.false_accepts, shown=False),
            guards.tokens("search: tokens per solved", pairs, self._margins.token_ratio),
        ]

    def _checks(self, holdout: Sequence[Task]) -> list[Check]:
        pairs, margins = self.pairs, self._margins
        final = [pair for pair, task in zip(pairs, holdout, strict=False) if task.final]
        checks = [
            guards.gain(self.decision),
            guards.solve_rate("solve rate", final or pairs, margins.solve_rate),
            guards.tokens("tokens per solved", pairs, margins.token_ratio),
        ]
        if self._target.faulty:
            faulty = [pair for pair, task in zip(pairs, holdout, strict=False) if task.reference == self._target.faulty]
            checks.append(guards.false_accepts("false accepts", faulty, margins.false_accepts, shown=True))
        if checks[0].status == "unsettled":
            # More items may yet be read, so a guard's estimate is not its last word.
            checks = [c.model_copy(update={"status": "unsettled"}) if c.status == "fail" else c for c in checks]
        return checks

    def _read(self, holdout: Sequence[Task]) -> Iterator[Pair]:
        """Pairs in order. Calls run ahead of the reader, but it sees the same at any concurrency."""
        wave = max(self._engine.concurrency // 2, 1)
        for place, task in enumerate(holdout):
            if place % wave == 0:
                jobs = [(side, ahead) for ahead in holdout[place : place + wave] for side in self._sides]
                with suppress(OutOfBudget), surfacing():
                    self._engine.map(lambda job: self._evaluator.rollout(*job), jobs)
            try:
                with surfacing():
                    before, after = (self._evaluator.rollout(side, task).outcome for side in self._sides)
            except OutOfBudget as error:
                self.stopped = str(error)
                return
            self.pairs.append(Pair(id=task.id, baseline=before, candidate=after))
            yield self.pairs[-1]
