"""Follow numbers from step to step: which steps a calculation rests on, and what it becomes when they change."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from evolution.checks import final_answer, numbers_in
from evolution.checks.arithmetic import evaluate, numeral, show
from evolution.checks.chains import Reading
from evolution.checks.tokens import tokenize


class Calculation(NamedTuple):
    """The one `numbers and operators = numeral` of a step. The numeral stands at `place` in its text."""

    operands: frozenset[Fraction]
    value: Fraction
    result: Fraction
    place: int


@lru_cache(maxsize=4096)
def calculation(step: str) -> Calculation | None:
    chains = [chain for chain in Reading(step).chains if chain.relations]
    if len(chains) != 1 or chains[0].relations != ["="]:
        return None
    left, right = chains[0].sides
    value, result = evaluate(left.tree), evaluate(right.tree)
    if not (right.tree.is_numeral and isinstance(value, Fraction) and isinstance(result, Fraction)):
        return None
    return Calculation(numbers_in(left.text), value, result, right.start)


def result_of(step: str) -> Fraction | None:
    """The number that a step ends with, without its sign."""
    if worked := calculation(step):
        return abs(worked.result)
    numbers = numbers_in(final_answer(step) or "")
    return min(numbers) if len(numbers) == 1 else None


def inputs_of(step: str) -> frozenset[Fraction]:
    worked = calculation(step)
    return worked.operands if worked else numbers_in(step)


def premises_of(problem: str, earlier: Sequence[str], step: str) -> tuple[int, ...]:
    """Every earlier step, unless this is a calculation whose numbers can all be traced to their sources."""
    sources = {abs(worked.result): place for place, worked in enumerate(map(calculation, earlier)) if worked}
    worked = calculation(step)
    if worked is None or not worked.operands <= numbers_in(problem) | sources.keys():
        return tuple(range(len(earlier)))
    used = {sources[number] for number in worked.operands & sources.keys()}
    return tuple(place for place, text in enumerate(earlier) if place in used or calculation(text) is None)


def carried(step: str, changes: Mapping[Fraction, Fraction]) -> str | None:
    """The step with new numbers put in and its result worked out again, or None if only a model could rewrite it.

    A step that was itself wrong is never mended here.
    """
    before = calculation(step)
    if before is None:
        return None if Reading(step).chains else _substituted(step, changes)
    return _reworked(step, before, changes) if before.value == before.result else None


def mended(step: str) -> str | None:
    """A step whose one calculation is miscomputed, with the right result put in."""
    worked = calculation(step)
    return _reworked(step, worked, {}) if worked and worked.value != worked.result else None


def _reworked(step: str, before: Calculation, changes: Mapping[Fraction, Fraction]) -> str | None:
    """A result that turns negative or fractional points to a wrong method, which no arithmetic can put right."""
    head, tail = _substituted(step[: before.place], changes), step[before.place :]
    after = calculation(head + tail)
    if after is None or min(before.result, after.value) < 0:
        return None
    if after.value.denominator != 1 and before.result.denominator == 1:
        return None
    return head + _substituted(tail, {**changes, before.result: after.value})


def _substituted(text: str, changes: Mapping[Fraction, Fraction]) -> str:
    for token in reversed(tokenize(text)):
        if token.kind == "number" and (old := numeral(token.text)) is not None and old in changes:
            new = show(changes[old])
            text = text[: token.start] + (f"({new})" if "/" in new else new) + text[token.end :]
    return text
