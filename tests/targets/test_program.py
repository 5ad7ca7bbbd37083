import json
import re

import dspy
import pytest
from pupil import MARKER, chance, is_reflection

import evolution
from evolution.errors import InputError

EXAMPLES = [dspy.Example(numbers=[n, 7], total=n + 7).with_inputs("numbers") for n in range(300)]
SIGNATURE = dspy.Signature("numbers: list[int] -> total: int", "Add them.")


class Adder(dspy.Module):
    def __init__(self):
        self.add = dspy.Predict(SIGNATURE)

    def forward(self, numbers):
        assert isinstance(numbers, list)
        return self.add(numbers=numbers)


def exact(example, prediction):
    return prediction.total == example.total


def adder(chat):
    if is_reflection(chat):
        return f"Add with care. {MARKER}"
    numbers = re.findall(
        r"\d+", chat.user.partition("</numbers>")[0].partition("]]")[2] or chat.user.partition("</numbers>")[0]
    )
    total = sum(map(int, numbers))
    return (
        f"<total>{total}</total>"
        if chance(total) < (0.95 if MARKER in chat.text or chat.demos else 0.3)
        else "I wonder."
    )


@pytest.fixture
def options(serve):
    return {"model": "openai/scripted", "api_base": serve(adder).url, "effort": "quick"}


@pytest.mark.parametrize("optimizer", ["gepa", "miprov2"])
def test_a_users_program_evolves_under_its_own_adapter_and_replays(options, optimizer):
    program = Adder()
    program.set_lm(dspy.LM("openai/never-called", api_base="http://127.0.0.1:1"))
    run = evolution.evolve_program(program, EXAMPLES, exact, optimizer=optimizer, **options)
    evolved = run.apply(program).add
    assert run.verdict == "promote" and (MARKER in evolved.signature.instructions or evolved.demos)
    assert program.add.signature.instructions == "Add them."
    assert evolution.replay_program(run.run, program, EXAMPLES, exact).candidate == run.manifest.candidate
    with pytest.raises(evolution.EvolutionError, match=r"First difference|replay made"):
        evolution.replay_program(run.run, program, EXAMPLES, lambda example, prediction: 0)


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.txt").write_text(f"Add with care. {MARKER}")
    return {"candidate": "mine.txt", "items": 2}


def test_the_baseline_is_the_program_with_all_its_demos_and_frozen_parts(serve, options, mine):
    class Twice(Adder):
        def __init__(self):
            self.add, self.frozen = dspy.ChainOfThought(SIGNATURE), Adder()
            self.add.predict.demos = [dspy.Example(numbers=[900, 1], total=901)]  # It lacks the thought.
            self.frozen.set_lm(dspy.LM("openai/never-called", api_base=options["api_base"]))
            self.frozen._compiled = True

        def forward(self, numbers):
            self.frozen(numbers=numbers)
            return super().forward(numbers)

    server = serve(lambda chat: "<plan>So.</plan>" * ("<plan>" in chat.text) + "<total>1</total>")
    evolution.evolve_program(Twice(), EXAMPLES, exact, **options | mine | {"api_base": server.url})
    assert {chat.body["model"] for chat in server.chats} == {"scripted"}
    assert {"901" in json.dumps(chat.body) for chat in server.chats if "<plan>" in chat.system} == {True}


def test_a_run_is_resumed_in_python_and_only_with_its_own_labels(options, mine):
    run = evolution.evolve_program(Adder(), EXAMPLES, exact, **options, **mine)
    assert f"evolve_program(program, examples, metric, name='Adder', resume='{run.run}'" in run.next_step
    with pytest.raises(InputError, match="missing or changed"):
        evolution.evolve_program(
            Adder(), [e.copy(total=0).with_inputs("numbers") for e in EXAMPLES], exact, resume=run.run
        )


def test_a_resumed_run_sends_no_second_candidate_to_the_holdout(serve, options):
    def script(chat):
        if is_reflection(chat):
            return f"Add with care. {MARKER} {'Be strict.' * ('Be strict' in chat.text)}"
        return adder(chat).replace("I wonder.", "<total>0</total>")

    def strict(example, prediction):
        return dspy.Prediction(score=exact(example, prediction), feedback="Be strict.")

    options |= {"api_base": serve(script).url, "optimizer": "gepa", "calls": 60, "items": 2}
    run = evolution.evolve_program(Adder(), EXAMPLES, exact, **options)
    with pytest.raises(evolution.EvolutionError, match="Another candidate"):
        evolution.evolve_program(Adder(), EXAMPLES, strict, resume=run.run)


def test_a_metric_out_of_range_is_refused(options):
    with pytest.raises(InputError, match="from 0 to 1"):
        evolution.evolve_program(Adder(), EXAMPLES, lambda example, prediction: 100, **options)


def test_examples_need_inputs(options):
    with pytest.raises(InputError, match="Example 0 has no inputs"):
        evolution.evolve_program(Adder(), [dspy.Example(total=1)], exact, **options)
