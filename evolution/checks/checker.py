"""The exact checkers behind one object."""

import math
from collections.abc import Sequence
from decimal import Decimal
from numbers import Number

from evolution.checks.answers.equivalence import Matcher
from evolution.checks.isolated.sandbox import check_code
from evolution.checks.isolated.worker import Remember, Worker
from evolution.checks.problems.claims import check_claim
from evolution.checks.problems.endings import check_ending
from evolution.checks.problems.grading import grade
from evolution.checks.problems.tasks import understand
from evolution.checks.result import StepCheck, undecided
from evolution.checks.steps.solution import Solution
from evolution.errors import InputError

_UNKNOWN_TASK = undecided("the problem cannot be decided exactly")


class Checker:
    """Safe to share between threads.

    Each computation that runs under a clock goes through `remember(key, compute)`, which returns the JSON text that
    `compute` gives, or gave in an earlier run. A time-out is `undecided`; a crashed worker raises `Failure`.
    """

    def __init__(self, remember: Remember | None = None) -> None:
        self._worker = Worker(remember)

    def steps(self, problem: str, steps: Sequence[str]) -> list[StepCheck]:
        """A verdict for each step, which depends only on the problem and the steps up to it."""
        solution = Solution(problem, self._worker)
        return [solution.check(step) for step in steps]

    def answer(self, problem: str, answer: str) -> StepCheck:
        """The verdict on an answer, where the problem can be decided by machine."""
        task = understand(problem)
        return grade(task, answer, self._worker) if task else _UNKNOWN_TASK

    def ending(self, problem: str, steps: Sequence[str]) -> StepCheck:
        """The verdict on the answer that a solution ends on, where there is no doubt which that is."""
        task = understand(problem)
        return check_ending(task, steps, self._worker) if task else _UNKNOWN_TASK

    def claim(self, problem: str) -> StepCheck:
        """The verdict on "Prove that ...", where what follows is a numeric relation or an identity."""
        return check_claim(problem, self._worker)

    def same_answer(self, expected: str | float, given: str | float, *, tolerance: float = 0.0) -> bool:
        """Whether the answers are the same. A relative `tolerance` suits references that were rounded."""
        return Matcher(self._worker, tolerance).same(_written(expected), _written(given))

    def code(self, source: str) -> StepCheck:
        """The verdict of a small Python check, whose last expression should be True."""
        return check_code(source, self._worker)


def same_answer(expected: str | float, given: str | float) -> bool:
    """Whether a given answer is the expected one, however each is written."""
    return Checker().same_answer(expected, given)


def _written(answer: object) -> str:
    """A number as its numeral. No answer at all is the empty one, which matches nothing."""
    if answer is None or (isinstance(answer, float) and math.isnan(answer)):
        return ""
    if isinstance(answer, int) and not isinstance(answer, bool):
        return str(Decimal(answer))  # Python refuses to print a very long integer, but not a Decimal.
    if not isinstance(answer, str | Number):
        raise InputError(f"An answer must be text or a number, not {type(answer).__name__}.")
    return str(answer)
