"""Has a model write a small program that tests a claim. The program can refute the claim, but never prove it."""

import re

import dspy

_INSTRUCTIONS = (
    "Write a few lines of Python that test the claim on many small cases, with `assert` and a message that names the "
    "case. Import nothing but math and itertools. Reply with the code alone, or with None if no program could test it."
)
_FENCED = re.compile(r"```[a-z]*\n(.*?)```", re.DOTALL)
_SIGNATURE = dspy.Signature("claim -> code", _INSTRUCTIONS)


class Tester(dspy.Module):
    def __init__(self) -> None:
        super().__init__()
        self.write = dspy.Predict(_SIGNATURE, max_tokens=160)

    def forward(self, claim: str) -> dspy.Prediction:
        code = self.write(claim=claim).code
        return dspy.Prediction(code=fenced[1] if (fenced := _FENCED.search(code)) else code)
