"""MIPROv2, with its own bootstrapping, proposer and Bayesian search, and the contest in place of full evaluations."""

import io
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from copy import copy
from functools import partial
from random import Random
from statistics import fmean
from typing import Any

import dspy
from dspy.propose import GroundedProposer

from evolution.errors import halting
from evolution.models.adapter import Miss
from evolution.models.engine import sampling
from evolution.optimize.contest import Contest
from evolution.optimize.objective import Task
from evolution.optimize.reflection import TEMPERATURE, is_terse, proposal_number, reply_tokens, terms
from evolution.prompts import PromptSet

MOST_DEMOS = 4
OPENING_SETS = 3
FAIR_TRIAL = 24
"""The items on which one set of demos must fail to lead for the others to go untried."""
CALLS_PER_PROPOSAL = 100
"""Of the allowance, where demos share it."""

_console = threading.Lock()

# Its log would report inferred scores as if they were measured.
logging.getLogger("dspy.teleprompt.mipro_optimizer_v2").setLevel(logging.WARNING)
# Its proposer passes every input, even those that it was told to leave out, and DSPy warns of that on each call.
logging.getLogger("dspy.predict.predict").addFilter(lambda record: "program_code" not in record.getMessage())


def run_mipro(contest: Contest) -> None:
    objective, engine = contest.evaluator.objective, contest.evaluator.engine
    sets = min(3 + contest.allowance // 80, 10)
    # Bootstrapping may try every example for every set, and must leave most of the allowance for the search.
    train = _typical(contest.train)[: max(contest.allowance // (3 * (sets - 2) * contest.calls_per_task), 2)]
    demos = _affordable_demos(contest, train) if objective.takes_demos else 0
    worked = all(task.demo for task in train)

    def metric(example: Any, prediction: Any, trace: Any = None) -> bool:
        with halting():
            return objective.grade(example.task, prediction, contest.baseline).succeeded

    optimizer = _RacingMIPRO(
        contest,
        metric=metric,
        prompt_model=engine.lm("reflection"),
        task_model=contest.evaluator.lm,
        max_bootstrapped_demos=min(max(demos // 2, 1), demos) if worked else demos,
        max_labeled_demos=demos,
        auto=None,
        num_candidates=sets,
        max_errors=contest.allowance,
        init_temperature=TEMPERATURE,
        track_stats=False,
        seed=contest.seed,
    )
    examples = [dspy.Example(**(task.demo | task.inputs), task=task).with_inputs(*task.inputs) for task in train]
    student = contest.baseline.apply(objective.module())
    trials = max(contest.allowance // 12, 3)
    optimizer.compile(student, trainset=examples, valset=list(contest.validation), num_trials=trials, minibatch=False)


class _RacingMIPRO(dspy.MIPROv2):
    def __init__(self, contest: Contest, **options: Any) -> None:
        super().__init__(**options)
        self._contest = contest

    def _bootstrap_fewshot_examples(self, *args: Any, **options: Any) -> Any:
        """The stock step runs even when it is to be zero-shot."""
        if not self.max_labeled_demos:
            return None
        with _hushed():
            return super()._bootstrap_fewshot_examples(*args, **options)

    def _propose_instructions(self, program: Any, trainset: Any, demo_sets: Any, *_: Any, **options: Any) -> Any:
        """The stock step pays for a first proposal and then overwrites it, and quotes source code in its prompts."""
        proposer = _VettedProposer(
            self._contest,
            prompt_model=self.prompt_model,
            program=program,
            trainset=trainset,
            use_dataset_summary=False,
            program_aware=False,
            use_instruct_history=False,
            set_history_randomly=False,
            rng=self.rng,
            init_temperature=self.init_temperature,
        )
        shared, alone = self._contest.allowance // CALLS_PER_PROPOSAL or 1, options["num_instruct_candidates"] - 1
        proposed = proposer.propose(trainset, program, demo_sets, trial_logs={}, N=shared if demo_sets else alone)
        return {
            index: list(dict.fromkeys([p.signature.instructions, *(t for of, t in proposed if t and of == name)]))
            for index, (name, p) in enumerate(program.named_predictors())
        }

    def _optimize_prompt_parameters(self, program: Any, instructions: Any, demo_sets: Any, _: Any, *rest: Any) -> Any:
        contest = self._contest
        if demo_sets and not _demos_pay(contest, program, demo_sets):
            contest.notes.append("Demos did not beat the baseline, so the search went on without them.")
            demo_sets = None

        def evaluate(candidate: Any, **_: Any) -> Any:
            with halting():
                return dspy.Prediction(score=contest.estimate(PromptSet.of(candidate)))

        if contest.goes_on():
            super()._optimize_prompt_parameters(program, instructions, demo_sets, evaluate, *rest)


class _VettedProposer(GroundedProposer):
    """Makes all its requests at once, and vets the replies in order."""

    def __init__(self, contest: Contest, **options: Any) -> None:
        super().__init__(**options)
        self._contest = contest
        self._requests: list[tuple[str, Callable[[], str]]] = []

    def propose(self, *args: Any, **options: Any) -> list[tuple[str, str | None]]:
        """Each proposal with its predictor's name."""
        contest, first = self._contest, proposal_number(self._contest)
        self.propose_instructions_for_program(*args, **options)

        def ask(position: int) -> str | None:
            with suppress(Miss), sampling(first + position):
                return self._requests[position][1]()
            return None

        replies = contest.evaluator.engine.map(ask, range(len(self._requests)))
        return [(name, contest.vet(name, reply)) for (name, _), reply in zip(self._requests, replies, strict=True)]

    def propose_instruction_for_predictor(self, *, program: Any, pred_i: int, tip: str, **rest: Any) -> None:
        contest, name = self._contest, program.named_predictors()[pred_i][0]
        objective, own = contest.evaluator.objective, copy(self)
        own.rng = Random(self.rng.randint(0, 10**9))
        own.prompt_model = self.prompt_model.copy(max_tokens=reply_tokens(contest, name))
        if not is_terse(objective, name):
            own.use_tip, tip = True, f"{tip} {terms(objective, name)}".strip()
        stock = GroundedProposer.propose_instruction_for_predictor
        self._requests.append((name, partial(stock, own, program=program, pred_i=pred_i, tip=tip, **rest)))


def _demos_pay(contest: Contest, program: Any, demo_sets: Any) -> bool:
    """Try a few sets under the baseline's words, a likelier start than the sampler's random first trials."""
    ahead = False
    for demos in list(zip(*demo_sets.values(), strict=True))[1 : 1 + OPENING_SETS]:
        trial = program.deepcopy()
        for predictor, chosen in zip(trial.predictors(), demos, strict=True):
            predictor.demos = chosen
        if (prompts := PromptSet.of(trial)) == contest.baseline:
            continue
        measured = contest.offer(prompts)
        ahead |= contest.estimate(prompts) > contest.estimate(contest.baseline)
        if not ahead and len(measured) >= FAIR_TRIAL:
            break
    return ahead


def _size(task: Task) -> int:
    return sum(map(len, (task.inputs | task.demo).values()))


def _typical(tasks: Sequence[Task]) -> list[Task]:
    """Tasks of middling length. The shortest teach least, and the longest would cost most on every later call."""
    sizes = sorted(map(_size, tasks))
    return [task for task in tasks if sizes[len(sizes) // 4] <= _size(task) <= sizes[2 * len(sizes) // 3]]


def _affordable_demos(contest: Contest, train: list[Task]) -> int:
    """As many demos as the guard on tokens would allow a candidate that mends a quarter of the baseline's misses."""
    solved = max(contest.estimate(contest.baseline), 1 / 3)
    call = fmean(len(p.text) for p in contest.baseline.predictors.values()) + fmean(map(_size, contest.validation))
    room = call * (contest.token_ratio * (solved + (1 - solved) / 4) / solved - 1)
    return round(min(max(room / fmean(map(_size, train)), 1), MOST_DEMOS))


@contextmanager
def _hushed() -> Iterator[None]:
    """DSPy's bootstrapping prints, draws progress bars, and logs each miss as an error."""
    with _console, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        yield
