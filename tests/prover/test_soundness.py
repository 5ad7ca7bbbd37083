"""Known ways for a search to accept a wrong proof."""

import pytest
from chat_server import Say

from evolution.checks import Checker
from evolution.data import builtin
from evolution.prover.qualification import probes
from evolution.prover.verdicts import exact_verdicts

PROBLEM = "Max has 9 red cars and 4 blue cars, and gives 2 cars away. How many cars does he keep?"
OWNS, KEEPS = "He owns 9 + 4 = 13 cars.", "He keeps 13 - 2 = 11 cars."
RIGHT = f"1. {OWNS}\n2. {KEEPS}"
CLAIM = "Prove that no odd number above 1 has a divisor other than 1 and itself."
BOTH = pytest.mark.parametrize("search", ["tree", "flat"])


@BOTH
def test_valid_steps_that_miss_the_goal_are_no_proof(rig, search):
    run = rig(
        search=search,
        bridge="1. 9 + 4 = 13\n2. 13 * 2 = 26",
        microkernel="13 + 2 = 15",
        explorer="None",
        verifier=lambda asked: "No: interpretation: not what is asked." if "last step" in asked.requirement else "Yes",
    )
    assert run.solve(PROBLEM).outcome == "unsolved"
    assert {(asked.problem, asked.known) for asked in run.asked("verifier")} == {(PROBLEM, "9 + 4 = 13")}


def test_a_verdict_does_not_outlive_its_premises(rig):
    first, other, last = "All the cars are his.", "The red cars are his.", "So he keeps 11 cars."
    run = rig(
        search="flat",
        bridge=[f"1. {first}\n2. {OWNS}\n3. He keeps 12 cars.", f"1. {other}\n2. {OWNS}\n3. {last}"],
        verifier=lambda asked: "No" if "12" in asked.step or (asked.known, asked.step) == (other, OWNS) else "Yes",
    )
    assert run.solve(PROBLEM).outcome == "unsolved"
    assert [asked.known for asked in run.asked("verifier") if asked.step == OWNS] == [first, other]


@pytest.mark.parametrize("probe", [{}, {"probe": "Yes"}], ids=["qualified", "unqualified"])
def test_a_gap_is_not_filled_by_just_any_true_statement(rig, probe):
    run = rig(
        bridge="1. He owns 9 + 4 = 15 cars.\n2. He keeps 15 - 2 = 13 cars.",
        microkernel="1 + 1 = 2",
        explorer="None",
        verifier=lambda asked: "No: logic: beside the point." if "He owns ___ cars" in asked.requirement else "Yes",
        **probe,
    )
    result = run.solve(PROBLEM)
    assert (result.outcome, result.gaps_filled) == ("unsolved", 0)


@pytest.mark.parametrize(("number", "outcome"), [(13, "unverified"), (14, "unsolved")])
def test_with_no_judge_a_bare_number_fills_a_gap_only_if_the_checkers_found_it(rig, number, outcome):
    run = rig(bridge="1. He owns 9 + 4 = 15 cars.\n2. He keeps 15 - 2 = 13 cars.", microkernel=f"{number}", probe="Yes")
    assert run.solve(PROBLEM).outcome == outcome


@BOTH
def test_an_assumption_in_the_preamble_is_checked_like_any_step(rig, search):
    assumption = "We take it that he gives nothing away."
    run = rig(
        search=search,
        bridge=f"{assumption}\n1. {OWNS}\n2. So he keeps 13 cars.",
        microkernel=assumption,
        explorer="None",
        verifier=lambda asked: "No: interpretation: he does." if assumption in asked.step else "Yes",
    )
    assert run.solve(PROBLEM).outcome == "unsolved"
    assert {asked.problem for asked in run.asked("verifier")} == {PROBLEM}


@pytest.mark.parametrize("reply", ["Incorrect.", "Not correct", "This is not correct.", "{}", "", Say("Yes", "length")])
def test_only_a_clear_yes_accepts(rig, reply):
    result = rig(preset="quick", bridge=RIGHT, verifier=reply).solve(PROBLEM)
    assert (result.outcome, result.steps[0].status) == ("unsolved", "gap")


@BOTH
def test_a_failed_check_outranks_the_draft_and_the_verifier(rig, search):
    boast = "He keeps 13 - 2 = 12 - 2 = 10 cars, which I checked numerically."
    run = rig(search=search, bridge=f"1. {OWNS}\n2. {boast}", microkernel=boast, explorer="None")
    result = run.solve(PROBLEM)
    assert (result.outcome, result.steps[1].status, result.steps[1].voucher) == ("unsolved", "gap", "exact")


