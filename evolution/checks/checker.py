"""The exact checkers behind one object."""

from collections.abc import Callable, Sequence

from evolution.checks.arithmetic import equal, evaluate, show
from evolution.checks.chains import Reading
from evolution.checks.extraction import final_answer
from evolution.checks.parser import parse
from evolution.checks.result import StepCheck, combined, consistent, proved, refuted, undecided
from evolution.checks.tokens import tokenize

Remember = Callable[[str, Callable[[], str]], str]


def _value(text: str):  # type: ignore[no-untyped-def]
    parsed = parse(tokenize(text.strip(" =?.")))
    return parsed and evaluate(parsed.tree)


class Checker:
    def __init__(self, remember: Remember | None = None) -> None:
        self._remember = remember

    def steps(self, problem: str, steps: Sequence[str]) -> list[StepCheck]:
        results = []
        for step in steps:
            checks = []
            for chain in Reading(step).chains:
                for left, relation, right in chain.links():
                    a, b = evaluate(left.tree), evaluate(right.tree)
                    if a is None or b is None or relation != "=":
                        continue
                    if equal(a, b):
                        checks.append(consistent(f"{left.text} is {show(a)}"))
                    elif left.sure and right.sure and abs(a - b) >= 1 and not left.tree.is_numeral:
                        checks.append(refuted(f"{left.text} is {show(a)}, not {show(b)}"))
            results.append(combined(checks, complete=False))
        return results

    def answer(self, problem: str, answer: str) -> StepCheck:
        a, b = _value(problem), _value(answer)
        if a is None or b is None:
            return undecided()
        return proved("the answer is right") if equal(a, b) else refuted(f"the value is not {answer}")

    def claim(self, problem: str) -> StepCheck:
        return undecided()

    def same_answer(self, expected: str, given: str) -> bool:
        return same_answer(expected, given)

    def code(self, source: str) -> StepCheck:
        return undecided()


def same_answer(expected: str, given: str) -> bool:
    a, b = _value(expected), _value(given)
    return expected == final_answer(given) if a is None or b is None else equal(a, b)
