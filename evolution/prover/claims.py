"""Tell a claim to prove from a question to answer, and a disproof from a proof."""

import re
from collections.abc import Sequence
from typing import Literal

from evolution.checks import last_answer

_CLAIM = re.compile(r"\b(?:(?:dis)?prove\b|(?:show|verify|demonstrate) that\b)|^\W*(?:claim|theorem|lemma)\b", re.I)
_DENIAL = re.compile(
    r"\b(?:claim|statement|conjecture) (?:is (?:\w+ly |therefore |thus )?(?:false|not true|incorrect|wrong|disproved)"
    r"|does not hold|fails)|\bis a counterexample",
    re.IGNORECASE,
)
_SUPPOSITION = re.compile(r"\b(?:suppos\w+|assum(?:e|ing)|say)\b", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|whether|unless|would|could|might|maybe|perhaps)\b", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:no|not|none|nor|neither|never|nothing|cannot|impossible|false)\b|n't\b", re.IGNORECASE)
_ABSURDITY = re.compile(r"\b(?:contradict|absurd|impossible)", re.IGNORECASE)
_AFFIRMATION = re.compile(r"\b(?:claim|statement|conjecture) (?:is true|holds)", re.IGNORECASE)
# A supposition reaches to the end of its sentence or to a conclusion; a negation, only to the end of its clause.
_THOUGHT = re.compile(r"[.?!](?:\s|$)|\n|\b(?:so|thus|therefore|hence)\b", re.IGNORECASE)
_CLAUSE = re.compile(r"[,;:]|\b(?:and|but)\b", re.IGNORECASE)
_TAKEN_BACK = re.compile(r"[^.\n]*(?:\?|\bis not\W*(?:\n|$)|\b(?:any|no) counterexample)")

Stance = Literal["proof", "disproof", "unclear"]


def is_claim(problem: str) -> bool:
    return _CLAIM.search(problem) is not None


def stance(steps: Sequence[str]) -> Stance:
    """What an argument says of the claim. Supposing it false, for a contradiction, is not saying that it is."""
    text = "\n".join(steps).replace("*", "")
    denials = [(_THOUGHT.split(text[: denial.start()])[-1], denial) for denial in _DENIAL.finditer(text)]
    if all(_SUPPOSITION.search(lead) for lead, _ in denials):
        return "proof"
    lead, last = denials[-1]
    rest = text[last.end() :]
    is_supposed = any(_SUPPOSITION.search(lead) or _CONDITION.search(lead) for lead, _ in denials)
    is_negated, is_affirmed = _NEGATION.search(_CLAUSE.split(lead)[-1]), _AFFIRMATION.search(rest)
    if is_affirmed or _ABSURDITY.search(rest):
        return "proof" if is_supposed or (is_negated and is_affirmed) else "unclear"
    is_plain = not (is_supposed or is_negated or _TAKEN_BACK.match(rest))
    # In the middle of an argument, a denial may follow from what was supposed earlier.
    is_final = not _SUPPOSITION.search(text, 0, last.start()) or not re.search(r"[.\n]\W*\w", rest)
    return "disproof" if is_plain and is_final else "unclear"


def answer_of(problem: str, steps: Sequence[str]) -> str | None:
    """The last result that a solution states. A claim has none."""
    return None if is_claim(problem) else last_answer(steps)
