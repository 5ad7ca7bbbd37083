"""Runs prompts on tasks. The optimizers and the gate both score through here."""

from collections.abc import Iterable, Mapping
from typing import Any

import dspy

from evolution.errors import halting
from evolution.models.adapter import Miss
from evolution.models.engine import Engine, metered
from evolution.optimize.objective import Grade, Invocation, Objective, Rollout, Task
from evolution.prompts import PromptSet


class Evaluator:
    def __init__(self, objective: Objective, engine: Engine) -> None:
        self.objective, self.engine = objective, engine
        self.lm = engine.lm(objective.model)
        self._modules: dict[str, Any] = {}
        self._rollouts: dict[tuple[str, str, str], Rollout] = {}

    def rollout(self, prompts: PromptSet, task: Task) -> Rollout:
        key = prompts.hash, task.id, task.problem  # A user's id may be that of a built-in case.
        if key not in self._rollouts:
            with halting():
                self._rollouts[key] = self._run(prompts, task)
        return self._rollouts[key]

    def rollouts(self, prompts: PromptSet, tasks: Iterable[Task]) -> list[Rollout]:
        return self.engine.map(lambda task: self.rollout(prompts, task), tasks)

    def _run(self, prompts: PromptSet, task: Task) -> Rollout:
        if prompts.hash not in self._modules:
            self._modules[prompts.hash] = prompts.apply(self.objective.module())
        module = self._modules[prompts.hash]
        # By identity, since two predictors may have equal signatures. A frozen one has no name, and is not traced.
        names = {id(predictor.signature): name for name, predictor in module.named_predictors()}
        calls: list[Any] = []
        missed = []
        with metered() as meter:
            try:
                with dspy.context(lm=self.lm, trace=calls):
                    prediction = module(**task.inputs)
            except Miss as miss:
                prediction, grade = None, Grade(score=0, feedback=str(miss))
                if id(miss.signature) in names:
                    missed.append(Invocation(names[id(miss.signature)], _texts(miss.inputs), miss.reply))
                answered = meter.tokens
            else:
                answered = meter.tokens
                grade = self.objective.grade(task, prediction, prompts)
        trace = [
            Invocation(
                names[id(p.signature)], _texts(inputs), "\n".join(str(out[f]) for f in p.signature.output_fields)
            )
            for p, inputs, out in calls
            if id(p.signature) in names
        ]
        return Rollout(task, grade, prediction, answered if self.objective.judged else meter.tokens, (*trace, *missed))


def _texts(fields: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in fields.items() if value}
