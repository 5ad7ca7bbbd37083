import pytest
from chat_server import Fault, Say

from evolution.errors import Failure, InputError
from evolution.models.engine import metered
from evolution.prover.presets import PRESETS

PROBLEM = (
    "Ivy picks 28 pears and 15 plums. She drops 6 fruits and sells the rest at 3 dollars each. What does she earn?"
)
PICKS, KEEPS, EARNS = (
    "She picks 28 + 15 = 43 fruits.",
    "She keeps 43 - 6 = 37 fruits.",
    "She earns 37 * 3 = 111 dollars.",
)
RIGHT = f"1. {PICKS}\n2. {KEEPS}\n3. {EARNS}"
SLIP = "She picks 28 + 15 = 45 fruits."
TANGLE = "She picks 28 + 15 = 30 + 15 = 45 fruits."
"""A slip that no single substitution mends."""
SLIPPED = f"1. {SLIP}\n2. She keeps 45 - 6 = 39 fruits.\n3. She earns 39 * 3 = 117 dollars."
CLAIM = "Prove that every prime number is odd."
BOTH = pytest.mark.parametrize("search", ["tree", "flat"])


def kinds(result):
    return [event.kind for event in result.events]


@BOTH
def test_a_right_draft_is_verified_with_one_verdict_a_step(rig, search):
    heard = []
    run = rig(search=search, bridge=RIGHT, on_event=heard.append)
    result = run.solve(PROBLEM)
    assert (result.outcome, result.answer, result.bridges, result.autopsy) == ("verified", "111 dollars", 1, None)
    assert [(step.status, step.voucher) for step in result.steps] == [("anchor", "model")] * 3
    assert [step.premises for step in result.steps] == [(), (0,), (0, 1)]
    assert kinds(result) == ["bridge generated", "accept"] and tuple(heard) == result.events
    assert len(run.asked("verifier")) == 3


def test_one_slip_costs_one_microkernel_call_and_its_result_is_carried_down(rig):
    run = rig(bridge=SLIPPED, microkernel=PICKS)
    result = run.solve(PROBLEM)
    assert (result.outcome, result.answer, result.gaps_filled) == ("verified", "111 dollars", 1)
    assert [step.text for step in result.steps] == [PICKS, KEEPS, EARNS]
    [asked] = run.asked("microkernel")
    assert (asked.goal, asked.technique, asked.temperature) == ("She picks ___ fruits.", "", 0)
    assert not run.asked("explorer")
    assert [asked.step for asked in run.asked("verifier")] == [PICKS, KEEPS, EARNS]


def test_the_checker_computes_what_the_microkernel_miscomputes_and_the_verifier_still_judges_it(rig):
    run = rig(bridge=SLIPPED, microkernel=SLIP)
    assert [step.text for step in run.solve(PROBLEM).steps] == [PICKS, KEEPS, EARNS]
    assert (len(run.asked("microkernel")), run.asked("verifier")[0].step) == (1, PICKS)


def test_a_calculation_that_does_not_come_out_is_revised_and_not_mended(rig):
    run = rig(bridge=SLIPPED, microkernel=["She picks 28 / 15 = 43 fruits.", PICKS])
    assert run.solve(PROBLEM).outcome == "verified"
    assert "28 / 15 = 43" in run.asked("microkernel")[1].attempt


def test_a_revision_hears_the_checker_and_advice_for_its_category(rig):
    run = rig(bridge=SLIPPED, microkernel=["She picks 28 + 15 = 30 + 11 = 41 fruits.", PICKS])
    assert run.solve(PROBLEM).outcome == "verified"
    revision = run.asked("microkernel")[1]
    assert "41" in revision.attempt and "43" in revision.feedback and "Redo the calculation" in revision.feedback


def test_a_revision_that_copies_the_request_is_read_for_its_attempt(rig):
    echo = f"Problem: {PROBLEM}\nAttempt: {PICKS}\nFeedback: 28 + 15 is 43, not 45."
    assert rig(bridge=SLIPPED, microkernel=[TANGLE, echo]).solve(PROBLEM).steps[0].text == PICKS


def test_a_gap_at_the_depth_limit_gets_all_of_the_preset_s_attempts(rig):
    shallow = PRESETS["thorough"].model_copy(update={"bridges": 1, "depth": 0})
    result = rig(preset=shallow, bridge=SLIPPED, microkernel=TANGLE, explorer=Say("1. coun", "length")).solve(PROBLEM)
    assert (result.outcome, kinds(result).count("gap failed"), result.misses) == ("unsolved", 5, 4)


