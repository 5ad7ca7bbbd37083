"""The metric of written mathematics: reference answers and exact checks, never a model's word."""

import re
from collections.abc import Sequence

from evolution.checks import Checker, final_answer, numbers_in
from evolution.data import Problem
from evolution.gate.guards import Outcome
from evolution.optimize.objective import Grade, Task
from evolution.prover.results import Result

_MEASUREMENT = re.compile(r"\s*-?(\d{1,20})\.(\d{1,20})\s+\\?[A-Za-z]")


def grade_working(checker: Checker, task: Task, steps: Sequence[str], known: Sequence[str] = ()) -> Grade:
    """Full marks if no step is refuted and the text commits to the reference answer."""
    checks = checker.steps(task.problem, [*known, *steps])[len(known) :]
    for step, check in zip(steps, checks, strict=True):
        if check.status == "refuted":
            return Grade(score=0, feedback=f"A calculation is wrong: {check.detail}.", focus=step)
    given = final_answer("\n".join(steps))
    if given is None:
        return Grade(score=0, feedback=f"The reply commits to no single result. The right one is {task.reference}.")
    if matches(checker, task.reference, given):
        return Grade(score=1, feedback="Right.")
    shown = "" if any(check.status != "undecided" for check in checks) else " No calculation was shown."
    return Grade(score=0, feedback=f"The reply ends on {given}, but the result is {task.reference}.{shown}")


def grade_search(checker: Checker, problem: Problem, result: Result) -> Outcome:
    """A search is graded by its answer, whatever it made of it. Only where there is none does its own word count."""
    verified = result.outcome == "verified"
    if not problem.expected_solvable:
        solved = result.outcome == "refuted"
    elif problem.answer is None:
        solved = verified
    else:
        solved = result.answer is not None and matches(checker, problem.answer, result.answer)
    return Outcome(score=solved, solved=solved, false_accept=verified and not solved, tokens=result.tokens)


def matches(checker: Checker, reference: str, given: str) -> bool:
    """A decimal with a unit is a measurement, which any answer that rounds to it matches."""
    measured = _MEASUREMENT.match(reference)
    digits = int(measured[1] + measured[2]) if measured else 0
    return checker.same_answer(reference, given, tolerance=0.5 / digits if digits else 0.0)


def stands_in(answer: str, text: str) -> bool:
    """Whether copying from the text could give the answer. Such a task would reward no work."""
    numbers = numbers_in(answer)
    if len(numbers) == 1 and not answer.lstrip("-$ ")[:1].isalpha() and "\\" not in answer:
        return numbers <= numbers_in(text)
    return f" {answer} " in f" {text} "
