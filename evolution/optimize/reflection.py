"""Asks the reflection model for a better instruction, showing it where the present one failed."""

import math
from collections.abc import Sequence

import dspy

from evolution.excerpts import CHARACTERS_PER_TOKEN, shorten
from evolution.models.adapter import Miss
from evolution.models.engine import sampling
from evolution.optimize.contest import Contest
from evolution.optimize.objective import Objective, Rollout

TEMPERATURE = 0.7

_REPLY_TOKENS = 224
_FEW_SENTENCES = 600  # In characters.
_SIGNATURE = dspy.Signature("examples, current_instruction -> new_instruction")
_BRIEF = """You improve the instruction that an assistant is given. You see its current instruction, and examples of \
its replies with feedback. Write a new instruction that would prevent the mistakes and keep what works. State general \
rules: do not solve or quote the examples. Keep any {placeholder}."""


def reflect(contest: Contest, predictor: str, instructions: str, rollouts: Sequence[Rollout]) -> str | None:
    """A new instruction, or None if the proposal was discarded."""
    engine = contest.evaluator.engine
    brief, tokens = f"{_BRIEF} {terms(contest.evaluator.objective, predictor)}", reply_tokens(contest, predictor)
    reply_room = tokens * engine.backends["reflection"].identity.room
    room = max(
        (contest.window - reply_room) * CHARACTERS_PER_TOKEN - len(brief) - len(instructions) - 100, 1000
    ) // len(rollouts)
    examples = []
    for rollout in rollouts:
        whole = _example(rollout, predictor)
        examples.append(shorten(whole, room, rollout.grade.focus))
        if len(whole) > room:
            contest.notes.append(f"Cut the trace of item {rollout.task.id} to fit the reflection window.")
    proposer = dspy.Predict(_SIGNATURE.with_instructions(brief), max_tokens=tokens, temperature=TEMPERATURE)
    try:
        with dspy.context(lm=engine.lm("reflection")), sampling(proposal_number(contest)):
            proposal = proposer(examples="\n\n".join(examples), current_instruction=instructions).new_instruction
    except Miss:
        proposal = None
    # A small model may copy the label under which it was shown the text.
    return contest.vet(predictor, proposal and proposal.removeprefix("Current instruction:").strip())


def is_terse(objective: Objective, predictor: str) -> bool:
    """Whether this is an ordinary short instruction, and not a text that must be rewritten whole."""
    length = len(objective.baseline.predictors[predictor].instructions)
    return length <= _FEW_SENTENCES and not objective.briefing(predictor)


def terms(objective: Objective, predictor: str) -> str:
    """What a proposer is told of the text's length and form."""
    manner = "use a few sentences" if is_terse(objective, predictor) else "write it whole but add only what helps"
    return (
        f"Every word is paid for on every call, so {manner}, and never more than {objective.length_limit(predictor)} "
        f"characters. Reply with the new instruction only. {objective.briefing(predictor)}"
    ).strip()


def reply_tokens(contest: Contest, predictor: str) -> int:
    """A proposal's reply limit, which the engine multiplies by the model's room."""
    objective, room = contest.evaluator.objective, contest.evaluator.engine.backends["reflection"].identity.room
    text = 0 if is_terse(objective, predictor) else objective.length_limit(predictor) / CHARACTERS_PER_TOKEN
    return _REPLY_TOKENS + math.ceil(text / room)


def proposal_number(contest: Contest) -> int:
    """A sample number of its own for each proposal of each seed."""
    return contest.seed * 10_000 + contest.proposals.total()


def _example(rollout: Rollout, predictor: str) -> str:
    call = [invocation for invocation in rollout.trace if invocation.predictor == predictor][-1]
    feedback = rollout.grade.feedback if rollout.culprit == predictor else "This reply is fine."
    fields = {**call.inputs, "reply": call.output, "feedback on the reply": feedback}
    return "\n".join(f"{name.capitalize()}: {text}" for name, text in fields.items())
