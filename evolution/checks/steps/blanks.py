"""Take the numbers out of a step: list them, or blank out those that it calculates."""

import re
from fractions import Fraction
from functools import lru_cache

from evolution.checks.arithmetic import numeral
from evolution.checks.chains import Chain, Reading
from evolution.checks.tokens import ANNOTATION, tokenize

BLANK = "___"


@lru_cache(maxsize=4096)
def numbers_in(text: str) -> frozenset[Fraction]:
    """The numerals written in a text, without their signs."""
    # A time or a ratio is no operand, but its numerals are still written.
    tokens = tokenize(re.sub(r"(?<=\d):(?=\d)", " ", ANNOTATION.sub(r" \1 ", text)))
    values = (numeral(token.text) for token in tokens if token.kind == "number")
    return frozenset(value for value in values if value is not None)


@lru_cache(maxsize=4096)
def blank_result(step: str) -> str | None:
    """The step with its calculations and their results blanked out, or None if it has no calculation."""
    reading = Reading(_without_annotations(step))
    chains = [chain for chain in reading.chains if _is_calculation(chain)]
    if not chains:
        return None
    text = reading.text
    says_nothing_else = len(chains) == 1 and all(token.kind == "stop" for token in reading.outside_chains())
    for chain in reversed(chains):
        text = _blank(text, chain, keep_left=says_nothing_else or bool(chain.sides[0].tree.variables))
    return text


def _without_annotations(step: str) -> str:
    """An annotation that is a step's only calculation is written out in place of the result that follows it."""
    plain = ANNOTATION.sub("", step)
    if any(map(_is_calculation, Reading(plain).chains)):
        return plain
    return re.sub(rf"{ANNOTATION.pattern}(?:-?\d+(?:[.,]\d+)*)?", r"\1", step)


def _is_calculation(chain: Chain) -> bool:
    has_work = any(side.tree.core.args for side in chain.sides)
    return has_work and bool(chain.relations) and {"=", "≈"}.issuperset(chain.relations)


def _blank(text: str, chain: Chain, *, keep_left: bool) -> str:
    result = chain.sides[-1]
    start, end = chain.sides[keep_left].start, result.unlabelled[-1].end
    # The prose after a calculation often repeats its result.
    rest = re.sub(rf"(?<![\w.]){re.escape(text[result.start : end])}(?!\w|[.,]\d)", BLANK, text[end:])
    return text[:start].removesuffix("\\left").removesuffix("\\boxed") + BLANK + rest