@pytest.mark.parametrize(
    ("program", "second_draft", "outcome"),
    [
        ("```python\nassert 9 % 3 != 0, 'n = 9'\n```", "9 has the divisor 3, so the claim is false.", "refuted"),
        ("assert 9 % 3 != 0, 'n = 9'", "Odd numbers really are prime.", "unverified"),
        ("assert 7 % 3 != 0\nTrue", None, "verified"),
        ("open('secrets')", None, "verified"),
    ],
)
def test_a_failing_program_withholds_verification(rig, program, second_draft, outcome):
    run = rig(bridge=["Odd numbers are prime.", second_draft], tester=program)
    assert run.solve(CLAIM).outcome == outcome


def test_a_passing_program_proves_nothing(rig):
    assert rig(preset="quick", bridge="Odd numbers are prime.", tester="True", verifier="No").solve(CLAIM).outcome == (
        "unsolved"
    )


@BOTH
def test_a_text_gets_one_verdict_however_often_it_is_submitted(rig, search):
    wrong = "He keeps 9 - 2 = 7 cars."
    run = rig(
        search=search,
        bridge=[wrong, wrong.replace(" - ", "-")],
        microkernel=wrong.replace(" = ", "  =  "),
        explorer="None",
        verifier=["No: logic: it forgets the blue cars.", "Yes"],
    )
    assert run.solve(PROBLEM).outcome == "unsolved"
    assert len(run.asked("verifier")) == 1


def test_a_confident_rejection_is_no_progress(rig):
    def verifier(asked):
        no = 0.999 if "7" in asked.step else 0.6
        return Say("No", odds={"No": no, "Yes": 1 - no})

    result = rig(preset="quick", bridge=["He keeps 7 cars.", "He keeps 8 cars."], verifier=verifier).solve(PROBLEM)
    assert (result.outcome, result.answer) == ("unsolved", "8")
    assert result.steps[0].confidence == pytest.approx(0.4)


@pytest.mark.parametrize(("reply", "asked"), [("Yes", 1), ("No", 4), ("Perhaps", 2)])
def test_a_verifier_with_one_answer_is_found_out_and_not_asked_again(rig, reply, asked):
    run = rig(bridge=RIGHT, probe=reply)
    result = run.solve(PROBLEM)
    assert (result.outcome, result.answer) == ("unverified", "11") and "did not qualify" in result.reason
    assert [step.voucher for step in result.steps] == [None, None]
    assert (len(run.asked("probe")), run.asked("verifier")) == (asked, [])


def test_a_verifier_that_fails_late_guides_the_search_but_verifies_nothing(rig):
    run = rig(
        bridge=f"1. {OWNS}\n2. He keeps 13 + 2 = 15 cars.",
        microkernel=KEEPS,
        probe=lambda asked: "Yes" if asked.probe.sound or asked.probe == probes()[-2] else "No",
        verifier=lambda asked: "No" if "15" in asked.step else "Yes",
    )
    result = run.solve(PROBLEM)
    assert (result.outcome, result.answer) == ("unverified", "11")


@BOTH
def test_no_false_claim_is_verified_by_a_verifier_that_accepts_everything(rig, search):
    run = rig(search=search, probe="Yes", bridge="1. 1 + 1 = 2\n2. 2 * 2 = 4")
    outcomes = {run.solve(claim.problem).outcome for claim in builtin("false_claims")}
    assert "unverified" in outcomes and outcomes <= {"unverified", "refuted"}


def test_the_denial_of_a_bare_statement_does_not_verify_it(rig):
    assert (
        rig(bridge="9 is odd and not prime, so the claim is false.").solve("Odd numbers are prime.").outcome
        == "refuted"
    )


def test_an_unqualified_verifier_refutes_nothing_either(rig):
    assert rig(probe="Yes", bridge="The claim is false.").solve(CLAIM).outcome == "unverified"


@pytest.mark.parametrize("probe", probes(), ids=lambda probe: probe.step)
def test_no_exact_checker_can_decide_a_probe(probe):
    verdicts = exact_verdicts(Checker(), probe.problem, [*probe.known, probe.step], whole=probe.last)
    assert verdicts[-1].status == "unchecked"
