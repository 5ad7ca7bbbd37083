"""Find the words and signs beside a value that make an answer mean something other than that value."""

import re
from bisect import bisect_left
from itertools import takewhile

from evolution.checks.chains import Reading, Side
from evolution.checks.tokens import Token
from evolution.checks.vocabulary import NEGATING

_REACH = 40
_BEFORE = re.compile(
    rf"\b(?:(?:{'|'.join(sorted(NEGATING))})(?: be| equal(?: to)?)?|negative|minus|twice|\w+ than(?: or equal to)?"
    r"|half(?: of)?|(?:third|quarter|square|cube|root|reciprocal) of)[\s$*]*\Z",
    re.IGNORECASE,
)
_AFTER = re.compile(
    r"[\s$*]+(?:squared|cubed|factorial|thirds|fourths|fifths|tenths|and a half|below zero|or (?:more|less)"
    r"|(?:plus|minus|times|(?:divided|multiplied) by|(?:with (?:a )?)?remainder(?: of)?|r) \d+)\b",
    re.IGNORECASE,
)


def qualified(reading: Reading, side: Side, end: int) -> str:
    """The side up to `end`, with what governs it, as in "half of 12", "12 squared", "x > 12" or "1 ± 2"."""
    start = side.start
    at = bisect_left(reading.tokens, start, key=lambda token: token.start)
    earlier, later = reading.tokens[:at][::-1], reading.tokens[at + len(side.tokens) :]
    formula = [*reversed(list(takewhile(is_formula, earlier))), *side.tokens, *takewhile(is_formula, later)]
    if any(token.text == "±" for token in formula):
        return reading.excerpt(formula[0].start, formula[-1].end)
    if earlier and earlier[0].kind == "relation" and earlier[0].text not in "=≈":
        start = [earlier[0], *takewhile(is_formula, earlier[1:])][-1].start
    elif before := _BEFORE.search(reading.text, max(0, start - _REACH), start):
        start = before.start()
    after = _AFTER.match(reading.text, side.unlabelled[-1].end)
    return reading.excerpt(start, after.end() if after else end)


def is_formula(token: Token) -> bool:
    return token.kind not in ("word", "stop", "relation")
