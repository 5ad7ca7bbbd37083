"""Pick things out of a model's text: the answer that it commits to, its numerals, and the results of its sums."""

import re
from fractions import Fraction

from evolution.checks.arithmetic import numeral
from evolution.checks.chains import Reading
from evolution.checks.tokens import NUMERAL, tokenize

BLANK = "___"


def numbers_in(text: str) -> set[Fraction]:
    """The numerals written in a text, without their signs."""
    values = (numeral(token.text) for token in tokenize(text) if token.kind == "number")
    return {value for value in values if value is not None}


def final_answer(text: str) -> str | None:
    """The one result that a reply commits to."""
    marked = re.findall(rf"(?:boxed\{{|####|answer is:?)\s*\$?(-?(?:{NUMERAL}))", text)
    chains = Reading(text).chains
    numerals = marked or re.findall(rf"-?(?:{NUMERAL})", chains[-1].sides[-1].text if chains else text)
    return numerals[-1] if numerals else None


def blank_result(step: str) -> str | None:
    """The step with its calculations and their results blanked out, or None if it has no calculation."""
    chains = [chain for chain in Reading(step).chains if chain.relations]
    for chain in reversed(chains):
        step = step[: chain.sides[0].start] + BLANK + step[chain.sides[-1].end :]
    return step if chains else None
