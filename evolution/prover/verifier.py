"""The verifier judges one step. Its verdict comes first, so that one token's odds give its confidence."""

import math
import re
from collections.abc import Sequence
from typing import Any, cast

import dspy

from evolution.models.adapter import Miss
from evolution.prover.categories import ADVICE, Category
from evolution.prover.claims import is_claim, stance
from evolution.prover.presets import PRESETS
from evolution.records import Record

TYPED_CONFIDENCE = 0.99
"""What a plain Yes is worth where the back end gives no odds."""

_YES, _NO = ("yes", "correct"), ("no", "not", "incorrect", "wrong")
_VERDICT = re.compile(
    r"[\W_]*(?:(?P<yes>yes\b(?!\s*(?:\?|/|or\b|and no\b))|correct(?=[*_]*(?:[.!:,\n]|$)))"
    r"|(?:no\b(?!\s+(?:errors?|mistakes?|issues?)\b)|not correct|incorrect|wrong))[\s*_\"'.,:;!–-]*",
    re.IGNORECASE,
)
_RETRACTION = re.compile(
    r"\b(?:incorrect|invalid|wrong|(?:not|isn't) (?:correct|right|valid)|no[:,]|(?:score|confidence)\W+0(?!\.[5-9]))",
    re.IGNORECASE,
)
_CATEGORY = re.compile(rf"(?:category\W*)?({'|'.join(ADVICE).replace(' ', '[ _]')})\b[^:\n]{{0,10}}(?::|$)", re.I)
_SIGNATURE = dspy.Signature("problem, known, step, requirement -> verdict")


class Verifier(dspy.Module):
    def __init__(self) -> None:
        super().__init__()
        self.judge = dspy.Predict(_SIGNATURE, max_tokens=96, top_logprobs=5)

    def forward(self, problem: str, known: str, step: str, requirement: str = "") -> dspy.Prediction:
        return self.judge(problem=problem, known=known, step=step, requirement=requirement)


def step_inputs(
    problem: str, earlier: Sequence[str], step: str, *, last: bool = False, goal: str = "", adversarial: bool = False
) -> dict[str, str]:
    """How a step is put to the verifier, in a search and in training alike. `goal` is that of the gap it fills."""
    requirements = []
    if last:
        aim = "answer exactly what the problem asks"
        if is_claim(problem):
            aim = "disprove the claim" if stance([*earlier, step]) == "disproof" else "prove the whole claim"
        requirements.append(f"This is the last step. With the known steps it must {aim}.")
    elif goal:
        requirements.append(f"The step must reach this goal: {goal}")
    if adversarial:
        requirements.append("An earlier attempt was wrong. Look hard for a flaw or a counterexample.")
    return {"problem": problem, "known": "\n".join(earlier), "step": step, "requirement": " ".join(requirements)}


class Judgement(Record):
    probability: float
    """That the step is right, before any threshold is applied."""
    from_logprobs: bool
    category: Category
    reason: str

    def confidence(self, threshold: float | None) -> float:
        """The probability with its log-odds shifted, so that `threshold` falls on the default preset's bar.

        A typed verdict has no scale to shift.
        """
        return shifted(self.probability, threshold if self.from_logprobs else None)


def shifted(probability: float, threshold: float | None) -> float:
    if threshold is None:
        return probability
    odds = _odds(probability) / _odds(threshold) * _odds(PRESETS["default"].accept)
    return round(odds / (1 + odds), 12)


def judgement(prediction: Any) -> Judgement:
    """Read the verifier's reply. Raises `Miss` unless it opens with one clear verdict."""
    reply = prediction.verdict
    verdict = _VERDICT.match(reply)
    if verdict is None or (verdict["yes"] and _RETRACTION.search(reply)):
        raise Miss('The reply must be "Yes", or "No: category: reason".', reply)
    rest = reply[verdict.end() :]
    named = _CATEGORY.match(rest)
    measured = _probability(prediction.get("logprobs") or ())
    typed = TYPED_CONFIDENCE if verdict["yes"] else 1 - TYPED_CONFIDENCE
    return Judgement(
        probability=typed if measured is None else measured,
        from_logprobs=measured is not None,
        category=cast(Category, named[1].lower().replace("_", " ")) if named else "other",
        reason=(rest[named.end() :] if named else rest).strip(),
    )


def _probability(tokens: Sequence[Any]) -> float | None:
    """Yes against No, at the token that gave the verdict."""
    thought = max((place + 1 for place, token in enumerate(tokens) if "</think>" in token.token), default=0)
    token = next((token for token in tokens[thought:] if _word(token.token) not in ("", "verdict")), None)
    if token is None or _word(token.token) not in _YES + _NO:
        return None
    odds = {option.token: math.exp(option.logprob) for option in (token, *token.top)}
    # A word that is not listed is no likelier than the least that is, nor than all that is left.
    unlisted = max(min(*odds.values(), 1 - sum(odds.values())), 1e-12)
    yes, no = (sum(p for text, p in odds.items() if _word(text) in words) or unlisted for words in (_YES, _NO))
    return yes / (yes + no)


def _word(token: str) -> str:
    return "".join(filter(str.isalpha, token.casefold()))


def _odds(probability: float) -> float:
    probability = min(max(probability, 1e-12), 1 - 1e-12)
    return probability / (1 - probability)
