"""Solutions labelled by construction: worked problems, half of them with one fault planted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from random import Random

from evolution.data.generators.expressions import evaluate
from evolution.data.rows import Problem, Solution
from evolution.records import digest

_NUMBER = re.compile(r"(?<![\d^])(?<!\d[.,])[1-9]\d{0,8}(?![.,]?\d)")
# Whole numbers only, and not the tail of a longer expression.
_CALCULATION = re.compile(
    r"(?<![-+*/^\w.,)])(?<![-+*/^x] )(?P<expression>[1-9]\d{0,8}(?: ?[-+*/] ?[1-9]\d{0,8}){1,9})"
    r"(?P<equals> ?= ?\$?)(?P<result>\d{1,9})(?![.,/]?\d| ?[-+*/%])"
)
_OPERATOR = re.compile(r"[-+*/]")
_SHARE_OF_SLIPS = 0.15
_SLIPS = (-10, -3, -2, -1, 1, 2, 3, 10)


def planted_faults(problems: Iterable[Problem], seed: int = 0) -> list[Solution]:
    """One solution for each problem in whose steps a fault can be planted: of every two, one is sound.

    Later steps carry a fault's result forward, so a flawed solution is as long and as consistent as a sound one.
    """
    solutions: list[Solution] = []
    flawed = False
    for problem in problems:
        rng = Random(digest(seed, problem.id))
        # Leaving out the problems that admit no fault keeps their wording from marking a solution as sound.
        if fault := next(faults(problem, rng), None):
            flawed = not flawed if len(solutions) % 2 else rng.random() < 0.5
            first_error, steps = fault if flawed else (None, problem.steps)
            solutions.append(
                Solution(
                    id=f"{problem.id}-{digest(steps)[:6]}",
                    problem=problem.problem,
                    steps=steps,
                    template=problem.template,
                    labelled=True,
                    first_error=first_error,
                )
            )
    return solutions


def faults(problem: Problem, rng: Random) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Flawed versions of the steps with the place of the fault, in a random order."""
    found = {index: match for index, step in enumerate(problem.steps) if (match := _calculation(step))}
    slip = rng.random() < _SHARE_OF_SLIPS
    # A number far larger than the sound solution's would betray the fault unread.
    largest = 3 * max(map(int, _NUMBER.findall(" ".join([problem.problem, *problem.steps]))), default=0)
    for index in rng.sample(list(found), len(found)):
        calculation = found[index]
        known = _NUMBER.findall(" ".join([problem.problem, *problem.steps[:index]]))
        # A bare "4 * 9 = 36" is true wherever it stands; only words can make right arithmetic a wrong step.
        bare = not re.search(r"[^\W\d]{2}", calculation.string)
        changes = _slips(calculation, rng) if slip or bare else _misreadings(calculation, known, rng)
        for expression, result in changes:
            if _plausible(result, largest) and str(result) not in (*known, calculation["result"]):
                faulty = _rewritten(calculation, expression, result)
                later = _carried(problem, index, {calculation["result"]: str(result)}, largest)
                if later is not None:
                    yield index, (*problem.steps[:index], faulty, *later)


def _calculation(step: str) -> re.Match[str] | None:
    """The step's one calculation, if it has just one and that is right."""
    match = _CALCULATION.search(step) if step.count("=") == 1 else None
    return match if match and evaluate(match["expression"], {}) == int(match["result"]) else None


def _slips(calculation: re.Match[str], rng: Random) -> list[tuple[str, Fraction]]:
    offsets = rng.sample(_SLIPS, len(_SLIPS))
    return [(calculation["expression"], Fraction(calculation["result"]) + offset) for offset in offsets]


def _misreadings(calculation: re.Match[str], known: Sequence[str], rng: Random) -> list[tuple[str, Fraction]]:
    """Right arithmetic with one wrong operation or one wrong quantity."""
    right = calculation["expression"]
    unused = [number for number in dict.fromkeys(known) if number not in _NUMBER.findall(right)]
    wrong: list[str] = []
    for pattern, others in rng.sample([(_OPERATOR, list("+-*/")), (_NUMBER, unused)], 2):
        kind = [right[: old.start()] + new + right[old.end() :] for old in pattern.finditer(right) for new in others]
        wrong += rng.sample(kind, len(kind))
    return [(expression, evaluate(expression, {})) for expression in wrong]


def _carried(problem: Problem, index: int, changed: dict[str, str], largest: int) -> list[str] | None:
    """The steps after the fault, worked again from its result; None if they no longer work out."""
    givens = set(_NUMBER.findall(problem.problem))
    later = []
    for step in problem.steps[index + 1 :]:
        used = changed.keys() & set(_NUMBER.findall(step))
        if used:
            calculation = _calculation(step)
            if calculation is None or used & givens:
                return None
            expression = _NUMBER.sub(lambda number: changed.get(number[0], number[0]), calculation["expression"])
            result = evaluate(expression, {})
            if not _plausible(result, largest) or str(result) == calculation["result"]:
                return None
            changed[calculation["result"]] = str(result)
            step = _rewritten(calculation, expression, result)
        later.append(step)
    return later


def _plausible(result: Fraction, largest: int) -> bool:
    return result.denominator == 1 and 2 <= result <= largest


def _rewritten(calculation: re.Match[str], expression: str, result: Fraction) -> str:
    step = calculation.string
    return f"{step[: calculation.start()]}{expression}{calculation['equals']}{result}{step[calculation.end() :]}"