def test_later_attempts_take_fresh_samples_and_the_most_coherent_untried_technique(rig):
    run = rig(bridge=SLIPPED, microkernel=lambda asked: PICKS if asked.technique == "drawing" else TANGLE)
    assert run.solve(PROBLEM).outcome == "verified"
    attempts = [(asked.technique, asked.temperature) for asked in run.asked("microkernel") if not asked.attempt]
    assert attempts == [("", 0), ("counting", 0.7), ("drawing", 0.7)]
    assert len(run.asked("explorer")) == 1


@pytest.mark.parametrize(("refusal", "failures"), [("Too large.", 0), (TANGLE, 3), (Say("She pi", "length"), 3)])
def test_a_hard_gap_is_subdivided_into_a_chain(rig, refusal, failures):
    halfway = "She has 28 pears to begin with."

    def microkernel(asked):
        return halfway if "intermediate" in asked.goal else PICKS if halfway in asked.known else refusal

    result = rig(bridge=SLIPPED, microkernel=microkernel).solve(PROBLEM)
    assert result.outcome == "verified"
    assert kinds(result)[1:-1] == ["gap failed"] * failures + ["gap subdivided", "gap filled", "gap filled"]
    assert [(step.text, step.premises) for step in result.steps[:3]] == [(halfway, ()), (PICKS, (0,)), (KEEPS, (1,))]


def test_a_dead_gap_ends_the_bridge_and_the_next_hears_why(rig):
    run = rig(bridge=[SLIPPED, RIGHT], microkernel=TANGLE, explorer="None")
    result = run.solve(PROBLEM)
    assert (result.outcome, result.bridges) == ("verified", 2)
    assert "re-bridge" in kinds(result) and SLIP in run.asked("bridge")[1].failures


@BOTH
def test_an_unsolved_problem_ends_with_an_autopsy(rig, search):
    stuck = "She keeps 43 - 6 = 40 - 10 = 30 fruits."
    run = rig(search=search, bridge=f"1. 28 + 15 = 43\n2. {stuck}\n3. She earns 90 dollars.", microkernel=stuck)
    result = run.solve(PROBLEM)
    assert (result.outcome, result.answer, result.out_of_budget) == ("unsolved", "90 dollars", False)
    assert any(stuck in text for text in result.autopsy.resisted)
    assert result.autopsy.held == ("28 + 15 = 43",)
    assert {"tree": "subdivision", "flat": "revision"}[search] in result.autopsy.tried
    assert kinds(result).count("gap subdivided") == {"tree": 4, "flat": 0}[search]


def test_a_retry_after_an_error_of_logic_is_verified_adversarially(rig):
    leap = "She picks 28 - 15 = 13 fruits."
    run = rig(
        bridge=f"1. {leap}\n2. {KEEPS}\n3. {EARNS}",
        microkernel=PICKS,
        verifier=lambda asked: "No: logic: they add up." if asked.step == leap else "Yes",
    )
    assert run.solve(PROBLEM).outcome == "verified"
    assert [asked.step for asked in run.asked("verifier") if "Look hard" in asked.requirement] == [PICKS]


def test_independent_gaps_give_the_same_result_at_any_concurrency(rig):
    problem = "Al buys 4 pens at 7 dollars each and 5 mugs at 9 dollars each. What does he pay?"
    draft = "1. Pens cost 4 * 7 = 26 dollars.\n2. Mugs cost 5 * 9 = 40 dollars.\n3. He pays 26 + 40 = 66 dollars."

    def microkernel(asked):
        return "Pens cost 4 * 7 = 28 dollars." if "Pens" in asked.goal else "Mugs cost 5 * 9 = 45 dollars."

    serial, parallel = (rig(bridge=draft, microkernel=microkernel, concurrency=n).solve(problem) for n in (1, 8))
    assert serial == parallel
    assert (serial.answer, [step.premises for step in serial.steps]) == ("73 dollars", [(), (), (0, 1)])


def test_problems_solved_at_once_share_one_qualification_that_none_pays_for(rig):
    run = rig(bridge=RIGHT, concurrency=4)
    problems = [PROBLEM.replace("Ivy", name) for name in ("Ava", "Eva", "Mia", "Zoe")]
    with run.engine.active(), metered() as meter:
        results = run.engine.map(run.prover.solve, problems)
    assert len(run.asked("probe")) == 12
    assert {(result.outcome, result.tokens) for result in results} == {("verified", meter.tokens / 4)}


