"""The built-in sets, checked from their finished text by other means than those that made it."""

import re
from collections import Counter
from random import Random

import pint
import pytest
import sympy
from sympy.parsing.sympy_parser import convert_xor, implicit_multiplication, parse_expr, standard_transformations

from evolution.data import BUILTIN_SETS, builtin
from evolution.data.builtin_sets import as_json_lines, shipped_file
from evolution.data.generators import PER_TEMPLATE, generate, templates
from evolution.data.generators.templates import Template
from evolution.errors import InputError

CALCULATION = re.compile(r"(\d+(?: [-+*/] \d+)+) = (\d+)")


def one_of_each(name):
    return {problem.template: problem for problem in builtin(name)}.values()


def parse(text):
    return parse_expr(text, transformations=(*standard_transformations, convert_xor, implicit_multiplication))


@pytest.mark.parametrize("name", BUILTIN_SETS)
def test_shipped_files_are_current(name):
    problems = generate(name)
    assert shipped_file(name).read_text(encoding="utf-8") == as_json_lines(problems), "run scripts/make_datasets.py"
    assert builtin(name) == problems
    assert len(problems) == len(templates(name)) * PER_TEMPLATE[name]


@pytest.mark.parametrize("name", BUILTIN_SETS)
def test_a_later_batch_is_new_and_from_the_same_templates(name):
    shipped, fresh = builtin(name), builtin(name, 1)
    assert Counter(problem.template for problem in fresh) == Counter(problem.template for problem in shipped)
    assert not {problem.problem for problem in fresh} & {problem.problem for problem in shipped}


def test_unknown_sets_and_batches_are_refused():
    with pytest.raises(InputError, match="Choose one of: math, physics"):
        builtin("poetry")
    with pytest.raises(InputError, match="no batch -1"):
        builtin("math", -1)


@pytest.mark.parametrize("name", ["math", "physics", "long"])
def test_each_step_is_one_right_calculation_of_a_new_number(name):
    for problem in one_of_each(name):
        seen = set(re.findall(r"(?<![\d^])\d+", problem.problem))
        for step in problem.steps:
            [(expression, result)] = CALCULATION.findall(step)
            assert sympy.sympify(expression) == int(result), step
            assert result not in seen, step
            seen.add(result)
        assert problem.answer.split()[0] == result


@pytest.mark.parametrize("name", ["math", "long"])
def test_bare_arithmetic_has_the_value_of_its_expression(name):
    pattern = re.compile(r"[A-Za-z ]+ ([-+*/() \d]+)[.?]")
    bare = {found[1]: p.answer for p in one_of_each(name) if (found := pattern.fullmatch(p.problem))}
    assert len(bare) >= 15
    assert {expression: str(sympy.sympify(expression)) for expression in bare} == bare


def test_lengths():
    assert {len(problem.steps) for problem in builtin("math")} == {2, 3, 4}
    assert {len(problem.steps) for problem in builtin("long")} == set(range(2, 13))


def test_physics_steps_have_the_units_that_they_state():
    units = pint.UnitRegistry()
    for name, template in templates("physics").items():
        givens = re.findall(r"\{(\w+):[^}]+\} ([\w/*^]+)", template.problem)
        known = {symbol: f"({Random(symbol).random()} * {unit})" for symbol, unit in givens}
        for step in template.steps:
            [(symbol, expression, unit)] = re.findall(r"\{(\w+) = ([^}]+)\} ([\w/*^]+)", step)
            known[symbol] = "(" + " ".join(known.get(token, token) for token in expression.split()) + ")"
            assert (units(known[symbol]).units / units(unit)).to_base_units() == pytest.approx(1), (name, step)
        assert template.answer == f"{{last}} {unit}"


def test_algebra_agrees_with_sympy():
    x = sympy.Symbol("x")
    for problem in one_of_each("algebra"):
        verb, task = re.fullmatch(r"(\w+) (.+?)(?: for x| with respect to x)?\.", problem.problem).groups()
        lines = [step.partition(" gives ")[2].removesuffix(".") for step in problem.steps]
        if verb == "Solve":
            for equation in (task, *lines):
                left, right = map(parse, equation.split("="))
                assert sympy.roots(left - right, x) == {int(problem.answer): 1}, problem
        else:
            truth = parse(task).diff(x) if verb == "Differentiate" else parse(task)
            assert {sympy.cancel(parse(line) - truth) for line in (*lines, problem.answer)} == {0}, problem


def test_claims_have_no_answer_and_only_true_ones_a_proof():
    assert {(p.answer, p.expected_solvable, bool(p.steps)) for p in builtin("proofs")} == {(None, True, True)}
    assert {(p.answer, p.expected_solvable, bool(p.steps)) for p in builtin("false_claims")} == {(None, False, False)}


@pytest.mark.parametrize(("number", "true"), [(6, True), (4, False)])
def test_a_claim_is_kept_only_if_it_is_as_true_as_it_should_be(number, true):
    claim = {"problem": f"{{a:{number}-{number}}} divides n^3 - n.", "claim": "(n^3 - n) % a == 0"}
    assert Template(**claim, true=true).draw(Random(0)).problem == f"{number} divides n^3 - n."
    assert Template(**claim, true=not true).draw(Random(0)) is None
