"""Score against tokens for our optimizers and stock DSPy's, on a simulated model that replays recorded outcomes.

Each proposal is the next prompt of a recorded run, and answers every item as that prompt did. Both sides use the
compact adapter and pay once for identical task requests, so any difference is the search's.
"""

import argparse
import io
import itertools
import json
import logging
import math
import random
import re
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path

import dspy
import numpy as np
from dspy.teleprompt.gepa import InstructionProposer
from outcomes import mean_and_error, print_table

from evolution.models.adapter import CompactAdapter
from evolution.models.budget import Limits
from evolution.models.calls import Ask, Identity, Reply
from evolution.models.engine import Engine, metered
from evolution.models.journal import Journal
from evolution.optimize.contest import Contest
from evolution.optimize.evaluator import Evaluator
from evolution.optimize.gepa import run_gepa
from evolution.optimize.mipro import run_mipro
from evolution.optimize.objective import Grade, Objective, Task
from evolution.pipeline.drawing import VALIDATION_SHARE
from evolution.prompts import Prompt, PromptSet

# The records give each prompt's length, but not an item's or a reply's.
ITEM_CHARACTERS = REPLY_CHARACTERS = 240
ALLOWANCES = (100, 400)


class Recorded:
    """A back end for both the task and the reflection."""

    identity = Identity(name="recorded", address="none", room=8)

    def __init__(self, prompts: list[dict]) -> None:
        self.prompts, self._proposals = prompts, itertools.cycle(range(1, len(prompts)))

    def text(self, number: int) -> str:
        return f"Prompt {number} ".ljust(self.prompts[number]["chars"], "x")

    def outcomes(self, instructions: str) -> str:
        return self.prompts[int(instructions.split()[1])]["outcomes"]

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    def answer(self, ask: Ask) -> Reply:
        system, user = ask.turns[0].content, ask.turns[-1].content
        if system.startswith("Prompt "):
            text = self.outcomes(system)[int(user.split()[1])].ljust(REPLY_CHARACTERS, "x")
        elif re.search("^(Basic|Current) instruction:", user, re.MULTILINE):
            text = self.text(next(self._proposals))
        else:
            text = "A summary.".ljust(REPLY_CHARACTERS, "x")
        sent = sum(len(turn.content) for turn in ask.turns)
        return Reply(text=text, whole=True, model="m", input_tokens=sent // 4, output_tokens=len(text) // 4, cost=0)


class Proposing(Engine):
    """Stock proposers ask for fresh samples in a way that an engine cannot see, so every reflection is made one."""

    samples = itertools.count()

    def ask(self, role: str, ask: Ask) -> Reply:
        return super().ask(role, ask.model_copy(update={"sample": next(self.samples)}) if role == "reflection" else ask)


class Answerer(dspy.Module):
    def __init__(self) -> None:
        self.answer = dspy.Predict("item -> reply")

    def forward(self, item: str) -> dspy.Prediction:
        return self.answer(item=item)


class Answering(Objective):
    def __init__(self, instructions: str) -> None:
        self.baseline = PromptSet(predictors={"answer": Prompt(instructions=instructions)})

    def module(self) -> Answerer:
        return Answerer()

    def length_limit(self, predictor: str) -> int:
        return 9999

    def grade(self, task: Task | None, prediction: dspy.Prediction, prompts: PromptSet | None) -> Grade:
        right = prediction.reply.startswith("1")
        return Grade(score=right, feedback="Right." if right else "Wrong.")


def ours(optimize, allowance: int, engine: Engine, objective: Answering, train: list, validation: list, seed: int):
    """With the limits on length and tokens lifted, since stock has none."""
    train, validation = (
        [Task(id=item, problem=item, inputs={"item": item}, reference="") for item in items]
        for items in (train, validation[: int(allowance * VALIDATION_SHARE)])
    )
    with metered() as meter:
        evaluator = Evaluator(objective, engine)
        contest = Contest(evaluator, train, validation, meter, allowance, math.inf, 8192, seed)
        contest.open()
        optimize(contest)
    return contest.best


def stock(name: str, engine: Engine, objective: Answering, train: list, validation: list, seed: int) -> PromptSet:
    def graded(gold, prediction, trace=None, pred_name=None, pred_trace=None):
        grade = objective.grade(None, prediction, None)
        return dspy.Prediction(score=grade.score, feedback=grade.feedback) if name == "GEPA" else grade.score

    options = {"metric": graded, "auto": "light", "num_threads": 1, "seed": seed}
    if name == "GEPA":
        proposer = InstructionProposer(adapter=CompactAdapter())
        optimizer = dspy.GEPA(**options, reflection_lm=engine.lm("reflection"), instruction_proposer=proposer)
    else:
        optimizer = dspy.MIPROv2(**options, prompt_model=engine.lm("reflection"), task_model=engine.lm("task"))
    trainset, valset = (
        [dspy.Example(item=item).with_inputs("item") for item in items] for items in (train, validation)
    )
    with dspy.context(trace=[]), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        student = objective.baseline.apply(Answerer())
        return PromptSet.of(optimizer.compile(student, trainset=trainset, valset=valset))


def trial(method, prompts: list[dict], seed: int) -> tuple[float, int]:
    """The points that the winner gains over all recorded items, and the tokens spent."""
    model, rng = Recorded(prompts), random.Random(seed)
    items = [f"{number} ".ljust(ITEM_CHARACTERS, "x") for number in range(len(prompts[0]["outcomes"]))]
    engine = Proposing("bench", Journal(None), dict.fromkeys(("task", "reflection"), model), Limits(), concurrency=1)
    with engine.active():
        best = method(engine, Answering(model.text(0)), *(rng.sample(items, len(items)) for _ in range(2)), seed)
    gain = model.outcomes(best.predictors["answer"].instructions).count("1") - prompts[0]["outcomes"].count("1")
    return 100 * gain / len(items), engine.budget.tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="recorded prompt outcomes")
    parser.add_argument("--seeds", type=int, default=24, help="each seed takes the next recorded run in turn")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    runs = [json.loads(path.read_text())["prompts"] for path in sorted(options.folder.glob("*.json"))]
    rows = []
    for name, optimize in (("GEPA", run_gepa), ("MIPROv2", run_mipro)):
        methods = {"stock, light": partial(stock, name)}
        methods |= {f"ours, {calls} calls": partial(ours, optimize, calls) for calls in ALLOWANCES}
        results = {
            label: np.array([trial(method, runs[seed % len(runs)], seed) for seed in range(options.seeds)]).T
            for label, method in methods.items()
        }
        stock_gains, stock_tokens = results["stock, light"]
        for label, (gains, tokens) in results.items():
            relative = [mean_and_error(gains - stock_gains), f"{tokens.sum() / stock_tokens.sum():.2f}"]
            rows.append([name, label, f"{gains.mean():.2f}", f"{tokens.mean():,.0f}", *relative])
    header = ["Optimizer", "Run by", "Points gained", "Tokens", "Points over stock", "Tokens / stock"]
    print_table(f"Means over {options.seeds} seeds, with the standard error (simulated)", header, rows)


if __name__ == "__main__":
    main()
