"""The text that evolves: for each predictor of a DSPy module, its instructions and its demos."""

from functools import cached_property
from typing import Any, Self

from pydantic import Field

from evolution.records import Record, digest


class Prompt(Record):
    instructions: str
    demos: tuple[dict[str, str], ...] = ()
    threshold: float | None = Field(default=None, ge=0, le=1)
    """For a predictor that gives verdicts: the raw probability from which it accepts, fitted on labelled steps."""
    suspicion: float | None = Field(default=None, ge=0, le=1, exclude_if=lambda bar: bar is None)
    """Fitted with it: the lower probability under which a step is named as a solution's first error."""

    @property
    def text(self) -> str:
        """Everything in the prompt, for people to read and for checks to search."""
        parts = [self.instructions]
        for number, demo in enumerate(self.demos, 1):
            parts.append("\n".join([f"Demo {number}", *(f"{name}: {value}" for name, value in demo.items())]))
        if self.threshold is not None:
            parts.append(f"Threshold: {self.threshold:.4f}")
        if self.suspicion is not None:
            parts.append(f"Suspicion: {self.suspicion:.4f}")
        return "\n\n".join(parts)


class PromptSet(Record):
    """What is scored is exactly what ships: both go through `apply`."""

    predictors: dict[str, Prompt]

    @cached_property
    def hash(self) -> str:
        return digest(self)

    @property
    def text(self) -> str:
        return "\n\n".join(f"[{name}]\n{prompt.text}" for name, prompt in self.predictors.items())

    @classmethod
    def of(cls, module: Any) -> Self:
        """The prompts that a module holds. Demos keep only what their predictor would show."""
        return cls(predictors={name: _prompt_of(predictor) for name, predictor in module.named_predictors()})

    def apply(self, module: Any) -> Any:
        """Put these prompts into a module, and return it."""
        for name, predictor in module.named_predictors():
            prompt = self.predictors[name]
            predictor.signature = predictor.signature.with_instructions(prompt.instructions)
            if prompt.demos != _prompt_of(predictor).demos:  # Its own may hold more than a prompt keeps of them.
                predictor.demos = list(prompt.demos)
            predictor.threshold, predictor.suspicion = prompt.threshold, prompt.suspicion
            predictor.prompt = prompt  # Word for word: a signature re-indents its instructions.
        return module

    def changed(self, name: str, **fields: Any) -> Self:
        """A copy in which one predictor's prompt has these fields."""
        return type(self)(predictors=self.predictors | {name: self.predictors[name].model_copy(update=fields)})


def _given(demo: Any, name: str) -> bool:
    return demo.get(name) not in (None, "")


def _prompt_of(predictor: Any) -> Prompt:
    signature = predictor.signature
    return Prompt(
        instructions=signature.instructions,
        demos=tuple(
            {name: str(demo[name]) for name in signature.fields if _given(demo, name)}
            for demo in predictor.demos
            if all(_given(demo, name) for name in signature.output_fields)
        ),
        threshold=getattr(predictor, "threshold", None),
        suspicion=getattr(predictor, "suspicion", None),
    )
