"""The microkernel writes one step of a proof, or revises an attempt at it."""

from collections.abc import Sequence

import dspy

from evolution.checks import blank_result

FINAL_GOAL = "Answer the problem."

_GENERATE = dspy.Signature("problem, known, goal, technique -> step")
# A small model copies whatever stands last, so the wrong attempt stands first.
_REVISE = dspy.Signature("attempt, feedback, problem, known, goal, technique -> step")


class Microkernel(dspy.Module):
    def __init__(self) -> None:
        super().__init__()
        self.generate = dspy.Predict(_GENERATE, max_tokens=192)
        self.revise = dspy.Predict(_REVISE, max_tokens=192)

    def forward(
        self, problem: str, known: str, goal: str, technique: str = "", attempt: str = "", feedback: str = ""
    ) -> dspy.Prediction:
        gap = {"problem": problem, "known": known, "goal": goal, "technique": technique}
        return self.revise(**gap, attempt=attempt, feedback=feedback) if attempt else self.generate(**gap)


def gap_inputs(problem: str, premises: Sequence[str], step: str | None) -> dict[str, str]:
    """How a gap is put to the microkernel, in a search and in training alike. `step` is None for the last gap.

    The goal keeps the step's role but not its result, which may be wrong, or may be the very answer.
    """
    goal = FINAL_GOAL if step is None else blank_result(step) or step
    return {"problem": problem, "known": "\n".join(premises), "goal": goal}
