"""The microkernel's tasks: a worked solution with one step removed or spoilt."""

from random import Random
from typing import Any

from evolution.checks import blank_result, final_answer
from evolution.data import Problem
from evolution.data.faults import faults
from evolution.optimize.objective import Grade, Task
from evolution.prompts import PromptSet
from evolution.prover.microkernel import Microkernel, gap_inputs
from evolution.records import digest
from evolution.targets.grading import grade_working, stands_in
from evolution.targets.role import RoleTarget

SPOILT_SHARE = 1 / 3

# A checker's own words would give the result away.
_FEEDBACK = "This step is wrong."


def gap_task(row: Problem, rng: Random) -> tuple[Task, int] | None:
    """One gap of a problem, and its place. A problem with no steps is one gap, from its givens to its question."""
    if row.answer is None:
        return None
    places = range(max(len(row.steps), 1))
    for place in rng.sample(places, len(places)):
        step = row.steps[place] if row.steps else ""
        final = place == places[-1]
        reference = row.answer if final else blank_result(step) and final_answer(step)
        inputs = gap_inputs(row.problem, row.steps[:place], None if final else step)
        if reference and not stands_in(reference, "\n".join(inputs.values())):
            demo = {"step": step} if step else {}
            task = Task(id=row.id, problem=row.problem, inputs=inputs, reference=reference, demo=demo, final=final)
            return task, place
    return None


class MicrokernelTarget(RoleTarget):
    role = "microkernel"

    def module(self) -> Any:
        return Microkernel()

    def task(self, row: Problem) -> Task | None:
        rng = Random(digest(row.problem))
        if (found := gap_task(row, rng)) is None:
            return None
        task, place = found
        attempt = next((steps[place] for at, steps in faults(row, rng) if at == place), None)
        if attempt is None or stands_in(task.reference, attempt):
            return task
        # Either way the task can serve as a demo for both predictors.
        side = "inputs" if rng.random() < SPOILT_SHARE else "demo"
        return task.model_copy(update={side: getattr(task, side) | {"attempt": attempt, "feedback": _FEEDBACK}})

    def grade(self, task: Task, prediction: Any, prompts: PromptSet) -> Grade:
        return grade_working(self.checker, task, [prediction.step], task.inputs["known"].splitlines())
