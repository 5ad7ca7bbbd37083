"""What an optimizer needs to know: a module, its tasks, and how a reply is graded."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from evolution.gate.guards import Outcome
from evolution.prompts import PromptSet
from evolution.records import Record, optional

LONGEST_INSTRUCTION = 2000

_PLACEHOLDER = re.compile(r"(?<![\w}^_])\{[A-Za-z_]\w+\}")


class Task(Record):
    id: str
    problem: str
    """Tasks that share a problem count as one, and no prompt may quote a holdout's."""
    inputs: dict[str, str]
    reference: str
    rubric: str = optional("")
    demo: dict[str, str] = Field(default_factory=dict)
    """The fields that, with the inputs, make this task a worked example."""
    final: bool = True
    """Whether getting it right solves the problem, and so counts towards the solve rate."""


class Grade(Record):
    score: float
    feedback: str
    blame: str | None = None
    """The predictor at fault, if it is not the last that ran."""
    focus: str = ""
    """The failing step, which survives any cut that is made to fit a reflection's window."""
    solved: bool | None = None
    """Set where the score holds credit that guides the optimizer but is no gain in itself. The gate tests this."""
    false_accept: bool = False
    unjudged: bool = False
    """The judge's reply could not be read."""

    @property
    def succeeded(self) -> bool:
        return self.score == 1 if self.solved is None else self.solved


@dataclass(frozen=True)
class Invocation:
    predictor: str
    inputs: dict[str, str]
    output: str


@dataclass(frozen=True)
class Rollout:
    """One prompt on one task. `prediction` is None after a reply that was cut off or could not be read."""

    task: Task
    grade: Grade
    prediction: Any
    tokens: int
    trace: tuple[Invocation, ...]

    @property
    def outcome(self) -> Outcome:
        grade = self.grade
        score = grade.score if grade.solved is None else float(grade.solved)
        flags = {"solved": grade.succeeded, "false_accept": grade.false_accept, "unjudged": grade.unjudged}
        return Outcome(score=score, tokens=self.tokens, **flags)

    @property
    def reply(self) -> str:
        return "\n\n".join(invocation.output for invocation in self.trace)

    @property
    def culprit(self) -> str | None:
        if self.grade.score == 1 or not self.trace:
            return None
        return self.grade.blame or self.trace[-1].predictor


class Objective(ABC):
    baseline: PromptSet
    model: str = "task"
    """Which of the engine's models runs the module."""
    judged: bool = False
    """Whether grading asks a judge, whose tokens are no cost of the prompt."""
    takes_demos: bool = True
    """False where only the text ships, so that demos would be scored and then lost."""

    @abstractmethod
    def module(self) -> Any:
        """A fresh DSPy module, to which prompts are applied."""

    @abstractmethod
    def grade(self, task: Task, prediction: Any, prompts: PromptSet) -> Grade: ...

    def length_limit(self, predictor: str) -> int:
        """In characters. A baseline that is already longer may not grow."""
        return max(LONGEST_INSTRUCTION, len(self.baseline.predictors[predictor].instructions))

    def lost_placeholders(self, predictor: str, text: str) -> list[str]:
        """Those of the baseline that this text lacks."""
        before = self.baseline.predictors[predictor].instructions
        return sorted(set(_PLACEHOLDER.findall(before)) - set(_PLACEHOLDER.findall(text)))

    def briefing(self, predictor: str) -> str:
        """What a proposer must know of this text and its constraints, if it is no ordinary instruction."""
        return ""

    def tidy(self, predictor: str, proposal: str, tasks: Sequence[Task]) -> str:
        """A proposal in the form in which it is scored and ships. `tasks` are those that it may have quoted."""
        return proposal

    def fault(self, predictor: str, proposal: str) -> str | None:
        """Why a proposal may not be scored, to follow the words "a proposal that"."""
        return None

    def fit(self, prompts: PromptSet, rollouts: Callable[[], Sequence[Rollout]]) -> PromptSet:
        """Set any part of the prompts that is fitted rather than written. `rollouts` runs them on validation tasks."""
        return prompts
