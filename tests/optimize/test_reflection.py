"""What GEPA's reflection is shown, on a small program with two predictors of one signature."""

import dspy
import pytest
from pupil import is_reflection

from evolution.models.engine import Engine, metered
from evolution.models.journal import Journal
from evolution.optimize.contest import Contest
from evolution.optimize.evaluator import Evaluator
from evolution.optimize.gepa import run_gepa
from evolution.optimize.objective import Grade, Objective, Task
from evolution.prompts import Prompt, PromptSet
from evolution.settings import Settings

SIGNATURE = dspy.Signature("text -> reply")


class Relay(dspy.Module):
    def __init__(self):
        self.first, self.second = dspy.Predict(SIGNATURE), dspy.Predict(SIGNATURE)

    def forward(self, text):
        reply = self.first(text=text)
        return self.second(text=reply.reply) if "relay" in text else reply


class Relaying(Objective):
    baseline = PromptSet(predictors={"first": Prompt(instructions="FIRST"), "second": Prompt(instructions="SECOND")})

    def module(self):
        return Relay()

    def grade(self, task, prediction, prompts):
        wrong = "WRONG" in prediction.reply
        return Grade(score=not wrong, feedback="FAULT FOUND" if wrong else "Right.", focus="WRONG at step 140")


@pytest.fixture
def optimize(serve):
    def run(texts, second="WRONG", first="fine"):
        echo = "Current instruction: NEW"
        server = serve(lambda chat: echo if is_reflection(chat) else second if chat.system == "SECOND" else first)
        settings = Settings(model="openai/scripted", api_base=server.url)
        engine = Engine("run", Journal(None), settings.connect(reflection=True), settings.limits, 1)
        tasks = [
            Task(id=str(n), problem=text, inputs={"text": f"{n} {text}"}, reference="") for n, text in enumerate(texts)
        ]
        with engine.active(), metered() as meter:
            contest = Contest(Evaluator(Relaying(), engine), tasks[10:], tasks[:10], meter, 80, 2.0, 8192, 0)
            contest.open()
            run_gepa(contest)
        return contest, [chat for chat in server.chats if is_reflection(chat)]

    return run


def test_only_the_predictor_that_erred_gets_the_feedback(optimize):
    contest, reflections = optimize(["relay"] * 40)
    assert reflections
    assert all("FAULT FOUND" in chat.user and chat.user.endswith("SECOND") for chat in reflections)
    assert [prompt.instructions for prompt in contest.best.predictors.values()] == ["FIRST", "NEW"]


def test_a_predictor_that_runs_one_time_in_ten_still_gets_proposals(optimize):
    contest, _ = optimize((["relay"] + ["plain"] * 9) * 4)
    assert contest.best.predictors["second"].instructions == "NEW"


def test_a_predictor_that_never_runs_is_reported(optimize):
    contest, _ = optimize(["plain"] * 40, first="WRONG")
    assert [note for note in contest.summary("gepa").notes if "never exercised" in note and "second" in note]


def test_a_long_trace_is_cut_to_the_window_around_its_failing_step(optimize):
    trace = "\n".join(f"{'WRONG' if n == 140 else 'sound'} at step {n}, {'and so on ' * 20}" for n in range(200))
    contest, reflections = optimize(["relay"] * 40, second=trace)
    assert len(reflections[0].text) / 2 + reflections[0].body["max_completion_tokens"] <= 8192 < len(trace) / 4
    assert "WRONG at step 140" in reflections[0].user
    assert any(note.startswith("Cut the trace") for note in contest.notes)
