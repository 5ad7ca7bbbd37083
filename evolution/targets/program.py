"""A user's own DSPy program as a target."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import dspy
import numpy as np
from dspy.utils.exceptions import AdapterParseError

from evolution.data.rows import Domain
from evolution.errors import InputError
from evolution.models.adapter import Miss
from evolution.optimize.objective import Grade, Task
from evolution.prompts import PromptSet
from evolution.records import digest
from evolution.targets.target import Target

Metric = Callable[[Any, Any], Any]
"""From an example and a prediction to a score in [0, 1], or to a `dspy.Prediction` of `score` and `feedback`."""


class Row(NamedTuple):
    id: str
    problem: str
    example: Any
    template: None = None


class ProgramTarget(Target):
    """The program runs under the adapter that its owner has configured, since that is how it will ship."""

    needs = "inputs and labels"
    judged = True

    def __init__(self, name: str, program: Any, examples: Sequence[Any], metric: Metric) -> None:
        if not (isinstance(program, dspy.Module) and program.named_predictors()):
            raise InputError("The program must be a dspy.Module with at least one predictor.")
        self.name, self.baseline = name, PromptSet.of(program)
        self.calls_per_task = len(self.baseline.predictors)
        self._program, self._metric = program, metric
        self._adapter = _Counting(dspy.settings.adapter or dspy.XMLAdapter(use_native_function_calling=True))
        self._rows = [_row(place, example) for place, example in enumerate(examples)]
        if not self._rows:
            raise InputError("There are no examples. Give 100 or more.")
        self._examples = {row.id: row.example for row in reversed(self._rows)}

    def module(self) -> Any:
        program = self._program.deepcopy()
        for _, predictor in program.named_sub_modules(dspy.Predict):  # Frozen ones too.
            predictor.lm = None  # A model of its own would escape the journal and the limits.

        def run(program: Any, texts: Mapping[str, str]) -> Any:
            with dspy.context(adapter=self._adapter):
                return program(**self._example(texts).inputs())

        return _Hosted(program, run)

    def generate(self, domain: Domain, batch: int) -> Sequence[Row]:
        return () if batch else self._rows

    def task(self, row: Row) -> Task:
        inputs, labels = _texts(row.example.inputs()), _texts(row.example.labels())
        return Task(id=row.id, problem=row.problem, inputs=inputs, reference=_listed(labels), demo=labels)

    def grade(self, task: Task, prediction: Any, prompts: PromptSet) -> Grade:
        example = self._example(task.inputs)
        if _texts(example.labels()) != task.demo:
            raise _changed(task.inputs)
        with dspy.context(adapter=self._adapter.inner, lm=dspy.settings.judge, trace=None):
            graded = self._metric(example, prediction)
        score: Any = getattr(graded, "score", graded)
        if not isinstance(score, Real | np.bool_) or not 0 <= float(score) <= 1:
            raise InputError(f"The metric gave {score!r} for {task.problem[:60]!r}. It must give a score from 0 to 1.")
        told = "Right." if score == 1 else f"This scored {float(score):g}. Expected: {task.reference}"
        return Grade(score=float(score), feedback=str(getattr(graded, "feedback", None) or told))

    def _example(self, texts: Mapping[str, str]) -> Any:
        if (id := _id(texts)) not in self._examples:
            raise _changed(texts)
        return self._examples[id]


class _Hosted(dspy.Module):
    """Takes a task's inputs, which are text, and gives the program those of its example, which need not be."""

    def __init__(self, program: Any, run: Callable[[Any, Mapping[str, str]], Any]) -> None:
        super().__init__()
        self.program, self._run = program, run

    def named_predictors(self) -> Any:
        return self.program.named_predictors()

    def forward(self, **texts: str) -> Any:
        return self._run(self.program, texts)


class _Counting(dspy.Adapter):
    """Makes a reply that another adapter cannot read a miss of the prompt, where it would be a failure of the run."""

    def __init__(self, inner: Any) -> None:
        super().__init__()
        self.inner = inner

    def __call__(self, lm: Any, lm_kwargs: Any, signature: Any, demos: Any, inputs: Any) -> Any:
        try:
            return self.inner(lm, lm_kwargs, signature, demos, inputs)
        except AdapterParseError as error:
            miss = Miss("The reply is not in the form that was asked for.", str(error.lm_response))
            miss.signature, miss.inputs = signature, inputs
            raise miss from error


def _row(place: int, example: Any) -> Row:
    try:
        texts = _texts(example.inputs())
    except (AttributeError, ValueError):
        raise InputError(f"Example {place} has no inputs. Write dspy.Example(...).with_inputs(...).") from None
    return Row(_id(texts), "\n".join(texts.values()), example)


def _changed(texts: Mapping[str, str]) -> InputError:
    return InputError(f"An example of this run is missing or changed: {_listed(texts)[:100]!r}. Give the same ones.")


def _id(texts: Mapping[str, str]) -> str:
    return digest(dict(texts))[:16]


def _texts(fields: Any) -> dict[str, str]:
    return {name: str(value) for name, value in sorted(fields.items())}


def _listed(texts: Mapping[str, str]) -> str:
    return "; ".join(f"{name}: {text}" for name, text in texts.items())
