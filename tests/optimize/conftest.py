import dspy
import pytest

from evolution.models.engine import Engine, metered
from evolution.models.journal import Journal
from evolution.optimize.contest import Contest
from evolution.optimize.evaluator import Evaluator
from evolution.optimize.gepa import run_gepa
from evolution.optimize.mipro import run_mipro
from evolution.optimize.objective import Grade, Objective, Task
from evolution.prompts import Prompt, PromptSet
from evolution.settings import Settings


class Replier(dspy.Module):
    def __init__(self):
        self.reply = dspy.Predict("number -> reply")

    def forward(self, number):
        return self.reply(number=number)


class Replying(Objective):
    def __init__(self, instructions, traits):
        self.baseline = PromptSet(predictors={"reply": Prompt(instructions=instructions)})
        vars(self).update(traits)

    def module(self):
        return Replier()

    def grade(self, task, prediction, prompts):
        return Grade(score=prediction.reply == "right", feedback=prediction.reply)


@pytest.fixture(params=[run_gepa, run_mipro], ids=["gepa", "miprov2"])
def optimizer(request):
    return request.param


@pytest.fixture
def search():
    """Optimize one instruction on numbered tasks, to which the server's script answers `right` or anything else."""

    def run(optimizer, server, instructions="Level 0", allowance=100, validation=20, concurrency=1, **traits):
        settings = Settings(model="openai/scripted", api_base=server.url)
        engine = Engine("run", Journal(None), settings.connect(reflection=True), settings.limits, concurrency)
        tasks = [Task(id=str(n), problem=str(n), inputs={"number": str(n)}, reference="") for n in range(100)]
        with engine.active(), metered() as meter:
            evaluator = Evaluator(Replying(instructions, traits), engine)
            contest = Contest(evaluator, tasks[validation:], tasks[:validation], meter, allowance, 2.0, 32768, 0)
            contest.open()
            optimizer(contest)
        return contest

    return run
