"""Tell a claim to prove from a question to answer, and a disproof from a proof."""

import re
from collections.abc import Sequence

from evolution.checks import final_answer

_CLAIM = re.compile(r"\b(?:(?:dis)?prove\b|(?:show|verify|demonstrate) that\b)|^\W*(?:claim|theorem|lemma)\b", re.I)
_DENIAL = re.compile(
    r"\b(?:claim|statement|conjecture) (?:is (?:\w+ly |therefore |thus )?(?:false|not true|incorrect|wrong|disproved)"
    r"|does not hold|fails)|\bis a counterexample",
    re.IGNORECASE,
)
_SUPPOSITION = re.compile(r"\b(?:suppose|assume|assuming|if)\b[^.]*", re.IGNORECASE)


def is_claim(problem: str) -> bool:
    return _CLAIM.search(problem) is not None


def denies(steps: Sequence[str]) -> bool:
    """Whether a proof says that the claim is false. Supposing so, for a contradiction, is not saying so."""
    return any(_DENIAL.search(_SUPPOSITION.sub("", step.replace("*", ""))) for step in steps)


def answer_of(problem: str, steps: Sequence[str]) -> str | None:
    """The last result that a solution states. A claim has none."""
    return None if is_claim(problem) else next(filter(None, map(final_answer, reversed(steps))), None)
