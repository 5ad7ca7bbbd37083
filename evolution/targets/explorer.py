"""The explorer's tasks: rank first a technique that lets the microkernel close the gap, and say how likely that is."""

from functools import cached_property
from random import Random
from typing import Any

import dspy

from evolution.data import Problem
from evolution.models.adapter import Miss
from evolution.optimize.objective import Grade, Task
from evolution.prompts import PromptSet
from evolution.prover.explorer import Explorer, ranked
from evolution.prover.microkernel import Microkernel
from evolution.records import digest
from evolution.targets.grading import grade_working
from evolution.targets.microkernel import gap_task
from evolution.targets.role import RoleTarget

CALIBRATION_WEIGHT = 0.2
"""For the optimizer alone: foreseeing failure is easy for a model that always fails, so the gate counts closed gaps."""


class ExplorerTarget(RoleTarget):
    role = "explorer"
    calls_per_task = 2

    def module(self) -> Any:
        return Explorer()

    def task(self, row: Problem) -> Task | None:
        found = gap_task(row, Random(digest(row.problem)))
        return found[0].model_copy(update={"demo": {}}) if found else None

    def grade(self, task: Task, prediction: Any, prompts: PromptSet) -> Grade:
        techniques = ranked(prediction.techniques)
        if not techniques:
            return Grade(score=0, feedback="The reply lists no technique.")
        name, coherence = techniques[0]
        try:
            with dspy.context(trace=None):
                step = self._microkernel(**task.inputs, technique=name).step
            closed = grade_working(self.checker, task, [step], task.inputs["known"].splitlines()).score == 1
        except Miss:
            closed = False
        score = (1 - CALIBRATION_WEIGHT) * closed + CALIBRATION_WEIGHT * (1 - (coherence - closed) ** 2)
        outcome = "closed the gap" if closed else "did not close the gap"
        return Grade(score=score, solved=closed, feedback=f"The first technique, at {coherence:g}, {outcome}.")

    @cached_property
    def _microkernel(self) -> Any:
        return self.prompts["microkernel"].apply(Microkernel())