def test_a_second_run_repeats_no_call_and_counts_the_same_tokens(rig):
    run = rig(bridge=SLIPPED, microkernel=[TANGLE, TANGLE, PICKS])
    first, calls = run.solve(PROBLEM), len(run.chats)
    assert (run.solve(PROBLEM), len(run.chats)) == (first, calls)


@BOTH
@pytest.mark.parametrize(("limits", "budget"), [({"max_calls": 1}, None), ({}, 10)])
@pytest.mark.parametrize(
    ("draft", "outcome", "answer"), [(RIGHT, "unverified", "111 dollars"), (SLIPPED, "unsolved", "117 dollars")]
)
def test_the_end_of_a_budget_returns_the_best_so_far(rig, search, limits, budget, draft, outcome, answer):
    run = rig(search=search, bridge=draft, limits=limits)
    result = run.solve(PROBLEM, token_budget=budget)
    assert (result.outcome, result.answer, result.out_of_budget) == (outcome, answer, True)
    assert len(run.chats) - len(run.asked("probe")) == 1


@BOTH
def test_an_outage_is_not_a_result(rig, search):
    with pytest.raises(Failure):
        rig(search=search, bridge=RIGHT, verifier=Fault(401)).solve(PROBLEM)


@BOTH
def test_cut_off_drafts_are_counted_and_never_used(rig, search):
    result = rig(search=search, bridge=Say(RIGHT, "length")).solve(PROBLEM)
    assert (result.outcome, result.answer) == ("unsolved", None)
    assert result.misses == result.bridges > 1


def test_what_the_checkers_decide_costs_no_verdict(rig):
    run = rig(bridge="1. First, 3 * 4 = 14.\n2. Then 2 + 14 = 16.", microkernel="First, 3 * 4 = 12.")
    result = run.solve("What is 2 + 3 * 4?")
    assert (result.outcome, result.answer, result.steps[-1].voucher) == ("verified", "14", "exact")
    assert len(run.chats) == 2


@pytest.mark.parametrize(("claim", "outcome"), [("2 + 2 = 4", "verified"), ("2 + 2 = 5", "refuted")])
def test_a_claim_that_the_checkers_decide_costs_no_call(rig, claim, outcome):
    run = rig()
    assert (run.solve(f"Prove that {claim}.").outcome, run.chats) == (outcome, [])


def test_flat_search_revises_its_best_solution_and_asks_nothing_about_a_refuted_one(rig):
    run = rig(search="flat", bridge=lambda asked: RIGHT if SLIP in asked.failures else SLIPPED)
    result = run.solve(PROBLEM)
    assert (result.outcome, result.bridges) == ("verified", 3)
    assert [asked.step for asked in run.asked("verifier")] == [PICKS, KEEPS, EARNS]


def test_flat_search_widens_after_errors_of_method_and_resets_when_it_stalls(rig):
    run = rig(search="flat", preset="thorough", bridge=RIGHT, verifier="No: wrong method: count instead.")
    assert run.solve(PROBLEM).bridges == (2 + 3) + (3 + 3) + (4 + 3)
    assert sum("afresh" in asked.failures for asked in run.asked("bridge")) == 4


@BOTH
def test_a_counterexample_leads_to_a_disproof(rig, search):
    proof, disproof = "No prime is divisible by 2.", "The prime 2 is even. The claim is false."
    run = rig(
        search=search,
        bridge=lambda asked: disproof if "may be false" in asked.failures else proof,
        verifier=lambda asked: "No: counterexample: 2 is." if asked.step == proof else "Yes",
        microkernel=proof,
    )
    result = run.solve(CLAIM)
    assert (result.outcome, result.answer) == ("refuted", None)
    assert "disprove the claim" in run.asked("verifier")[-1].requirement


def test_flat_search_tries_a_disproof_after_two_unsolved_rounds(rig):
    run = rig(preset="quick", bridge="Primes look odd.", verifier="No: logic: looks prove nothing.")
    assert run.solve(CLAIM).outcome == "unsolved"
    assert ["may be false" in asked.failures for asked in run.asked("bridge")] == [False] * 6 + [True]


@pytest.mark.parametrize("options", [{"preset": "fast"}, {"search": "beam"}])
def test_an_unknown_preset_or_search_names_the_choices(rig, options):
    with pytest.raises(InputError, match="Choose one of"):
        rig(**options)
