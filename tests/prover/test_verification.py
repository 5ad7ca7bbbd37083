import subprocess
import sys

import pytest
from chat_server import Say

from evolution.prover.verification import verify

PROBLEM = "Max has 9 red cars and 4 blue cars, and gives 2 cars away. How many cars does he keep?"
SOUND = ["He owns 9 + 4 = 13 cars.", "He keeps 13 - 2 = 11 cars."]
MISREAD = ["He owns 9 - 4 = 5 cars.", "He keeps 5 - 2 = 3 cars."]
TWO_FAULTS = [MISREAD[0], "He keeps 5 - 2 = 1 cars.", "The answer is 1."]


def careful(asked):
    return "No: interpretation: the cars add up." if asked.step == MISREAD[0] else "Yes"


@pytest.mark.parametrize(
    ("problem", "steps", "outcome", "first_error"),
    [
        (PROBLEM, SOUND, "unverified", None),
        (PROBLEM, TWO_FAULTS, "flawed", 1),
        (PROBLEM, ["1 + 1 = 2"], "unverified", None),
        (PROBLEM, [], "unverified", None),
        ("What is 2 + 3 * 4?", ["3 * 4 = 12", "2 + 12 = 14"], "verified", None),
        ("What is 2 + 3 * 4?", ["2 + 3 = 5", "5 * 4 = 20"], "flawed", None),
        ("Prove that 2 + 2 = 4.", ["It is so."], "unverified", None),
        ("Prove that 2 + 2 = 5.", ["It is so."], "flawed", None),
    ],
)
def test_without_a_model(problem, steps, outcome, first_error):
    found = verify(problem, steps)
    assert (found.outcome, found.first_error, len(found.steps)) == (outcome, first_error, len(steps))


def test_without_a_model_dspy_is_not_imported():
    code = "import sys, evolution.prover.verification as v, evolution.prover.presets; v.verify('p', ['1 + 1 = 2']);"
    assert subprocess.check_output([sys.executable, "-c", f"{code} print('dspy' in sys.modules)"]).strip() == b"False"


@pytest.mark.parametrize(
    ("steps", "qualified", "outcome", "first_error", "verdicts"),
    [
        (SOUND, True, "verified", None, 2),
        (SOUND, False, "unverified", None, 2),
        (MISREAD, True, "flawed", 0, 1),
        (MISREAD, False, "unverified", 0, 1),
        (TWO_FAULTS, True, "flawed", 0, 1),
        (TWO_FAULTS, False, "flawed", 1, 0),
    ],
)
def test_with_a_model(rig, steps, qualified, outcome, first_error, verdicts):
    run = rig(verifier=careful, **({} if qualified else {"probe": "Yes"}))
    found = run.verify(PROBLEM, steps)
    assert (found.outcome, found.first_error, len(run.asked("verifier"))) == (outcome, first_error, verdicts)


def test_a_first_step_that_the_checkers_refute_costs_no_call(rig):
    run = rig()
    assert (run.verify(PROBLEM, ["He owns 9 + 4 = 15 cars."]).first_error, run.chats) == (0, [])


def test_an_unreadable_verdict_neither_accepts_nor_accuses(rig):
    found = rig(verifier="Hmm.").verify(PROBLEM, SOUND)
    assert (found.outcome, found.first_error) == ("unverified", None)


def test_the_end_of_the_budget_leaves_a_solution_unverified(rig):
    found = rig(limits={"max_calls": 13}).verify(PROBLEM, SOUND)
    assert (found.outcome, found.out_of_budget) == ("unverified", True)
    assert [step.status for step in found.steps] == ["anchor", "unchecked"]


@pytest.mark.parametrize(
    ("preset", "threshold", "outcome"),
    [("default", None, "unverified"), ("default", 0.7, "verified"), ("thorough", 0.7, "unverified")],
)
def test_a_fitted_threshold_moves_every_bar(rig, preset, threshold, outcome):
    run = rig(preset=preset, threshold=threshold, verifier=Say("Yes", odds={"Yes": 0.6, "No": 0.2, "The": 0.2}))
    assert run.verify(PROBLEM, SOUND).outcome == outcome


@pytest.mark.parametrize(("suspicion", "first_error"), [(None, 0), (0.8, 0), (0.7, 1), (0.5, None)])
def test_a_step_that_is_only_short_of_the_bar_is_neither_accepted_nor_named(rig, suspicion, first_error):
    def verifier(asked):
        yes = {SOUND[0]: 0.75, SOUND[1]: 0.6}.get(asked.step, 0.99)
        return Say("Yes", odds={"Yes": yes, "No": 1 - yes})

    found = rig(threshold=0.85, suspicion=suspicion, verifier=verifier).verify(PROBLEM, SOUND)
    assert (found.outcome, found.first_error) == ("unverified", first_error)
