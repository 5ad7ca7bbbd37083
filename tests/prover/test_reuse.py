from evolution.prover.roles import ROLES, baseline
from evolution.prover.search import Prover

PROBLEM = "Al buys 4 pens at 7 dollars each and a mug at 9 dollars. What does he pay?"
DRAFT = "1. Pens cost 4 * 7 = 20 + 7 = 27 dollars.\n2. He pays 27 + 9 = 36 dollars."


def test_changing_one_role_pays_again_only_for_that_role_and_what_follows(rig):
    steps = ["Pens cost 4 * 7 = 28 dollars."]
    run = rig(
        bridge=DRAFT, microkernel=lambda asked: steps[-1] if "Pens" in asked.goal else "He pays 28 + 9 = 37 dollars."
    )
    assert run.solve(PROBLEM).answer == "37 dollars"
    before = {role: len(run.asked(role)) for role in ROLES}

    steps.append("The four pens cost 7 * 4 = 28 dollars.")
    prompts = {role: baseline(role, "math") for role in ROLES}
    demo = {"problem": "What is 2 + 2?", "attempt": "It is 5.", "step": "2 + 2 = 4."}
    for name in prompts["microkernel"].predictors:
        prompts["microkernel"] = prompts["microkernel"].changed(name, demos=(demo,))
    run.prover = Prover(run.engine, prompts)
    assert run.solve(PROBLEM).answer == "37 dollars"

    again = {role: run.asked(role)[before[role] :] for role in ROLES}
    assert before["bridge"]
    assert again["microkernel"]
    assert not again["bridge"]
    assert again["verifier"]
    assert all(steps[-1] in asked.known + asked.step for asked in again["verifier"])
