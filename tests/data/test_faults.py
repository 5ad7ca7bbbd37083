import re

import pytest

from evolution.data import Problem, builtin, planted_faults
from evolution.data.generators.expressions import evaluate


@pytest.fixture(scope="module")
def pairs():
    return list(zip(builtin("math"), planted_faults(builtin("math")), strict=True))


def adds_up(step):
    [(expression, result)] = re.findall(r"(\d+(?: [-+*/] \d+)+) = (\d+)", step)
    return evaluate(expression, {}) == int(result)


def test_half_are_sound_and_all_are_labelled(pairs):
    assert sum(solution.first_error is None for _, solution in pairs) == len(pairs) // 2
    assert all(solution.labelled and solution.template == problem.template for problem, solution in pairs)


def test_the_label_is_the_first_step_that_changed(pairs):
    for problem, solution in pairs:
        changed = [right != written for right, written in zip(problem.steps, solution.steps, strict=True)]
        assert solution.first_error == (changed.index(True) if any(changed) else None)


def test_a_fault_is_carried_to_a_wrong_answer_with_no_second_slip(pairs):
    for problem, solution in pairs:
        if solution.first_error is not None:
            assert all(map(adds_up, solution.steps[solution.first_error + 1 :]))
            assert re.findall(r"= (\d+)", solution.steps[-1]) != [problem.answer]


def test_most_faults_are_invisible_to_arithmetic(pairs):
    hidden = [adds_up(s.steps[s.first_error]) for _, s in pairs if s.first_error is not None]
    assert 0.6 < sum(hidden) / len(hidden) < 0.9


def test_the_seed_decides():
    problems = builtin("long")[:20]
    assert planted_faults(problems, 1) == planted_faults(problems, 1) != planted_faults(problems, 2)


@pytest.mark.parametrize("steps", [(), ("It is plain.",), ("So 1.5 + 2 + 3 = 6.5 in all.",), ("So 2 + 2 = 5.",)])
def test_problems_with_no_calculation_to_spoil_are_left_out(steps):
    assert planted_faults([Problem(id="p", problem="Add 2 and 3.", steps=steps)]) == []
