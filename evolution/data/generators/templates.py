"""Templates: text with slots, filled with random numbers until every calculation comes out well.

{a:3-9}  {a:10-60/5}    draw a whole number from the range, or from every fifth number in it
{x = a * b}             show a calculation and name its result: "6 * 12 = 72"
{name} {he} {his} {him} a person and their pronouns, also capitalized; {friend} is somebody else
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from random import Random

from evolution.data.generators.expressions import evaluate
from evolution.records import Record

_SLOT = re.compile(r"\{([^{}]+)\}")
_DRAW = re.compile(r"\{(\w+):(\d+)-(\d+)(?:/(\d+))?\}")
_CALCULATION = re.compile(r"\{(\w+) = ([^{}]+)\}")
_NAME = re.compile(r"[a-z]\w*")
_NUMBER = re.compile(r"\b\d+")

_PEOPLE = {
    ("she", "her", "her"): ["Amara", "Bea", "Chloe", "Dina", "Elena", "Farah", "Greta", "Hana", "Ines", "Priya"],
    ("he", "his", "him"): ["Arjun", "Bruno", "Caleb", "Diego", "Emil", "Felix", "Hugo", "Kenji", "Malik", "Omar"],
}


class Worked(Record):
    """A template with its slots filled."""

    problem: str
    steps: tuple[str, ...]
    answer: str | None


class Template(Record):
    """A family of problems that differ only in their numbers and names."""

    problem: str
    steps: tuple[str, ...] = ()
    largest: int = 250

    def draw(self, rng: Random) -> Worked | None:
        """One problem, or None if the numbers drawn do not work out."""
        values: dict[str, Fraction] = {}
        for name, low, high, stride in _DRAW.findall(self.problem):
            values[name] = Fraction(rng.randrange(int(low), int(high) + 1, int(stride or 1)))
        calculations = [found for step in self.steps for found in _CALCULATION.findall(step)]
        constants = {int(number) for _, expression in calculations for number in _NUMBER.findall(expression)}
        for name, expression in calculations:
            result = values[name] = evaluate(expression, values)
            # A result of 1 would need a singular noun.
            if result.denominator != 1 or not 2 <= result <= self.largest:
                return None
        # With every number distinct, a step can be neither copied from the text nor right by coincidence.
        if len({*values.values(), *constants}) < len(values) + len(constants):
            return None
        words = dict(_cast(rng)) | {name: str(value) for name, value in values.items()}
        steps = tuple(_fill(step, words) for step in self.steps)
        return Worked(problem=_fill(self.problem, words), steps=steps, answer=words[calculations[-1][0]])


def _cast(rng: Random) -> Iterator[tuple[str, str]]:
    everybody = [(name, pronouns) for pronouns, names in _PEOPLE.items() for name in names]
    (name, pronouns), (friend, _) = rng.sample(everybody, 2)
    yield from (("name", name), ("friend", friend))
    for slot, pronoun in zip(("he", "his", "him"), pronouns, strict=True):
        yield from ((slot, pronoun), (slot.capitalize(), pronoun.capitalize()))


def _fill(text: str, words: dict[str, str]) -> str:
    def show(slot: re.Match[str]) -> str:
        if calculation := _CALCULATION.fullmatch(slot[0]):
            name, expression = calculation.groups()
            return f"{_NAME.sub(lambda used: words[used[0]], expression)} = {words[name]}"
        return words[slot[1].partition(":")[0]]

    return _SLOT.sub(show, text)
