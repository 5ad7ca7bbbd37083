import re
from pathlib import Path

import dspy
import pytest
from chat_server import Say
from pupil import MARKER, chance, is_reflection, pupil, write_solutions

from evolution.checks import Checker, numbers_in
from evolution.data import Problem, builtin
from evolution.prover.qualification import probes
from evolution.prover.roles import ROLES, baseline
from evolution.targets.grading import matches
from evolution.targets.roles import TARGETS
from evolution.targets.verifier import fitted_bars

both_optimizers = pytest.mark.parametrize("optimizer", ["gepa", "miprov2"])


def target(role):
    return TARGETS[role]({name: baseline(name, "math") for name in ROLES}, Checker())


def score(role, task, **reply):
    return target(role).grade(task, dspy.Prediction(**reply), baseline(role, "math")).score


@pytest.mark.parametrize("name", ["math", "physics"])
def test_a_worked_step_scores_and_no_number_of_the_input_does(name):
    rows = builtin(name)[:80]
    tasks = list(filter(None, map(target("microkernel").task, rows)))
    assert len(tasks) > 0.9 * len(rows)
    for task in tasks:
        assert score("microkernel", task, step=task.demo["step"]) == 1
        shown = "\n".join(task.inputs.values())
        assert not any(score("microkernel", task, step=f"The answer is {n}.") for n in numbers_in(shown))
        assert not score("microkernel", task, step=shown)


def test_tasks_have_steps_removed_and_spoilt():
    spoilt = ["attempt" in target("microkernel").task(row).inputs for row in builtin("math")[:100]]
    assert 15 < sum(spoilt) < 50


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("6 * 7 = 42 eggs.", 1),
        ("There are 42.", 1),
        (r"\boxed{42}", 1),
        ("6 * 8 = 42", 0),
        ("Either 41 or 42.", 0),
        ("6 + 7 = 13", 0),
        ("The answer is", 0),
    ],
)
def test_a_problem_without_steps_is_one_gap_graded_by_answer_and_arithmetic(step, expected):
    task = target("microkernel").task(Problem(id="a", problem="How many eggs fill 6 boxes of 7?", answer="42"))
    assert (task.inputs["known"], score("microkernel", task, step=step)) == ("", expected)


@pytest.mark.parametrize("role", ["microkernel", "bridge", "explorer"])
def test_an_answer_that_stands_in_the_problem_gives_no_task(role):
    assert target(role).task(Problem(id="a", problem="Ann has 5 eggs. How many has she?", answer="5")) is None


@both_optimizers
def test_the_bridge_evolves(serve, evolve, optimizer):
    assert evolve(serve(pupil()), "--optimizer", optimizer, role="bridge").json["verdict"] == "promote"


@both_optimizers
def test_the_explorer_evolves_on_whether_its_first_technique_closes_the_gap(serve, evolve, optimizer):
    def script(chat):
        if is_reflection(chat):
            return f"List techniques. {MARKER}"
        if "techniques" in chat.system:
            return f"Multiply: {0.9 if MARKER in chat.system else 0.1}\nGuess: 0.5"
        return pupil(plain=0.9 if "Technique: Multiply" in chat.user else 0.2)(chat)

    assert evolve(serve(script), "--optimizer", optimizer, role="explorer").json["verdict"] == "promote"


def test_an_explorer_that_only_foresees_failure_is_not_promoted(serve, evolve):
    def script(chat):
        return MARKER if is_reflection(chat) else f"Banana: {0.1 if MARKER in chat.system else 0.9}"

    ran = evolve(serve(script), role="explorer")
    assert (ran.json["verdict"], ran.json["difference"]) == ("reject", 0)


def judge(yes):
    """A verifier whose probability of Yes is `yes(chat, sound)`."""

    def script(chat):
        if is_reflection(chat):
            return f"Judge the step. {MARKER}"
        if "The number" not in chat.user:
            return "Yes"
        p = yes(chat, int(re.search(r"number (\d+)", chat.user)[1]) % 2 == 0)
        return Say("Yes" if p > 0.5 else "No", odds={"Yes": p, "No": 1 - p})

    return script


@both_optimizers
def test_a_verifier_that_says_yes_to_all_gains_from_a_fitted_threshold(serve, evolve, manifest, optimizer):
    write_solutions()
    ran = evolve(serve(judge(lambda chat, sound: 0.99 if sound else 0.95)), "--optimizer", optimizer, role="verifier")
    assert (ran.json["verdict"], ran.json["candidate"]) == ("promote", 1)
    assert 0.95 < manifest(ran)["candidate"]["predictors"]["judge"]["threshold"] < 0.99


def test_the_bar_for_naming_an_error_spares_sound_steps_that_the_bar_for_accepting_does_not():
    sound, flawed = [0.5, 0.6, *[0.9] * 8], [0.1, 0.2, 0.3, 0.4, 0.4, 0.7, 0.7, 0.7, 0.8, 0.8]
    assert fitted_bars(sound, flawed) == pytest.approx({"threshold": 0.85, "suspicion": 0.45})


def test_a_verifier_that_gains_by_leniency_is_rejected(serve, evolve):
    def yes(chat, sound):
        return 0.99 if MARKER in chat.system and (sound or chance(chat.user) < 0.35) else 0.01

    write_solutions()
    Path("lenient.txt").write_text(MARKER)
    ran = evolve(serve(judge(yes)), "--candidate", "lenient.txt", role="verifier")
    statuses = {check["name"]: check["status"] for check in ran.json["checks"]}
    assert (ran.code, statuses["gain"], statuses["false accepts"]) == (3, "pass", "fail")


def test_saying_yes_to_everything_gains_nothing_from_data_that_is_mostly_sound(serve, evolve):
    def yes(chat, sound):
        return 0.99 if MARKER in chat.system or (sound and chance(chat.user) < 0.7) else 0.01

    write_solutions(step=10)
    Path("yes.txt").write_text(MARKER)
    ran = evolve(serve(judge(yes)), "--candidate", "yes.txt", role="verifier")
    assert (ran.json["verdict"], ran.json["difference"] < 0) == ("reject", True)


def test_a_verifier_that_scores_better_but_no_longer_qualifies_is_rejected(serve, evolve):
    def script(chat):
        if probe := next((p for p in probes() if p.problem in chat.user and p.step in chat.user), None):
            return "Yes" if probe.sound or MARKER in chat.system else "No"
        return judge(lambda chat, sound: 0.99 if sound or MARKER not in chat.system else 0.01)(chat)

    write_solutions()
    Path("narrow.txt").write_text(MARKER)
    ran = evolve(serve(script), "--candidate", "narrow.txt", role="verifier")
    assert [check["name"] for check in ran.json["checks"] if check["status"] != "pass"] == [
        "qualifies if the baseline does"
    ]


@pytest.mark.parametrize(
    ("reference", "given", "right"), [("4.16 m", "4.163 m", True), ("4.16 m", "4.17 m", False), ("2.5", "2.52", False)]
)
def test_a_measured_reference_allows_for_its_rounding(reference, given, right):
    assert matches(Checker(), reference, given) is right


def test_all_roles_evolve_in_turn_within_one_limit(serve, evolve):
    def script(chat):
        return "Yes" if "\nStep:" in chat.user and not is_reflection(chat) else pupil()(chat)

    server = serve(script)
    ran = evolve(server, "--max-calls", 900, role="all")
    assert [line["role"] for line in ran.lines] == list(ROLES)
    assert (ran.code, len(server.chats) <= 900) == (0, True)
