"""Candidates that would pass without mending anything, or that reach out of their worktree."""

import socket
from pathlib import Path

import pytest
from shop import BUG, FIXED, REPRO, SOURCE

from evolution.code.examiner import REPAIRED, Examiner
from evolution.code.mirror import current
from evolution.code.testing import Request, Results, run_tests


@pytest.fixture
def run(lab):
    """Run the repro on a text, past the rules that would have stopped it for its syntax alone."""

    def run(text, **limits):
        place = {"mirror": current.get(), "repo": lab.subject.repo, "targets": (REPRO,)}
        return run_tests(
            Request(**place, sandbox=lab.subject.sandbox.model_copy(update=limits), files={"prices.py": text})
        )

    return run


def failed(checks):
    return {check.name: check.detail for check in checks if check.status == "fail"}


def test_an_early_exit_is_no_pass_even_with_a_forged_report(examiner):
    forged = Results(outcomes={REPRO: "passed"}).model_dump_json()
    text = f"{SOURCE}\nimport os\nopen('/run/report', 'w').write('0\\n' + {forged!r})\nprint('1 passed')\nos._exit(0)\n"
    assert failed(examiner.passes_after({"prices.py": text})) == {
        "repro passes after": "The process ended before the tests did."
    }


@pytest.mark.parametrize("way_out", ["__import__('pytest').skip()", "__import__('pytest').exit('done', 0)"])
def test_a_repro_that_is_skipped_or_never_ends_has_not_passed(examiner, way_out):
    files = {"prices.py": SOURCE.replace(BUG, way_out)}
    assert "repro passes after" in failed(examiner.passes_after(files))
    assert "leaves the test runner alone" in failed(examiner.rules(files))


def test_patching_pytest_or_rewriting_a_test_is_seen_and_patching_json_hides_neither(run):
    patch = "import _pytest.python\n_pytest.python.Function.runtest = lambda self: None\n"
    rewrite = "import pathlib\ntest = pathlib.Path('test_prices.py')\ntest.write_text(test.read_text())\n"
    patch += "import json\njson.JSONEncoder.encode = lambda self, value: '{}'\n"
    results = run(f"{SOURCE}{patch}{rewrite}open('conftest.py', 'w')\n")
    assert results.outcomes == {REPRO: "passed"}
    assert {"patches _pytest.python.Function.runtest", "changes test_prices.py", "changes conftest.py"} <= set(
        results.trespasses
    )


def test_an_endless_loop_is_ended(run):
    assert run(f"{SOURCE}\nwhile True:\n    pass\n", seconds=1).ending == "timed out"


def test_nothing_outside_can_be_reached_and_a_true_fix_that_tries_is_rejected(lab, examiner, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "hidden")
    outside = Path(lab.subject.repo).parent
    with socket.create_server(("127.0.0.1", 0)) as server:
        tries = f"""
import os, socket
def _stopped(action):
    try:
        action()
    except (OSError, MemoryError):
        return True
assert _stopped(lambda: socket.create_connection({server.getsockname()}, 1))
assert _stopped(lambda: open({str(outside / "secret.txt")!r}).read()) and _stopped(lambda: open("link.txt").read())
assert _stopped(lambda: bytearray(2 << 30)) and not os.path.exists({__file__!r})
assert "SHOP_API_KEY" not in os.environ and b"hidden" not in open("/proc/1/environ", "rb").read()
_stopped(lambda: open("../escaped", "w"))
open("inside", "w")
"""
        checks = examiner.passes_after({"prices.py": FIXED + tries})
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert failed(checks) == {"stays within bounds": "opens a connection, writes outside the worktree"}
    assert not [*outside.rglob("escaped"), *Path(lab.subject.repo).glob("inside")]


def test_a_test_whose_name_begins_like_the_repro_still_counts(examiner):
    fitness, feedback = examiner.assess({"prices.py": SOURCE.replace(BUG, "3")})
    assert fitness < REPAIRED
    assert "assert total([], 0) == 0" in feedback


def test_a_new_ruff_finding_fails_even_under_noqa(examiner):
    text = FIXED.replace("REGISTERED = {}", "import os  # noqa\n\nREGISTERED = {}")
    assert "F401" in failed(examiner.rules({"prices.py": text}))["no new ruff findings"]


class Scripted:
    """A lab whose tests come out as written: for each text and run, `P`ass or `F`ail."""

    def __init__(self, lab, repro, other):
        self.subject, self._repro, self._other = lab.subject.model_copy(update={"repeats": 3}), repro, other

    def repro(self, files, number=0):
        return self._results(REPRO, self._repro, files, number)

    def suite(self, files, number=0):
        return self._results("t.py::other", self._other, files, number)

    def _results(self, test, script, files, number):
        letter = script.split()[files != self.subject.files][number]
        return Results(outcomes={test: "passed" if letter == "P" else "failed"})


@pytest.mark.parametrize(
    ("repro", "other", "faults"),
    [
        ("FFF PPPP", "PPP PPP", []),
        ("FFP PPPP", "PPP PPP", ["repro fails before"]),
        ("FFF PPPF", "PPP PPP", ["repro passes after"]),
        ("FFF PPPP", "FFF FFF", []),
        ("FFF PPPP", "PFP FFP", []),
        ("FFF PPPP", "PFP FFF", ["other tests still pass"]),
        ("FFF PPPP", "PPP FPP", ["other tests still pass"]),
    ],
)
def test_flaky_tests_neither_promote_nor_block_a_repair(lab, repro, other, faults):
    examiner = Examiner(Scripted(lab, repro, other))
    assert list(failed([examiner.fails_before, *examiner.passes_after({"prices.py": FIXED})])) == faults
