"""Escalation and compaction."""

import pytest

from evolution.models.hosted import ROOM
from evolution.prover.compaction import compacted, size

PROBLEM = "Ivy picks 28 pears and 15 plums, and sells each at 3 dollars. What does she earn?"
PICKS, EARNS = "She picks 28 + 15 = 43 fruits.", "She earns 43 * 3 = 129 dollars."
TANGLE = "She picks 28 + 15 = 30 + 15 = 45 fruits."
WRONG = f"1. {TANGLE}\n2. She earns 45 * 3 = 135 dollars."


def events(result, kind):
    return [event.detail for event in result.events if event.kind == kind]


def only_the_strong(right, wrong):
    return lambda asked: right if asked.model == "strong" else wrong


def test_a_gap_that_stalls_moves_to_the_escalation_model(rig):
    scripts = {"bridge": WRONG, "microkernel": only_the_strong(PICKS, TANGLE)}
    assert rig(**scripts).solve(PROBLEM).outcome == "unsolved"
    run = rig(escalation=True, **scripts)
    result = run.solve(PROBLEM)
    assert (result.outcome, result.answer) == ("verified", "129 dollars")
    assert [event.kind for event in result.events][1:5] == ["gap failed", "gap failed", "gap escalated", "gap filled"]
    assert events(result, "gap escalated")[0].startswith("To openai/strong: She picks")
    assert [chat.model for chat in run.chats].count("strong") == 1
    assert run.engine.journal.usage("run", "escalation").calls == 1
    assert run.logged("gap escalated") == ["To openai/strong"], "a gate's log is shown, and its problems are sealed"
    assert rig(escalation=True, concurrency=4, **scripts).solve(PROBLEM) == result


def test_a_gap_that_the_task_model_fills_costs_no_escalation(rig):
    run = rig(escalation=True, bridge=WRONG, microkernel=PICKS)
    assert run.solve(PROBLEM).outcome == "verified"
    assert {chat.model for chat in run.chats} == {"scripted"}


def test_a_gap_is_escalated_before_it_dies(rig):
    run = rig(escalation=True, bridge=WRONG, explorer="None", microkernel=only_the_strong(PICKS, TANGLE))
    result = run.solve(PROBLEM)
    assert (result.outcome, result.bridges) == ("verified", 1)


def test_the_halves_of_an_escalated_gap_stay_with_that_model_and_the_search_ends(rig):
    run = rig(escalation=True, bridge=WRONG, microkernel=TANGLE)
    result = run.solve(PROBLEM)
    assert result.outcome == "unsolved" and "openai/strong" in result.autopsy.tried
    assert len(events(result, "gap escalated")) == result.bridges == 2
    assert {asked.model for asked in run.asked("microkernel") if "intermediate" in asked.goal} == {"strong"}


def test_flat_search_escalates_a_step_whose_revisions_are_spent(rig):
    run = rig(preset="quick", escalation=True, bridge=only_the_strong(f"1. {PICKS}\n2. {EARNS}", WRONG))
    result = run.solve(PROBLEM)
    assert result.outcome == "verified"
    assert [asked.model for asked in run.asked("bridge")] == ["scripted"] * 3 + ["strong"]
    assert events(result, "gap escalated") == [f"To openai/strong: {TANGLE}"]


ASIDES = [f"Counting {'all over again, ' * 8}there are {n} * 28 = {n * 28} pears." for n in range(4, 18)]
SELLS = "She earns 43 * 3 = 100 + 3 = 103 dollars."
LONG = "\n".join(f"{n}. {step}" for n, step in enumerate([PICKS, *ASIDES, SELLS, "The answer is 103."], 1))


@pytest.mark.parametrize(
    ("search", "role", "field"), [("tree", "microkernel", "known"), ("flat", "bridge", "failures")]
)
def test_near_the_window_a_request_keeps_the_problem_the_premises_and_the_failing_step(rig, search, role, field):
    def solved(spare):
        scripts = {"bridge": lambda asked: LONG.replace(SELLS, EARNS).replace("103", "129") if asked.failures else LONG}
        reply = {"tree": 192, "flat": 448}[search]
        run = rig(search=search, window=spare and spare + reply * ROOM, microkernel=[SELLS, EARNS], **scripts)
        result = run.solve(PROBLEM)
        assert (result.outcome, result.answer) == ("verified", "129")
        assert run.logged("context compacted") == events(result, "context compacted")
        return result, run.asked(role)[-1]

    (roomy, whole), (tight, cut) = solved(None), solved(700)
    assert solved(5000)[1].fields == whole.fields
    assert events(tight, "context compacted") and not events(roomy, "context compacted")
    assert size(cut.fields) < 1400 < size(whole.fields)
    assert cut.problem == PROBLEM and PICKS in cut.fields[field] and SELLS in cut.attempt + cut.failures


def test_lessons_go_first_then_the_oldest_steps_and_never_what_is_needed():
    inputs = {"lessons": "best\nworst", "problem": "p" * 100, "known": "old\npremise\nnew", "feedback": "f" * 1000}
    assert compacted(inputs, size(inputs), ()) == inputs
    assert compacted(inputs, size(inputs) - 1, ()) == inputs | {"lessons": "best"}
    assert compacted(inputs, size(inputs) - 12, ["premise"]) == inputs | {"lessons": "", "known": "premise\nnew"}
    least = compacted(inputs, 0, ["premise"])
    assert (least["problem"], least["known"]) == (inputs["problem"], "premise") and 0 < len(least["feedback"]) < 300
