"""Follow an equation in one unknown as it is solved: each form must share a solution with the one before."""

from fractions import Fraction
from typing import NamedTuple

from evolution.checks.arithmetic import evaluate, show
from evolution.checks.numeric import rounding
from evolution.checks.problems import Task
from evolution.checks.result import StepCheck, consistent, refuted, undecided
from evolution.checks.sampling import degree, linear_root, trials
from evolution.checks.tree import Node, apply, name


class _Equation(NamedTuple):
    difference: Node
    text: str
    step: int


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

    def follow(self, left: Node, right: Node, text: str, *, supposed: bool) -> StepCheck:
        """The verdict on an equation, given the problem's own or else the one just before it."""
        difference = apply("-", left, right)
        previous = [self._latest.pop(variable, None) for variable in difference.variables]
        if len(previous) != 1 or supposed or difference.has("label", "%") or degree(difference) is None:
            return undecided()
        (variable,), (earlier,) = difference.variables, previous
        # Once the unknown is found, its letter is free to be used again.
        if not (left.op == "name" and not right.variables):
            self._latest[variable] = _Equation(difference, text, self._step)
        if self._given and self._given.variables == {variable} and degree(self._given):
            earlier = _Equation(self._given, "the problem's equation", self._step)
        if earlier is None or self._step - earlier.step > 1:
            return undecided()
        return _follows(earlier, difference, text, name(variable))


def _follows(earlier: _Equation, difference: Node, text: str, variable: Node) -> StepCheck:
    old, new = linear_root(earlier.difference), linear_root(difference)
    root, other = (old, difference) if old is not None else (new, earlier.difference)
    residue = None if root is None else evaluate(other, {variable: root})
    if root is None or not isinstance(residue, Fraction):
        return undecided()
    if residue == 0:
        return consistent(f"{text} agrees with {earlier.text}")
    has_decimals = any("." in numeral for numeral in difference.texts("number"))
    if old is None or new is None:
        is_rounded = has_decimals
    else:
        is_whole = difference.args[0] == variable and new.denominator == 1 and abs(old - new) < 1
        is_rounded = is_whole or (
            has_decimals and abs(old - new) <= max(abs(old) / 100, rounding(difference.args[1], result=True))
        )
    if is_rounded:
        return undecided()
    if old is None:
        return refuted(f"{variable.text} = {show(root)} does not satisfy {earlier.text}")
    return refuted(f"{text} does not follow from {earlier.text}, which gives {variable.text} = {show(old)}")
