"""Baseline and candidate on the sealed holdout: the paired test, then the guards."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from evolution.errors import OutOfBudget, surfacing
from evolution.gate import guards
from evolution.gate.guards import Check, Pair
from evolution.gate.sequential import Decision, decide
from evolution.optimize.evaluator import Evaluator
from evolution.optimize.objective import Task
from evolution.prompts import PromptSet
from evolution.targets.subjects import Draw
from evolution.targets.target import Stage, Target


class Trial:
    def __init__(self, target: Target, evaluator: Evaluator, candidate: PromptSet, draw: Draw, margins: Any) -> None:
        self._target, self._evaluator = target, evaluator
        self.engine, self.draw, self.margins = evaluator.engine, draw, margins
        self.candidate, self.sides = candidate, (target.baseline, candidate)
        self.pairs: list[Pair] = []
        self.rounds: dict[str, tuple[Pair, ...]] = {}
        """What each later stage measured."""
        self.decision: Decision | None = None
        self.stopped: str | None = None

    def test(self, alpha: float) -> list[Check]:
        """Read items until the test decides, and further only while a guard needs them."""
        pairs = self._read(self.draw.holdout, self.pairs)
        scores = ((pair.baseline.score, pair.candidate.score) for pair in pairs)
        if first := next(scores, None):
            self.decision = decide(chain([first], scores), alpha=alpha, min_gain=self.margins.min_gain)
        checks = self._checks()
        if checks[0].status == "pass" and guards.verdict(checks) == "inconclusive":
            # One more look, at a size fixed beforehand: looking after every item would flatter the guard's interval.
            list(pairs)
            checks = self._checks()
        return checks

    def run(self, stage: Stage) -> Sequence[Check]:
        try:
            with surfacing():
                return stage.run()
        except OutOfBudget as error:
            self.stopped = str(error)
            return [guards.did_not_run(stage.title)]

    def round(self, name: str) -> tuple[Pair, ...]:
        """Both sides on every task that was drawn under this name. Empty if a limit came first."""
        tasks = self.draw.rounds.get(name, ())
        pairs = tuple(self._read(tasks, []))
        self.rounds[name] = pairs
        return pairs if len(pairs) == len(tasks) else ()

    def _checks(self) -> list[Check]:
        pairs, margins = self.pairs, self.margins
        checks = [
            guards.gain(self.decision),
            *self._target.guards(pairs, self.draw.holdout[: len(pairs)], margins),
            guards.tokens("tokens per solved", pairs, margins.token_ratio),
        ]
        if checks[0].status == "unsettled":
            # More items may yet be read, so a guard's estimate is not its last word.
            early = [check for check in checks if check.status == "fail" and not guards.fails_clearly(check)]
            checks = [c.model_copy(update={"status": "unsettled"}) if c in early else c for c in checks]
        return checks

    def _read(self, tasks: Sequence[Task], pairs: list[Pair]) -> Iterator[Pair]:
        """Pairs in order. Calls run ahead of the reader, but it sees the same at any concurrency."""
        wave = max(self.engine.concurrency // 2, 1)
        for place, task in enumerate(tasks):
            if place % wave == 0:
                jobs = [(side, ahead) for ahead in tasks[place : place + wave] for side in self.sides]
                with suppress(OutOfBudget), surfacing():
                    self.engine.map(lambda job: self._evaluator.rollout(*job), jobs)
            try:
                with surfacing():
                    before, after = (self._evaluator.rollout(side, task) for side in self.sides)
            except OutOfBudget as error:
                self.stopped = str(error)
                return
            held, own = before.outcome, after.outcome
            if held.unjudged:  # A judge's error must never count for the candidate.
                own = own.model_copy(update={"score": 0.0, "solved": False})
            replies = (before.reply, after.reply) if held.score != own.score else None
            pairs.append(Pair(id=task.id, baseline=held, candidate=own, replies=replies))
            yield pairs[-1]
