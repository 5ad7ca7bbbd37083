"""Follow an equation in one unknown as it is solved: each form must share a solution with the one before."""

from fractions import Fraction
from typing import NamedTuple

from evolution.checks.arithmetic import evaluate, show
from evolution.checks.problems.tasks import Task
from evolution.checks.relations.numeric import rounding
from evolution.checks.relations.sampling import degree, linear_root, trials
from evolution.checks.result import StepCheck, consistent, proved, refuted, undecided
from evolution.checks.tree import Node, apply, name, number


class _Equation(NamedTuple):
    """Its left side minus its right, and the step that gave it: None for the problem itself."""

    difference: Node
    text: str
    step: int | None


class Equations:
    def __init__(self, task: Task | None) -> None:
        self._step = 0
        self._given = task.subject if task and task.goal == "solve" else None
        self._latest: dict[str, _Equation] = {}

    def next_step(self) -> None:
        self._step += 1

    def is_restated(self, left: Node, right: Node) -> bool:
        """Whether this is the equation that is being solved, with its sides rewritten."""
        known = [self._given, *(equation.difference for equation in self._latest.values())]
        return any(all(held for _, held in trials(tree, "=", apply("-", left, right))) for tree in known if tree)

    def follow(self, left: Node, right: Node, text: str, *, is_new: bool) -> StepCheck:
        """The verdict on an equation, given the problem's own or else the one just before it.

        One that `is_new` is tried or set up, rather than derived, so it ends what was being followed.
        """
        difference = apply("-", left, right)
        previous = [self._latest.pop(variable, None) for variable in difference.variables]
        if len(previous) != 1 or is_new or difference.has("label", "%") or degree(difference) is None:
            return undecided()
        (variable,), (earlier,) = difference.variables, previous
        if earlier and _are_branches(earlier.difference, difference):
            return undecided()
        # Once the unknown is found, its letter is free to be used again.
        if right.variables or left.op != "name" or not right.is_worked_out:
            self._latest[variable] = _Equation(difference, text, self._step)
        if self._given and self._given.variables == {variable} and degree(self._given):
            earlier = _Equation(self._given, "the problem's equation", None)
        if earlier is None or earlier.step not in (None, self._step, self._step - 1):
            return undecided()
        return _follows(earlier, difference, text, name(variable))


def _follows(earlier: _Equation, difference: Node, text: str, variable: Node) -> StepCheck:
    """One of the two equations must be linear: its root is tried in the other."""
    old, new = linear_root(earlier.difference), linear_root(difference)
    root, other = (new, earlier.difference) if old is None else (old, difference)
    residue = None if root is None else evaluate(other, {variable: root})
    if root is None or not isinstance(residue, Fraction):
        return undecided()
    if residue == 0:
        is_equivalent = earlier.step is None and old == new
        return (proved if is_equivalent else consistent)(f"{text} agrees with {earlier.text}")
    # A step's equation of higher degree may be only one factor, or one case, of what is being solved.
    if _may_be_rounded(difference, old, new) or (old is None and earlier.step is not None):
        return undecided()
    if old is None:
        return refuted(f"{variable.text} = {show(root)} does not satisfy {earlier.text}")
    return refuted(f"{text} does not follow from {earlier.text}, which gives {variable.text} = {show(old)}")


def _are_branches(first: Node, second: Node) -> bool:
    """Whether two equations look like alternatives: "x - 1 = 3, x - 1 = -3" or "x - 1 = 0, x + 2 = 0"."""
    (left, right), (other_left, other_right) = first.args, second.args
    is_mirrored = left == other_left and right != other_right and right.core == other_right.core
    return is_mirrored or (right == other_right == number(0) and degree(left) == degree(other_left) == 1)


def _may_be_rounded(difference: Node, old: Fraction | None, new: Fraction | None) -> bool:
    if old is None or new is None:
        return difference.has_decimals
    left, right = difference.args
    if left.op == "name" and new.denominator == 1 and abs(old - new) < 1:
        return True
    return difference.has_decimals and abs(old - new) <= max(abs(old) / 100, rounding(right, result=True))
