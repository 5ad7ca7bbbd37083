"""The bridge's tasks: draft a whole solution whose steps hold and whose answer is right."""

from typing import Any

from evolution.data import Problem
from evolution.optimize.objective import Grade, Task
from evolution.prompts import PromptSet
from evolution.prover.bridge import Bridge, cut
from evolution.targets.grading import grade_working, stands_in
from evolution.targets.role import RoleTarget


class BridgeTarget(RoleTarget):
    role = "bridge"

    def module(self) -> Any:
        return Bridge()

    def task(self, row: Problem) -> Task | None:
        if row.answer is None or stands_in(row.answer, row.problem):
            return None
        lines = [f"{number}. {step}" for number, step in enumerate(row.steps, 1)]
        demo = {"solution": "\n".join(lines) + f" The answer is {row.answer}."} if lines else {}
        inputs = {"problem": row.problem}
        return Task(id=row.id, problem=row.problem, inputs=inputs, reference=row.answer, demo=demo)

    def grade(self, task: Task, prediction: Any, prompts: PromptSet) -> Grade:
        return grade_working(self.checker, task, cut(prediction.solution))
