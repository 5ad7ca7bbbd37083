"""The sides of a comparison with stock DSPy: each takes the same objective, tasks and seed, and returns its winner."""

import io
import itertools
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any, Self

import dspy
from dspy.teleprompt.gepa import InstructionProposer
from dspy.utils.exceptions import AdapterParseError

from evolution.errors import halting
from evolution.models.adapter import CompactAdapter, Miss
from evolution.models.engine import Engine, metered, sampling
from evolution.optimize.contest import Contest, validation_size
from evolution.optimize.evaluator import Evaluator
from evolution.optimize.gepa import run_gepa
from evolution.optimize.mipro import run_mipro
from evolution.optimize.objective import Objective, Task
from evolution.optimize.reflection import TEMPERATURE
from evolution.prompts import PromptSet

OPTIMIZERS = {"gepa": run_gepa, "miprov2": run_mipro}
STOCK_REFLECTION_TOKENS = 1024


class OurAdapter(CompactAdapter):
    """Reports a miss as the error that stock optimizers know how to handle."""

    def __call__(self, *args: Any, **options: Any) -> Any:
        try:
            return super().__call__(*args, **options)
        except Miss as miss:
            raise AdapterParseError("CompactAdapter", miss.signature, miss.reply, str(miss)) from None


class Resampling:
    """Stock proposers ask for fresh samples in a way that an engine cannot see, so every reflection is made one."""

    def __init__(self, lm: dspy.LM, seed: int) -> None:
        self._lm, self._samples = lm, itertools.count(seed * 10_000)

    def complete(self, request: Any) -> Any:
        with sampling(next(self._samples)):
            return self._lm(request)

    def __deepcopy__(self, memo: object) -> Self:
        return self


@dataclass(frozen=True)
class Match:
    """What every side is given. An adapter of None is DSPy's default."""

    engine: Engine
    objective: Objective
    train: Sequence[Task]
    validation: Sequence[Task]
    seed: int

    def ours(self, optimizer: str, allowance: int, token_ratio: float, window: int) -> PromptSet:
        """Takes as many of the validation tasks as an evolution would draw."""
        validation = self.validation[: validation_size(allowance)]
        with self.engine.active(), metered() as meter:
            evaluator = Evaluator(self.objective, self.engine)
            contest = Contest(evaluator, self.train, validation, meter, allowance, token_ratio, window, self.seed)
            contest.open()
            OPTIMIZERS[optimizer](contest)
        return contest.best

    def stock(self, optimizer: str, adapter: OurAdapter | None, gepa_calls: int | None = None) -> PromptSet:
        tasks = {frozenset(task.inputs.items()): task for task in (*self.train, *self.validation)}

        def metric(gold, prediction, trace=None, pred_name=None, pred_trace=None):
            with halting():
                task = tasks[frozenset(gold.inputs().items())]
                grade = self.objective.grade(task, prediction, self.objective.baseline)
            return dspy.Prediction(score=grade.score, feedback=grade.feedback) if optimizer == "gepa" else grade.score

        lm = self.engine.lm("reflection")
        port = Resampling(lm, self.seed)
        reflection = dspy.LM(
            lm.model, engine=port, cache=False, temperature=TEMPERATURE, max_tokens=STOCK_REFLECTION_TOKENS
        )
        options = {"metric": metric, "auto": "light", "num_threads": self.engine.concurrency, "seed": self.seed}
        if optimizer == "gepa":
            cap = {"auto": None, "max_metric_calls": gepa_calls} if gepa_calls else {}
            proposer = adapter and InstructionProposer(adapter=adapter)
            stock = dspy.GEPA(**options | cap, reflection_lm=reflection, instruction_proposer=proposer)
        else:
            stock = dspy.MIPROv2(**options, prompt_model=reflection, task_model=self.engine.lm("task"))
        trainset, valset = (list(map(_example, part)) for part in (self.train, self.validation))
        with self._using(adapter), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            student = self.objective.baseline.apply(self.objective.module())
            return PromptSet.of(stock.compile(student, trainset=trainset, valset=valset))

    def scores(self, prompts: PromptSet, adapter: OurAdapter | None, tasks: Sequence[Task]) -> list[float]:
        module = prompts.apply(self.objective.module())

        def score(task: Task) -> float:
            try:
                return self.objective.grade(task, module(**task.inputs), prompts).score
            except AdapterParseError:
                return 0.0

        with self._using(adapter):
            return self.engine.map(score, tasks)

    @contextmanager
    def _using(self, adapter: OurAdapter | None) -> Iterator[None]:
        # By default, ten unreadable replies would zero a whole evaluation or end the run.
        with self.engine.active(), dspy.context(adapter=adapter, trace=[], max_errors=sys.maxsize):
            yield


def _example(task: Task) -> dspy.Example:
    label = {"answer": task.reference} if task.reference else {}
    return dspy.Example(**task.inputs, **task.demo, **label).with_inputs(*task.inputs)
