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


def test_a_metric_out_of_range_is_refused(options):
    with pytest.raises(InputError, match="from 0 to 1"):
        evolution.evolve_program(Adder(), EXAMPLES, lambda example, prediction: 100, **options)


def test_examples_need_inputs(options):
    with pytest.raises(InputError, match="Example 0 has no inputs"):
        evolution.evolve_program(Adder(), [dspy.Example(total=1)], exact, **options)
