"""Templates: text with slots, filled with random numbers until every calculation comes out well.

{a:3-9}  {a:10-60/5}      draw a whole number from the range, or from every fifth number in it
{x = a * b}               show a calculation and name its result: "6 * 12 = 72"
{a * b}                   show only a value: "72"
{name} {he} {his} {him}   a person and their pronouns, also capitalized; {friend} is somebody else
"""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from random import Random

from evolution.data.generators.expressions import evaluate, names
from evolution.records import Record

_SLOT = re.compile(r"\{([^{}]+)\}")
_DRAW = re.compile(r"\{(\w+):(\d+)-(\d+)(?:/(\d+))?\}")
_CALCULATION = re.compile(r"\{(\w+) = ([^{}]+)\}")
_VALUE = re.compile(r"\{([^{}:=]*[-+*/^%][^{}:=]*)\}")
_NAME = re.compile(r"[a-z]\w*")
_NUMBER = re.compile(r"\b\d+")

_PEOPLE = {
    ("she", "her", "her"): ["Amara", "Bea", "Chloe", "Dina", "Elena", "Farah", "Greta", "Hana", "Ines", "Priya"],
    ("he", "his", "him"): ["Arjun", "Bruno", "Caleb", "Diego", "Emil", "Felix", "Hugo", "Kenji", "Malik", "Omar"],
}
# How far each of a claim's variables counts, by how many it has.
_SEARCH = {0: 0, 1: 60, 2: 8}


class Worked(Record):
    """A template with its slots filled."""

    problem: str
    steps: tuple[str, ...]
    answer: str | None


class Template(Record):
    """A family of problems that differ only in their numbers and names."""

    problem: str
    steps: tuple[str, ...] = ()
    answer: str = "{last}"
    """`last` is the last calculation's result. A claim has no answer."""
    claim: str | None = None
    """What the problem asks to prove, as an expression whose undrawn names range over the positive integers."""
    true: bool = True
    """Whether the claim must hold in every case tried, or fail in one."""
    largest: int = 250

    def draw(self, rng: Random) -> Worked | None:
        """One problem, or None if the numbers drawn do not work out."""
        values: dict[str, Fraction] = {}
        for name, low, high, stride in _DRAW.findall(self.problem):
            values[name] = Fraction(rng.randrange(int(low), int(high) + 1, int(stride or 1)))
        text = " ".join([self.problem, *self.steps, self.answer])
        calculations = _CALCULATION.findall(text)
        for name, expression in calculations:
            values[name] = evaluate(expression, values)
            if not self._presentable(values[name]):
                return None
        # With every number distinct, a step can be neither copied from the text nor right by coincidence.
        constants = {int(number) for _, expression in calculations for number in _NUMBER.findall(expression)}
        if len({*values.values(), *constants}) < len(values) + len(constants):
            return None
        shown = {expression: evaluate(expression, values) for expression in _VALUE.findall(text)}
        if not all(map(self._presentable, shown.values())):
            return None
        if self.claim and _holds(self.claim, values) != self.true:
            return None

        words = dict(_cast(rng)) | {slot: str(value) for slot, value in (values | shown).items()}
        if calculations:
            words["last"] = words[calculations[-1][0]]
        return Worked(
            problem=_fill(self.problem, words),
            steps=tuple(_fill(step, words) for step in self.steps),
            answer=None if self.claim else _fill(self.answer, words),
        )

    def _presentable(self, value: Fraction) -> bool:
        # A 1 would need a singular noun, or stand as a coefficient.
        return value.denominator == 1 and 2 <= value <= self.largest


def _holds(claim: str, values: Mapping[str, Fraction]) -> bool:
    variables = sorted(names(claim) - values.keys())
    cases = product(map(Fraction, range(1, _SEARCH[len(variables)] + 1)), repeat=len(variables))
    return all(evaluate(claim, {**values, **dict(zip(variables, case, strict=True))}) for case in cases)


def _cast(rng: Random) -> Iterator[tuple[str, str]]:
    everybody = [(name, pronouns) for pronouns, people in _PEOPLE.items() for name in people]
    (name, pronouns), (friend, _) = rng.sample(everybody, 2)
    yield from (("name", name), ("friend", friend))
    for slot, pronoun in zip(("he", "his", "him"), pronouns, strict=True):
        yield from ((slot, pronoun), (slot.capitalize(), pronoun.capitalize()))


def _fill(text: str, words: Mapping[str, str]) -> str:
    def show(slot: re.Match[str]) -> str:
        if calculation := _CALCULATION.fullmatch(slot[0]):
            name, expression = calculation.groups()
            return f"{_NAME.sub(lambda used: words[used[0]], expression)} = {words[name]}"
        return words[slot[1].partition(":")[0]]

    return _SLOT.sub(show, text)
