"""What skills, tool descriptions and sections share: one string that evolves, its limits, a canary and a patch."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

import dspy
from dspy import lm15
from dspy.adapters import Prompt as Rendered

from evolution.checks.isolated.worker import Remember
from evolution.errors import Refused
from evolution.gate import guards
from evolution.gate.guards import Check
from evolution.gate.margins import TextMargins
from evolution.models.adapter import CompactAdapter
from evolution.optimize.objective import Task
from evolution.prompts import Prompt, PromptSet
from evolution.repo.edit import Edit
from evolution.repo.rewriting import rewrite
from evolution.targets.target import Stage, Target
from evolution.targets.texts.examples import without_examples
from evolution.targets.texts.subject import TEXT, TextSubject
from evolution.targets.trial import Trial

_SIGNATURE = dspy.Signature("request -> reply")


def wording(prompts: PromptSet) -> str:
    return prompts.predictors[TEXT].instructions


class TextTarget(Target):
    takes_demos = False
    rounds = 1
    what: ClassVar[str]
    """Tells a proposer what the text is for."""
    reply_tokens = 192

    def __init__(self, subject: TextSubject, margins: TextMargins, remember: Remember) -> None:
        self._remember = remember
        self.subject, self.margins, self.name = subject, margins, subject.name
        self.baseline = PromptSet(predictors={TEXT: Prompt(instructions=subject.original.strip())})

    def module(self) -> Any:
        return _Agent(self)

    def setting(self, wording: str, tool: str) -> tuple[str, dict[str, Any]]:
        """The system prompt, and any further options, with which the agent meets a request."""
        return wording, {}

    @property
    def cap(self) -> int:
        return self.margins.length

    @property
    def longest(self) -> int:
        """The most characters that may ship. A text that is over its cap may not grow; an empty one may fill it."""
        size, cap = len(self.subject.original), self.cap
        return max(size, min(cap, math.floor(size * (1 + self.margins.growth) + 1e-9))) if size else cap

    def length_limit(self, predictor: str) -> int:
        return self.longest - len(self.subject.shipped(""))

    def lost_placeholders(self, predictor: str, text: str) -> list[str]:
        lost = {name for name in self.subject.text.placeholders if name in self.subject.original and name not in text}
        return sorted(lost.union(super().lost_placeholders(predictor, text)))

    def briefing(self, predictor: str) -> str:
        kept = ", ".join(self.subject.text.placeholders)
        return f"{self.what} Give no examples." + (f" Keep these exactly as they are: {kept}." if kept else "")

    def tidy(self, predictor: str, proposal: str, tasks: Sequence[Task]) -> str:
        return without_examples(proposal, self.subject.original, tasks)

    def typed(self, text: str) -> str:
        return text.strip()

    def fault(self, predictor: str, proposal: str) -> str | None:
        return next((f"cannot be written back: {reason.rstrip('.')}" for reason in self._obstacles(proposal)), None)

    def rules(self, candidate: PromptSet, holdout: Sequence[Task]) -> Sequence[Check]:
        before, after = len(self.subject.original), len(self.subject.shipped(wording(candidate)))
        size = Check(
            name="size",
            status="pass" if after <= self.longest else "fail",
            value=after,
            limit=self.longest,
            detail=f"{before:,} to {after:,} characters",
        )
        writable = guards.rule("can be written back", self._obstacles(wording(candidate)))
        return [*super().rules(candidate, holdout), size, writable]

    def stages(self, trial: Trial) -> Iterator[Stage]:
        yield self.holds(trial, "canary")

    def holds(self, trial: Trial, round: str) -> Stage:
        """On the tasks of this round, the candidate may fall behind by no more than the margin."""
        return Stage(round, lambda: [guards.solve_rate(round, trial.round(round), self.margins.regression)])

    def patch(self, candidate: PromptSet) -> str:
        return self._edit(wording(candidate)).diff

    def _edit(self, wording: str) -> Edit:
        return rewrite(Path(self.subject.repo), self.subject.text, self.subject.parts(wording))

    def _obstacles(self, wording: str) -> list[str]:
        """Why the file cannot take this wording, such as a tag that its template engine would run."""

        def attempt() -> str:
            try:
                self._edit(wording)
            except Refused as error:
                return str(error)
            return ""

        return [reason] if (reason := self._remember(f"write {wording}", attempt)) else []


class _Agent(dspy.Module):
    """Meets a request as the repository's agent would: with the text word for word, and nothing of ours around it."""

    def __init__(self, target: TextTarget) -> None:
        super().__init__()
        self.text = dspy.Predict(_SIGNATURE, max_tokens=target.reply_tokens)
        # A function, since DSPy copies a module whole.
        self._setting = lambda wording, tool: target.setting(wording, tool)

    def forward(self, request: str, tool: str = "") -> dspy.Prediction:
        system, options = self._setting(self.text.prompt.instructions, tool)
        with dspy.context(adapter=_Verbatim(system)):
            return self.text(request=request, config=options)


class _Verbatim(CompactAdapter):
    def __init__(self, system: str) -> None:
        super().__init__()
        self._system = system

    def format(self, signature: Any, demos: Any, inputs: Any) -> Any:
        return Rendered(system=self._system or None, messages=[lm15.Message.user(inputs["request"])])
